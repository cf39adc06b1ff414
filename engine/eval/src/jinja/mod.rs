//! The bridge to minijinja: its filters and tests for expressions, and whole templates for bodies.

mod builtins;
mod operators;
mod outline;
mod templates;
mod values;

pub use builtins::{TESTS, apply_filter, filters, perform_test};
pub use outline::JinjaOutline;
pub use templates::JinjaTemplates;
pub use values::from_jinja;
