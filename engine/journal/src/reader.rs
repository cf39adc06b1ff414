//! Reads a project's journals back, and marks the entries that a sweep has finished.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use jaunt_check::Project;
use jaunt_eval::Value;

use crate::error::{ReadError, UnreadableJournal, WriteError};
use crate::format::{Entry, Header, Line, READABLE_VERSIONS, Snapshot, StoredValue};

/// A journal whose scenario is no longer running. It is locked for as long as this lives.
pub struct PendingJournal {
    pub header: Header,
    pub renewals: Vec<Snapshot>,
    pub pending: BTreeMap<usize, Entry>,
    stored: Vec<StoredValue>,
    file: File,
    path: PathBuf,
}

/// A journal that a live process has locked: its scenario is still running, or is being swept.
pub struct LockedJournal {
    pub path: PathBuf,
    /// Nothing until its first line has been written.
    pub header: Option<Header>,
}

/// A project's journals.
#[derive(Default)]
pub struct Journals {
    /// Those that still have entries to run, newest first.
    pub pending: Vec<PendingJournal>,
    pub locked: Vec<LockedJournal>,
    pub unreadable: Vec<UnreadableJournal>,
}

impl Journals {
    pub fn of(project: &Project) -> Self {
        let folder = project.dir.join(".jaunt/journal").read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            folder.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
        paths.sort_by(|a, b| b.cmp(a));
        let mut journals = Self::default();
        for path in paths {
            if let Err(error) = journals.add(&path) {
                journals.unreadable.push(UnreadableJournal { path, error });
            }
        }
        journals.pending.sort_by(|a, b| b.header.started_at.cmp(&a.header.started_at));
        journals
    }

    fn add(&mut self, path: &Path) -> Result<(), ReadError> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
            opened => opened?,
        };
        match file.try_lock() {
            Ok(()) => self.pending.extend(PendingJournal::read(file, path)?),
            Err(TryLockError::WouldBlock) => {
                let mut lines = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter::<Header>();
                self.locked.push(LockedJournal { path: path.into(), header: lines.next().and_then(Result::ok) });
            }
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        Ok(())
    }
}

impl PendingJournal {
    fn read(mut file: File, path: &Path) -> Result<Option<Self>, ReadError> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // A kill may have cut the last line short. Its request had not left.
        let Some(end) = bytes.iter().rposition(|byte| *byte == b'\n') else { return Ok(None) };
        let mut lines = bytes[..end].split(|byte| *byte == b'\n').enumerate();
        let first: Value =
            serde_json::from_slice(lines.next().unwrap_or_default().1).map_err(|error| ReadError::in_line(1, error))?;
        if READABLE_VERSIONS.iter().all(|readable| first.get("version") != Some(&(*readable).into())) {
            return Err(ReadError::UnknownVersion(first.get("version").map(Value::to_json)));
        }
        let header = first.read().map_err(|error| ReadError::in_line(1, error))?;
        let mut journal = Self {
            header,
            renewals: Vec::new(),
            pending: BTreeMap::new(),
            stored: Vec::new(),
            file,
            path: path.into(),
        };
        for (at, line) in lines {
            match serde_json::from_slice(line).map_err(|error| ReadError::in_line(at + 1, error))? {
                Line::Header(_) => {}
                Line::Renewal { snapshot } => journal.renewals.push(snapshot),
                Line::Pending { number, step_name, role, snapshot } => {
                    journal.pending.insert(number, Entry { step_name, role, snapshot });
                }
                Line::Stored(value) => journal.stored.push(value),
                Line::Done { number } => {
                    journal.pending.remove(&number);
                }
            }
        }
        journal.file.set_len(end as u64 + 1)?;
        Ok(Some(journal).filter(|journal| !journal.remove_if_done()))
    }

    fn remove_if_done(&self) -> bool {
        self.pending.is_empty() && (std::fs::remove_file(&self.path).is_ok() || !self.path.exists())
    }

    pub fn env(&self) -> &str {
        &self.header.env
    }

    /// Each entry's id and what it is, in the order that they would be run.
    pub fn entries(&self) -> Vec<(String, String)> {
        let Header { scenario, env, started_at, .. } = &self.header;
        let describe = |number: usize| {
            let Entry { step_name, snapshot, .. } = &self.pending[&number];
            let values = snapshot.variables.as_map().into_iter().flat_map(|map| map.iter());
            let known = values.filter_map(|(name, value)| {
                Some(format!(", {name} {}", value.text().ok().filter(|text| !text.contains("${{"))?))
            });
            let when = started_at.split('.').next().unwrap_or_default().trim_end_matches('Z');
            (
                self.id(number),
                format!("`{step_name}` of {scenario} in {env}, from {when}Z{}", known.collect::<String>()),
            )
        };
        self.numbers_in_order().into_iter().map(describe).collect()
    }

    /// The entries in the order that the run would have taken them.
    pub fn numbers_in_order(&self) -> Vec<usize> {
        let mut numbers: Vec<_> = self.pending.keys().rev().copied().collect();
        numbers.sort_by_key(|number| self.pending[number].role);
        numbers
    }

    /// A stored value, joined to the lists that it extends. Nothing when the file is damaged.
    pub fn stored(&self, number: usize) -> Option<Value> {
        let mut parts = vec![self.stored.get(number)?];
        let mut at = number;
        while let Some(earlier) = self.stored[at].extends {
            parts.push(self.stored[..at].get(earlier)?);
            at = earlier;
        }
        if let [whole] = parts[..] {
            return Some(whole.value.clone());
        }
        let lists = parts.iter().rev().map(|part| part.value.as_list()).collect::<Option<Vec<_>>>()?;
        Some(lists.into_iter().flatten().collect())
    }

    fn id(&self, number: usize) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        format!("{}.{number}", stem.rsplit('-').next().unwrap_or_default())
    }

    /// Marks the entry with this id as done, if it has one.
    pub fn forget(&mut self, id: &str) -> Result<(), WriteError> {
        let number = self.pending.keys().copied().find(|number| self.id(*number) == id);
        number.map_or(Ok(()), |number| self.mark_done(number))
    }

    pub fn mark_done(&mut self, number: usize) -> Result<(), WriteError> {
        let written = self.file.write_all(&Line::Done { number }.to_bytes());
        written
            .map_err(|error| WriteError { folder: self.path.ancestors().nth(2).unwrap_or(&self.path).into(), error })?;
        self.pending.remove(&number);
        self.remove_if_done();
        Ok(())
    }
}
