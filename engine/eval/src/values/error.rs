//! What can go wrong while a value is worked out.

use std::fmt;

use jaunt_spec::{Place, did_you_mean, quoted_list};

use crate::{Text, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ErrorKind {
    /// This variable has no value.
    Unset(Text),
    /// A path leads nowhere.
    Missing,
    /// A wrong type, unreadable input, or a limit.
    Wrong,
}

#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    hint: Option<String>,
    /// The map that lacked a key. Most such errors are caught by `default`, so the hint is made on demand.
    searched: Option<(Value, Text)>,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, place: None, hint: None, searched: None }))
    }

    pub fn wrong(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Wrong, message.into())
    }

    pub fn missing(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Missing, message.into())
    }

    pub fn unset(variable: &str) -> Self {
        Self::new(ErrorKind::Unset(variable.into()), format!("`{variable}` is undefined"))
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Whether something is not there, as opposed to there and wrong.
    pub fn is_absence(&self) -> bool {
        self.0.kind != ErrorKind::Wrong
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub fn hint(&self) -> Option<String> {
        let Some((Value::Map(map), key)) = &self.0.searched else { return self.0.hint.clone() };
        let keys = || map.keys().map(Text::as_str);
        did_you_mean(key, keys().take(1_000))
            .or_else(|| (1..=12).contains(&map.len()).then(|| format!("there is {}", quoted_list(keys()))))
    }

    /// Sets the place, unless a closer one is known.
    pub fn at(mut self, place: &Place) -> Self {
        self.0.place.get_or_insert_with(|| place.clone());
        self
    }

    pub fn with_hint(mut self, hint: impl Into<Option<String>>) -> Self {
        self.0.hint = hint.into().or(self.0.hint);
        self
    }

    pub fn searched(mut self, map: &Value, key: &str) -> Self {
        self.0.searched = Some((map.clone(), key.into()));
        self
    }

    /// Says what the error is about.
    pub fn about(mut self, what: &str) -> Self {
        let separator = if self.0.message.starts_with("must be") { " " } else { ": " };
        self.0.message = format!("{what}{separator}{}", self.0.message);
        self
    }

    /// Makes an absence an error that `default` and `is defined` do not cover.
    pub(crate) fn into_wrong(mut self) -> Self {
        self.0.kind = ErrorKind::Wrong;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::wrong(message)
    }
}

impl From<Error> for jaunt_spec::Diagnostic {
    fn from(error: Error) -> Self {
        Self { hint: error.hint(), place: error.0.place, ..Self::new(error.0.message) }
    }
}
