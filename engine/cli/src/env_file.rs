//! `--env-file`: environment variables from files.

use std::path::{Path, PathBuf};

use dotenvor::{Entry, ParseErrorKind};
use jaunt_spec::{Diagnostic, Limits, Source, display_path};

/// Adds the files' variables to this process's. One that is set already stays, and a later file wins over an earlier.
/// It must be called before any thread is started.
pub fn load(paths: &[PathBuf]) -> Result<(), Diagnostic> {
    for path in paths.iter().rev() {
        for Entry { key, value, .. } in read(path).map_err(Diagnostic::new)? {
            if std::env::var_os(&key).is_none() {
                jaunt_os::set_variable_before_threads(&key, &value);
            }
        }
    }
    Ok(())
}

/// An error names its line and does not quote it, since nothing is known yet of what is secret.
fn read(path: &Path) -> Result<Vec<Entry>, String> {
    let source = Source::read(path, Limits::default().file_size)?;
    let at = |line: u32, why: &str| format!("{}:{line}: {why}", display_path(path));
    let entries = dotenvor::parse_str(&source.text).map_err(|error| match error {
        dotenvor::Error::Parse(error) => at(error.line, explanation(&error.kind)),
        other => format!("{}: {other}", display_path(path)),
    })?;
    let lines: Vec<_> = source.text.lines().collect();
    for entry in &entries {
        if entry.value.contains('\0') {
            return Err(at(entry.line, "an environment variable cannot hold a zero byte"));
        }
        if lines.get(entry.line as usize - 1).is_some_and(|line| is_cut_by_comment(line, &entry.value)) {
            return Err(at(entry.line, "this `#` may start a comment; quote the value, or put a space before the `#`"));
        }
    }
    Ok(entries)
}

fn explanation(kind: &ParseErrorKind) -> &'static str {
    match kind {
        ParseErrorKind::InvalidSyntax => "write NAME=VALUE, with nothing but a comment after a closing quote",
        ParseErrorKind::MissingKey => "the variable's name is missing",
        ParseErrorKind::InvalidKey => "a variable's name is made of letters, digits and `_`",
        ParseErrorKind::UnterminatedQuote => "this quote is never closed",
    }
}

/// Shells read `PASSWORD=ab#cd` as five characters and Node as two, so neither reading is safe.
fn is_cut_by_comment(line: &str, value: &str) -> bool {
    let Some((_, written)) = line.split_once('=') else { return false };
    let written = if value.is_empty() { written } else { written.trim_start() };
    written.strip_prefix(value).is_some_and(|rest| rest.starts_with('#'))
}
