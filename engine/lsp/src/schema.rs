//! Follows a cursor's path through the published schemas.

use jaunt_check::PROJECT_FILE;
use jaunt_spec::{FileKind, Node, Problems};
use jaunt_suite::Engine;
use serde_json::Value;

use crate::cursor::Cursor;

pub struct Schemas(Vec<(Option<FileKind>, Value)>);

/// Every alternative that one value may follow.
#[derive(Default)]
pub struct Expected<'a> {
    /// Each with the root that its references start at.
    options: Vec<(&'a Value, &'a Value)>,
    definitions: Vec<&'a str>,
}

/// A map or a list on the way to the cursor.
pub struct Level<'a> {
    pub node: &'a Node,
    pub expected: Expected<'a>,
    /// The key of the entry that leads on; empty in a list.
    pub key: &'a str,
}

impl Schemas {
    pub fn new(engine: &Engine) -> Self {
        let kinds = [
            (Some(FileKind::Scenario), "scenario"),
            (Some(FileKind::Flow), "flow"),
            (Some(FileKind::Mock), "mock"),
            (Some(FileKind::Drills), "drills"),
            (None, "project"),
        ];
        Self(
            kinds.into_iter().filter_map(|(kind, name)| Some((kind, jaunt_reference::schema(engine, name)?))).collect(),
        )
    }

    /// The levels above the cursor, and what is expected of the value that it leads to. Nothing in a data file.
    pub fn follow<'a>(&'a self, cursor: &'a Cursor) -> Option<(Vec<Level<'a>>, Expected<'a>)> {
        let mut node = &cursor.document.root;
        let mut expected = Expected::default();
        let mut levels = Vec::new();
        let is_project = cursor.document.source.path.ends_with(PROJECT_FILE);
        let kind = (!is_project).then(|| cursor.document.classify(&mut Problems::default()));
        // Until a key says what a file is, it may become any kind that has all its keys so far.
        let may_become = |schema: &Value| {
            let is_typed = |at: usize| cursor.in_key && cursor.path == [at];
            let mut keys = node.entries().iter().enumerate();
            node.is_map()
                && keys.all(|(at, entry)| is_typed(at) || schema["properties"].get(entry.key.as_str()).is_some())
        };
        for (of, schema) in &self.0 {
            if *of == kind || kind == Some(FileKind::Data) && of.is_some() && may_become(schema) {
                expected.add(schema, schema);
            }
        }
        expected.options.first()?;
        for &index in &cursor.path {
            let (key, inner, below) = match node.entries().get(index) {
                Some(entry) => (entry.key.as_str(), &entry.value, expected.under(&entry.key)),
                None => ("", node.items().get(index)?, expected.inner(|schema| schema.get("items"))),
            };
            levels.push(Level { node, expected, key });
            node = inner;
            expected = below;
        }
        Some((levels, expected))
    }
}

impl<'a> Expected<'a> {
    fn add(&mut self, schema: &'a Value, root: &'a Value) {
        if self.options.iter().any(|(known, _)| std::ptr::eq(*known, schema)) {
            return;
        }
        self.options.push((schema, root));
        if let Some(name) = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/definitions/")) {
            self.definitions.push(name);
            self.add(&root["definitions"][name], root);
        }
        let listed = ["allOf", "anyOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
        let branches = ["then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
        listed.chain(branches).for_each(|option| self.add(option, root));
    }

    fn inner(&self, pick: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        let mut inner = Self::default();
        for (schema, root) in &self.options {
            pick(schema).into_iter().for_each(|picked| inner.add(picked, root));
        }
        inner
    }

    fn under(&self, key: &str) -> Self {
        self.inner(|schema| schema["properties"].get(key).or(schema.get("additionalProperties")))
    }

    /// Whether it is this one of the schema's definitions, such as `step`.
    pub fn is(&self, definition: &str) -> bool {
        self.definitions.contains(&definition)
    }

    /// The keys that it may have, with what each means.
    pub fn keys(&self) -> impl Iterator<Item = (&'a str, String)> {
        let maps = self.options.iter().filter_map(|(schema, _)| schema["properties"].as_object());
        maps.flatten().map(|(key, _)| (key.as_str(), self.under(key).doc()))
    }

    /// The words that it may be, with what each means.
    pub fn words(&self) -> Vec<(&'a str, &'a str)> {
        let mut words = Vec::new();
        for &(schema, _) in &self.options {
            let listed = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
            let doc = schema["description"].as_str().unwrap_or_default();
            let doc_of = |at: usize| schema["enumDescriptions"][at].as_str().unwrap_or(doc);
            words.extend(listed.enumerate().filter_map(|(at, word)| Some((word.as_str()?, doc_of(at)))));
            // Text takes a boolean too, but lists it later.
            if schema["type"][0] == "boolean" {
                words.extend([("true", doc), ("false", doc)]);
            }
        }
        words
    }

    fn doc(&self) -> String {
        let first = |keyword: &str| self.options.iter().find_map(|(schema, _)| schema.get(keyword));
        let example = first("examples").map(|examples| format!("\n\nExample: `{}`", examples[0]));
        [first("description").and_then(Value::as_str), example.as_deref()].into_iter().flatten().collect()
    }
}
