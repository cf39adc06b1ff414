//! What scenarios do, read from their files alone, and how two versions of them differ in meaning.
//!
//! It reads the syntax tree and not the checked plan, so that a revision that no longer checks can still be compared.

mod changes;
mod checks;
mod display;
mod effects;
mod files;
mod literals;
mod markdown;
mod origins;
mod outline;
mod pairing;
mod services;
mod summary;
mod text;
mod variables;
mod version;
mod walk;

pub use changes::changes;
pub use files::ProjectFiles;
pub use outline::Outline;
pub use text::describe;
pub use version::Version;
