//! Keeps what has been compiled, so that a loop or a poll compiles it once.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use regex::Regex;

use crate::{Error, Result, Text};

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

/// Compiled regular expressions.
#[derive(Default)]
pub struct Regexes(Cache<Regex>);

impl Regexes {
    pub fn get(&self, pattern: &str) -> Result<Arc<Regex>> {
        self.0.get(pattern, || {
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
}
