//! Why a journal cannot be read or written.

use std::path::PathBuf;
use std::{fmt, io};

use jaunt_spec::display_path;

use crate::format::VERSION;

#[derive(Debug)]
pub struct UnreadableJournal {
    pub path: PathBuf,
    pub error: ReadError,
}

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// Lines are numbered from 1.
    DamagedLine {
        number: usize,
        reason: String,
    },
    /// The format's version as the file writes it, if it has one.
    UnknownVersion(Option<String>),
}

impl ReadError {
    pub(crate) fn in_line(number: usize, reason: impl fmt::Display) -> Self {
        Self::DamagedLine { number, reason: reason.to_string() }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for UnreadableJournal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read the journal {}: ", display_path(&self.path))?;
        match &self.error {
            ReadError::Io(error) => write!(f, "{error}"),
            ReadError::DamagedLine { number, reason } => write!(f, "line {number}: {reason}"),
            ReadError::UnknownVersion(version) => {
                let version = version.as_deref().unwrap_or("unknown");
                write!(f, "its format version is {version}, and this jaunt reads up to version {VERSION}")
            }
        }
    }
}

#[derive(Debug)]
pub struct WriteError {
    /// The project's `.jaunt`.
    pub folder: PathBuf,
    pub error: io::Error,
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write the clean-up journal under {}: {}", self.folder.display(), self.error)
    }
}

impl std::error::Error for WriteError {}
