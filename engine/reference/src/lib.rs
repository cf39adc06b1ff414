//! Makes the JSON Schemas and docs/keys.md from the types that describe the language.

mod complete;
mod definitions;
mod keys;
mod schemas;
mod widen;

pub use keys::keys_page;
pub use schemas::{SCHEMAS, schema};
