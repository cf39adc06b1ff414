//! Checks files and compiles them into a plan, finding every mistake that it can in one pass.
//!
//! Compiling does not depend on the environment: what a file expects from outside is gathered in its
//! [`Needs`], and settled afterwards against what is [`Provided`].

mod action;
mod checker;
mod discover;
mod files;
mod modifiers;
mod names;
mod needs;
pub mod plan;
mod project;
mod retention;
mod step;
mod usage;

use checker::Unit;
pub use checker::{Checker, identity};
pub use discover::{Found, discover, discover_with_projects};
pub use names::{BUILT_IN, RUN_FIELDS, objection};
pub use needs::{Needs, Provided};
pub use project::{Environment, FILE_NAME as PROJECT_FILE, Project, Projects, SecretSource};
pub use step::CONTROL;
pub use usage::warn_of_unread;
