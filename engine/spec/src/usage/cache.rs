//! Keeps what was made from a file for as long as the file stays the same.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use jaunt_os::FileVersion;

use super::{Use, note};
use crate::Size;

/// A file of this size is quick to read again. The kernel's own files, which change under one date, report no more.
const SMALL_FILE: u64 = 4096;

/// The cache is emptied when the files that it stands for would be larger than this together.
const MOST_BYTES: u64 = 64 << 20;

pub struct FileCache<T>(Mutex<HashMap<PathBuf, (FileVersion, T)>>);

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> FileCache<T> {
    /// What `read` gave for this version of the file. A file past `limit` is left for `read` to refuse.
    pub fn get<E>(&self, path: &Path, limit: Size, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let is_worth_keeping = |version: &FileVersion| version.size > SMALL_FILE && version.size <= limit.0;
        let Some(version) = settled_version(path).filter(is_worth_keeping) else { return read() };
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

    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, (FileVersion, T)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Nothing for a file that changed so lately that its next change could be given the same time.
fn settled_version(path: &Path) -> Option<FileVersion> {
    let now = SystemTime::now();
    let version = FileVersion::of(&path.metadata().ok()?);
    let nanoseconds = u32::try_from(version.changed_nanoseconds).ok()?;
    let changed = SystemTime::UNIX_EPOCH + Duration::new(u64::try_from(version.changed_seconds).ok()?, nanoseconds);
    // A file system's clock ticks at least every 10 ms, but some keep only whole seconds, or even ones.
    let margin = if nanoseconds == 0 { Duration::from_secs(3) } else { Duration::from_millis(25) };
    (now.duration_since(changed).ok()? > margin).then_some(version)
}
