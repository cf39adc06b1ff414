//! What can be told of values without running anything.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value as Json;

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern is valid")
}

static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?s)\$\{\{((?:'[^']*'|"[^"]*"|.)*?)\}\}"#));
static SPACING: LazyLock<Regex> = LazyLock::new(|| regex(r#"('[^']*'|"[^"]*")|\s*(\||[=!<>]=|[<>~+,])\s*|\s+"#));
static NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:^|[^\w.])(?:vars\.)?([A-Za-z_]\w*)(?:(?:\.|\[['"])(\w+)(\.\w+)?)?"#));
static ORIGIN: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?i)https?://(?:\$\{\{.*?\}\}|[^/?#\s'"\\])+"#));
static PATH_AFTER_HOST: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(.*(?:\.[A-Za-z]+|\d|localhost))(?:\$\{\{[^}]*\}\})+$"));

/// What a value may hold, whatever it turns out to be.
#[derive(Clone, Default)]
pub struct Traces {
    pub secrets: BTreeSet<String>,
    pub origins: BTreeSet<String>,
    /// The values that it is worked out from, as `name: value`, where they cannot be written out in place.
    pub premises: BTreeSet<String>,
}

/// Cheap to copy, which every step does.
#[derive(Clone, Default)]
pub struct Known(rpds::HashTrieMap<String, (Option<Json>, Traces)>);

/// An expression or a subject, spaced in one way.
pub fn tidy(expression: &str) -> String {
    let space = |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(quoted), _) if quoted.as_str().contains(['\'', '\\']) => quoted.as_str().to_owned(),
        (Some(quoted), _) => quoted.as_str().replace('"', "'"),
        (_, Some(comma)) if comma.as_str() == "," => ", ".into(),
        (_, Some(operator)) => format!(" {} ", operator.as_str()),
        _ => " ".into(),
    };
    SPACING.replace_all(expression.trim(), space).into_owned()
}

/// Text as it is, and anything else as JSON with its keys in order.
pub fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| exact(value), str::to_owned)
}

pub fn exact(value: &Json) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

/// The scheme, host and port that a URL starts with.
pub fn origin(url: &str) -> Option<String> {
    let written = ORIGIN.find(url).filter(|found| found.start() == 0)?.as_str();
    let written =
        PATH_AFTER_HOST.captures(written).and_then(|found| found.get(1)).map_or(written, |host| host.as_str());
    let parsed = url::Url::parse(written).ok().filter(|_| !written.contains("${{"));
    Some(parsed.map_or_else(|| written.to_owned(), |url| url.origin().ascii_serialization()))
}

fn premise(name: &str, value: &Json) -> String {
    format!("{name}: {}", exact(value))
}

fn each_text(value: &Json, visit: &mut impl FnMut(&str)) {
    match value {
        Json::String(text) => visit(text),
        Json::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Json::Object(map) => map.iter().for_each(|(key, value)| (visit(key), each_text(value, visit)).1),
        _ => {}
    }
}

impl Known {
    /// With `is_sure`, the variable stands for this value from here on. Without, it only may hold it.
    pub fn assign(&mut self, name: &str, value: &Json, from: &Self, is_sure: bool) {
        let mut traces = from.traces(value);
        if jaunt_redact::is_secret_name(name) && traces.secrets.is_empty() && !value.is_null() {
            traces.secrets.insert(format!("{name} (a variable)"));
        }
        if let Some((was, earlier)) = self.0.get(name).filter(|_| !is_sure) {
            traces.add(earlier);
            traces.premises.extend(was.as_ref().map(|was| premise(name, was)));
        }
        self.0.insert_mut(name.into(), (is_sure.then(|| from.resolved(value)), traces));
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
            if let Some((_, traces)) = self.0.get_mut(name) {
                traces.premises.insert(premise(name, &before.resolved(value)));
            }
        }
    }

    /// What to say after a check or a condition, so that it differs when a variable behind it does.
    pub fn given(&self, value: &Json) -> String {
        let premises: Vec<_> = self.traces(value).premises.into_iter().collect();
        if premises.is_empty() { String::new() } else { format!(", given {}", premises.join(", ")) }
    }

    /// A variable that a step fills from what it saw.
    pub fn capture(&mut self, name: &str, subject: &str, from: &Self) {
        let mut traces = from.traces(&format!("${{{{ {subject} }}}}").into());
        if jaunt_redact::is_secret_name(name) || tidy(subject).contains("| secret") {
            traces.secrets.insert(format!("{name} (captured)"));
        }
        self.0.insert_mut(name.into(), (None, Traces { premises: BTreeSet::new(), ..traces }));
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

    pub fn traces(&self, value: &Json) -> Traces {
        let mut traces = Traces::default();
        each_text(&self.resolved(value), &mut |text| {
            traces.origins.extend(ORIGIN.find_iter(text).filter_map(|found| origin(found.as_str())));
        });
        each_text(value, &mut |text| {
            for expression in EXPRESSION.captures_iter(text) {
                for name in NAME.captures_iter(&expression[1]) {
                    match (&name[1], name.get(2).map(|field| field.as_str())) {
                        ("secrets", field) => _ = traces.secrets.insert(field.unwrap_or("any of `secrets`").into()),
                        ("env", Some(field)) if jaunt_redact::is_secret_name(field) => {
                            _ = traces.secrets.insert(format!("env.{field}"))
                        }
                        ("steps", Some(id)) => {
                            let output = format!("steps.{id}{}", name.get(3).map_or("", |field| field.as_str()));
                            self.0.get(&output).inspect(|(_, held)| traces.add(held));
                        }
                        (variable, field) => {
                            let Some((value, held)) = self.0.get(variable) else { continue };
                            traces.add(held);
                            if let Some(value) = value.as_ref().filter(|_| self.written_out(&expression[1]).is_none()) {
                                traces.premises.insert(
                                    match field.and_then(|field| Some((field, value.get(field)?))) {
                                        Some((field, part)) => premise(&format!("{variable}.{field}"), part),
                                        None => premise(variable, value),
                                    },
                                );
                            }
                        }
                    }
                }
            }
        });
        traces
    }
}

impl Traces {
    fn add(&mut self, other: &Self) {
        self.secrets.extend(other.secrets.iter().cloned());
        self.origins.extend(other.origins.iter().cloned());
        self.premises.extend(other.premises.iter().cloned());
    }
}
