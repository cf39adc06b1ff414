//! Checks scenario files into a plan, and runs it.
//!
//! The runner knows no protocol: actions plug in through [`Action`], and an environment's network and mocks
//! through [`Stage`]. It never prints; everything it has to say goes to a [`jaunt_events::Sink`].

mod action;
pub mod check;
mod discover;
mod execute;
mod identity;
mod interpret;
mod job;
pub mod journal;
mod lock;
mod outcome;
pub mod plan;
mod project;
mod publish;
mod registry;
mod resources;
mod retention;
mod schedule;
pub mod schema;
mod scratch;
mod session;
mod setting;
mod setup;

pub use action::{Acting, Action, Context, Description};
pub use discover::{Found, discover, discover_with_projects};
pub use interpret::{Given, serve, with_scope};
pub use job::Job;
pub use outcome::{Note, Observation, Outcome, Refused, Trouble};
pub use project::{Environment, FILE_NAME as PROJECT_FILE, Project, Projects, SecretSource};
pub use publish::{excerpt, finding};
pub use registry::{Actions, Registered};
pub use resources::{Closed, Resource, Resources};
pub use schedule::{HeavySlots, Schedule, Tally};
pub use scratch::scratch_folder;
pub use session::{Run, Session, Stage};
pub use setting::Setting;

pub use futures_util::future::BoxFuture;

/// Locks a mutex whatever became of an earlier holder: a panic in a plugin fails one step, not the run.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
