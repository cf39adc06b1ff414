//! Follows which variables and step ids have a value at each point of a file.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use jaunt_action::{RegisteredAction, locked};
use jaunt_eval::{Read, Text, Use};
use jaunt_spec::{Place, did_you_mean, quoted_list};

use crate::Unit;
use crate::needs::Free;
use crate::plan::Flow;
use crate::retention::Retention;

/// Names that every file can read and none can set, with what they hold.
pub const BUILT_IN: [(&str, &str); 8] = [
    ("vars", "Every variable, also one that a result field hides."),
    ("secrets", "The project's secrets."),
    ("env", "The process's environment variables."),
    (
        "run",
        "`id`, `env`, `dir`, `results`, `ok`, `started_at`, `steps` and `reports` of this run. `results` is the \
         results' folder; in a drill or a sweep, which keep none, it is inside `dir`.",
    ),
    ("steps", "`ok`, the result and, if it failed, the `failure` of each earlier step that has an `id`."),
    ("result", "The result of the current step."),
    ("mocks", "`url` of each of the environment's mocks."),
    ("loop", "Inside a loop: `index` (from 1), `index0`, `first`, and where known `length` and `last`."),
];

pub const RUN_FIELDS: [&str; 8] = ["id", "env", "dir", "results", "ok", "started_at", "steps", "reports"];

/// The fields of a step's result.
#[derive(Debug, Clone)]
pub enum Fields {
    None,
    Of(Arc<RegisteredAction>),
    Outputs(Arc<Flow>),
    /// The step is wrong already, and what reads its result should not add to the errors.
    Unknown,
}

impl Fields {
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = match self {
            Self::Of(action) => {
                action.description.fields.iter().filter_map(|(name, _)| name.split('.').next()).collect()
            }
            Self::Outputs(flow) => flow.outputs.iter().map(|(name, _)| name.as_str()).collect(),
            Self::None | Self::Unknown => Vec::new(),
        };
        names.dedup();
        names
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Of(action) => action.description.has_field(name),
            Self::Outputs(flow) => flow.outputs.iter().any(|(output, _)| output == name),
            Self::None => false,
            Self::Unknown => true,
        }
    }

    pub fn owner(&self) -> String {
        match self {
            Self::Of(action) => format!("the result of `{}`", action.description.name),
            Self::Outputs(flow) => format!("the outputs of the flow `{}`", flow.name),
            Self::None | Self::Unknown => "this step's result".into(),
        }
    }

    pub fn listing(&self) -> Option<String> {
        let names = self.names();
        (!names.is_empty()).then(|| format!("there is {}", quoted_list(names)))
    }
}

/// Cheap to copy, which every clean-up and parallel loop does.
pub type Known = rpds::HashTrieSetSync<Text, RandomState>;

#[derive(Default)]
pub struct Names {
    known: Known,
    /// Every variable that the file sets, and where it first does.
    pub assigned: HashMap<Text, Place>,
    pub ids: rpds::HashTrieMapSync<Text, (Fields, Place), RandomState>,
    /// What the enclosing steps' `if` has asked about, which may be read although nothing here sets it.
    pub assumed: Vec<Text>,
    /// Given from outside, like a mock's `request`.
    pub reserved: Vec<Text>,
    /// Reads of the recipes being compiled, innermost last.
    pub recording: Vec<Vec<Arc<Read>>>,
    pub loops: usize,
    /// The steps come from the journal, without the earlier ones whose ids they may name.
    pub is_resumed: bool,
    /// What the file reads of each step's result, by id.
    retention: HashMap<Text, Arc<Mutex<Retention>>>,
    /// It reads `steps` as a whole, or by a computed id.
    reads_every_result: bool,
}

impl Names {
    pub fn retention_of(&mut self, id: &Text) -> Arc<Mutex<Retention>> {
        self.retention.entry(id.clone()).or_default().clone()
    }

    /// Notes that a step `needs` this id, so that a clean-up with that step keeps the verdict.
    pub fn note_needed(&mut self, id: &Text) {
        let read =
            Arc::new(Read { path: vec!["steps".into(), id.clone(), "ok".into()], guarded: true, subject: false });
        self.recording.iter_mut().for_each(|reads| reads.push(read.clone()));
    }

    fn note_result_read(&mut self, read: &Read) {
        match read.path.get(1) {
            Some(id) => locked(&self.retention_of(id)).keep(&read.path[2..]),
            None => self.reads_every_result = true,
        }
    }

    /// Keeps every result whole when the checker cannot tell which parts are read.
    pub fn finish_retention(&self, may_read_anything: bool) {
        if may_read_anything || self.reads_every_result || self.is_resumed {
            self.retention.values().for_each(|retention| locked(retention).keep(&[]));
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(name)
    }

    pub fn forget(&mut self, name: &str) {
        self.known.remove_mut(name);
    }

    /// What is known now, to go back to after steps whose variables do not outlive them.
    pub fn mark(&self) -> Known {
        self.known.clone()
    }

    pub fn restore(&mut self, mark: Known) {
        self.known = mark;
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Why `name` cannot be a variable.
pub fn objection(name: &str) -> Option<String> {
    const WORDS: [&str; 11] = ["true", "false", "none", "null", "and", "or", "not", "in", "is", "if", "else"];
    if BUILT_IN.iter().any(|(built_in, _)| *built_in == name) || WORDS.contains(&name) {
        return Some(format!("`{name}` is built in and cannot be set; choose another name"));
    }
    (!is_identifier(name))
        .then(|| format!("`{name}` cannot be a variable's name: use letters, digits and `_`, and no digit first"))
}

impl Unit<'_> {
    /// From here on, `name` has a value.
    pub(crate) fn assign(&mut self, name: &Text, place: Place) {
        if self.names.knows(name) {
            return;
        }
        self.names.known.insert_mut(name.clone());
        let reserved = || {
            self.names.reserved.contains(name).then(|| format!("`{name}` is given to these steps and cannot be set"))
        };
        if let Some(objection) = objection(name).or_else(reserved) {
            self.compiler.problems.error(place.clone(), objection);
        }
        self.names.assigned.entry(name.clone()).or_insert(place);
    }

    /// Judges what has been read since the last call. `result` is nothing before the step has acted.
    pub(crate) fn settle(&mut self, result: Option<&Fields>) {
        let mut uses = std::mem::take(&mut self.compiler.uses);
        for used in uses.drain(..) {
            self.names.recording.iter_mut().for_each(|reads| reads.push(used.read.clone()));
            if used.read.root() == "steps" {
                self.names.note_result_read(&used.read);
            }
            self.settle_one(used, result);
        }
        self.compiler.uses = uses;
    }

    fn settle_one(&mut self, used: Use, result: Option<&Fields>) {
        let read = &used.read;
        let place = &used.place;
        let second = read.path.get(1).map(Text::as_str);
        match (read.root().as_str(), result) {
            ("$", Some(fields)) if fields.has("json") => {}
            ("$", _) => {
                let hint = "to query a variable, write `name | $.path`".to_owned();
                self.compiler
                    .problems
                    .error(place.clone(), "`$` reads the parsed body, and this step has none")
                    .hint(hint);
            }
            (root, Some(fields)) if read.subject && fields.has(root) => {
                if self.names.knows(root) {
                    self.needs.usage.hidden.push((root.into(), place.clone(), fields.clone()));
                }
                self.check_fields(&read.path, fields, place, false)
            }
            ("result", Some(fields)) => self.check_fields(&read.path[1..], fields, place, false),
            ("result", None) => {
                let hint = "give an earlier step an `id` and read `steps.ID`, or `capture` the value".to_owned();
                let message = "`result` is this step's own result, which it does not have yet here";
                self.compiler.problems.error(place.narrowed("result"), message).hint(hint);
            }
            ("steps", _) => self.check_step_id(read, place),
            ("run", _) => {
                if let Some(field) = second.filter(|field| !RUN_FIELDS.contains(field)) {
                    let hint = did_you_mean(field, RUN_FIELDS)
                        .unwrap_or_else(|| format!("there is {}", quoted_list(RUN_FIELDS)));
                    self.compiler.problems.error(place.narrowed(field), format!("`run` has no `{field}`")).hint(hint);
                }
            }
            ("loop", _) if self.names.loops == 0 && !read.guarded => {
                self.compiler.problems.error(place.narrowed("loop"), "`loop` has a value only inside a loop");
            }
            ("secrets" | "mocks", _) if second.is_some() => self.needs.declared.push(used),
            ("env" | "loop" | "secrets" | "mocks", _) => {}
            ("vars", _) => {
                self.needs.usage.reads_any |= second.is_none();
                if let Some(name) = read.path.get(1).cloned() {
                    self.read_variable(name, used, None);
                }
            }
            _ => self.read_variable(read.root().clone(), used, result),
        }
    }

    fn read_variable(&mut self, name: Text, used: Use, result: Option<&Fields>) {
        self.needs.usage.read.insert(name.clone());
        if self.names.reserved.contains(&name) {
            return self.needs.given.push(used);
        }
        if self.names.knows(&name) {
            return;
        }
        // With an action, `stauts: {exists: false}` is a slip that would always pass.
        let may_be_unset = used.read.guarded && (!used.read.subject || matches!(result, None | Some(Fields::None)));
        let optional = may_be_unset || self.names.assumed.contains(&name);
        self.needs.free.push(Free { name, optional, used, fields: result.cloned() });
    }

    fn check_step_id(&mut self, read: &Read, place: &Place) {
        let Some(id) = read.path.get(1) else { return };
        match self.names.ids.get(id) {
            Some((fields, _)) => self.check_fields(&read.path[2..], &fields.clone(), place, true),
            None if read.guarded => {}
            None => self.unknown_id(id, place.narrowed(id)),
        }
    }

    pub(crate) fn unknown_id(&mut self, id: &str, place: Place) {
        if self.names.is_resumed {
            return;
        }
        let hint = did_you_mean(id, self.names.ids.keys().map(Text::as_str));
        self.compiler.problems.error(place, format!("no earlier step has the id `{id}`")).hint(hint);
    }

    fn check_fields(&mut self, path: &[Text], fields: &Fields, place: &Place, has_ok: bool) {
        let Some(field) = path.first().filter(|field| !has_ok || !matches!(field.as_str(), "ok" | "failure")) else {
            return;
        };
        if !fields.has(field) {
            let hint = did_you_mean(field, fields.names()).or_else(|| fields.listing());
            self.compiler
                .problems
                .error(place.narrowed(field), format!("there is no `{field}` in {}", fields.owner()))
                .hint(hint);
        }
        let (Fields::Of(action), Some(inner)) = (fields, path.get(1)) else { return };
        let known = || {
            action
                .description
                .fields
                .iter()
                .filter_map(|(name, _)| name.strip_prefix(field.as_str())?.strip_prefix('.'))
        };
        if known().next().is_some() && !known().any(|name| name == inner) {
            let hint = did_you_mean(inner, known()).unwrap_or_else(|| format!("there is {}", quoted_list(known())));
            self.compiler.problems.error(place.narrowed(inner), format!("`{field}` has no `{inner}`")).hint(hint);
        }
    }
}
