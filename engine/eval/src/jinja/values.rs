//! Our values as minijinja's, and back.

use std::cmp::Ordering;
use std::sync::Arc;

use minijinja::Value as Jinja;
use minijinja::value::{DynObject, Enumerator, Object, ObjectRepr, ValueKind};

use crate::{Binding, Error, Map, Number, Record, Result, Value};

pub fn explain(name: &str, error: &minijinja::Error) -> Error {
    Error::wrong(format!("`{name}`: {}", error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)))
}

pub fn to_jinja_error(error: Error) -> minijinja::Error {
    use minijinja::ErrorKind::{InvalidOperation, UndefinedError};
    minijinja::Error::new(if error.is_absence() { UndefinedError } else { InvalidOperation }, error.to_string())
}

/// A number that is not a plain integer. As one of minijinja's floats it would lose digits and its spelling.
#[derive(Debug)]
struct Decimal(Number);

impl Object for Decimal {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.0.is_zero()
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.0.cmp(&other.downcast_ref::<Self>()?.0))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0)
    }
}

/// The number in one of minijinja's own, or in one that we gave it.
pub fn number_of(value: &Jinja) -> Option<Number> {
    match value.kind() {
        ValueKind::Number if value.is_integer() => Number::from_json(&value.to_string()),
        ValueKind::Number => Number::from_f64(f64::try_from(value.clone()).ok()?),
        _ => value.downcast_object_ref::<Decimal>().map(|decimal| decimal.0.clone()),
    }
}

/// A list, map or record of ours, read by minijinja in place.
pub struct BindingObject(Binding);

impl std::fmt::Debug for BindingObject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.clone().into_value().to_json())
    }
}

impl Object for BindingObject {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if matches!(self.0, Binding::Value(Value::List(_))) { ObjectRepr::Seq } else { ObjectRepr::Map }
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        match &self.0 {
            Binding::Value(Value::List(items)) => items.get(key.as_usize()?).map(to_jinja),
            Binding::Value(map) => map.get(key.as_str()?).map(to_jinja),
            Binding::Record(record) => record.field(key.as_str()?).ok()?.map(binding_to_jinja),
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let names = match &self.0 {
            Binding::Value(Value::List(items)) => return Enumerator::Seq(items.len()),
            Binding::Value(map) => map.names(),
            Binding::Record(record) => record.names(),
        };
        Enumerator::Values(names.iter().map(|name| name.as_str().into()).collect())
    }
}

pub fn binding_to_jinja(binding: Binding) -> Jinja {
    match binding {
        Binding::Value(value) => to_jinja(&value),
        record => Jinja::from_object(BindingObject(record)),
    }
}

pub fn to_jinja(value: &Value) -> Jinja {
    match value {
        Value::Null => ().into(),
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => match (number.as_short(), number.to_i128()) {
            (Some((whole, 0)), _) => whole.into(),
            (None, Some(whole)) if whole != 0 && number.is_spelt_as_integer() => whole.into(),
            _ => Jinja::from_object(Decimal(number.clone())),
        },
        Value::Text(text) => text.as_str().into(),
        Value::Bytes(bytes) => Jinja::from_bytes(bytes.to_vec()),
        Value::List(_) | Value::Map(_) => Jinja::from_object(BindingObject(Binding::Value(value.clone()))),
    }
}

pub fn from_jinja(value: &Jinja) -> Result<Value> {
    if let Some(object) = value.downcast_object_ref::<BindingObject>() {
        return Ok(object.0.clone().into_value());
    }
    let unreadable = |error: minijinja::Error| Error::wrong(error.detail().unwrap_or("an invalid value"));
    if let Some(number) = number_of(value) {
        return Ok(number.into());
    }
    Ok(match value.kind() {
        ValueKind::Undefined => return Err(Error::missing("there is no such value")),
        ValueKind::None => Value::Null,
        ValueKind::Bool => value.is_true().into(),
        ValueKind::String => value.as_str().into(),
        ValueKind::Bytes => bytes::Bytes::copy_from_slice(value.as_bytes().unwrap_or_default()).into(),
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value.try_iter().map_err(unreadable)?.checked();
            items.map(|item| from_jinja(&item.map_err(unreadable)?)).collect::<Result<Value>>()?
        }
        ValueKind::Map => {
            let entry = |key: Jinja| Ok((key.to_string(), from_jinja(&value.get_item(&key).map_err(unreadable)?)?));
            value.try_iter().map_err(unreadable)?.map(entry).collect::<Result<Map>>()?.into()
        }
        _ => return Err(Error::wrong(format!("{value} is not a value"))),
    })
}
