//! jaunt put together: the one place that knows every action and plugin, and the way from paths on a command
//! line to checked jobs.

mod checking;
mod drill_file;
mod drill_targets;
mod engine;
mod files;
mod jobs;
mod misplaced;
mod network;
mod selection;
mod serving;
mod site;

pub use drill_file::Drill;
pub use drill_targets::Aimed;
pub use engine::Engine;
pub use files::{Content, File, Files};
pub use jobs::Chosen;
pub use selection::Selection;
pub use site::{Site, Sites};
