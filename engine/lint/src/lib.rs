//! Warnings about files that are valid: what nothing uses, and credentials that are written out.

mod credentials;
mod warnings;

pub use credentials::find as find_credentials;
pub use warnings::warn;
