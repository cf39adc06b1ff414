//! Values to and from serde's data model.
//!
//! That model rounds a long number and forgets a number's spelling. For JSON text, use [`Value::from_json`] and
//! [`Value::to_json`], which keep both.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;

use base64::Engine;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::value::Entries;
use crate::{Error, Map, Number, Result, Text, Value};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(number) => number.to_serde_json().serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_str(&base64::engine::general_purpose::STANDARD.encode(&**bytes)),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(map) => serializer.collect_map(map.iter()),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Data::deserialize(deserializer).map(|data| data.0)
    }
}

/// A value that is put together from its pieces.
struct OwnedValue(Value);

impl<'de> Deserialize<'de> for OwnedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ValueVisitor(&mut Vec::new()).deserialize(deserializer).map(Self)
    }
}

/// Gathers the entries of all open maps on one stack, so that each map is allocated once at its exact size.
struct ValueVisitor<'s>(&'s mut Vec<(Text, Value)>);

impl<'de> DeserializeSeed<'de> for ValueVisitor<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for ValueVisitor<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes::Bytes::copy_from_slice(bytes).into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(ValueVisitor(self.0))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let first = self.0.len();
        while let Some(key) = access.next_key()? {
            let value = access.next_value_seed(ValueVisitor(self.0))?;
            self.0.push((key, value));
        }
        Ok(self.0.drain(first..).collect::<Map>().into())
    }
}

/// An argument that takes any value.
#[derive(Debug, Clone, Default)]
pub struct Data(pub Value);

thread_local! {
    /// Serde has no way to pass a value on whole; this keeps its numbers exact, and spares copying it.
    static HANDED_OVER: RefCell<Option<Value>> = const { RefCell::new(None) };
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Data(OwnedValue);
        let Data(OwnedValue(copied)) = Data::deserialize(deserializer)?;
        Ok(Self(HANDED_OVER.take().unwrap_or(copied)))
    }
}

impl Data {
    /// For `deserialize_with`, where null is a value and not the lack of one.
    pub fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Self>, D::Error> {
        Self::deserialize(deserializer).map(Some)
    }
}

impl schemars::JsonSchema for Data {
    fn schema_name() -> Cow<'static, str> {
        "Data".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}

impl Value {
    /// Reads the value as a typed argument. `--var` gives only text, so where a boolean or a number is wanted
    /// its exact spelling will do, and where text is wanted a number or a boolean will.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(self)
    }

    pub fn to_serde_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    pub fn from_serialize(value: &impl Serialize) -> Self {
        serde_json::to_value(value).and_then(serde_json::from_value).unwrap_or_default()
    }

    fn not(&self, wanted: &str) -> Error {
        Error::wrong(format!("must be {wanted}, not {}", self.brief()))
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::wrong(message.to_string())
    }
}

impl<'de> IntoDeserializer<'de, Error> for &'de Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! deserialize_as {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => visit_number(number, visitor),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => visitor.visit_bytes(bytes),
            Value::List(items) => visitor.visit_seq(de::value::SeqDeserializer::new(items.iter())),
            Value::Map(map) => visitor.visit_map(Fields { entries: map.iter(), current: None }),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let spelt = || self.as_str()?.parse().ok();
        visitor.visit_bool(self.as_bool().or_else(spelt).ok_or_else(|| self.not("true or false"))?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let whole =
            self.as_integer().or_else(|| self.as_str()?.parse().ok()).ok_or_else(|| self.not("a whole number"))?;
        match i64::try_from(whole) {
            Ok(whole) => visitor.visit_i64(whole),
            Err(_) => visitor.visit_u64(whole.try_into().map_err(|_| self.not("a 64-bit number"))?),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let spelt = || self.as_str()?.parse().ok().filter(|number: &f64| number.is_finite());
        visitor.visit_f64(self.as_f64().or_else(spelt).ok_or_else(|| self.not("a number"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&self.text().map_err(|_| self.not("text"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match (name, self) {
            ("Data", _) => {
                HANDED_OVER.set(Some(self.clone()));
                visitor.visit_newtype_struct(().into_deserializer())
            }
            ("OneOrMany", one) if one.as_list().is_none() => {
                visitor.visit_newtype_struct(de::value::SeqDeserializer::new(std::iter::once(one)))
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &'static [&'static str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(self.text().map_err(|_| self.not("a word"))?.into_owned().into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.as_list().ok_or_else(|| self.not("a list"))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.as_map().ok_or_else(|| self.not("a map"))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    deserialize_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    deserialize_as!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    deserialize_as!(deserialize_f64: deserialize_f32);
    deserialize_as!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);

    serde::forward_to_deserialize_any!(bytes byte_buf unit unit_struct tuple tuple_struct ignored_any);
}

fn visit_number<'de, V: Visitor<'de>>(number: &Number, visitor: V) -> Result<V::Value> {
    let whole = number.to_i128().filter(|_| number.is_spelt_as_integer() || !number.fits_f64());
    let float = number.to_f64();
    match (whole.map(u64::try_from), whole.map(i64::try_from)) {
        (Some(Ok(whole)), _) => visitor.visit_u64(whole),
        (_, Some(Ok(whole))) => visitor.visit_i64(whole),
        // A number just past 64 bits rounds to the limit, which a 64-bit field of a gRPC message would accept.
        _ if whole.is_some() && [i64::MIN as f64, u64::MAX as f64].contains(&float) => {
            visitor.visit_string(number.to_string())
        }
        _ if float.is_finite() => visitor.visit_f64(float),
        _ => Err(Error::wrong(format!("{number} does not fit in a float"))),
    }
}

/// A map's entries, which puts the key in front of its value's errors.
struct Fields<'de> {
    entries: Entries<'de>,
    current: Option<(&'de Text, &'de Value)>,
}

impl<'de> MapAccess<'de> for Fields<'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.current = self.entries.next();
        self.current.map(|(key, _)| seed.deserialize(de::value::BorrowedStrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.current.ok_or_else(|| Error::wrong("a value without a key"))?;
        seed.deserialize(value).map_err(|error| error.about(&format!("`{key}`")))
    }
}
