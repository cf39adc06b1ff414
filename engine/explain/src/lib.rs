//! What scenarios do, read from their files alone, and how two versions of them differ in meaning.
//!
//! It reads the parsed tree and not the checked plan, so that a revision that no longer checks can still be compared.

mod changes;
mod checks;
mod deeds;
mod known;
mod literals;
mod markdown;
mod outline;
mod pairing;
mod text;
mod walk;

pub use changes::changes;
pub use outline::{Outline, Reader, Version};
pub use text::describe;
