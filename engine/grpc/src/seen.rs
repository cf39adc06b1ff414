//! What a gRPC step saw, as its result.

use http::HeaderMap;
use jaunt_action::{ActionFailure, Note, Observation, Outcome};
use jaunt_eval::{Binding, Error, Record, Result, Text, Value, map};
use jaunt_message::{headers_text, headers_value};
use jaunt_net::{NoAnswer, NoAnswerKind};
use tonic::{Code, Status};

use crate::status;

pub const FIELDS: &[(&str, &str)] = &[
    ("status", "`OK`, `NOT_FOUND`… When the step's time runs out, `DEADLINE_EXCEEDED`."),
    ("message", "The status's message."),
    ("details", "The status's details, each with its `@type`."),
    (
        "json",
        "The answer, or a list for a stream. `$` reads it. Fields have their proto names and their defaults; 64-bit integers are numbers and enums are names.",
    ),
    ("metadata", "Headers and trailers, by name in any case."),
    ("ms", "How long it took."),
    ("error.kind", "Why no status came: `dns`, `refused`, `tls`, `timeout` or `reset`."),
    ("error.message", "The same in words."),
];

pub struct Seen {
    /// The method's URL, as it is shown.
    pub target: String,
    pub sent: Value,
    pub sent_metadata: HeaderMap,
    pub ending: Result<Status, NoAnswer>,
    /// Nothing when a call for one message gave none.
    pub json: Option<Result<Value>>,
    pub details: Value,
    pub metadata: HeaderMap,
    pub ms: u64,
    pub show_body: bool,
}

impl Seen {
    pub fn into_outcome(self) -> Outcome {
        let (action_failure, had_no_effect) = match (&self.ending, &self.json) {
            (Err(failure), _) => {
                let fields: &[_] =
                    if failure.kind == NoAnswerKind::Timeout { &["error.kind", "status"] } else { &["error.kind"] };
                (Some((format!("no answer from {} ({failure})", self.target), fields)), !failure.maybe_sent)
            }
            (Ok(status), _) if status.code() != Code::Ok => (
                Some((format!("status is {}, expected OK", self.summary()), &["status"][..])),
                status::is_refusal(status.code()),
            ),
            (_, None) => (Some(("the status is OK, but no message came".into(), &[][..])), false),
            (_, Some(json)) => (json.as_ref().err().map(|error| (format!("the answer is {error}"), &[][..])), false),
        };
        let failures = action_failure
            .map(|(message, fields)| ActionFailure { message, unless_expected: fields.into(), may_pass: false })
            .into_iter()
            .collect();
        Outcome { failures, had_no_effect, lost: self.ending.is_err(), ..Outcome::of(self) }
    }

    fn shown(&self, body: &Value) -> String {
        if self.show_body { body.to_json() } else { "(not shown)".into() }
    }
}

impl Record for Seen {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        let value = match (name, &self.ending) {
            ("ms", _) => Some(self.ms.into()),
            ("metadata", _) => Some(headers_value(&self.metadata)),
            ("json", _) => Some(
                self.json.clone().ok_or_else(|| Error::missing(format!("no message came ({})", self.summary())))??,
            ),
            ("error", Err(failure)) => Some(map! {"kind" => failure.kind.name(), "message" => &failure.cause}),
            ("status", Err(failure)) if failure.kind == NoAnswerKind::Timeout => {
                Some(status::name(Code::DeadlineExceeded).into())
            }
            ("status", Ok(status)) => Some(status::name(status.code()).into()),
            ("message", Ok(status)) => Some(status.message().into()),
            ("details", Ok(_)) => Some(self.details.clone()),
            _ => None,
        };
        Ok(value.map(Binding::Value))
    }

    fn names(&self) -> Vec<Text> {
        ["status", "message", "details", "json", "metadata", "ms", "error"].map(Text::from).into()
    }
}

impl Observation for Seen {
    fn label(&self) -> Option<String> {
        Some(format!("GRPC {}", self.target))
    }

    fn summary(&self) -> String {
        match &self.ending {
            Ok(status) if status.message().is_empty() => status::name(status.code()).into(),
            Ok(status) => format!("{} ({})", status::name(status.code()), status.message()),
            Err(failure) => format!("no answer ({failure})"),
        }
    }

    fn notes(&self, in_full: bool) -> Vec<Note> {
        let body =
            self.json.as_ref().and_then(|json| json.as_ref().ok()).map(|json| self.shown(json)).unwrap_or_default();
        let mut notes = vec![Note::new("request", format!("GRPC {}", self.target))];
        if in_full {
            notes.extend([Note::pairs("", headers_text(&self.sent_metadata)), Note::new("", self.shown(&self.sent))]);
            notes.push(Note::new("response", format!("{} in {} ms", self.summary(), self.ms)));
            notes.extend([Note::pairs("", headers_text(&self.metadata)), Note::new("", body)]);
        } else {
            notes.push(Note::glimpse("response", format!("{}  {body}", self.summary()).trim_end()));
        }
        notes.extend(self.details.is_truthy().then(|| Note::glimpse("details", self.shown(&self.details))));
        notes.retain(|note| !note.text.is_empty());
        notes
    }
}
