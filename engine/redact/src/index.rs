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

/// How many forms are listed under one window. Tokens of one issuer share many windows, and a text that holds one
/// must not be compared with each of them.
const CROWD: u16 = 8;

/// One spelling of a secret.
struct Form {
    secret: usize,
    folded: Arc<[u8]>,
    /// False where only all of it gives something away.
    in_pieces: bool,
}

/// A secret, to the index.
#[derive(Clone, Copy)]
pub struct IndexedSecret {
    pub id: usize,
    pub length: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    /// For a piece that secrets of one length start with, any one of them.
    pub secret: usize,
    pub whole: bool,
}

/// A window of a form.
#[derive(Clone, Copy)]
struct Entry {
    form: u32,
    at: u32,
    /// The entry before it under the same window, unless it is the first.
    earlier: u32,
    /// How many entries the window has, up to this one.
    count: u16,
    /// Each form has one such entry, by which it is found whole.
    is_anchor: bool,
}

/// Which part of a form some bytes around a crowded window are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Index {
    forms: Vec<Form>,
    entries: Vec<Entry>,
    /// A window's bytes to its latest entry.
    windows: HashMap<u64, u32>,
    /// The shortest pieces around each crowded window, and one form that has each.
    around_crowds: HashMap<PieceKey, Entry>,
    /// Forms shorter than a window, by their length and then their bytes.
    short: [HashMap<u64, Vec<usize>>; WINDOW],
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

/// A piece's part, how many of its bytes stand before and after the window, and its bytes.
type PieceKey = (Part, u8, u8, [u8; MIDDLE]);

/// The shortest pieces that cover the window at `at`. A longer piece holds one of them.
fn pieces_around(bytes: &[u8], at: usize) -> impl Iterator<Item = PieceKey> {
    const EXTRA: usize = MIDDLE - WINDOW;
    let middles = (0..=EXTRA).map(|left| (Part::Middle, left, EXTRA - left));
    let edges = (0..EXTRA).flat_map(|extra| [(Part::Start, 0, extra), (Part::End, extra, 0)]);
    middles.chain(edges).filter_map(move |(part, left, right)| {
        let mut key = [0; MIDDLE];
        let piece = bytes.get(at.checked_sub(left)?..at + WINDOW + right)?;
        key.iter_mut().zip(piece).for_each(|(slot, byte)| *slot = fold(*byte));
        Some((part, left as u8, right as u8, key))
    })
}

impl Index {
    pub fn add(&mut self, secret: IndexedSecret, value: &[u8], in_pieces: bool) {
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

    fn add_form(&mut self, secret: IndexedSecret, bytes: &[u8], in_pieces: bool) {
        let folded: Arc<[u8]> = bytes.iter().copied().map(fold).collect();
        let id = self.forms.len();
        match folded.len().checked_sub(WINDOW) {
            None => self.short[folded.len()].entry(window_key(&folded)).or_default().push(id),
            Some(last) => {
                let crowd = |at: &usize| self.latest(window_key(&folded[*at..at + WINDOW])).map_or(0, |it| it.count);
                let has_room = (0..=last).rev().find(|at| crowd(at) < CROWD);
                let anchor = has_room.or_else(|| (0..=last).min_by_key(crowd)).unwrap_or(last);
                self.add_window(id, &folded, anchor, true);
                if in_pieces {
                    // Tokens share a long start. An earlier form answers for the pieces within that start, so these
                    // windows begin where it is left.
                    let first = (self.join(secret, &folded) + 1).saturating_sub(WINDOW);
                    for at in (first..last).step_by(WINDOW).chain([last]).filter(|at| *at != anchor) {
                        self.add_window(id, &folded, at, false);
                    }
                }
            }
        }
        self.forms.push(Form { secret: secret.id, folded, in_pieces });
    }

    fn latest(&self, key: u64) -> Option<&Entry> {
        self.windows.get(&key).map(|entry| &self.entries[*entry as usize])
    }

    fn add_window(&mut self, form: usize, folded: &[u8], at: usize, is_anchor: bool) {
        let next = self.entries.len() as u32;
        let latest = self.windows.entry(window_key(&folded[at..at + WINDOW])).or_insert(next);
        let count = self.entries.get(*latest as usize).map_or(0, |entry| entry.count);
        let entry =
            Entry { form: form as u32, at: at as u32, earlier: *latest, count: count.saturating_add(1), is_anchor };
        if is_anchor || count < CROWD {
            *latest = next;
            self.entries.push(entry);
            return;
        }
        for piece in pieces_around(folded, at) {
            let applies = match piece.0 {
                Part::Start => at == 0,
                Part::Middle => true,
                Part::End => at + WINDOW == folded.len(),
            };
            if applies {
                self.around_crowds.entry(piece).or_insert(entry);
            }
        }
    }

    /// Adds a form to the sorted ones, and gives the longest start that it shares with one of them.
    fn join(&mut self, secret: IndexedSecret, folded: &Arc<[u8]>) -> usize {
        let key = (secret.length, folded.clone());
        let neighbours = self.sorted.range(..&key).next_back().into_iter().chain(self.sorted.range(&key..).next());
        let shared = neighbours
            .filter(|(length, _)| *length == secret.length)
            .map(|(_, other)| other.iter().zip(folded.iter()).take_while(|(a, b)| a == b).count())
            .max();
        self.sorted.insert(key);
        shared.unwrap_or(0)
    }

    /// Finds the secrets for which `counts` is true.
    pub fn find(&self, text: &[u8], pieces_too: bool, counts: &impl Fn(usize) -> bool) -> Vec<(Range<usize>, Hit)> {
        let mut hits = Vec::new();
        for (length, forms) in self.short.iter().enumerate().filter(|(_, forms)| !forms.is_empty()) {
            for (at, bytes) in text.windows(length).enumerate() {
                let key = bytes.iter().fold(0, |key, byte| key << 8 | u64::from(fold(*byte)));
                let found = forms.get(&key).into_iter().flatten().filter(|id| counts(self.forms[**id].secret));
                hits.extend(found.map(|id| (at..at + length, Hit { secret: self.forms[*id].secret, whole: true })));
            }
        }
        let mut key = 0u64;
        let mut covered = 0;
        for (last, byte) in text.iter().enumerate() {
            key = (key << 8 | u64::from(fold(*byte))) & ((1 << (8 * WINDOW)) - 1);
            if last + 1 < WINDOW || last < covered {
                continue;
            }
            let Some(latest) = self.latest(key) else { continue };
            let earlier = |entry: &&Entry| (entry.count > 1).then(|| &self.entries[entry.earlier as usize]);
            let pieces = (pieces_too && latest.count >= CROWD).then(|| pieces_around(text, last + 1 - WINDOW));
            let crowded_out = pieces.into_iter().flatten().filter_map(|piece| self.around_crowds.get(&piece));
            for Entry { form, at, is_anchor, .. } in std::iter::successors(Some(latest), earlier).chain(crowded_out) {
                let form = &self.forms[*form as usize];
                if !pieces_too && !is_anchor || !counts(form.secret) {
                    continue;
                }
                let before = &form.folded[..*at as usize];
                let after = &form.folded[*at as usize + WINDOW..];
                let same = |(wanted, byte): &(&u8, &u8)| **wanted == fold(**byte);
                let left = before.iter().rev().zip(text[..last + 1 - WINDOW].iter().rev()).take_while(same).count();
                let right = after.iter().zip(&text[last + 1..]).take_while(same).count();
                let from_start = left == before.len();
                let to_end = right == after.len();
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
