//! An outline in plain words.

use std::collections::BTreeSet;

use crate::outline::{Caveat, FAILS, Outline};
use crate::summary;

/// A body or a script is recognised by its start.
const LONGEST: usize = 160;

/// The lines that describe it. `clean` masks a text and cuts it to a length.
pub fn describe(outline: &Outline, clean: &dyn Fn(&str, usize) -> String) -> Vec<String> {
    let mut lines = vec![format!("{} ({}, in {})", outline.name, outline.file.display(), outline.env)];
    let pair = |key: &str, value: &str| clean(&format!("{key}: {value}"), LONGEST);
    lines.extend(outline.settings.get("description").map(|text| format!("  {text}")));
    lines.extend(
        outline
            .settings
            .iter()
            .filter(|(key, _)| *key != "description")
            .map(|(key, value)| format!("  {}", pair(key, value))),
    );
    lines.extend([String::new(), "Steps".into()]);
    // What holds of a step holds of those in it, and is said once.
    let mut said: Vec<&BTreeSet<Caveat>> = Vec::new();
    let mut number = 0;
    for step in &outline.steps {
        let margin = " ".repeat(2 + 4 * step.depth);
        let summary = clean(&step.summary, LONGEST);
        let is_heading = step.is_container && step.summary.ends_with(':');
        number += usize::from(step.depth == 0 && !is_heading);
        let mark = match step.depth {
            _ if is_heading => String::new(),
            0 => format!("{:<4}", format!("{number}.")),
            _ => "-   ".into(),
        };
        lines.push(format!("{margin}{mark}{}", step.name.as_ref().unwrap_or(&summary)));
        said.truncate(step.depth);
        let caveats = step
            .caveats
            .iter()
            .filter(|caveat| said.iter().all(|outer| !outer.contains(*caveat)))
            .map(Caveat::to_string);
        let keys = step
            .keys
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "id" | "detail"))
            .map(|(key, value)| pair(key, value));
        let checks = step
            .checks
            .iter()
            .filter(|(subject, _)| *subject != FAILS)
            .map(|(subject, matcher)| clean(&format!("expects {subject} {matcher}"), 2 * LONGEST));
        let summary = (step.name.is_some()
            && !matches!(step.summary.as_str(), summary::OF_GROUP | summary::WITHOUT_ACTION))
        .then_some(summary);
        lines.extend(caveats.chain(summary).chain(keys).chain(checks).map(|line| format!("{margin}      {line}")));
        said.push(&step.caveats);
    }
    let undone = |(summary, undo): &(String, Option<String>)| {
        format!(
            "{}  →  {}",
            clean(summary, LONGEST),
            undo.as_ref().map_or_else(|| "no clean-up".into(), |undo| format!("undone by: {undo}"))
        )
    };
    for (heading, items) in [
        ("Hosts reached", outline.hosts.iter().cloned().collect::<Vec<_>>()),
        ("What may change something", outline.writes.iter().map(undone).collect()),
        ("Programs run", outline.programs.iter().map(|program| clean(program, LONGEST)).collect()),
        ("Where secrets go", outline.secrets.iter().map(|(secret, place)| format!("{secret}  →  {place}")).collect()),
    ] {
        lines.extend([String::new(), heading.into()]);
        lines.extend(items.is_empty().then(|| "  none".into()));
        lines.extend(items.iter().map(|item| format!("  {item}")));
    }
    lines
}
