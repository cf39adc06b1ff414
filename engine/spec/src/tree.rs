//! The located tree that both YAML and TOML become.

use smol_str::SmolStr;

use crate::{Number, Span};

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Null,
    Bool(bool),
    /// With the text in the file, because `+15550100` and `0x1F` must stay as they are where text is wanted.
    Number(Number, SmolStr),
    Text(SmolStr),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: SmolStr,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// A map's entries; nothing for any other node.
    pub fn entries(&self) -> &[Entry] {
        match &self.kind {
            Kind::Map(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items; nothing for any other node.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::List(items) => items,
            _ => &[],
        }
    }

    /// A list's items, or a lone scalar as a list of one.
    pub fn one_or_many(&self) -> &[Node] {
        if self.text().is_some() { std::slice::from_ref(self) } else { self.items() }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    /// A scalar as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) | Kind::Number(_, text) => Some(text),
            Kind::Bool(true) => Some("true"),
            Kind::Bool(false) => Some("false"),
            _ => None,
        }
    }

    /// Whether the node is text that holds a `${{ }}`, so that its value is known only in a run.
    pub fn is_computed(&self) -> bool {
        matches!(&self.kind, Kind::Text(text) if text.contains("${{"))
    }

    /// What the node is, for messages.
    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Null => "empty".into(),
            Kind::Bool(_) | Kind::Number(..) | Kind::Text(_) => format!("`{}`", self.text().unwrap_or_default()),
            Kind::List(_) => "a list".into(),
            Kind::Map(_) => "a map".into(),
        }
    }

    /// A number that serde_json would round becomes text.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.kind {
            Kind::Null => serde_json::Value::Null,
            Kind::Bool(value) => (*value).into(),
            Kind::Number(number, text) => match number.to_serde_json() {
                rounded if rounded.is_f64() && !number.fits_f64() => text.as_str().into(),
                exact => exact.into(),
            },
            Kind::Text(text) => text.as_str().into(),
            Kind::List(items) => items.iter().map(Node::to_json).collect(),
            Kind::Map(entries) => entries.iter().map(|entry| (entry.key.as_str(), entry.value.to_json())).collect(),
        }
    }
}
