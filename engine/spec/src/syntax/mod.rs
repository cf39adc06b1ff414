//! The typed syntax tree of steps, which the checker, the editor and `explain` all read.
//!
//! Any located tree parses, so a half-written step or an old revision has a syntax tree too. Reporting its mistakes
//! is the checker's job. Each [`Key`] says what its value is ([`Role`]) and when it is evaluated ([`Timing`]). Code
//! that asks those two questions follows a new key without a change.

mod key;
mod role;
mod step;
mod visit;

pub use key::Key;
pub use role::{Block, Role, Timing};
pub use step::{Binding, CheckId, File, Part, Step, StepId, parse_steps};
pub use visit::{Visitor, walk_part, walk_step};
