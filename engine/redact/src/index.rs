//! Finds secrets, and pieces of them, in bytes.
//!
//! A run may learn a secret at every step, so the index grows one secret at a time instead of being
//! rebuilt, and a search costs one lookup for each byte however many secrets there are.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use foldhash::HashMap;

/// The shortest start or end of a secret that counts as a piece of it.
const WINDOW: usize = 6;

/// The shortest piece from the middle. Any such piece covers one of the indexed windows.
const MIDDLE: usize = 2 * WINDOW - 1;

/// One spelling of a secret.
struct Form {
    secret: usize,
    folded: Arc<[u8]>,
    /// False where only all of it gives something away.
    in_pieces: bool,
}

/// A secret, to the index.
#[derive(Clone, Copy)]
pub struct Owner {
    pub id: usize,
    pub length: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    /// For a piece that secrets of one length start with, any one of them.
    pub secret: usize,
    pub whole: bool,
}

#[derive(Default)]
pub struct Index {
    forms: Vec<Form>,
    /// A window's bytes to the forms that hold it, and where.
    windows: HashMap<u64, Vec<(u32, u32)>>,
    /// Forms shorter than a window.
    short: Vec<usize>,
    /// The forms that are looked for in pieces, each after its secret's length.
    sorted: BTreeSet<(usize, Arc<[u8]>)>,
}

/// Makes spellings equal that differ as host names, form encoding and URL-safe base64 make them differ.
pub fn fold(byte: u8) -> u8 {
    match byte {
        b' ' | b'-' => b'+',
        b'_' => b'/',
        _ => byte.to_ascii_lowercase(),
    }
}

fn window_key(folded: &[u8]) -> u64 {
    folded.iter().fold(0, |key, byte| key << 8 | u64::from(*byte))
}

impl Index {
    pub fn add(&mut self, secret: Owner, value: &[u8], in_pieces: bool) {
        self.add_form(secret, value, in_pieces);
        for offset in 0..3 {
            // Only the characters that the neighbouring bytes do not affect.
            let encoded = STANDARD_NO_PAD.encode([&[0; 2][..offset], value].concat());
            let own = encoded.get((offset * 4).div_ceil(3)..(offset + value.len()) * 4 / 3).unwrap_or_default();
            if own.len() >= 4 {
                self.add_form(secret, own.as_bytes(), in_pieces);
            }
        }
        if value.len() >= WINDOW {
            let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
            let hex: Vec<u8> = value.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect();
            self.add_form(secret, &hex, false);
        }
    }

    fn add_form(&mut self, secret: Owner, bytes: &[u8], in_pieces: bool) {
        let folded: Arc<[u8]> = bytes.iter().copied().map(fold).collect();
        let id = self.forms.len();
        match folded.len().checked_sub(WINDOW) {
            None => self.short.push(id),
            Some(last) => {
                // Tokens share a long start, and a text that holds it must not be compared with each of them. An
                // earlier form answers for the pieces within that start, so these windows begin where it is left.
                let first = if in_pieces { (self.join(secret, &folded) + 1).saturating_sub(WINDOW) } else { last };
                let earlier = (first..last).step_by(WINDOW);
                for at in earlier.chain([last]) {
                    self.windows.entry(window_key(&folded[at..at + WINDOW])).or_default().push((id as u32, at as u32));
                }
            }
        }
        self.forms.push(Form { secret: secret.id, folded, in_pieces });
    }

    /// Adds a form to the sorted ones, and gives the longest start that it shares with one of them.
    fn join(&mut self, secret: Owner, folded: &Arc<[u8]>) -> usize {
        let key = (secret.length, folded.clone());
        let neighbours = self.sorted.range(..&key).next_back().into_iter().chain(self.sorted.range(&key..).next());
        let shared = neighbours
            .filter(|(length, _)| *length == secret.length)
            .map(|(_, other)| other.iter().zip(folded.iter()).take_while(|(a, b)| a == b).count())
            .max();
        self.sorted.insert(key);
        shared.unwrap_or(0)
    }

    pub fn find(&self, text: &[u8], pieces_too: bool) -> Vec<(Range<usize>, Hit)> {
        let mut hits = Vec::new();
        if !self.short.is_empty() {
            let folded: Vec<u8> = text.iter().copied().map(fold).collect();
            for form in self.short.iter().map(|id| &self.forms[*id]) {
                let found = memchr::memmem::find_iter(&folded, &form.folded);
                hits.extend(found.map(|at| (at..at + form.folded.len(), Hit { secret: form.secret, whole: true })));
            }
        }
        let (mut key, mut covered) = (0u64, 0);
        for (last, byte) in text.iter().enumerate() {
            key = (key << 8 | u64::from(fold(*byte))) & ((1 << (8 * WINDOW)) - 1);
            if last + 1 < WINDOW || last < covered {
                continue;
            }
            for (id, at) in self.windows.get(&key).into_iter().flatten() {
                let form = &self.forms[*id as usize];
                if !pieces_too && *at as usize + WINDOW < form.folded.len() {
                    continue;
                }
                let (before, after) = (&form.folded[..*at as usize], &form.folded[*at as usize + WINDOW..]);
                let same = |(wanted, byte): &(&u8, &u8)| **wanted == fold(**byte);
                let left = before.iter().rev().zip(text[..last + 1 - WINDOW].iter().rev()).take_while(same).count();
                let right = after.iter().zip(&text[last + 1..]).take_while(same).count();
                let (from_start, to_end) = (left == before.len(), right == after.len());
                let whole = from_start && to_end;
                if whole || pieces_too && form.in_pieces && (from_start || to_end || left + WINDOW + right >= MIDDLE) {
                    hits.push((last + 1 - WINDOW - left..last + 1 + right, Hit { secret: form.secret, whole }));
                    // What is masked anyway needs no second look, but a secret inside another is still held.
                    if whole && pieces_too {
                        covered = covered.max(last + 1 + right);
                    }
                }
            }
        }
        hits
    }
}
