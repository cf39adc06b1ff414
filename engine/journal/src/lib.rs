//! The clean-up journal. A clean-up is written to it before its step's request leaves, so that `jaunt sweep` can
//! run it after the process was killed.
//!
//! A scenario with pending clean-ups has one file of JSON lines under `.jaunt/journal/`, which it keeps locked
//! while it lives and removes once all are done. An entry carries its steps and every value that they
//! read, so it outlives changes to the scenario. It carries no secret, only where each came from.

mod conceal;
mod error;
mod format;
mod reader;
mod rewrite;
mod stored;
mod writer;

pub use conceal::UNRECORDED;
pub use error::{ReadError, UnreadableJournal, WriteError};
pub use format::{Entry, Role, Snapshot};
pub use reader::{Journals, LockedJournal, PendingJournal};
pub use writer::{Journal, SnapshotInputs};
