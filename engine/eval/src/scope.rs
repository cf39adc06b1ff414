//! What an expression can see.

use jaunt_redact::Secrets;
use jaunt_spec::Limits;

use crate::{Binding, Library, Result, Text};

pub trait Scope {
    fn variable(&self, name: &str) -> Result<Option<Binding>>;

    /// Where a subject's path starts.
    fn subject_root(&self, name: &str) -> Result<Option<Binding>> {
        self.variable(name)
    }

    /// What `$` reads.
    fn document(&self) -> Result<Option<Binding>> {
        Ok(None)
    }

    /// Every name that may have a value, for a template that is handed them all.
    fn variable_names(&self) -> Vec<Text> {
        Vec::new()
    }

    fn library(&self) -> &Library;

    fn secrets(&self) -> &Secrets;

    fn limits(&self) -> &Limits;
}
