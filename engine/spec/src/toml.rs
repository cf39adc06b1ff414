//! TOML into the located tree.

use std::sync::Arc;

use ::toml::Spanned;
use ::toml::de::{DeTable, DeValue};

use crate::{Diagnostic, Entry, Kind, Limits, Node, Number, Source, slips};

pub fn parse(source: &Arc<Source>, limits: &Limits) -> Result<Node, Diagnostic> {
    let table = DeTable::parse(&source.text)
        .map_err(|error| slips::in_toml(source.place(error.span().unwrap_or_default().into()), error.message()))?;
    convert(&Spanned::new(table.span(), DeValue::Table(table.into_inner())), source, limits, 0)
}

fn convert(value: &Spanned<DeValue>, source: &Arc<Source>, limits: &Limits, depth: usize) -> Result<Node, Diagnostic> {
    let span = value.span().into();
    let refuse = |message: String| Diagnostic::at(source.place(span), message);
    if depth > limits.nesting() {
        return Err(refuse(limits.too_deep()));
    }
    let written = source.text.get(value.span()).unwrap_or_default();
    let number = |number: Option<Number>| match number {
        Some(number) => Ok(Kind::Number(number, written.into())),
        None => Err(refuse(format!("`{written}` is not a number that JSON can hold; quote it to keep it as text"))),
    };
    let kind = match value.get_ref() {
        // Line breaks are the same whichever system saved the file; an escaped `\r` stays.
        DeValue::String(text) if written.contains("\r\n") => {
            let plain = written.replace("\r\n", "\n");
            let again = DeValue::parse(&plain).ok();
            Kind::Text(again.as_ref().and_then(|value| value.get_ref().as_str()).unwrap_or(text).into())
        }
        DeValue::String(text) => Kind::Text(text.as_ref().into()),
        DeValue::Integer(integer) if integer.radix() == 10 => number(Number::from_text(integer.as_str()))?,
        DeValue::Integer(integer) => {
            number(i128::from_str_radix(integer.as_str(), integer.radix()).ok().map(Number::from))?
        }
        DeValue::Float(float) => number(Number::from_text(float.as_str()))?,
        DeValue::Boolean(value) => Kind::Bool(*value),
        DeValue::Datetime(_) => Kind::Text(written.into()),
        DeValue::Array(items) => {
            Kind::List(items.iter().map(|item| convert(item, source, limits, depth + 1)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let entry = |(key, value): (&Spanned<std::borrow::Cow<str>>, _)| {
                let value = convert(value, source, limits, depth + 1)?;
                Ok(Entry { key: key.get_ref().as_ref().into(), key_span: key.span().into(), value })
            };
            Kind::Map(table.iter().map(entry).collect::<Result<_, Diagnostic>>()?)
        }
    };
    Ok(Node { span, kind })
}
