//! Plans as text, for comparing two files that should mean the same.

use std::sync::LazyLock;

use regex::Regex;

/// The plan's debug form, without where each part of it is written.
pub fn without_positions(plan: &impl std::fmt::Debug) -> String {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"Span \{ start: \d+, end: \d+ \}").unwrap());
    SPAN.replace_all(&format!("{plan:?}"), "Span").into_owned()
}
