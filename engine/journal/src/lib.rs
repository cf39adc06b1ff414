//! The clean-up journal: what a scenario owes, written before the request leaves, so that `jaunt sweep` can
//! pay it after the process was killed.
//!
//! A scenario that owes something has one file of JSON lines under `.jaunt/journal/`, which it keeps locked
//! while it lives and removes once nothing is owed. An entry carries its steps and every value that they
//! read, so it outlives changes to the scenario. It carries no secret, only where each came from.

mod conceal;
mod format;
mod rewrite;
mod stored;
mod writer;

pub use conceal::UNRECORDED;
pub use format::{Entry, Held, Journals, Pending, Role, Snapshot};
pub use writer::{Journal, SnapshotInputs};
