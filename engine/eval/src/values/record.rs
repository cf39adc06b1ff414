//! What a name stands for, and how a path steps into it.

use std::sync::Arc;

use crate::{Error, Map, Result, Text, Value};

/// A map whose fields are worked out when read, such as an answer whose body is parsed only if asked for.
pub trait Record: Send + Sync {
    /// A field, nothing if there is none, or the error that reading it runs into.
    fn field(&self, name: &str) -> Result<Option<Binding>>;

    /// The fields that the record has as a whole value.
    fn names(&self) -> Vec<Text>;
}

impl Record for Value {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        Ok(self.get(name).cloned().map(Binding::Value))
    }

    fn names(&self) -> Vec<Text> {
        self.as_map().into_iter().flat_map(|map| map.keys().cloned()).collect()
    }
}

/// What a name stands for.
#[derive(Clone)]
pub enum Binding {
    Value(Value),
    Record(Arc<dyn Record>),
}

impl Binding {
    /// A record becomes a map of the fields that can be read.
    pub fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Record(record) => {
                let read = |name: Text| Some((record.field(&name).ok()??.into_value(), name));
                record.names().into_iter().filter_map(read).map(|(value, name)| (name, value)).collect::<Map>().into()
            }
        }
    }
}

impl<T: Into<Value>> From<T> for Binding {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

/// A key of a map or record, or an index of a list. `written` is what to call the base in a message.
pub fn member(base: Binding, key: &Value, written: &str) -> Result<Binding> {
    let name = key.text().map_err(|_| Error::wrong(format!("{} is not a key or an index", key.brief())))?;
    let value = match base {
        Binding::Value(value) => value,
        Binding::Record(record) => {
            return record.field(&name)?.ok_or_else(|| {
                let names: Map = record.names().into_iter().map(|name| (name, Value::Null)).collect();
                Error::missing(format!("{written} has no `{name}`")).searched(&names.into(), &name)
            });
        }
    };
    let index = || key.as_integer().or_else(|| name.parse().ok());
    let found = match &value {
        Value::Map(map) => map.get(&name).cloned(),
        Value::List(_) => index().and_then(|index| value.at(index)).cloned(),
        Value::Text(text) => key.as_integer().and_then(|index| {
            let skipped = usize::try_from(if index < 0 { -index - 1 } else { index }).ok()?;
            let found = if index < 0 { text.chars().nth_back(skipped) } else { text.chars().nth(skipped) };
            found.map(|c| c.to_string().into())
        }),
        _ => None,
    };
    found.map(Binding::Value).ok_or_else(|| match &value {
        Value::Map(_) => Error::missing(format!("{written} has no `{name}`")).searched(&value, &name),
        Value::List(items) if index().is_some() => {
            Error::missing(format!("{written} has {} item(s), so there is no [{name}]", items.len()))
        }
        other => Error::missing(format!("{written} is {}, so it has no `{name}`", other.brief())),
    })
}
