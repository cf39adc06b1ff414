//! The values that scenarios work with: JSON's, plus bytes. All are cheap to clone.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use bytes::Bytes;
use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexMap;
use jaunt_redact::Secrets;
use jaunt_spec::{Kind, Node, Number};

pub type Text = smol_str::SmolStr;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(Text),
    Bytes(Arc<Bytes>),
    List(Arc<Vec<Value>>),
    Map(Arc<Map>),
}

impl Value {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// The nearest float to a number.
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number().map(Number::to_f64)
    }

    /// A number without a fraction, exactly.
    pub fn as_integer(&self) -> Option<i128> {
        self.as_number()?.to_i128()
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// A list's item; a negative index counts from the end.
    pub fn at(&self, index: i128) -> Option<&Value> {
        let items = self.as_list()?;
        items.get(usize::try_from(if index < 0 { index + items.len() as i128 } else { index }).ok()?)
    }

    /// Characters, bytes, items or keys.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Text(text) => Some(text.chars().count()),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::List(items) => Some(items.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(value) => *value,
            Self::Number(number) => !number.is_zero(),
            Self::Text(text) => !text.is_empty(),
            other => other.length() != Some(0),
        }
    }

    /// The value as an operand of `not`, `and`, `or` and `if … else`. `--var` gives only text, so `false` may be text.
    pub(crate) fn is_true(&self) -> bool {
        self.is_truthy() && self.as_str() != Some("false")
    }

    /// Whether the two are one list or map, or equal scalars. It is quick whatever their size.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(ours), Self::List(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Map(ours), Self::Map(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => self == other,
        }
    }

    /// Merges maps key by key at every depth; anything else is replaced by `over`.
    pub fn merge(&mut self, over: &Self) {
        let (Self::Map(map), Self::Map(over)) = (&mut *self, over) else {
            *self = over.clone();
            return;
        };
        let map = Arc::make_mut(map);
        for (key, value) in over.iter() {
            map.slot(key.clone()).merge(value);
        }
    }

    /// Calls `visit` with each text and the key that it stands under.
    pub fn each_text<'v>(&'v self, key: &'v str, visit: &mut impl FnMut(&'v str, &'v str)) {
        match self {
            Self::Text(text) => visit(key, text),
            Self::List(items) => items.iter().for_each(|item| item.each_text(key, visit)),
            Self::Map(map) => map.iter().for_each(|(key, value)| value.each_text(key, visit)),
            _ => {}
        }
    }

    /// Learns the texts that stand under a secret's name, starting with the value's own name.
    pub fn notice_secrets(&self, name: &str, secrets: &Secrets) {
        self.each_text(name, &mut |key, text| {
            if text.len() >= 8 {
                secrets.notice(key, text);
            }
        });
    }

    /// Looks at the first few thousand values only: enough to stop a loop that wraps a value in itself.
    pub fn nests_deeper_than(&self, levels: usize) -> bool {
        fn deeper(value: &Value, levels: usize, budget: &mut usize) -> bool {
            *budget = budget.saturating_sub(1);
            let mut any = |child| (*budget > 0).then(|| levels == 0 || deeper(child, levels - 1, budget));
            match value {
                Value::List(items) => items.iter().map_while(&mut any).any(|found| found),
                Value::Map(map) => map.values().map_while(&mut any).any(|found| found),
                _ => false,
            }
        }
        deeper(self, levels, &mut 4096)
    }
}

/// `1` equals `1.0`, maps are equal in any order, and nothing equals a value of another type.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => state.write_u8(0),
            Self::Bool(value) => value.hash(state),
            Self::Number(number) => number.hash(state),
            Self::Text(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::List(items) => items.hash(state),
            Self::Map(map) => {
                let hashes = map.iter().map(|entry| FixedState::default().hash_one(entry));
                state.write_u64(hashes.fold(0, u64::wrapping_add));
            }
        }
    }
}

macro_rules! value_from {
    ($($($type:ty),+ => |$it:ident| $value:expr;)*) => {$($(
        impl From<$type> for Value {
            fn from($it: $type) -> Self {
                $value
            }
        }
    )+)*};
}

value_from! {
    bool => |value| Self::Bool(value);
    u8, u16, u32, u64, usize, i32, i64 => |number| Self::Number(number.into());
    Number => |number| Self::Number(number);
    f64 => |number| Number::from_f64(number).map_or(Self::Null, Self::Number);
    &str, String, &String, Cow<'_, str> => |text| Self::Text(text.into());
    Text => |text| Self::Text(text);
    Bytes => |bytes| Self::Bytes(Arc::new(bytes));
    Vec<Value> => |items| Self::List(Arc::new(items));
    Map => |map| Self::Map(Arc::new(map));
    &Value => |value| value.clone();
    &Node => |node| match &node.kind {
        Kind::Null => Self::Null,
        Kind::Bool(value) => Self::Bool(*value),
        Kind::Number(number, _) => Self::Number(number.clone()),
        Kind::Text(text) => Self::Text(text.clone()),
        Kind::List(items) => items.iter().collect(),
        Kind::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), &entry.value)).collect::<Map>().into(),
    };
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        items.into_iter().map(Into::into).collect::<Vec<_>>().into()
    }
}

/// A map whose keys stay in the order they were written.
#[derive(Debug, Clone, Default)]
pub struct Map {
    entries: IndexMap<Text, Value, RandomState>,
    any_case: bool,
}

pub type Entries<'m> = indexmap::map::Iter<'m, Text, Value>;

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

    /// A copy without the entries that [`Self::get`] finds for these keys.
    pub fn without(&self, keys: &[Text]) -> Self {
        let as_stored = |key: &Text| if self.any_case { key.to_ascii_lowercase().into() } else { key.clone() };
        let unwanted: foldhash::HashSet<Text> = keys.iter().map(as_stored).collect();
        let mut rest = self.clone();
        rest.entries.retain(|key, _| !unwanted.contains(key));
        rest
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> Entries<'_> {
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
