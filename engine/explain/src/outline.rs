//! A scenario in one environment, as a reader needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jaunt_spec::syntax::Key;

/// The subject under which a `fail` step counts as a check.
pub(crate) const FAILS: &str = "fails";

#[derive(Default)]
pub struct Outline {
    pub(crate) name: String,
    pub(crate) file: PathBuf,
    /// Its project's folder, in which its name is unique.
    pub(crate) project: PathBuf,
    pub(crate) env: String,
    /// Its top-level keys that are not steps.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) hosts: BTreeSet<String>,
    /// What changes something, and the clean-up that undoes it.
    pub(crate) writes: BTreeSet<(String, Option<String>)>,
    pub(crate) programs: BTreeSet<String>,
    /// Each secret, and where it goes.
    pub(crate) secrets: BTreeSet<(String, String)>,
}

/// A reason why a step's checks may not count.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caveat {
    FailureIgnored,
    /// The condition, in words.
    OnlyIf(String),
}

impl std::fmt::Display for Caveat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::FailureIgnored => f.write_str("a failure is ignored"),
            Self::OnlyIf(condition) => write!(f, "only if {condition}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Step {
    pub depth: usize,
    /// The names of the steps that it is in.
    pub within: Vec<String>,
    pub name: Option<String>,
    /// What it does, in words.
    pub summary: String,
    /// Its other arguments and modifiers.
    pub keys: BTreeMap<String, String>,
    /// Subjects and their matchers.
    pub checks: BTreeMap<String, String>,
    /// Its own `if` and `on_fail`, and those of the steps that it is in.
    pub caveats: BTreeSet<Caveat>,
    /// In a `cleanup` or a `finally`.
    pub is_cleanup: bool,
    /// It only holds other steps.
    pub is_container: bool,
    /// Its action only looks for an element, so its arguments are what it checks.
    pub is_lookup: bool,
    /// It skips the rest of the scenario.
    pub is_skip: bool,
}

impl Step {
    /// The line above a block of steps, such as `finally:`.
    pub fn heading(text: &str, depth: usize) -> Self {
        Self { depth, summary: format!("{text}:"), is_container: true, ..Self::default() }
    }

    pub fn label(&self) -> String {
        self.within
            .iter()
            .chain([self.name.as_ref().unwrap_or(&self.summary)])
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" › ")
    }
}

/// What a step's `keys` call a key that is written as `name`.
pub(crate) fn label_of(key: Key, name: &str) -> String {
    key.parent().map_or_else(|| name.to_owned(), |parent| format!("{} {name}", parent.name()))
}
