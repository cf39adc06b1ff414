//! Warnings about variables that nothing reads. Only `jaunt check` asks for them.

use foldhash::HashSet;
use jaunt_eval::Text;
use jaunt_spec::{Place, Problems};

use crate::plan::Requirements;
use crate::project::Project;
use crate::usage::Usage;

/// Warns of captures that nothing reads, and of variables that are named only where a result field hides them.
/// `parts` are one file's: a scenario, a flow, or a mock's routes.
pub fn warn_of_unread(parts: &[&Requirements], project: &Project, problems: &mut Problems) {
    // Routes may share a step through a YAML anchor, and one reader is enough.
    let is_read_somewhere = |name: &Text, place: &Place| {
        let has_it = |usage: &Usage| usage.captures.iter().any(|(_, other, _)| other.span == place.span);
        project.reads_variable(name) || parts.iter().any(|part| part.usage.reads(name) && has_it(&part.usage))
    };
    for Requirements { usage, assigned, .. } in parts {
        let mut told = HashSet::default();
        for (name, place, fields) in usage.hidden.iter().filter(|(name, ..)| !usage.reads(name)) {
            // After `url: url`, the author knows of the field.
            let is_copy =
                usage.captures.iter().any(|(captured, _, subject)| captured == name && subject.text() == name);
            let set = assigned.get(name).filter(|set| !is_copy && !is_read_somewhere(name, set) && told.insert(name));
            if let Some(line) = set.map(|set| set.position().line) {
                let message =
                    format!("`{name}` here is in {}, which hides the variable of line {line}", fields.owner());
                problems
                    .warn(place.narrowed(name), message)
                    .hint(format!("write `vars.{name}` for the variable, or rename it"));
            }
        }
        for (name, place, subject) in usage.captures.iter().filter(|(name, ..)| !usage.reads(name)) {
            if !told.contains(name) && !marks_a_secret(name, subject.text()) && !is_read_somewhere(name, place) {
                let hint = "remove it; to require the value, `expect` it with `exists: true`".to_owned();
                problems.warn(place.clone(), format!("`{name}` is captured and never used")).hint(hint);
            }
        }
    }
}

/// By its name, or by a filter as in `| secret` and `| map('secret')`.
fn marks_a_secret(name: &str, subject: &str) -> bool {
    let filters = subject.split_once('|').map_or("", |(_, filters)| filters);
    jaunt_redact::is_secret_name(name) || filters.split(|c: char| !c.is_alphanumeric()).any(|word| word == "secret")
}
