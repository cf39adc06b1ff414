//! Keeps what was made from a file for as long as the file stays the same.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use super::{Use, note};
use crate::Size;

/// A file of this size is quick to read again. The kernel's own files, which change under one date, report no more.
const SMALL_FILE: u64 = 4096;

/// The cache is emptied when the files that it stands for would be larger than this together.
const MOST_BYTES: u64 = 64 << 20;

pub struct FileCache<T>(Mutex<HashMap<PathBuf, (Version, T)>>);

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> FileCache<T> {
    /// What `read` gave for this version of the file. A file past `limit` is left for `read` to refuse.
    pub fn get<E>(&self, path: &Path, limit: Size, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let is_worth_keeping = |version: &Version| version.size > SMALL_FILE && version.size <= limit.0;
        let Some(version) = Version::settled(path).filter(is_worth_keeping) else { return read() };
        if let Some((_, value)) = self.files().get(path).filter(|(kept, _)| *kept == version) {
            note(path, Use::Input);
            return Ok(value.clone());
        }
        let value = read()?;
        let mut files = self.files();
        files.remove(path);
        if files.values().map(|(kept, _)| kept.size).sum::<u64>() > MOST_BYTES {
            files.clear();
        }
        files.insert(path.into(), (version, value.clone()));
        Ok(value)
    }

    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, (Version, T)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(PartialEq, Eq)]
struct Version {
    device: u64,
    inode: u64,
    size: u64,
    /// The time of the last change of any kind. Unlike the time of modification, no program can set it back.
    changed: SystemTime,
}

impl Version {
    /// Nothing for a file that changed so lately that its next change could be given the same time.
    fn settled(path: &Path) -> Option<Self> {
        let now = SystemTime::now();
        let metadata = path.metadata().ok()?;
        let nanoseconds = u32::try_from(metadata.ctime_nsec()).ok()?;
        let changed = SystemTime::UNIX_EPOCH + Duration::new(u64::try_from(metadata.ctime()).ok()?, nanoseconds);
        // A file system's clock ticks at least every 10 ms, but some keep only whole seconds, or even ones.
        let margin = if nanoseconds == 0 { Duration::from_secs(3) } else { Duration::from_millis(25) };
        let version = Self { device: metadata.dev(), inode: metadata.ino(), size: metadata.len(), changed };
        (now.duration_since(changed).ok()? > margin).then_some(version)
    }
}
