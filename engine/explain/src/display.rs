//! Values and expressions as text, written in one way so that two versions compare.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value as Json;

static SPACING: LazyLock<Regex> = LazyLock::new(|| regex(r#"('[^']*'|"[^"]*")|\s*(\||[=!<>]=|[<>~+,])\s*|\s+"#));

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern is valid")
}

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

pub fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().map_or(if value.is_null() { &[] } else { std::slice::from_ref(value) }, Vec::as_slice)
}

/// One name or several, whose order means nothing.
pub fn names(value: &Json) -> String {
    one_or_many(value).iter().map(shown).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}
