//! The secrets of a run.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use foldhash::{HashMap, HashSet};

use crate::index::{Index, Owner};
use crate::names::{self, Joint};
use crate::{MASK, Redacted, is_secret_name, views};

/// A secret that nobody declared is looked for elsewhere only from this length.
const UNASKED_MINIMUM: usize = 8;

/// How far past a cut the text is searched, so that a secret across the cut is seen as one.
const LOOK_AHEAD: usize = 1024;

type Listener = Box<dyn Fn(&str) + Send + Sync>;

/// Everything that must not be shown. Shared by all of a run's scenarios.
#[derive(Default)]
pub struct Secrets {
    known: RwLock<Known>,
    public: Mutex<Public>,
    listener: OnceLock<Listener>,
}

#[derive(Default)]
struct Known {
    index: Index,
    /// Name and value, in the order learnt.
    all: Vec<(Arc<str>, Arc<str>)>,
    by_value: HashMap<Arc<str>, usize>,
}

/// What the authors' own files spell out. A secret may begin or end with an ordinary word, and hiding that
/// word everywhere would hide nothing.
#[derive(Default)]
struct Public {
    files: Vec<Arc<dyn AsRef<str> + Send + Sync>>,
    addresses: HashSet<usize>,
    answers: HashMap<Box<[u8]>, bool>,
}

impl Secrets {
    /// Calls `listener` with the value of each secret: those known now, and later ones as they are learnt.
    pub fn on_learning(&self, listener: impl Fn(&str) + Send + Sync + 'static) {
        self.read().all.iter().for_each(|(_, value)| listener(value));
        self.listener.get_or_init(|| Box::new(listener));
    }

    /// Makes `value` a secret, however short.
    pub fn declare(&self, name: &str, value: &str) {
        if value.trim().is_empty() || self.read().by_value.contains_key(value) {
            return;
        }
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        let id = known.all.len();
        let shared: Arc<str> = value.into();
        known.all.push((name.into(), shared.clone()));
        known.by_value.insert(shared, id);
        // A secret URL starts like every other URL of its site, so only its end is looked for in pieces.
        let private = private_part_of_url(value);
        let owner = Owner { id, length: value.len() };
        known.index.add(owner, value.as_bytes(), private.is_none());
        for part in private.into_iter().chain(Some(value.trim()).filter(|trimmed| *trimmed != value)) {
            if part.len() >= UNASKED_MINIMUM || private.is_none() {
                known.index.add(owner, part.as_bytes(), true);
            }
        }
        drop(known);
        if let Some(listener) = self.listener.get() {
            listener(value);
        }
    }

    /// Learns the value of a header, cookie, field or variable if its name says that it is a secret.
    pub fn notice(&self, name: &str, value: &str) {
        if !is_secret_name(name) {
            return;
        }
        let is_scheme = |word: &str| ["bearer", "basic", "token"].iter().any(|known| word.eq_ignore_ascii_case(known));
        let (scheme, credential) = value.split_once(' ').filter(|(word, _)| is_scheme(word)).unwrap_or(("", value));
        if credential.chars().count() >= UNASKED_MINIMUM {
            self.declare(name, credential);
        }
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(pair) = STANDARD_PAD_INDIFFERENT.decode(credential)
            && let Some((_, password)) = String::from_utf8_lossy(&pair).split_once(':')
        {
            self.notice("password", password);
        }
    }

    /// Learns from the `name=value` and `"name": "value"` pairs of a query, a form, dotenv lines or broken JSON.
    pub fn notice_in(&self, text: &str) {
        for (name, range, joint) in names::named_values(text) {
            let (name, value) = (&text[name], &text[range]);
            if joint == Joint::Colon {
                continue;
            }
            self.notice(name, value);
            if joint == Joint::Equals {
                self.notice(name, &percent_encoding::percent_decode_str(value).decode_utf8_lossy());
            }
        }
    }

    /// Notes a scenario, flow or project file, whose words are no secret.
    pub fn add_public(&self, file: Arc<dyn AsRef<str> + Send + Sync>) {
        let mut public = self.public.lock().unwrap_or_else(PoisonError::into_inner);
        if public.addresses.insert(Arc::as_ptr(&file).cast::<()>().addr()) {
            public.files.push(file);
            public.answers.clear();
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The name and value of each secret that `bytes` holds whole, in any encoding.
    pub fn held_in(&self, bytes: &[u8]) -> Vec<(Arc<str>, Arc<str>)> {
        let known = self.read();
        if known.all.is_empty() {
            return Vec::new();
        }
        let hits = views::search(bytes, &|view| known.index.find(view, false));
        let mut ids: Vec<_> = hits.iter().map(|(_, hit)| hit.secret).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| known.all[id].clone()).collect()
    }

    /// Whether `bytes` holds half or more of a secret in one piece. Less may be an id that a token merely contains.
    pub fn holds_much_of_one(&self, bytes: &[u8]) -> bool {
        let known = self.read();
        let large = |view: &[u8]| {
            let mut hits = known.index.find(view, true);
            hits.retain(|(range, hit)| {
                2 * range.len() >= known.all[hit.secret].1.len() && !self.is_public(&view[range.clone()], &known)
            });
            hits
        };
        !known.all.is_empty() && !views::search(bytes, &large).is_empty()
    }

    pub fn redact(&self, text: &str) -> Redacted {
        self.redact_within(text, usize::MAX)
    }

    /// Redacts, and keeps about `limit` bytes.
    pub fn redact_within(&self, text: &str, limit: usize) -> Redacted {
        Redacted(self.mask(text, limit, |joint| joint != Joint::Colon).into_owned())
    }

    /// Redacts a line of a file or a list of headers, where `name: value` is a pair and not prose.
    pub fn redact_pairs(&self, text: &str, limit: usize) -> Redacted {
        Redacted(self.mask(text, limit, |_| true).into_owned())
    }

    /// Where `text` shows a known secret, or a piece of one.
    pub fn spans_in(&self, text: &str) -> Vec<Range<usize>> {
        self.find(text.as_bytes())
    }

    fn mask<'t>(&self, text: &'t str, limit: usize, is_pair: impl Fn(Joint) -> bool) -> Cow<'t, str> {
        let cut = text.floor_char_boundary(limit);
        let searched = &text[..text.floor_char_boundary(cut.saturating_add(LOOK_AHEAD))];
        let mut hidden = self.find(searched.as_bytes());
        // An expression or a subject under a secret's name is the way to the secret, not the secret.
        let is_value = |value: &str, joint| {
            let leads_there =
                value.contains("${{") || value.starts_with("$.") || value.starts_with("$[") || value.contains(" | ");
            is_pair(joint) && !leads_there && (joint != Joint::Colon || !value.starts_with(['{', '[']))
        };
        let named = names::named_values(searched).into_iter();
        hidden.extend(named.filter(|(_, value, joint)| is_value(&text[value.clone()], *joint)).map(|pair| pair.1));
        if hidden.is_empty() && cut == text.len() {
            return text.into();
        }
        hidden.sort_unstable_by_key(|range| range.start);
        let (mut masked, mut done) = (String::new(), None);
        for range in hidden.iter().take_while(|range| range.start < cut) {
            let start = text.floor_char_boundary(range.start);
            if done.is_none_or(|done| start > done) {
                masked.push_str(&text[done.unwrap_or(0)..start]);
                masked.push_str(MASK);
            }
            done = done.max(Some(text.ceil_char_boundary(range.end)));
        }
        masked.push_str(&text[done.unwrap_or(0).min(cut)..cut]);
        if cut < text.len() {
            masked.push_str(&format!("… ({} more bytes)", text.len() - cut));
        }
        masked.into()
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let known = self.read();
        if known.all.is_empty() {
            return Vec::new();
        }
        let hits = views::search(text, &|view| {
            let mut hits = known.index.find(view, true);
            hits.dedup_by_key(|(range, hit)| (range.clone(), hit.whole));
            hits.retain(|(range, hit)| hit.whole || !self.is_public(&view[range.clone()], &known));
            hits
        });
        hits.into_iter().map(|(range, _)| range).collect()
    }

    fn is_public(&self, piece: &[u8], known: &Known) -> bool {
        let piece = piece.trim_ascii();
        let mut public = self.public.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = public.answers.get(piece) {
            return *answer;
        }
        let answer = public.files.iter().any(|file| {
            let file = (**file).as_ref().as_bytes();
            memchr::memmem::find_iter(file, piece).any(|at| {
                // Where the file spells out the secret itself, as for a stand-in's password, that is no proof.
                let line_start = memchr::memrchr(b'\n', &file[..at]).map_or(0, |newline| newline + 1);
                let line_end = memchr::memchr(b'\n', &file[at..]).map_or(file.len(), |newline| at + newline);
                let whole = views::search(&file[line_start..line_end], &|view| known.index.find(view, false));
                !whole
                    .iter()
                    .any(|(range, _)| range.start < at - line_start + piece.len() && at - line_start < range.end)
            })
        });
        if public.answers.len() < 10_000 {
            public.answers.insert(piece.into(), answer);
        }
        answer
    }
}

/// The last path segment of a URL, with its query.
fn private_part_of_url(value: &str) -> Option<&str> {
    let rest = value.strip_prefix("https://").or_else(|| value.strip_prefix("http://"))?;
    let path = rest[..rest.find('?').unwrap_or(rest.len())].trim_end_matches('/');
    Some(path.rfind('/').map_or(&rest[path.len()..], |slash| &rest[slash + 1..]))
}
