//! The bridge to minijinja: its filters and tests for expressions, and whole templates for a mock's answers.

mod builtins;
mod operators;
mod templates;
mod values;

pub use builtins::{TESTS, apply_filter, filters, perform_test};
pub use templates::JinjaTemplates;
pub use values::from_jinja;
