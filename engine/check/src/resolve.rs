//! Resolves each name that an expression or a subject reads, at its point in the file.

use jaunt_eval::{Read, Text, Use};
use jaunt_spec::{Place, did_you_mean, quoted_list};

use crate::fields::ResultFields;
use crate::file_checker::FileChecker;
use crate::names::{RUN_FIELDS, variable_name_error};
use crate::usage::UnsetRead;

impl FileChecker<'_> {
    /// From here on, `name` has a value.
    pub(crate) fn assign(&mut self, name: &Text, place: Place) {
        if self.names.knows(name) {
            return;
        }
        self.names.learn(name);
        let reserved = || {
            self.names.reserved.contains(name).then(|| format!("`{name}` is given to these steps and cannot be set"))
        };
        if let Some(message) = variable_name_error(name).or_else(reserved) {
            self.compiler.problems.error(place.clone(), message);
        }
        self.names.assigned.entry(name.clone()).or_insert(place);
    }

    /// Resolves what has been read since the last call. `result` is nothing before the step has acted.
    pub(crate) fn resolve_reads(&mut self, result: Option<&ResultFields>) {
        let mut uses = std::mem::take(&mut self.compiler.uses);
        for used in uses.drain(..) {
            self.names.recording.iter_mut().for_each(|reads| reads.push(used.read.clone()));
            if used.read.root() == "steps" {
                self.names.note_result_read(&used.read);
            }
            self.resolve_read(used, result);
        }
        self.compiler.uses = uses;
    }

    fn resolve_read(&mut self, used: Use, result: Option<&ResultFields>) {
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
                    self.requirements.usage.hidden.push((root.into(), place.clone(), fields.clone()));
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
            ("run", _) if second == Some("scenarios") && !read.guarded => {
                self.requirements.only_in_teardown.push(place.narrowed("scenarios"));
            }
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
            ("secrets" | "mocks", _) if second.is_some() => self.requirements.declared.push(used),
            ("env" | "loop" | "secrets" | "mocks", _) => {}
            ("vars", _) => {
                self.requirements.usage.reads_any |= second.is_none();
                if let Some(name) = read.path.get(1).cloned() {
                    self.read_variable(name, used, None);
                }
            }
            _ => self.read_variable(read.root().clone(), used, result),
        }
    }

    fn read_variable(&mut self, name: Text, used: Use, result: Option<&ResultFields>) {
        self.requirements.usage.read.insert(name.clone());
        if self.names.reserved.contains(&name) {
            return self.requirements.given.push(used);
        }
        if self.names.knows(&name) {
            return;
        }
        // With an action, `stauts: {exists: false}` is a slip that would always pass.
        let may_be_unset =
            used.read.guarded && (!used.read.subject || matches!(result, None | Some(ResultFields::None)));
        let optional = may_be_unset || self.names.assumed.contains(&name);
        self.requirements.unset_reads.push(UnsetRead { name, optional, used, fields: result.cloned() });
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

    fn check_fields(&mut self, path: &[Text], fields: &ResultFields, place: &Place, has_ok: bool) {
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
        let (ResultFields::Of(action), Some(inner)) = (fields, path.get(1)) else { return };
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
