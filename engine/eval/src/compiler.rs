//! The context in which one file's values, subjects and matchers are compiled.

use std::sync::Arc;

use jaunt_spec::{Place, Problems, Source, Span};

use crate::{Error, Library, Read};

/// A read and where it stands.
#[derive(Debug, Clone)]
pub struct Use {
    pub read: Arc<Read>,
    pub place: Place,
}

/// Compiling never stops at a problem: it records it and gives a placeholder that is never run.
pub struct Compiler<'a> {
    pub library: &'a Library,
    pub source: Arc<Source>,
    pub problems: Problems,
    /// What has been read since the caller last took these. Whether a name has a value is the caller's to judge.
    pub uses: Vec<Use>,
}

impl<'a> Compiler<'a> {
    pub fn new(library: &'a Library, source: Arc<Source>) -> Self {
        Self { library, source, problems: Problems::default(), uses: Vec::new() }
    }

    pub fn place(&self, span: Span) -> Place {
        self.source.place(span)
    }

    pub(crate) fn report(&mut self, error: Error, place: &Place) {
        self.problems.push(error.at(place).into());
    }

    pub(crate) fn note_reads(&mut self, reads: &[Arc<Read>], place: &Place) {
        self.uses.extend(reads.iter().map(|read| Use { read: read.clone(), place: place.clone() }));
    }
}
