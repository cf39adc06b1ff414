//! Takes a secret out of the journal's lines that were written before it was known to be one.

use std::io::{self, Write};

use jaunt_action::locked;
use jaunt_os::private_file;

use crate::conceal::{Concealer, Origins};
use crate::format::{Line, Snapshot};
use crate::writer::{Journal, State};

/// Reading the whole file for every new secret would be quadratic. Each secret pays for reading this many bytes.
const BYTES_FOR_A_SECRET: u64 = 512;

/// This much reading is always allowed, which is all that a journal of ordinary size needs.
const FREE_BYTES: u64 = 1 << 20;

/// How many times the file may be read besides.
const FREE_READINGS: u64 = 2;

/// How far the file has been searched.
#[derive(Default)]
pub struct Searches {
    /// How many secrets were known at the last search.
    known_secrets: usize,
    bytes_read: u64,
}

impl Journal {
    /// Rewrites the file if it holds a secret that was learnt since. A very long one may wait until its scenario ends.
    pub fn conceal_new_secrets(&self) {
        self.conceal_within(|size, secrets| FREE_BYTES + FREE_READINGS * size + BYTES_FOR_A_SECRET * secrets as u64);
    }

    /// `allowance` gives how many bytes may be read in all, from the file's size and the number of secrets.
    pub(super) fn conceal_within(&self, allowance: impl Fn(u64, usize) -> u64) {
        let mut state = locked(&self.state);
        let Some((file, _)) = &state.file else { return };
        let known_secrets = self.resolved_env.run.secrets.count();
        if known_secrets == state.searches.known_secrets {
            return;
        }
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let bytes_read = state.searches.bytes_read + size;
        if bytes_read > allowance(size, known_secrets) {
            return;
        }
        state.searches = Searches { known_secrets, bytes_read };
        if let Err(error) = self.rewrite(&mut state) {
            self.resolved_env.run.notice(&format!("cannot take a secret out of the clean-up journal: {error}"));
        }
    }

    fn rewrite(&self, state: &mut State) -> io::Result<()> {
        self.catch_up(state)?;
        let Some((file, path)) = &mut state.file else { return Ok(()) };
        let before = std::fs::read(&path)?;
        let mut after = Vec::new();
        let mut renewals = 0;
        for bytes in before.split_inclusive(|byte| *byte == b'\n') {
            if self.resolved_env.run.secrets.held_in(bytes).is_empty() {
                renewals += usize::from(bytes.starts_with(br#"{"kind":"renewal""#));
                after.extend_from_slice(bytes);
                continue;
            }
            let mut line = serde_json::from_slice(bytes)?;
            match &mut line {
                Line::Header(_) | Line::Paid { .. } => {}
                Line::Renewal { snapshot } => {
                    // A renewal can read only what the earlier ones gave.
                    self.conceal_snapshot(snapshot, &state.origins.first(renewals));
                    renewals += 1;
                }
                Line::Owed { owner, snapshot, .. } => {
                    *owner = self.resolved_env.run.secrets.redact(owner).to_string();
                    self.conceal_snapshot(snapshot, &state.origins);
                }
                Line::Stored(stored) => {
                    stored.value = Concealer::new(&self.resolved_env, &state.origins, &[], None).again(&stored.value);
                }
            }
            after.extend(line.to_bytes());
        }
        if after == before {
            return Ok(());
        }
        // The new file takes the name only once it is whole and locked, so a kill loses no entry.
        let temporary = path.with_extension("new");
        let mut replacement = private_file().append(true).create_new(true).open(&temporary)?;
        let replaced = replacement.lock().and_then(|()| replacement.write_all(&after));
        replaced.and_then(|()| std::fs::rename(&temporary, &path)).inspect_err(|_| {
            std::fs::remove_file(&temporary).ok();
        })?;
        // A sweep that has just opened the old file must find nothing in it.
        std::mem::replace(file, replacement).set_len(0)
    }

    fn conceal_snapshot(&self, snapshot: &mut Snapshot, origins: &Origins) {
        let mut concealer = Concealer::new(&self.resolved_env, origins, &self.sources, None);
        concealer.literals = std::mem::take(&mut snapshot.literals);
        for value in [&mut snapshot.variables, &mut snapshot.given, &mut snapshot.defaults] {
            *value = concealer.again(value);
        }
        snapshot.literals = concealer.literals;
    }
}
