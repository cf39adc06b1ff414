//! What an action is, what it may use while it acts, and what it hands back.
//!
//! Every action's crate depends on this one, and none on the checker or the interpreter.

mod action;
mod effects;
mod heavy;
mod outcome;
mod registry;
mod resources;
mod run;
mod session;

pub use action::{Action, ActionFuture, Context, Description, ExternalVariables, StepFiles};
pub use effects::{Effects, Target, Writes};
pub use futures_util::future::BoxFuture;
pub use heavy::HeavySlots;
pub use outcome::{ActionError, ActionFailure, Note, Observation, Outcome};
pub use registry::{Actions, RegisteredAction};
pub use resources::{Closed, Resource, Resources};
pub use run::Run;
pub use session::Session;

/// Locks a mutex whatever became of an earlier holder: a panic in a plugin fails one step, not the run.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
