//! Replaces each secret in what the journal keeps by an expression that gets it again.

use std::sync::Arc;

use jaunt_environment::ResolvedEnvironment;
use jaunt_eval::{Map, Record, Text, Value};
use jaunt_spec::syntax::Key;
use jaunt_spec::{Document, Kind, Limits, Node, Source, Syntax};

use crate::format::Literal;
use crate::stored::StoredValues;

/// The variable that stands for a secret which nothing can give again. It never has a value.
pub const UNRECORDED: &str = "unrecorded_secret";

/// Values that a sweep will have, each under the expression that reads it.
#[derive(Default)]
pub struct Origins(Vec<(String, Value)>);

impl Origins {
    pub fn add(&mut self, expression: String, value: Value) {
        self.0.push((expression, value));
    }

    pub fn first(&self, count: usize) -> Self {
        Self(self.0.iter().take(count).cloned().collect())
    }
}

pub struct Concealer<'a> {
    resolved_env: &'a ResolvedEnvironment,
    origins: &'a Origins,
    sources: &'a [Arc<Source>],
    /// Nothing inside a value that is being stored.
    store: Option<&'a mut StoredValues>,
    pub literals: Vec<Literal>,
    /// The numbers of the stored values that it has referred to.
    pub stored: Vec<usize>,
}

impl<'a> Concealer<'a> {
    pub fn new(
        resolved_env: &'a ResolvedEnvironment,
        origins: &'a Origins,
        sources: &'a [Arc<Source>],
        store: Option<&'a mut StoredValues>,
    ) -> Self {
        Self { resolved_env, origins, sources, store, literals: Vec::new(), stored: Vec::new() }
    }

    /// A reference to a large value, which the journal then has on a line of its own.
    fn stored(&mut self, key: &str, value: &Value) -> Option<Value> {
        let store = self.store.as_mut().filter(|_| StoredValues::is_large(value))?;
        let number = store.number_of(key, value, |part| {
            let mut concealer = Concealer::new(self.resolved_env, self.origins, self.sources, None);
            let concealed = concealer.value(key, part);
            // Literals are numbered within one snapshot, so a value that reads one stays in that snapshot.
            concealer.literals.is_empty().then_some(concealed)
        })?;
        self.stored.push(number);
        Some(reference(&format!("stored['{number}']")).into())
    }

    /// A value under `key`, with its texts made into templates.
    pub fn value(&mut self, key: &str, value: &Value) -> Value {
        if let Some(reference) = self.stored(key, value) {
            return reference;
        }
        match value {
            Value::Text(text) => self.text(key, text, |plain| plain.replace("${{", "$${{")).into(),
            Value::Number(number) if !self.held(&number.to_string()).is_empty() => {
                self.value(key, &number.to_string().into())
            }
            // As a float in the journal's own JSON, a number would lose digits and its spelling.
            Value::Number(number) if number.to_serde_json().is_f64() => reference(&number.to_string()).into(),
            Value::Bytes(bytes) if !self.resolved_env.run.secrets.held_in(bytes).is_empty() => {
                reference(UNRECORDED).into()
            }
            Value::Bytes(_) => reference(&format!("{} | from_base64", value.to_json())).into(),
            Value::List(items) => items.iter().map(|item| self.value(key, item)).collect(),
            Value::Map(map) => {
                let entry = |(key, value): (&Text, &Value)| {
                    (self.text("", key, |plain| plain.replace("${{", "$${{")), self.value(key, value))
                };
                map.iter().map(entry).collect::<Map>().into()
            }
            other => other.clone(),
        }
    }

    /// A value that [`Self::value`] gave, without the secrets that were learnt since.
    pub fn again(&mut self, value: &Value) -> Value {
        match value {
            Value::Text(template) => self.text("", template, str::to_owned).into(),
            Value::List(items) => items.iter().map(|item| self.again(item)).collect(),
            Value::Map(map) => {
                let entry = |(key, value): (&Text, &Value)| (self.text("", key, str::to_owned), self.again(value));
                map.iter().map(entry).collect::<Map>().into()
            }
            other => self.value("", other),
        }
    }

    /// Steps as YAML on one line, with numbers spelt as they were.
    pub fn steps(&mut self, node: &Node) -> String {
        self.node("", node)
    }

    /// A flow's file in the same way, without its comments, which may hold anything.
    pub fn file(&mut self, source: &Arc<Source>) -> String {
        parse(source).map(|document| self.node("", &document.root)).unwrap_or_default()
    }

    fn node(&mut self, key: &str, node: &Node) -> String {
        match &node.kind {
            Kind::List(items) => {
                format!("[{}]", items.iter().map(|item| self.node(key, item)).collect::<Vec<_>>().join(", "))
            }
            Kind::Map(entries) => {
                // Under these keys, a name such as `token` is followed by a subject or a matcher, not by a secret.
                let is_value = !Key::in_step(key).role().holds_subjects();
                let entry = |entry: &jaunt_spec::Entry| {
                    let key = if is_value && entry.key != "session" { entry.key.as_str() } else { "" };
                    format!("{}: {}", Value::from(entry.key.clone()).to_json(), self.node(key, &entry.value))
                };
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Kind::Text(text) => {
                Value::from(self.text(if node.is_computed() { "" } else { key }, text, str::to_owned)).to_json()
            }
            Kind::Number(_, text) if self.resolved_env.run.secrets.is_secret_name(key) => {
                Value::from(self.text(key, text, str::to_owned)).to_json()
            }
            Kind::Number(_, text) if text.parse::<f64>().is_ok() => text.to_string(),
            Kind::Number(number, _) => number.to_string(),
            _ => node.to_json().to_string(),
        }
    }

    fn held(&self, text: &str) -> Vec<Arc<str>> {
        let mut held: Vec<_> =
            self.resolved_env.run.secrets.held_in(text.as_bytes()).into_iter().map(|(_, value)| value).collect();
        held.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        held
    }

    fn text(&mut self, key: &str, text: &str, plain: impl Fn(&str) -> String + Copy) -> String {
        let held = self.held(text);
        let is_cut_secret = || self.resolved_env.run.secrets.holds_much_of_one(text.as_bytes());
        if held.is_empty()
            && (!self.resolved_env.run.secrets.is_secret_name(key) || text.is_empty())
            && !is_cut_secret()
        {
            return plain(text);
        }
        if let Some(whole) = self.origin_of(text) {
            return reference(&whole);
        }
        // A part of it is a secret: `Bearer …`, or a key in a host's name.
        let part = held
            .iter()
            .filter(|secret| ***secret != *text)
            .find_map(|secret| Some((text.split_once(&**secret)?, self.origin_of(secret)?)));
        match part {
            Some(((before, after), origin)) => {
                [self.text("", before, plain), reference(&origin), self.text("", after, plain)].concat()
            }
            None => reference(UNRECORDED),
        }
    }

    /// An expression that gives exactly `secret` in a sweep.
    fn origin_of(&mut self, secret: &str) -> Option<String> {
        let whole = |record: &dyn Record| {
            let field = |name: Text| Some((record.field(&name).ok()??.into_value(), name));
            Value::from(
                record.names().into_iter().filter_map(field).map(|(value, name)| (name, value)).collect::<Map>(),
            )
        };
        let in_project = || {
            let globals = self.resolved_env.globals(&Value::Null);
            let globals: Map =
                globals.iter().filter_map(|(name, value)| Some((name.clone(), value.as_ref().ok()?))).collect();
            let places = [
                ("secrets", whole(&*self.resolved_env.secrets)),
                ("env", whole(&*self.resolved_env.process)),
                ("vars", globals.into()),
            ];
            places.iter().find_map(|(root, value)| Some(format!("{root}{}", path_to(secret, value)?)))
        };
        let renewed =
            self.origins.0.iter().rev().find_map(|(root, value)| Some(format!("{root}{}", path_to(secret, value)?)));
        renewed.or_else(in_project).or_else(|| self.literal(secret))
    }

    fn literal(&mut self, secret: &str) -> Option<String> {
        let found = self.sources.iter().filter(|source| source.text.contains(secret)).find_map(|source| {
            let document = parse(source)?;
            let all = scalars(&document.root);
            let at = all.iter().position(|(_, text)| *text == secret)?;
            let nth = all[..at].iter().filter(|(keys, _)| *keys == all[at].0).count();
            Some(Literal { file: source.path.clone(), keys: all[at].0.clone(), nth })
        })?;
        let at = self.literals.iter().position(|known| *known == found).unwrap_or(self.literals.len());
        self.literals.extend((at == self.literals.len()).then_some(found));
        Some(format!("literals[{at}]"))
    }
}

impl Literal {
    /// Reads the value from the file as it is now.
    pub fn read(&self) -> Option<Value> {
        let document = Document::read(&self.file, &Limits::default()).ok()?;
        let under_keys: Vec<_> = scalars(&document.root).into_iter().filter(|(keys, _)| *keys == self.keys).collect();
        under_keys.get(self.nth).or(under_keys.last()).map(|(_, text)| (*text).into())
    }
}

fn reference(expression: &str) -> String {
    format!("${{{{ {expression} }}}}")
}

fn parse(source: &Arc<Source>) -> Option<Document> {
    Document::parse(source.clone(), Syntax::of(&source.path).unwrap_or(Syntax::Yaml), &Limits::default()).ok()
}

/// The subscripts that lead from `value` to the text `wanted`.
fn path_to(wanted: &str, value: &Value) -> Option<String> {
    let through = |key: Value, inner| Some(format!("[{}]{}", key.to_json(), path_to(wanted, inner)?));
    match value {
        Value::List(items) => items.iter().enumerate().find_map(|(at, item)| through(at.into(), item)),
        Value::Map(map) => map.iter().find_map(|(key, inner)| through(key.clone().into(), inner)),
        scalar => (scalar.text().ok()? == wanted).then(String::new),
    }
}

/// Every scalar of a file, with the keys above it.
fn scalars(node: &Node) -> Vec<(Vec<Text>, &str)> {
    let under = |entry: &'_ jaunt_spec::Entry, (keys, text)| ([vec![entry.key.clone()], keys].concat(), text);
    match &node.kind {
        Kind::List(items) => items.iter().flat_map(scalars).collect(),
        Kind::Map(entries) => entries
            .iter()
            .flat_map(|entry| scalars(&entry.value).into_iter().map(move |found| under(entry, found)))
            .collect(),
        _ => node.text().map(|text| (Vec::new(), text)).into_iter().collect(),
    }
}
