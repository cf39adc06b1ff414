//! Loops, polls and conditions.

use jaunt_eval::{Condition, Template, Text};
use jaunt_spec::model::LOOP_VARIABLE;
use jaunt_spec::syntax::{self, Key};
use jaunt_spec::{Kind, Node};

use crate::fields::ResultFields;
use crate::file_checker::FileChecker;
use crate::names::KnownVariables;
use crate::plan::{Loop, Passes, Poll, Step};

/// A loop whose step is being checked.
pub(crate) struct OpenLoop {
    over: Passes,
    variable: Text,
    parallel: Option<Template>,
    /// Whether the loop's variable hides one that is known again afterwards.
    hides: bool,
    /// What was known before passes that keep their variables to themselves.
    before: Option<KnownVariables>,
}

impl FileChecker<'_> {
    /// A condition that the rest of the step runs under: what it asks about may be read there.
    pub(crate) fn guard(&mut self, node: &Node) -> Condition {
        let first = self.compiler.uses.len();
        let condition = self.compiler.condition(node);
        let asked = self.compiler.uses[first..].iter().map(|used| &used.read).filter(|read| read.guarded);
        self.names.assumed.extend(asked.filter_map(|read| read.variable().cloned()));
        self.resolve_reads(None);
        condition
    }

    /// The steps of `else`. They see only the variables of `before`, as nothing else of their step has run.
    pub(crate) fn otherwise(&mut self, step: &syntax::Step, before: KnownVariables) -> Vec<Step> {
        let set_by_action = self.names.learnt_since(&before);
        self.names.restore(before);
        let steps = self.block(step.part(Key::Else));
        set_by_action.iter().for_each(|name| self.names.learn(name));
        steps
    }

    pub(crate) fn enter_loop(&mut self, step: &syntax::Step) -> Option<OpenLoop> {
        let mut template = |key| step.value(key).map(|node| self.compiler.template(node));
        let over = if let Some(items) = template(Key::ForEach) {
            Passes::Each { items, allow_empty: template(Key::AllowEmpty) }
        } else if let Some(times) = template(Key::Repeat) {
            Passes::Times(times)
        } else {
            let node = step.value(Key::While)?;
            let limit = template(Key::Limit);
            self.resolve_reads(None);
            self.names.loops += 1;
            let condition = self.guard(node);
            self.names.loops -= 1;
            Passes::While { condition, limit }
        };
        if let Some(items) =
            step.value(Key::ForEach).filter(|items| !items.is_list() && !items.is_map() && !items.is_computed())
        {
            let hint = items.text().map(|name| format!("a variable is written ${{{{ {name} }}}}"));
            self.error(items, format!("`for_each` takes a list or a map, not {}", items.describe())).hint(hint);
        }
        let parallel = step.value(Key::Parallel).map(|node| self.compiler.template(node));
        self.resolve_reads(None);
        let variable = self.word(step.entry(Key::As)).unwrap_or_else(|| LOOP_VARIABLE.into());
        let hides = self.names.knows(&variable);
        let before = parallel.is_some().then(|| self.names.mark());
        self.assign(&variable, self.place(step.value(Key::As).unwrap_or(step.node)));
        self.names.loops += 1;
        Some(OpenLoop { over, variable, parallel, hides, before })
    }

    pub(crate) fn leave_loop(&mut self, open_loop: OpenLoop, step: &syntax::Step, fields: &ResultFields) -> Box<Loop> {
        let OpenLoop { over, variable, parallel, hides, before } = open_loop;
        let collect = self.captures(step.part(Key::Collect), fields);
        self.names.loops -= 1;
        if let Some(before) = before {
            self.names.restore(before);
            collect.iter().for_each(|list| self.assign(&list.name, list.subject.place.clone()));
        } else if !hides {
            self.names.forget(&variable);
        }
        Box::new(Loop { over, variable, parallel, collect })
    }

    /// The part of a poll that is worked out before its first try.
    pub(crate) fn poll_timing(&mut self, step: &syntax::Step) -> Option<Template> {
        let poll = step.value(Key::Poll)?;
        if !poll.is_map() {
            return Some(self.compiler.template(poll));
        }
        let options = || step.parts.iter().filter(|part| part.key.parent() == Some(Key::Poll));
        let all_known = options().count() == poll.entries().len();
        if all_known && !step.has(Key::For) && !step.has(Key::Tries) && !step.has(Key::Hold) {
            let first = poll.entries().first().map_or(poll.span, |entry| entry.key_span);
            self.compiler
                .problems
                .error(self.compiler.place(first), "a poll needs `for`, `tries` or `hold`, so that it ends");
        }
        if step.has(Key::Hold) {
            for part in options().filter(|part| matches!(part.key, Key::For | Key::Tries | Key::Until | Key::Stable)) {
                let message = format!("`hold` watches instead of waiting, so it does not go with `{}`", part.entry.key);
                self.compiler.problems.error(self.compiler.place(part.entry.key_span), message);
            }
        }
        let timing = options().filter(|part| !part.key.timing().sees_result()).map(|part| part.entry.clone());
        Some(self.compiler.template(&Node { span: poll.span, kind: Kind::Map(timing.collect()) }))
    }

    pub(crate) fn poll(&mut self, timing: Template, step: &syntax::Step) -> Box<Poll> {
        let mut condition = |key| step.value(key).map(|node| self.compiler.condition(node));
        Box::new(Poll { timing, abort_on: condition(Key::AbortOn), until: condition(Key::Until) })
    }
}
