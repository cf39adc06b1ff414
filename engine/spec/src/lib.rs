//! jaunt's files: YAML and TOML read into one located tree, the keys of the language, and diagnostics.
//!
//! This crate knows no action's arguments and never touches the network.

mod diagnostic;
mod document;
mod limits;
pub mod model;
mod number;
mod other_tools;
mod shape;
mod slips;
mod source;
pub mod syntax;
mod toml;
mod tree;
mod units;
pub mod usage;
mod yaml;

pub use diagnostic::{Diagnostic, Problems, Severity, did_you_mean, nearest, quoted_list};
pub use document::{Document, FileKind, Syntax};
pub use limits::Limits;
pub use number::Number;
pub use other_tools::hint_for_other_tools_key;
pub use shape::{Format, Shape};
pub use source::{Place, Position, Source, Span, decode, display_path};
pub use tree::{Entry, Kind, Node};
pub use units::{FilePath, Period, Size};
