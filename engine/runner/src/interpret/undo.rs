//! Keeps the journal's copy of a clean-up or a `finally` current while the steps that it undoes are running.

use std::sync::Mutex;

use jaunt_action::locked;
use jaunt_check::plan::{JournalledSteps, Step};
use jaunt_eval::Text;
use jaunt_journal::Role;

use super::frame::Slot;
use super::snapshot::snapshot;
use super::state::OpenUndo;
use super::{Frame, StepContext};

impl<'a> OpenUndo<'a> {
    /// Fails when the journal cannot be written.
    pub fn open(
        role: Role,
        owner: &'a str,
        journalled: &'a JournalledSteps,
        awaited: Vec<Text>,
        frame: &Frame,
        context: StepContext<'a>,
    ) -> Result<Self, String> {
        let undo = Self {
            role,
            owner,
            journalled,
            journal_entry: context.state.journal.as_ref().map(|journal| journal.next_number()),
            awaited: Mutex::new(awaited),
            last_written: Mutex::default(),
            outer: context.undo,
        };
        undo.write_if_changed(frame, context)?;
        Ok(undo)
    }

    /// What its steps read of `frame`, and no more, so that keeping it does not keep earlier answers alive.
    pub fn inputs(&self, frame: &Frame, context: StepContext) -> Frame {
        let mut inputs =
            frame.narrowed(&self.journalled.inputs, &context.state.default_inputs, context.state.project_variables());
        for name in locked(&self.awaited).iter() {
            inputs.put(name, Slot::Unfilled { doubtful: false });
        }
        inputs
    }

    pub fn mark_done(&self, context: StepContext) {
        if let (Some(journal), Some(number)) = (&context.state.journal, self.journal_entry) {
            journal.mark_done(number);
        }
    }

    fn write_if_changed(&self, frame: &Frame, context: StepContext) -> Result<(), String> {
        let (Some(journal), Some(number)) = (&context.state.journal, self.journal_entry) else { return Ok(()) };
        let inputs = self.inputs(frame, context);
        let mut last_written = locked(&self.last_written);
        if last_written.as_ref().is_some_and(|earlier| earlier.is_same_as(&inputs)) {
            return Ok(());
        }
        let written = journal.write_entry(number, self.role, self.owner, snapshot(self.journalled, &inputs, context));
        written.map_err(|error| error.to_string())?;
        *last_written = Some(inputs);
        Ok(())
    }
}

/// Brings every open clean-up and `finally` up to date with the frame, after a try of `step`.
pub fn update_after_try(step: &Step, frame: &Frame, context: StepContext) {
    update(|name| step.sets(name), frame, context);
}

/// The same, after the variables for which `was_set` holds have got new values.
pub fn update(was_set: impl Fn(&Text) -> bool, frame: &Frame, context: StepContext) {
    for undo in std::iter::successors(context.undo, |undo| undo.outer) {
        locked(&undo.awaited).retain(|name| !was_set(name));
        if let Err(why) = undo.write_if_changed(frame, context) {
            context.session.run.notice(&why);
        }
    }
}
