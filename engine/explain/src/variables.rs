//! What can be told of values without running anything.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::display::{exact, regex, shown, tidy};
use crate::origins::origins_in;

static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?s)\$\{\{((?:'[^']*'|"[^"]*"|.)*?)\}\}"#));
static NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:^|[^\w.])(?:vars\.)?([A-Za-z_]\w*)(?:(?:\.|\[['"])(\w+)(\.\w+)?)?"#));
/// What a value may hold, whatever it turns out to be.
#[derive(Clone, Default)]
pub struct Sources {
    pub secrets: BTreeSet<String>,
    pub origins: BTreeSet<String>,
    /// The values that it is worked out from, as `name: value`, where they cannot be written out in place.
    pub inputs: BTreeSet<String>,
}

/// Each variable with its value, if that is certain, and with its sources. Cheap to copy, which every step does.
#[derive(Clone, Default)]
pub struct Variables(rpds::HashTrieMap<String, (Option<Json>, Sources)>);

fn named_value(name: &str, value: &Json) -> String {
    format!("{name}: {}", exact(value))
}

fn each_text(value: &Json, visit: &mut impl FnMut(&str)) {
    match value {
        Json::String(text) => visit(text),
        Json::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Json::Object(map) => {
            for (key, value) in map {
                visit(key);
                each_text(value, visit);
            }
        }
        _ => {}
    }
}

impl Variables {
    /// With `is_sure`, the variable stands for this value from here on. Without, it only may hold it.
    pub fn assign(&mut self, name: &str, value: &Json, from: &Self, is_sure: bool) {
        let mut sources = from.sources(value);
        if jaunt_redact::is_secret_name(name) && sources.secrets.is_empty() && !value.is_null() {
            sources.secrets.insert(format!("{name} (a variable)"));
        }
        if let Some((was, earlier)) = self.0.get(name).filter(|_| !is_sure) {
            sources.add(earlier);
            sources.inputs.extend(was.as_ref().map(|was| named_value(name, was)));
        }
        self.0.insert_mut(name.into(), (is_sure.then(|| from.resolved(value)), sources));
    }

    pub fn assign_all(&mut self, variables: &Json, is_sure: bool) {
        for (name, value) in variables.as_object().into_iter().flatten() {
            self.assign(name, value, &self.clone(), is_sure);
        }
    }

    /// For a `set` that may or may not run.
    pub fn assign_perhaps(&mut self, variables: &Json) {
        for (name, value) in variables.as_object().into_iter().flatten() {
            let before = self.clone();
            self.assign(name, value, &before, false);
            if let Some((_, sources)) = self.0.get_mut(name) {
                sources.inputs.insert(named_value(name, &before.resolved(value)));
            }
        }
    }

    /// `outer` with these variables added, other than those that are still the project's `globals`.
    pub fn over(&self, mut outer: Self, globals: &Self) -> Self {
        // A copy of the map shares the entries that were not set since.
        let is_global = |name: &String, held| globals.0.get(name).is_some_and(|global| std::ptr::eq(global, held));
        for (name, held) in self.0.iter().filter(|(name, held)| !is_global(name, *held)) {
            outer.0.insert_mut(name.clone(), held.clone());
        }
        outer
    }

    /// What to say after a check or a condition, so that it differs when a variable behind it does.
    pub fn given(&self, value: &Json) -> String {
        let inputs: Vec<_> = self.sources(value).inputs.into_iter().collect();
        if inputs.is_empty() { String::new() } else { format!(", given {}", inputs.join(", ")) }
    }

    /// A variable that a step fills from what it saw.
    pub fn capture(&mut self, name: &str, subject: &str, from: &Self) {
        let mut sources = from.sources(&format!("${{{{ {subject} }}}}").into());
        if jaunt_redact::is_secret_name(name) || tidy(subject).contains("| secret") {
            sources.secrets.insert(format!("{name} (captured)"));
        }
        self.0.insert_mut(name.into(), (None, Sources { inputs: BTreeSet::new(), ..sources }));
    }

    fn value_of(&self, expression: &str) -> Option<&Json> {
        let mut path = expression.strip_prefix("vars.").unwrap_or(expression).split('.');
        let root = self.0.get(path.next()?)?.0.as_ref()?;
        path.try_fold(root, |value, key| value.get(key))
    }

    /// With each variable that is known written out, and the other expressions tidied.
    pub fn resolved(&self, value: &Json) -> Json {
        match value {
            Json::String(text) => self.resolved_text(text),
            Json::Array(items) => items.iter().map(|item| self.resolved(item)).collect(),
            Json::Object(map) => {
                map.iter().map(|(key, value)| (shown(&self.resolved_text(key)), self.resolved(value))).collect()
            }
            other => other.clone(),
        }
    }

    fn written_out(&self, expression: &str) -> Option<&Json> {
        /// Variables that are built on each other can double in size each time.
        const LONGEST: usize = 2_000;
        self.value_of(&tidy(expression)).filter(|value| value.to_string().len() < LONGEST)
    }

    fn resolved_text(&self, text: &str) -> Json {
        let known = |found: &Captures| self.written_out(&found[1]);
        let whole = EXPRESSION.captures(text).filter(|found| found[0] == *text.trim_end());
        whole.and_then(|found| known(&found).cloned()).unwrap_or_else(|| {
            let write =
                |found: &Captures| known(found).map_or_else(|| format!("${{{{ {} }}}}", tidy(&found[1])), shown);
            EXPRESSION.replace_all(text, write).into()
        })
    }

    pub fn sources(&self, value: &Json) -> Sources {
        let mut sources = Sources::default();
        each_text(&self.resolved(value), &mut |text| {
            sources.origins.extend(origins_in(text));
        });
        each_text(value, &mut |text| {
            for expression in EXPRESSION.captures_iter(text) {
                for name in NAME.captures_iter(&expression[1]) {
                    match (&name[1], name.get(2).map(|field| field.as_str())) {
                        ("secrets", field) => _ = sources.secrets.insert(field.unwrap_or("any of `secrets`").into()),
                        ("env", Some(field)) if jaunt_redact::is_secret_name(field) => {
                            _ = sources.secrets.insert(format!("env.{field}"))
                        }
                        ("steps", Some(id)) => {
                            let output = format!("steps.{id}{}", name.get(3).map_or("", |field| field.as_str()));
                            self.0.get(&output).inspect(|(_, held)| sources.add(held));
                        }
                        (variable, field) => {
                            let Some((value, held)) = self.0.get(variable) else { continue };
                            sources.add(held);
                            if let Some(value) = value.as_ref().filter(|_| self.written_out(&expression[1]).is_none()) {
                                sources.inputs.insert(match field.and_then(|field| Some((field, value.get(field)?))) {
                                    Some((field, part)) => named_value(&format!("{variable}.{field}"), part),
                                    None => named_value(variable, value),
                                });
                            }
                        }
                    }
                }
            }
        });
        sources
    }
}

impl Sources {
    fn add(&mut self, other: &Self) {
        self.secrets.extend(other.secrets.iter().cloned());
        self.origins.extend(other.origins.iter().cloned());
        self.inputs.extend(other.inputs.iter().cloned());
    }
}
