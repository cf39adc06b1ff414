//! Writes a large value to the journal once, however many entries read it.

use foldhash::HashMap;
use jaunt_eval::{Text, Value};

use crate::format::StoredValue;

const MANY_ITEMS: usize = 32;
const LONG_TEXT: usize = 4096;

#[derive(Default)]
pub struct StoredValues {
    /// The latest large value under each name, and its number.
    latest: HashMap<Text, (Value, usize)>,
    count: usize,
    /// Those that the file still lacks.
    pub unwritten: Vec<StoredValue>,
}

impl StoredValues {
    pub fn is_large(value: &Value) -> bool {
        match value {
            Value::Text(text) => text.len() >= LONG_TEXT,
            Value::Bytes(bytes) => bytes.len() >= LONG_TEXT,
            other => other.length().is_some_and(|length| length >= MANY_ITEMS),
        }
    }

    /// The number under which `value` is stored. `conceal` takes the secrets out of what must be written. When it
    /// gives nothing, the value cannot be shared.
    pub fn number_of(
        &mut self,
        name: &str,
        value: &Value,
        conceal: impl FnOnce(&Value) -> Option<Value>,
    ) -> Option<usize> {
        let stored = match self.latest.get(name) {
            Some((latest, number)) if latest.is_same_as(value) => return Some(*number),
            Some((latest, number)) if let Some(added) = items_added(latest, value) => {
                StoredValue { extends: Some(*number), value: conceal(&added)? }
            }
            _ => StoredValue { extends: None, value: conceal(value)? },
        };
        let number = self.count;
        self.count += 1;
        self.unwritten.push(stored);
        self.latest.insert(name.into(), (value.clone(), number));
        Some(number)
    }
}

/// The items that a list has gained at its end, when nothing else about it has changed.
fn items_added(before: &Value, after: &Value) -> Option<Value> {
    let before = before.as_list()?;
    let (start, added) = after.as_list()?.split_at_checked(before.len())?;
    start.iter().zip(before).all(|(now, then)| now.is_same_as(then)).then(|| added.iter().collect())
}
