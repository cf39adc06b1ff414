//! Reading a project's files.

use std::path::Path;

use jaunt_check::{Checker, Project};
use jaunt_redact::Secrets;
use jaunt_spec::{Document, Node};
use serde_json::Value as Json;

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

    /// The rows of a scenario's matrix, whether they are written in it or loaded.
    pub(crate) fn matrix_rows(&self, document: &Document) -> Vec<Json> {
        let Some(matrix) = document.root.get("matrix") else { return Vec::new() };
        let mut rows: Vec<_> = matrix.get("rows").unwrap_or(matrix).items().iter().map(Node::to_json).collect();
        for row in self.checker.loaded_rows(matrix, &document.source, &self.project.limits) {
            let cells = row.iter().filter_map(|(column, cell)| Some((column, cell.as_constant()?.to_serde_json())));
            let row = cells.map(|(column, cell)| (column.to_string(), cell)).collect();
            literals::learn("", &row, self.secrets);
            rows.push(row);
        }
        rows
    }
}
