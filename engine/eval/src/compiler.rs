//! The context in which one file's values, subjects and matchers are compiled.

use std::sync::Arc;

use jaunt_spec::{Place, Problems, Source, Span};

use crate::{Error, Library, Text};

/// A name that an expression or subject reads, as far as it is written out: `steps.login.status`, `rows[0].id`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Read {
    pub path: Vec<Text>,
    /// Under `is defined`, `default` or `exists`, where having no value is expected.
    pub guarded: bool,
    /// The start of a subject, where result fields come before variables. `$` is a root of that name.
    pub subject: bool,
}

impl Read {
    /// A key or an index as a part of a path.
    pub(crate) fn key(written: &crate::Value) -> Option<Text> {
        match written {
            crate::Value::Text(key) => Some(key.clone()),
            other => other.as_integer().map(|index| index.to_string().into()),
        }
    }

    pub fn root(&self) -> &Text {
        &self.path[0]
    }

    /// The name that it reads, whether written `name` or `vars.name`. Nothing for `vars` alone.
    pub fn variable(&self) -> Option<&Text> {
        self.path.get(usize::from(self.root() == "vars"))
    }
}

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
