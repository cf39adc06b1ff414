//! The text of a file, and places in it.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use crate::Size;
use crate::usage::{self, Use};

/// A file's text, decoded and without its byte order mark.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// Where each line starts, once a position has been asked for.
    lines: OnceLock<Vec<usize>>,
    dir: PathBuf,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        let path: PathBuf = path.into();
        Arc::new(Self {
            dir: path.parent().unwrap_or(Path::new("")).into(),
            path,
            text: text.into(),
            lines: OnceLock::new(),
        })
    }

    /// Reads a text file of at most `limit` bytes.
    pub fn read(path: &Path, limit: Size) -> Result<Arc<Self>, String> {
        let text = decode(&Self::read_bytes(path, limit)?).map_err(|why| format!("{}: {why}", display_path(path)))?;
        Ok(Self::new(path, text))
    }

    /// Reads any file of at most `limit` bytes.
    pub fn read_bytes(path: &Path, limit: Size) -> Result<Vec<u8>, String> {
        usage::note(path, Use::Input);
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| {
                bytes.reserve(file.metadata()?.len().min(limit.0) as usize + 1);
                file.take(limit.0.saturating_add(1)).read_to_end(&mut bytes)
            })
            .map_err(|error| format!("cannot read {}: {error}", display_path(path)))?;
        if bytes.len() as u64 > limit.0 {
            return Err(format!("{} is larger than {limit} (limits.file_size)", display_path(path)));
        }
        Ok(bytes)
    }

    /// Where the file's relative paths start.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn place(self: &Arc<Self>, span: Span) -> Place {
        Place { source: self.clone(), span }
    }
}

/// Bytes as text: UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count() + 1;
        return Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

/// A path as people should see it: from the working directory when it is below it.
pub fn display_path(path: &Path) -> String {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    match path.strip_prefix(&*HERE) {
        Ok(below) if below.as_os_str().is_empty() => ".".into(),
        below => below.unwrap_or(path).display().to_string(),
    }
}

/// A range of bytes in a source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// A span together with its source.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// The first line of a place, cut where the place starts and ends.
#[derive(Debug)]
pub struct Position<'a> {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub text: &'a str,
    pub marked: Range<usize>,
}

impl Place {
    pub fn position(&self) -> Position<'_> {
        let all = &self.source.text;
        let start = all.floor_char_boundary(self.span.start as usize);
        let starts = || std::iter::once(0).chain(all.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let starts = self.source.lines.get_or_init(starts);
        let line = starts.partition_point(|line_start| *line_start <= start);
        let line_start = starts[line - 1];
        let text = all[line_start..].lines().next().unwrap_or_default();
        let from = (start - line_start).min(text.len());
        let to = text.floor_char_boundary((self.span.end as usize).saturating_sub(line_start)).max(from);
        Position { line, column: text[..from].chars().count() + 1, text, marked: from..to }
    }

    /// The source text that the place covers.
    pub fn text(&self) -> &str {
        self.source.text.get(self.span.start as usize..self.span.end as usize).unwrap_or_default()
    }

    /// The first occurrence of `part` as a word of its own within this place, or all of the place.
    pub fn narrowed(&self, part: &str) -> Place {
        let text = self.text();
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let found = text
            .match_indices(part)
            .find(|(at, _)| !text[..*at].ends_with(in_word) && !text[at + part.len()..].starts_with(in_word));
        match found {
            Some((at, _)) => {
                let start = self.span.start as usize + at;
                self.source.place((start..start + part.len()).into())
            }
            None => self.clone(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", display_path(&self.source.path), self.position().line)
    }
}

/// Prints nothing of the place, so that two spellings of one plan debug alike.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("@")
    }
}

impl AsRef<str> for Source {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
