//! The readers, functions and comparators that a run knows, and what it has compiled so far.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use jaunt_redact::Secrets;
use jaunt_spec::Limits;
use regex::Regex;

use crate::cache::Cache;
use crate::schema::Schema;
use crate::syntax::{Expression, Stages};
use crate::values::work::spend;
use crate::{Error, JsonPath, Regexes, Result, Value};

/// How a reader, function or comparator presents itself to the checker, the docs and editors.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    /// In order. An optional one ends in `?`. A lone one that ends in `…` gets all the arguments, as a list.
    pub parameters: &'static [&'static str],
    /// What it does, for scenario authors.
    pub doc: &'static str,
}

impl About {
    pub const fn new(name: &'static str, parameters: &'static [&'static str], doc: &'static str) -> Self {
        Self { name, parameters, doc }
    }

    /// Whether it takes any number of arguments.
    pub(crate) fn is_variadic(&self) -> bool {
        matches!(self.parameters, [only] if only.ends_with('…'))
    }

    /// As it is written: `regex(pattern, all?)`.
    pub fn signature(&self) -> String {
        match self.parameters {
            [] => self.name.to_owned(),
            parameters => format!("{}({})", self.name, parameters.join(", ")),
        }
    }
}

/// Turns one surface into data. Scenarios use it as a filter: `body | csv`.
pub trait Reader: Send + Sync {
    fn about(&self) -> About;

    fn read(&self, input: &Value, call: &Call) -> Result<Value>;

    /// Checks an argument that is written as a literal, before anything is sent.
    fn check(&self, _parameter: &str, _literal: &Value, _library: &Library) -> Result<()> {
        Ok(())
    }

    /// Whether it picks items, so that in a subject an empty list means that it found nothing.
    fn selects(&self) -> bool {
        false
    }
}

/// A reader that is one function.
pub struct Filter(pub About, pub fn(&Value, &Call) -> Result<Value>);

impl Reader for Filter {
    fn about(&self) -> About {
        self.0
    }

    fn read(&self, input: &Value, call: &Call) -> Result<Value> {
        self.1(input, call)
    }
}

/// Reads the file of a matrix. Its parameters are the matrix's keys.
#[derive(Clone, Copy)]
pub struct RowReader(pub About, pub fn(&Call) -> Result<Vec<FileRow>>);

#[derive(Debug, Clone)]
pub struct FileRow {
    pub value: Value,
    /// The line that it starts on, from 1.
    pub line: usize,
}

/// Compares two pieces of data. Scenarios use it as a matcher's operator.
pub trait Comparator: Send + Sync {
    fn about(&self) -> About;

    /// How the two differ, or nothing when they agree. An error is input that it cannot judge.
    fn compare(&self, actual: &Value, operand: &Value) -> Result<Option<String>>;
}

/// One use of a reader or function.
pub struct Call<'a> {
    pub library: &'a Library,
    pub secrets: &'a Secrets,
    pub limits: &'a Limits,
    /// The folder of the file that holds the expression.
    pub dir: &'a Path,
    pub(crate) about: About,
    pub(crate) arguments: &'a [Option<Value>],
    pub(crate) work: &'a Cell<u64>,
}

impl Call<'_> {
    pub fn optional(&self, parameter: &str) -> Option<&Value> {
        let at = self.about.parameters.iter().position(|name| name.trim_end_matches('?') == parameter)?;
        self.arguments.get(at)?.as_ref()
    }

    pub fn argument(&self, parameter: &str) -> Result<&Value> {
        self.optional(parameter).ok_or_else(|| Error::wrong(format!("`{}` needs `{parameter}`", self.about.name)))
    }

    /// An argument as a typed value; an `Option` where it may be left out.
    pub fn read<T: serde::de::DeserializeOwned>(&self, parameter: &str) -> Result<T> {
        let argument = self.optional(parameter).unwrap_or(&Value::Null);
        argument.read().map_err(|error| error.about(&format!("`{parameter}` of `{}`", self.about.name)))
    }

    /// Counts work against `limits.expression_work`. Call it before making something large.
    pub fn spend(&self, units: usize) -> Result<()> {
        spend(self.work, units, self.limits)
    }
}

type ByName<T> = IndexMap<&'static str, Arc<T>, RandomState>;

/// The default one has the language's own filters and functions.
pub struct Library {
    pub(crate) readers: ByName<dyn Reader>,
    pub(crate) functions: ByName<dyn Reader>,
    pub(crate) comparators: ByName<dyn Comparator>,
    row_reader: Option<RowReader>,
    pub(crate) expressions: Cache<Expression>,
    pub(crate) subjects: Cache<Stages>,
    pub(crate) formats: Cache<Schema>,
    pub regexes: Regexes,
    paths: Cache<JsonPath>,
}

impl Library {
    pub(crate) fn empty() -> Self {
        Self {
            readers: ByName::default(),
            functions: ByName::default(),
            comparators: ByName::default(),
            row_reader: None,
            expressions: Cache::default(),
            subjects: Cache::default(),
            formats: Cache::default(),
            regexes: Regexes::default(),
            paths: Cache::default(),
        }
    }

    pub fn add_reader(&mut self, reader: impl Reader + 'static) {
        self.readers.insert(reader.about().name, Arc::new(reader));
    }

    /// A function is a reader that is called without an input.
    pub fn add_function(&mut self, function: impl Reader + 'static) {
        self.functions.insert(function.about().name, Arc::new(function));
    }

    pub fn add_comparator(&mut self, comparator: impl Comparator + 'static) {
        self.comparators.insert(comparator.about().name, Arc::new(comparator));
    }

    pub fn set_row_reader(&mut self, reader: RowReader) {
        self.row_reader = Some(reader);
    }

    /// The rows of the file that a matrix's `keys` describe. The secrets in a row are learnt when it runs.
    pub fn read_rows(&self, keys: &Value, dir: &Path, limits: &Limits) -> Result<Vec<FileRow>> {
        let RowReader(about, read) = self.row_reader.ok_or_else(|| Error::wrong("the library reads no files"))?;
        let arguments: Vec<_> =
            about.parameters.iter().map(|name| keys.get(name.trim_end_matches('?')).cloned()).collect();
        let secrets = &Secrets::default();
        read(&Call { library: self, secrets, limits, dir, about, arguments: &arguments, work: &Cell::new(0) })
    }

    pub fn regex(&self, pattern: &str) -> Result<Arc<Regex>> {
        self.regexes.get(pattern)
    }

    pub fn jsonpath(&self, query: &str) -> Result<Arc<JsonPath>> {
        self.paths.get(query, || JsonPath::parse(query))
    }
}
