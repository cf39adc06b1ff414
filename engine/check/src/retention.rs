//! Keeps of a step's result only what later steps read, so that large answers are freed early.

use std::sync::Arc;

use indexmap::IndexMap;
use jaunt_action::Observation;
use jaunt_eval::{Binding, Map, Record, Result, Text, Value};

/// The parts of a result that a file reads through `steps.ID`.
#[derive(Debug, Default)]
pub struct Retention {
    is_whole: bool,
    parts: IndexMap<Text, Retention>,
}

impl Retention {
    /// Keeps everything at and below `path`.
    pub fn keep(&mut self, path: &[Text]) {
        match path.split_first() {
            Some((key, rest)) => self.parts.entry(key.clone()).or_default().keep(rest),
            None => self.is_whole = true,
        }
    }

    pub fn apply(&self, result: Arc<dyn Observation>) -> Arc<dyn Observation> {
        if self.is_whole || result.is_live() {
            return result;
        }
        let field = |(name, part): (&Text, &Retention)| {
            let trimmed = result.field(name).map(|found| found.map(|binding| part.trim_binding(binding)));
            (name.clone(), trimmed)
        };
        Arc::new(TrimmedResult(self.parts.iter().map(field).collect()))
    }

    fn trim_binding(&self, binding: Binding) -> Binding {
        match binding {
            Binding::Value(value) => Binding::Value(self.trim(&value).unwrap_or(value)),
            record => record,
        }
    }

    /// Nothing when the value must stay whole. That is so too when a part is missing, because the error for it names
    /// the parts that are there.
    fn trim(&self, value: &Value) -> Option<Value> {
        if self.is_whole {
            return None;
        }
        let trimmed = |part: &Retention, inner: &Value| part.trim(inner).unwrap_or_else(|| inner.clone());
        if let Some(items) = value.as_list() {
            let mut kept = Vec::new();
            for (key, part) in &self.parts {
                let index: usize = key.parse().ok()?;
                let item = trimmed(part, items.get(index)?);
                kept.resize(kept.len().max(index + 1), Value::Null);
                kept[index] = item;
            }
            return Some(kept.into());
        }
        let entry = |(key, part): (&Text, &Retention)| Some((key.clone(), trimmed(part, value.get(key)?)));
        self.parts.iter().map(entry).collect::<Option<Map>>().map(Value::from)
    }
}

/// The fields that are read, each with what reading it gave.
struct TrimmedResult(Vec<(Text, Result<Option<Binding>>)>);

impl Record for TrimmedResult {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        self.0.iter().find(|(kept, _)| kept == name).map_or(Ok(None), |(_, field)| field.clone())
    }

    fn names(&self) -> Vec<Text> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }
}

impl Observation for TrimmedResult {}
