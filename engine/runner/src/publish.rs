//! From the runner's own records to redacted events.
//!
//! Rows are kept as they are until their scenario ends, so that a secret learnt late is hidden in the early ones too.

use jaunt_action::{Note, Observation};
use jaunt_eval::Mismatch;
use jaunt_events::{Excerpt, Exchange, Failure, Finding, StepResult};
use jaunt_redact::{Redacted, Secrets};
use jaunt_spec::{Diagnostic, Place, Severity, display_path};

use crate::interpret::StepRow;

/// How much of a source line is shown on each side of its marked part's start.
const AROUND: usize = 160;

pub fn excerpt(place: &Place, secrets: &Secrets) -> Excerpt {
    let position = place.position();
    let mask = |text: &str| secrets.redact_pairs(&text.replace('\t', " "), usize::MAX);
    let whole = mask(position.text);
    // Masking moves what follows, so the mark is found by masking what comes before it.
    let shown_until = |end: usize| mask(&position.text[..end]).chars().count().min(whole.chars().count());
    let start = shown_until(position.marked.start);
    let end = shown_until(position.marked.end);
    let skipped = start.saturating_sub(AROUND);
    let text: String = whole.chars().skip(skipped).take(2 * AROUND).collect();
    Excerpt {
        file: secrets.redact_written(&display_path(&place.source.path)),
        line: position.line,
        column: position.column,
        marked: (start - skipped, end.max(start).min(skipped + 2 * AROUND) - skipped),
        text: secrets.redact(&text),
    }
}

pub fn finding(diagnostic: &Diagnostic, secrets: &Secrets) -> Finding {
    Finding {
        is_error: diagnostic.severity == Severity::Error,
        message: secrets.redact_within(&diagnostic.message, 2_000),
        place: diagnostic.place.as_ref().map(|place| excerpt(place, secrets)),
        hint: diagnostic.hint.as_ref().map(|hint| secrets.redact(hint)),
    }
}

/// What a failure shows of its action: each request, the last answer, and the action's own notes.
pub(crate) fn failure_notes(observation: &dyn Observation) -> Vec<Note> {
    let exchanges = observation.exchanges();
    let mut notes = Vec::new();
    for (at, Exchange { request, response, .. }) in exchanges.iter().enumerate() {
        notes.push(Note::new("request", request.line()));
        match response {
            Some(response) if at + 1 < exchanges.len() => {
                let label = if response.location.is_some() { "redirect" } else { "response" };
                notes.push(Note::new(label, &response.status));
            }
            Some(response) => {
                let text = format!("{}  {}", response.line(), response.body.shown());
                notes.push(Note::glimpse("response", text.trim_end()));
            }
            None => {}
        }
    }
    notes.extend(observation.notes(false));
    notes
}

#[derive(Clone, Copy)]
pub(crate) struct Publisher<'a> {
    pub secrets: &'a Secrets,
    /// `limits.detail`.
    pub limit: usize,
}

impl Publisher<'_> {
    pub fn text(&self, text: &str) -> Redacted {
        self.secrets.redact_within(text, self.limit)
    }

    pub fn note(&self, note: &Note) -> jaunt_events::Note {
        let redact = if note.is_pairs { Secrets::redact_pairs } else { Secrets::redact_within };
        let text = redact(self.secrets, &note.text, self.limit.min(note.longest));
        let file = note.file.as_ref().map(|file| self.secrets.redact_written(file));
        jaunt_events::Note { label: note.label.into(), text, file }
    }

    pub fn exchange(&self, exchange: &Exchange<String>) -> Exchange {
        let header = |name: &String, value: &String| {
            // A short secret is recognised only beside its name.
            let line = self.secrets.redact_pairs(&format!("{name}: {value}"), self.limit);
            self.secrets.redact(line.split_once(": ").map_or(&line, |(_, value)| value))
        };
        exchange.map(|text| self.text(text), header)
    }

    pub fn step(&self, row: &StepRow) -> StepResult {
        StepResult {
            name: self.text(&row.name),
            ok: row.ok,
            ms: row.ms,
            detail: self.text(&row.detail),
            status: row.status,
            start_ms: row.start_ms,
            phase: row.phase,
            id: row.id.as_ref().map(|id| self.text(id)),
            pass: row.pass,
            tries: row.tries.clone(),
            failures: row.misses.iter().map(|miss| self.failure(&miss.mismatch, &miss.within)).collect(),
            notes: row.notes.iter().map(|note| self.note(note)).collect(),
        }
    }

    pub fn failure(&self, mismatch: &Mismatch, within: &[String]) -> Failure {
        let optional = |text: &Option<String>| text.as_ref().map(|text| self.text(text));
        Failure {
            message: self.text(&mismatch.message),
            within: within.iter().map(|name| self.text(name)).collect(),
            place: mismatch.place.as_ref().map(|place| excerpt(place, self.secrets)),
            hint: optional(&mismatch.hint),
            expected: optional(&mismatch.expected),
            actual: optional(&mismatch.actual),
        }
    }
}
