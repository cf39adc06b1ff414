//! The journal's lines, and reading them back.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use jaunt_check::Project;
use jaunt_eval::{Text, Value};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 2;

/// Version 2 only added to version 1, so the same code reads both.
const READABLE_VERSIONS: [u32; 2] = [1, VERSION];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Line {
    Header(Header),
    /// A `renew` step. They are numbered by their order in the file.
    Renewal {
        snapshot: Snapshot,
    },
    /// A later line with the same number replaces this one.
    Owed {
        number: usize,
        owner: String,
        #[serde(default)]
        role: Role,
        snapshot: Snapshot,
    },
    Paid {
        number: usize,
    },
    /// A large value, which snapshots refer to. They are numbered by their order in the file.
    Stored(StoredValue),
}

/// What an entry is, which decides when a sweep runs it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    GroupFinally,
    #[default]
    Cleanup,
    Finally,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredValue {
    /// The number of the stored list whose items come before those of `value`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<usize>,
    pub value: Value,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub owner: String,
    pub role: Role,
    pub snapshot: Snapshot,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    pub run_id: Text,
    pub started_at: String,
    pub scenario: String,
    pub file: PathBuf,
    pub env: Text,
    pub locks: Vec<Text>,
}

/// Steps with all that they read. In every text, `${{ }}` stands where a secret stood and says where to get it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    /// Where the steps were written, which is where their relative paths start.
    pub file: PathBuf,
    /// A list of steps, in YAML.
    pub steps: String,
    /// The text of each flow that they use.
    pub flows: IndexMap<PathBuf, String>,
    pub variables: Value,
    /// The variables that they read and that had no value.
    pub unfilled: Vec<Text>,
    /// What flows see too: the project's variables, and the parts of `run`, `env` and `steps` that are read.
    pub given: Value,
    pub defaults: Value,
    /// The secrets that the author's files spell out, read as `literals[N]`.
    pub literals: Vec<Literal>,
    /// The numbers of the stored values that it reads, as `stored['N']`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stored: Vec<usize>,
}

/// A value in a file, found by its keys so that edits around it do not matter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub file: PathBuf,
    pub keys: Vec<Text>,
    /// Which of the values under those keys it is.
    pub nth: usize,
}

impl Line {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }
}

/// A journal whose scenario is no longer running. It is locked for as long as this lives.
pub struct Pending {
    pub header: Header,
    pub renewals: Vec<Snapshot>,
    pub owed: BTreeMap<usize, Entry>,
    stored: Vec<StoredValue>,
    file: File,
    path: PathBuf,
}

/// A journal that a live process has locked: its scenario is still running, or is being swept.
pub struct Held {
    pub path: PathBuf,
    /// Nothing until its first line has been written.
    pub header: Option<Header>,
}

/// A project's journals.
#[derive(Default)]
pub struct Journals {
    /// Those that still owe something, newest first.
    pub pending: Vec<Pending>,
    pub held: Vec<Held>,
    /// Why the others could not be read.
    pub unreadable: Vec<String>,
}

impl Journals {
    pub fn of(project: &Project) -> Self {
        let folder = project.dir.join(".jaunt/journal").read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            folder.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
        paths.sort_by(|a, b| b.cmp(a));
        let mut journals = Self::default();
        for path in paths {
            if let Err(why) = journals.add(&path) {
                journals.unreadable.push(format!("cannot read the journal {}: {why}", jaunt_spec::display_path(&path)));
            }
        }
        journals.pending.sort_by(|a, b| b.header.started_at.cmp(&a.header.started_at));
        journals
    }

    fn add(&mut self, path: &Path) -> Result<(), String> {
        let file = match File::options().read(true).append(true).open(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
            opened => opened.map_err(|error| error.to_string())?,
        };
        match file.try_lock() {
            Ok(()) => self.pending.extend(Pending::read(file, path)?),
            Err(TryLockError::WouldBlock) => {
                let mut lines = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter::<Header>();
                self.held.push(Held { path: path.into(), header: lines.next().and_then(Result::ok) });
            }
            Err(error) => return Err(error.to_string()),
        }
        Ok(())
    }
}

impl Pending {
    fn read(mut file: File, path: &Path) -> Result<Option<Self>, String> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        // A kill may have cut the last line short. Its request had not left.
        let Some(end) = bytes.iter().rposition(|byte| *byte == b'\n') else { return Ok(None) };
        let mut lines = bytes[..end].split(|byte| *byte == b'\n').enumerate();
        let first: Value =
            serde_json::from_slice(lines.next().unwrap_or_default().1).map_err(|error| format!("line 1: {error}"))?;
        if READABLE_VERSIONS.iter().all(|readable| first.get("version") != Some(&(*readable).into())) {
            let version = first.get("version").map_or_else(|| "unknown".into(), Value::to_json);
            return Err(format!("its format version is {version}, and this jaunt reads up to version {VERSION}"));
        }
        let header = first.read().map_err(|error| format!("line 1: {error}"))?;
        let mut journal =
            Self { header, renewals: Vec::new(), owed: BTreeMap::new(), stored: Vec::new(), file, path: path.into() };
        for (at, line) in lines {
            match serde_json::from_slice(line).map_err(|error| format!("line {}: {error}", at + 1))? {
                Line::Header(_) => {}
                Line::Renewal { snapshot } => journal.renewals.push(snapshot),
                Line::Owed { number, owner, role, snapshot } => {
                    journal.owed.insert(number, Entry { owner, role, snapshot });
                }
                Line::Stored(value) => journal.stored.push(value),
                Line::Paid { number } => _ = journal.owed.remove(&number),
            }
        }
        journal.file.set_len(end as u64 + 1).map_err(|error| error.to_string())?;
        Ok(Some(journal).filter(|journal| !journal.remove_if_paid()))
    }

    fn remove_if_paid(&self) -> bool {
        self.owed.is_empty() && (std::fs::remove_file(&self.path).is_ok() || !self.path.exists())
    }

    pub fn env(&self) -> &str {
        &self.header.env
    }

    /// Each entry's id and what it is, in the order that they would be paid.
    pub fn entries(&self) -> Vec<(String, String)> {
        let Header { scenario, env, started_at, .. } = &self.header;
        let describe = |number: usize| {
            let Entry { owner, snapshot, .. } = &self.owed[&number];
            let values = snapshot.variables.as_map().into_iter().flat_map(|map| map.iter());
            let known = values.filter_map(|(name, value)| {
                Some(format!(", {name} {}", value.text().ok().filter(|text| !text.contains("${{"))?))
            });
            let when = started_at.split('.').next().unwrap_or_default().trim_end_matches('Z');
            (self.id(number), format!("`{owner}` of {scenario} in {env}, from {when}Z{}", known.collect::<String>()))
        };
        self.numbers_in_order().into_iter().map(describe).collect()
    }

    /// The entries in the order that the run would have taken them.
    pub fn numbers_in_order(&self) -> Vec<usize> {
        let mut numbers: Vec<_> = self.owed.keys().rev().copied().collect();
        numbers.sort_by_key(|number| self.owed[number].role);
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

    /// Strikes out the entry with this id, if it has one.
    pub fn forget(&mut self, id: &str) -> std::io::Result<()> {
        let number = self.owed.keys().copied().find(|number| self.id(*number) == id);
        number.map_or(Ok(()), |number| self.strike(number))
    }

    pub fn strike(&mut self, number: usize) -> std::io::Result<()> {
        self.file.write_all(&Line::Paid { number }.to_bytes())?;
        self.owed.remove(&number);
        self.remove_if_paid();
        Ok(())
    }
}
