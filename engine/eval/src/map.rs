//! A map whose keys stay in the order they were written.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Text, Value};

/// Most maps are this small. Looking through their keys is quicker than hashing one, and an index would double their size.
const FEW: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Map {
    entries: Vec<(Text, Value)>,
    /// Each key's position, once there are more than a few.
    index: Option<Box<HashMap<Text, usize>>>,
    any_case: bool,
}

type Entry = (Text, Value);
pub type Iter<'m> = std::iter::Map<std::slice::Iter<'m, Entry>, fn(&Entry) -> (&Text, &Value)>;

impl Map {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), ..Self::default() }
    }

    /// For headers: the keys are in lower case, and are found in any.
    pub fn in_any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    fn position(&self, key: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.get(key).copied(),
            None => self.entries.iter().position(|(own, _)| own == key),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let at = self.position(key).or_else(|| self.any_case.then(|| self.position(&key.to_ascii_lowercase()))?);
        at.map(|at| &self.entries[at].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|at| &mut self.entries[at].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The value of `key`, which starts as null.
    pub fn slot(&mut self, key: impl Into<Text>) -> &mut Value {
        let key = key.into();
        let at = self.position(&key).unwrap_or_else(|| self.push(key, Value::Null));
        &mut self.entries[at].1
    }

    fn push(&mut self, key: Text, value: Value) -> usize {
        let at = self.entries.len();
        if at >= FEW {
            let earlier = || self.entries.iter().map(|(key, _)| key.clone()).zip(0..).collect::<HashMap<_, _>>().into();
            self.index.get_or_insert_with(earlier).insert(key.clone(), at);
        }
        self.entries.push((key, value));
        at
    }

    pub fn set(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        match self.position(&key) {
            Some(at) => self.entries[at].1 = value,
            None => _ = self.push(key, value),
        }
    }

    /// Sets `key`, or makes a list of its values when it is there already.
    pub fn add(&mut self, key: impl Into<Text>, value: Value) {
        let key = key.into();
        match self.get_mut(&key) {
            None => _ = self.push(key, value),
            Some(Value::List(values)) => Arc::make_mut(values).push(value),
            Some(first) => *first = vec![std::mem::take(first), value].into(),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let at = self.position(key)?;
        self.index.take_if(|_| self.entries.len() <= FEW + 1);
        if let Some(index) = &mut self.index {
            index.remove(key);
            index.values_mut().filter(|position| **position > at).for_each(|position| *position -= 1);
        }
        Some(self.entries.remove(at).1)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> Iter<'_> {
        self.entries.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Text> + Clone {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + DoubleEndedIterator + Clone {
        self.entries.iter().map(|(_, value)| value)
    }
}

/// In any order.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let is_in_other = |(key, value): &Entry| other.position(key).is_some_and(|at| other.entries[at].1 == *value);
        self.len() == other.len() && self.entries.iter().all(is_in_other)
    }
}

impl<K: Into<Text>, V: Into<Value>> Extend<(K, V)> for Map {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, value)| self.set(key, value));
    }
}

impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter();
        let mut map = Self::with_capacity(pairs.size_hint().0);
        map.extend(pairs);
        map
    }
}

/// A map value from `key => value` pairs.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Value::from($crate::Map::from_iter([$(($key, $crate::Value::from($value))),*]))
    };
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::{FEW, Map, Text, Value};

    #[test]
    fn it_agrees_with_indexmap_while_it_grows_and_shrinks_past_its_threshold() {
        let (mut random, mut map, mut model) = (StdRng::seed_from_u64(1), Map::default(), IndexMap::new());
        let keys: Vec<Text> = (0..2 * FEW).map(|key| key.to_string().into()).collect();
        for round in 0..5_000 {
            let key = &keys[random.random_range(..keys.len())];
            match random.random() {
                true => (map.set(key.clone(), round), model.insert(key.clone(), Value::from(round))).0,
                false => assert_eq!(map.remove(key), model.shift_remove(key)),
            }
            assert!(map.iter().eq(model.iter()));
            assert!(keys.iter().all(|key| map.get(key) == model.get(key)));
        }
    }
}
