//! The journal's lines.

use std::path::PathBuf;

use indexmap::IndexMap;
use jaunt_eval::{Text, Value};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 2;

/// Version 2 only added to version 1, so the same code reads both.
pub const READABLE_VERSIONS: [u32; 2] = [1, VERSION];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Line {
    Header(Header),
    /// A `renew` step. They are numbered by their order in the file.
    Renewal {
        snapshot: Snapshot,
    },
    /// A later line with the same number replaces this one.
    #[serde(rename = "owed")]
    Pending {
        number: usize,
        #[serde(rename = "owner")]
        step_name: String,
        #[serde(default)]
        role: Role,
        snapshot: Snapshot,
    },
    /// The entry with this number needs no sweep.
    #[serde(rename = "paid")]
    Done {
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
    /// The step whose work it undoes.
    pub step_name: String,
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
    /// The `defaults` of the flow that the steps are written in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow_defaults: Option<Value>,
    /// The project's services and defaults, as they were when the run started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectSnapshot>,
    /// The secrets that the author's files spell out, read as `literals[N]`.
    pub literals: Vec<Literal>,
    /// The numbers of the stored values that it reads, as `stored['N']`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stored: Vec<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProjectSnapshot {
    pub file: PathBuf,
    /// A map of `services` and `defaults`, in YAML.
    pub arguments: String,
    /// The variables that they read. One that a sweep cannot regain fails only the requests that need it.
    pub variables: Value,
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
