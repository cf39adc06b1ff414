//! Reading a project's files.

use std::path::Path;

use jaunt_check::{Checker, Project};
use jaunt_redact::Secrets;
use jaunt_spec::Document;

use crate::literals;

/// Reads a project's files, and learns the secrets that they spell out.
pub struct ProjectFiles<'a> {
    pub project: &'a Project,
    pub checker: &'a Checker,
    pub secrets: &'a Secrets,
}

impl ProjectFiles<'_> {
    /// Nothing when the file is absent or does not parse.
    pub(crate) fn read(&self, path: &Path) -> Option<Document> {
        let document = self.checker.read(path, &self.project.limits).ok()?;
        self.secrets.add_public(document.source.clone());
        literals::learn("", &document.root.to_json(), self.secrets);
        Some(document)
    }
}
