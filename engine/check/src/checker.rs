//! The checker: the actions and filters that it knows, and the files that it sees.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use jaunt_action::Actions;
use jaunt_eval::Library;
use jaunt_spec::{Diagnostic, Document, Limits, Source, Syntax};

use crate::plan::Flow;

pub struct Checker {
    pub library: Arc<Library>,
    pub actions: Arc<Actions>,
    /// Read instead of the files at these paths: an editor's buffers, or what the journal kept.
    pub(crate) overlay: HashMap<PathBuf, Arc<Source>>,
    /// What the overlay is written in, when its paths do not say.
    overlay_syntax: Option<Syntax>,
    pub(crate) flows: Mutex<HashMap<PathBuf, Arc<Flow>>>,
}

impl Checker {
    pub fn new(library: Arc<Library>, actions: Arc<Actions>) -> Self {
        Self { library, actions, overlay: HashMap::new(), overlay_syntax: None, flows: Mutex::default() }
    }

    /// A checker that has compiled nothing yet, and sees `sources` in place of their files.
    pub fn with_overlay(&self, sources: impl IntoIterator<Item = Arc<Source>>, overlay_syntax: Option<Syntax>) -> Self {
        let overlay = sources.into_iter().map(|source| (identity(&source.path), source)).collect();
        Self { overlay, overlay_syntax, ..Self::new(self.library.clone(), self.actions.clone()) }
    }

    pub fn read(&self, path: &Path, limits: &Limits) -> Result<Document, Diagnostic> {
        match self.overlay.get(path) {
            Some(source) => Document::parse(
                source.clone(),
                self.overlay_syntax.or(Syntax::of(path)).unwrap_or(Syntax::Yaml),
                limits,
            ),
            None => Document::read(path, limits),
        }
    }
}

/// One name for a file however it is reached, even when it exists only in an overlay.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let mut plain = PathBuf::new();
        for part in std::path::absolute(path).unwrap_or_default().components() {
            if part == Component::ParentDir {
                plain.pop();
            } else {
                plain.push(part);
            }
        }
        plain
    })
}
