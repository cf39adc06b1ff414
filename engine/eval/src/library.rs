//! The readers, functions and comparators that a run knows, and what it has compiled so far.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use indexmap::IndexMap;
use jaunt_spec::Limits;
use regex::Regex;

use crate::expr::Expression;
use crate::subject::Stages;
use crate::{Error, JsonPath, Result, Scope, Text, Value};

/// How a reader, function or comparator presents itself to the checker, the docs and editors.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    /// In order. An optional one ends in `?`.
    pub parameters: &'static [&'static str],
    /// What it does, for scenario authors.
    pub doc: &'static str,
}

impl About {
    pub const fn new(name: &'static str, parameters: &'static [&'static str], doc: &'static str) -> Self {
        Self { name, parameters, doc }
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

/// Compares two pieces of data. Scenarios use it as a matcher's operator.
pub trait Comparator: Send + Sync {
    fn about(&self) -> About;

    /// How the two differ, or nothing when they agree. An error is input that it cannot judge.
    fn compare(&self, actual: &Value, operand: &Value) -> Result<Option<String>>;
}

/// One use of a reader or function.
pub struct Call<'a> {
    pub scope: &'a dyn Scope,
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
        spend(self.work, units, self.scope)
    }
}

pub(crate) fn spend(work: &Cell<u64>, units: usize, scope: &dyn Scope) -> Result<()> {
    work.set(work.get().saturating_add(units as u64));
    check_work(work.get(), scope.limits())
}

pub(crate) fn check_work(units: u64, limits: &Limits) -> Result<()> {
    match limits.expression_work {
        limit if units > limit => {
            Err(Error::wrong(format!("this does more than {limit} units of work (limits.expression_work)")))
        }
        _ => Ok(()),
    }
}

pub struct Library {
    pub(crate) readers: IndexMap<&'static str, Arc<dyn Reader>>,
    pub(crate) functions: IndexMap<&'static str, Arc<dyn Reader>>,
    pub(crate) comparators: IndexMap<&'static str, Arc<dyn Comparator>>,
    pub(crate) expressions: Cache<Expression>,
    pub(crate) subjects: Cache<Stages>,
    pub(crate) formats: Cache<crate::matcher::Schema>,
    regexes: Cache<Regex>,
    paths: Cache<JsonPath>,
}

impl Default for Library {
    /// The language's own filters and functions, without any plugin.
    fn default() -> Self {
        let mut library = Self {
            readers: IndexMap::new(),
            functions: IndexMap::new(),
            comparators: IndexMap::new(),
            expressions: Cache::default(),
            subjects: Cache::default(),
            formats: Cache::default(),
            regexes: Cache::default(),
            paths: Cache::default(),
        };
        crate::filters::register(&mut library);
        crate::number_filters::register(&mut library);
        crate::order::register(&mut library);
        crate::time::register(&mut library);
        library
    }
}

impl Library {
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

    /// Every filter: the readers, those the compiler handles itself, and minijinja's.
    pub fn filters(&self) -> Vec<About> {
        let readers = self.readers.values().map(|reader| reader.about());
        crate::expr::SPECIAL_FILTERS.into_iter().chain(readers).chain(crate::jinja::filters()).collect()
    }

    pub fn functions(&self) -> Vec<About> {
        self.functions.values().map(|function| function.about()).collect()
    }

    /// Every operator of a matcher, comparators included.
    pub fn operators(&self) -> Vec<About> {
        crate::OPERATORS.into_iter().chain(self.comparators.values().map(|comparator| comparator.about())).collect()
    }

    pub fn regex(&self, pattern: &str) -> Result<Arc<Regex>> {
        self.regexes.get(pattern, || {
            if pattern.contains('\u{8}') {
                let hint = r"in quotes, `\b` is a backspace; a word boundary is written `\\b`".to_owned();
                return Err(Error::wrong("this regex holds a backspace character").with_hint(hint));
            }
            Regex::new(pattern).map_err(|error| {
                let error = error.to_string();
                let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::wrong(format!("`{pattern}` is not a valid regex: {why}"))
            })
        })
    }

    pub fn jsonpath(&self, query: &str) -> Result<Arc<JsonPath>> {
        self.paths.get(query, || JsonPath::parse(query))
    }
}

/// Compiled things by their source text.
pub(crate) struct Cache<T>(RwLock<HashMap<Text, Arc<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Cache<T> {
    /// A long poll may make a new pattern on every try.
    const MOST: usize = 2_048;

    pub fn get(&self, source: &str, compile: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(found) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(source) {
            return Ok(found.clone());
        }
        let compiled = Arc::new(compile()?);
        let mut cache = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() >= Self::MOST {
            cache.clear();
        }
        cache.insert(source.into(), compiled.clone());
        Ok(compiled)
    }
}
