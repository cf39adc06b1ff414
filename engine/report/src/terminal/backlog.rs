//! What the terminal has yet to show of each scenario. A printed line cannot be taken back, and a later step may
//! show that some of it is a secret.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use jaunt_events::{Exchange, Note, RunResult, ScenarioId};
use jaunt_redact::Redacted;
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

/// Past this size, exchanges wait in a temporary file that has no name.
const IN_MEMORY: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct ActionRecord {
    pub scenario: String,
    pub step: Redacted,
    pub exchanges: Vec<Exchange>,
    pub notes: Vec<Note>,
}

/// What is kept of one scenario.
pub struct Waiting {
    /// Scenarios are shown in the order in which they first had something to show.
    order: usize,
    /// Where its exchanges are in the spool.
    pub exchanges: Vec<Range<u64>>,
    pub results: Vec<RunResult>,
}

pub struct Backlog {
    spool: SpooledTempFile,
    scenarios: HashMap<ScenarioId, Waiting>,
}

impl Backlog {
    pub fn new() -> Self {
        Self { spool: SpooledTempFile::new(IN_MEMORY), scenarios: HashMap::new() }
    }

    fn of(&mut self, id: ScenarioId) -> &mut Waiting {
        let order = self.scenarios.len();
        self.scenarios.entry(id).or_insert_with(|| Waiting { order, exchanges: Vec::new(), results: Vec::new() })
    }

    pub fn add_exchange(&mut self, id: ScenarioId, exchange: &ActionRecord) -> io::Result<()> {
        let bytes = serde_json::to_vec(exchange)?;
        let start = self.spool.seek(SeekFrom::End(0))?;
        self.spool.write_all(&bytes)?;
        self.of(id).exchanges.push(start..start + bytes.len() as u64);
        Ok(())
    }

    pub fn add_result(&mut self, id: ScenarioId, result: RunResult) {
        self.of(id).results.push(result);
    }

    pub fn take(&mut self, id: ScenarioId) -> Option<Waiting> {
        self.scenarios.remove(&id)
    }

    pub fn take_all(&mut self) -> Vec<Waiting> {
        let mut all: Vec<_> = self.scenarios.drain().map(|(_, waiting)| waiting).collect();
        all.sort_by_key(|waiting| waiting.order);
        all
    }

    pub fn read(&mut self, place: Range<u64>) -> io::Result<ActionRecord> {
        let mut bytes = vec![0; (place.end - place.start) as usize];
        self.spool.seek(SeekFrom::Start(place.start))?;
        self.spool.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}
