//! A map whose keys stay in the order they were written.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::{Text, Value};

#[derive(Debug, Clone, Default)]
pub struct Map {
    entries: IndexMap<Text, Value, RandomState>,
    any_case: bool,
}

pub type Iter<'m> = indexmap::map::Iter<'m, Text, Value>;

impl Map {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: IndexMap::with_capacity_and_hasher(capacity, RandomState::default()), any_case: false }
    }

    /// For headers: the keys are in lower case, and are found in any.
    pub fn in_any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).or_else(|| self.any_case.then(|| self.entries.get(key.to_ascii_lowercase().as_str()))?)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.entries.get_mut(key)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// The value of `key`, which starts as null.
    pub fn slot(&mut self, key: impl Into<Text>) -> &mut Value {
        self.entries.entry(key.into()).or_default()
    }

    pub fn set(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        self.entries.insert(key.into(), value.into());
    }

    /// Sets `key`, or makes a list of its values when it is there already.
    pub fn add(&mut self, key: impl Into<Text>, value: Value) {
        let key = key.into();
        match self.get_mut(&key) {
            None => self.set(key, value),
            Some(Value::List(values)) => Arc::make_mut(values).push(value),
            Some(first) => *first = vec![std::mem::take(first), value].into(),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.entries.shift_remove(key)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> Iter<'_> {
        self.entries.iter()
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Text> + Clone {
        self.entries.keys()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + DoubleEndedIterator + Clone {
        self.entries.values()
    }
}

/// In any order.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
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
