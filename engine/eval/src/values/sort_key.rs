//! What `sort` and `sorted` order values by.

use jaunt_spec::Number;

use super::time::Moment;
use crate::{Error, Result, Text, Value};

/// What a value is sorted by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Null,
    Bool(bool),
    Number(Number),
    Time(jiff::SignedDuration),
    Text(Text),
    List(Vec<Key>),
}

/// Works out the keys for one filter or matcher.
pub struct Sorter {
    pub filter: &'static str,
    pub is_case_sensitive: bool,
}

impl Sorter {
    /// A key for any value, for where the order matters less than which values are the same.
    pub fn plain_key(&self, value: &Value) -> Key {
        match value {
            Value::Null => Key::Null,
            Value::Bool(value) => Key::Bool(*value),
            Value::Number(number) => Key::Number(number.clone()),
            Value::Text(text) if self.is_case_sensitive => Key::Text(text.clone()),
            Value::Text(text) => Key::Text(text.to_lowercase().into()),
            Value::List(items) => Key::List(items.iter().map(|item| self.plain_key(item)).collect()),
            Value::Map(map) => {
                let entry = |(key, value): (&Text, _)| [Key::Text(key.clone()), self.plain_key(value)];
                Key::List(map.iter().flat_map(entry).collect())
            }
            Value::Bytes(bytes) => Key::Text(hex::encode(&**bytes).into()),
        }
    }

    /// The keys of values that must have a true order.
    pub fn keys(&self, values: &[&Value]) -> Result<Vec<Key>> {
        match values.iter().map(|value| value.as_str()).collect::<Option<Vec<_>>>() {
            Some(texts) if !texts.is_empty() && texts.iter().all(|text| Number::from_text(text.trim()).is_some()) => {
                let message = format!("`{}` would order these numbers as text, with \"10\" before \"9\"", self.filter);
                let hint = "make numbers of them first, with `| map('int')` or `| map('float')`".to_owned();
                return Err(Error::wrong(message).with_hint(hint));
            }
            Some(texts) => {
                let moments: Vec<_> = texts.into_iter().map(Moment::parse).collect();
                let zoned = moments.iter().position(|moment| matches!(moment, Some(Moment::Zoned(_))));
                if zoned.is_some() || moments.iter().all(Option::is_some) {
                    values.iter().try_for_each(|value| value.order(values[zoned.unwrap_or(0)]).map(drop))?;
                    return Ok(moments.iter().flatten().map(|moment| Key::Time(moment.offset())).collect());
                }
            }
            None if values.iter().all(|value| value.as_list().is_some() || value.as_map().is_some()) => {}
            None => values.windows(2).try_for_each(|pair| pair[0].order(pair[1]).map(drop))?,
        }
        Ok(values.iter().map(|value| self.plain_key(value)).collect())
    }
}
