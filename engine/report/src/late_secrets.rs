//! Hides the secrets that a run learnt after a text was redacted, as when one scenario shows what a later one
//! sends as its token.

use std::sync::Arc;

use jaunt_events::{Exchange, Failure, Note, RunResult, StepResult};
use jaunt_redact::{Redacted, Secrets};

#[derive(Clone, Default)]
pub struct LateSecrets {
    secrets: Arc<Secrets>,
    /// How many were known before the run. Every text was redacted with those.
    known_before: usize,
}

impl LateSecrets {
    pub fn from_now_on(secrets: Arc<Secrets>) -> Self {
        Self { known_before: secrets.count(), secrets }
    }

    /// Tells whether any of the texts showed a secret.
    pub(crate) fn hide_in<'t>(&self, texts: impl Iterator<Item = &'t mut Redacted>) -> bool {
        self.secrets.count() > self.known_before
            && texts.fold(false, |has_changed, text| self.secrets.redact_again(text, self.known_before) | has_changed)
    }

    pub(crate) fn hide_in_exchange(&self, exchange: &Exchange) -> Exchange {
        let hidden = |text: &Redacted| {
            let mut text = text.clone();
            self.hide_in(std::iter::once(&mut text));
            text
        };
        exchange.map(hidden, |_, value| hidden(value))
    }

    /// The result's names stay as they are, since its files go by them.
    pub(crate) fn hide_in_result(&self, result: &mut RunResult) -> bool {
        let steps = result.steps.iter_mut().chain(&mut result.not_run).flat_map(step_texts);
        let texts =
            steps.chain(&mut result.skipped).chain(&mut result.left_behind).chain(note_texts(&mut result.notes));
        let mut has_changed = self.hide_in(texts);
        for failure in &mut result.earlier_failures {
            has_changed |= self.hide_in_result(failure);
        }
        has_changed
    }
}

pub(crate) fn note_texts(notes: &mut [Note]) -> impl Iterator<Item = &mut Redacted> {
    notes.iter_mut().map(|note| &mut note.text)
}

fn step_texts(step: &mut StepResult) -> impl Iterator<Item = &mut Redacted> {
    let failures = step.failures.iter_mut().flat_map(failure_texts);
    [&mut step.name, &mut step.detail].into_iter().chain(failures).chain(note_texts(&mut step.notes))
}

fn failure_texts(failure: &mut Failure) -> impl Iterator<Item = &mut Redacted> {
    let Failure { message, within, place, hint, expected, actual } = failure;
    let line = place.as_mut().map(|place| &mut place.text);
    std::iter::once(message).chain(within).chain(line).chain(hint).chain(expected).chain(actual)
}
