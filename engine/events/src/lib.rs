//! What happened in a run, as plain redacted data, and the format of result files.
//!
//! This crate knows neither who makes the events nor who reads them.

pub mod exchange;
mod file_name;
mod identity;
mod result;

use jaunt_redact::Redacted;

pub use exchange::Exchange;
pub use file_name::{file_stem, stem_with_digest};
pub use identity::Identity;
pub use result::{Excerpt, Failure, Note, Phase, RESULT_VERSION, RunResult, Status, StepResult, Try, result_schema};

/// Tells a run's scenarios apart while they overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScenarioId(pub usize);

#[derive(Debug)]
pub enum Event {
    RunStarted {
        scenarios: usize,
    },
    /// Followed by exactly one `Finished`, however the scenario ends.
    Started {
        id: ScenarioId,
        name: Redacted,
    },
    /// What a scenario is busy with or waiting for. Nothing, once a wait is over.
    Doing {
        id: ScenarioId,
        what: Option<Redacted>,
    },
    /// One action in full: a request and its answer, say.
    Exchange {
        id: ScenarioId,
        step: Redacted,
        exchanges: Vec<Exchange>,
        /// What else the action saw, such as a program's output.
        notes: Vec<Note>,
    },
    /// The scenario's own result, then those of its `report` steps.
    Finished {
        id: ScenarioId,
        results: Vec<RunResult>,
    },
    Notice(Redacted),
    /// A secret's value, for a CI system that masks its own log. The one event that is not redacted.
    Mask(String),
}

/// Which of the frequent events are worth making.
#[derive(Debug, Clone, Copy, Default)]
pub struct Interest {
    /// `Doing` for every step, and not only for waits.
    pub every_step: bool,
    pub exchanges: bool,
}

pub trait Sink: Send + Sync {
    fn emit(&self, event: Event);

    fn interest(&self) -> Interest;
}

/// A problem in a file, or in how jaunt was called.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Finding {
    pub is_error: bool,
    pub message: Redacted,
    pub place: Option<Excerpt>,
    pub hint: Option<Redacted>,
}
