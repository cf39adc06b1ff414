//! Values, `${{ }}` expressions, subjects and matchers.
//!
//! Everything is compiled once through a [`Compiler`] and then evaluated against a [`Scope`]. This crate
//! knows nothing of steps or the network.

mod arithmetic;
mod compiler;
mod convert;
mod derived;
mod error;
mod expect;
mod expr;
mod filters;
mod jinja;
mod json;
mod jsonpath;
mod library;
mod literals;
mod map;
mod matcher;
mod nesting;
mod number_filters;
mod order;
mod scope;
mod subject;
mod template;
pub mod time;
mod url;
mod value;

pub use compiler::{Compiler, Read, Use};
pub use convert::Data;
pub use error::{Error, ErrorKind, Result};
pub use expect::{Condition, Expectations};
pub use expr::Growable;
pub use jaunt_spec::Number;
pub use jinja::Pages;
pub use json::{Layout, without_lone_surrogates};
pub use jsonpath::JsonPath;
pub use library::{About, Call, Comparator, Filter, Library, Reader};
pub use map::Map;
pub use matcher::{Matcher, Mismatch, OPERATORS};
pub use scope::{Binding, Record, Scope};
pub use subject::Subject;
pub use template::Template;
pub use value::{Text, Value};
