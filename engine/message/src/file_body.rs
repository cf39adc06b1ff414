//! A file as a body, or as a stretch of one.

use std::fs::File;
use std::path::Path;

use jaunt_net::Segment;
use jaunt_spec::usage::{self, Use};
use jaunt_spec::{Size, Source, display_path};

/// A larger file is read while it is sent.
const LARGEST_IN_MEMORY: u64 = 1 << 20;

pub fn file_segment(path: &Path, limit: Size) -> Result<Segment, String> {
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    if length <= LARGEST_IN_MEMORY {
        return Source::read_bytes(path, limit).map(|bytes| Segment::Bytes(bytes.into()));
    }
    usage::note(path, Use::Input);
    let name = display_path(path);
    if length > limit.0 {
        return Err(format!("{name} is larger than {limit} (limits.file_size)"));
    }
    let file = File::open(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    Ok(Segment::File { file: file.into(), length, name })
}
