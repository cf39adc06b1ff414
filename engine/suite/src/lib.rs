//! jaunt put together: the one place that knows every action and plugin, and the way from paths on a command
//! line to checked jobs.

mod checking;
mod credentials;
mod drills;
mod engine;
mod files;
mod jobs;
mod misplaced;
mod reference;
mod schemas;
mod selection;
mod serving;
mod shard;
mod site;
mod warnings;

pub use credentials::find as find_credentials;
pub use drills::{Aimed, Drill, Drilled, run_drills};
pub use engine::Engine;
pub use files::{Content, File, Files};
pub use jobs::Chosen;
pub use schemas::SCHEMAS;
pub use selection::Selection;
pub use shard::Shard;
pub use site::{Site, Sites};
