//! What a try saw, and judging it against the step's expectations.

use jaunt_action::Trouble;
use jaunt_check::plan::Step;
use jaunt_eval::{Error, Mismatch, Text, Value};

use super::verdict::{Cause, Ran};
use super::{Cx, Deadline, Failed, Frame, View};

/// A try that has not been judged yet.
#[derive(Default)]
pub struct Tried {
    /// Failed already when the work could not be done, or a step inside it failed.
    pub ran: Ran,
    pub troubles: Vec<Trouble>,
    pub lost: bool,
    pub uncaptured: Vec<Error>,
    pub earlier: Vec<(Text, Value)>,
    /// Until when a result that may change is worth reading again.
    pub watched: Option<Deadline>,
}

impl From<Ran> for Tried {
    fn from(ran: Ran) -> Self {
        Self { ran, ..Self::default() }
    }
}

impl Tried {
    pub fn is_lost(&self) -> bool {
        self.lost || self.ran.cause() == Some(Cause::Lost)
    }

    pub fn view<'v>(&'v self, step: &'v Step, frame: &'v Frame, cx: Cx<'v>) -> View<'v> {
        View { earlier: &self.earlier, ..cx.view(frame).after(step, &self.ran.seen) }
    }

    /// The troubles that `expect` does not speak of.
    pub fn unexpected<'t>(&'t self, step: &'t Step, view: &'t View<'t>) -> impl Iterator<Item = &'t Trouble> {
        let is_named = move |field: &&str| {
            // A status that only stands for no answer must not satisfy `status: {not: OK}`.
            let by_value = self.lost && *field == "status";
            step.expect.as_ref().is_some_and(|expect| expect.speaks_of(field, by_value, view))
        };
        self.troubles.iter().filter(move |trouble| !trouble.unless_expected.iter().any(is_named))
    }

    pub fn misses(&self, step: &Step, frame: &Frame, cx: Cx) -> Vec<Mismatch> {
        let view = self.view(step, frame, cx);
        let mismatch = |trouble: &Trouble| Mismatch {
            message: trouble.message.clone(),
            place: Some(step.place.clone()),
            ..Mismatch::default()
        };
        let mut misses: Vec<_> = self.unexpected(step, &view).map(mismatch).collect();
        let is_untroubled = misses.is_empty();
        // Without an answer, or what was waited for, every expectation would only say so again.
        if is_untroubled || !(self.lost || self.unexpected(step, &view).any(|trouble| trouble.may_pass)) {
            misses.extend(step.expect.iter().flat_map(|expect| expect.check(&view)));
        }
        if is_untroubled {
            misses.extend(self.uncaptured.iter().cloned().map(Mismatch::from));
        }
        misses
    }

    pub fn judge(self, step: &Step, frame: &Frame, cx: Cx) -> Ran {
        if self.ran.failed.is_some() || self.ran.end.is_some() {
            return self.ran;
        }
        let mut misses = self.misses(step, frame, cx);
        let Self { mut ran, lost, earlier, .. } = self;
        if misses.is_empty() {
            return ran;
        }
        for miss in misses.iter_mut().filter(|miss| miss.hint.is_none()) {
            miss.hint =
                miss.variable.as_ref().filter(|name| earlier.iter().all(|(replaced, _)| replaced != *name)).and_then(
                    |name| {
                        let place = frame.variables.get(name)?.place()?;
                        Some(format!("`{name}` was set at line {}", place.position().line))
                    },
                );
        }
        let mut failed = Failed::of(misses, if lost { Cause::Lost } else { Cause::Miss });
        failed.notes = ran.seen.as_ref().map(|seen| seen.notes(false)).unwrap_or_default();
        ran.failed = Some(failed);
        ran
    }
}
