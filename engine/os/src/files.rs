//! What Unix knows about a file beyond its contents.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

/// Differs once a file has been written to or replaced.
#[derive(Debug, PartialEq, Eq)]
pub struct FileVersion {
    device: u64,
    inode: u64,
    pub size: u64,
    /// The time of the last change of any kind, since 1970. Unlike the time of modification, no program can set it back.
    pub changed_seconds: i64,
    pub changed_nanoseconds: i64,
}

impl FileVersion {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            changed_seconds: metadata.ctime(),
            changed_nanoseconds: metadata.ctime_nsec(),
        }
    }
}

/// One word, without spaces.
impl std::fmt::Display for FileVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { device, inode, size, changed_seconds, changed_nanoseconds } = self;
        write!(f, "{device}:{inode}:{size}:{changed_seconds}.{changed_nanoseconds}")
    }
}

/// Gives `file` the owner and the group of another. Only root may give a file to another user.
pub fn copy_owner(from: &Metadata, file: &File) -> io::Result<()> {
    fchown(file, Some(from.uid()), Some(from.gid()))
}

/// The reverse of [`OsStr::as_encoded_bytes`].
pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
