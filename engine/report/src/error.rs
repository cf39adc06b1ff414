//! What can go wrong with the files of a results folder.

use std::path::PathBuf;
use std::{fmt, io};

/// Each kind holds the path of the file or folder that it is about.
#[derive(Debug)]
pub enum ResultsError {
    Read(PathBuf, io::Error),
    /// The file is one of jaunt's, but does not hold what such a file must.
    Damaged(PathBuf, serde_json::Error),
    NewerFormat {
        path: PathBuf,
        version: u64,
    },
    NoSuchShard {
        path: PathBuf,
        shard: usize,
        of: usize,
    },
    Write(PathBuf, io::Error),
    Remove(PathBuf, io::Error),
    /// GitHub's job summary cannot be written to.
    JobSummary(PathBuf, io::Error),
}

impl fmt::Display for ResultsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(path, error) => write!(f, "cannot read {}: {error}", path.display()),
            Self::Damaged(path, error) => write!(f, "cannot read {}: {error}", path.display()),
            Self::NewerFormat { path, version } => {
                let path = path.display();
                write!(f, "cannot read {path}: it has version {version} of its format, which needs a newer jaunt")
            }
            Self::NoSuchShard { path, shard, of } => write!(f, "{}: there is no shard {shard}/{of}", path.display()),
            Self::Write(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            Self::Remove(path, error) => write!(f, "cannot remove {}: {error}", path.display()),
            Self::JobSummary(path, error) => write!(f, "cannot add to the job summary {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for ResultsError {}
