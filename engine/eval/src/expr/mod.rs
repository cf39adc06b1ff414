//! Expressions: minijinja's syntax and filters, under stricter rules.
//!
//! minijinja's own evaluator lets an undefined value travel, orders text against numbers and takes `true`
//! for `1`, each of which could pass a check by accident. So its parser's tree is lowered to ours and
//! evaluated here, and its filters and tests are called through [`crate::jinja`].

mod eval;
mod growth;
mod joined;
mod lower;

pub use growth::Growable;
pub use joined::Joined;
pub use lower::compile;
