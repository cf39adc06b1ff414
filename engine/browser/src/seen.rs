//! What a browser step saw, as its result.

use std::path::PathBuf;

use jaunt_action::{ActionError, ActionFailure, Note, Observation, Outcome};
use jaunt_eval::{Binding, Map, Record, Result, Text, Value, map};
use jaunt_net::{Verdict, shown};

use crate::reading::Reading;
use crate::traffic::MOST_KEPT;

macro_rules! page_fields_and {
    ($($more:expr),* $(,)?) => {
        &[
            $($more,)*
            ("url", "The URL of the tab in front."),
            ("title", "Its title."),
            ("status", "The status that its document came with."),
            ("loaded", "Whether that document has finished loading, images and frames included."),
            ("requests", "`{method, url, status, headers, error}` of each request since the last action began, redirect hops included. The headers are the answer's."),
            ("dialogs", "`{type, message}` of each dialog since then."),
            ("downloads", "`{name, url, path}` of each download that has finished since then."),
            ("error.kind", "Why a navigation got no answer: `dns`, `refused`, `tls`, `timeout` or `reset`."),
            ("error.message", "The same in words."),
        ]
    };
}

type Fields = &'static [(&'static str, &'static str)];

pub const OF_PAGE: Fields = page_fields_and![];
pub const OF_SEE: Fields = page_fields_and![
    ("text", "The element's text, with whitespace collapsed."),
    ("value", "A field's value."),
    ("attributes", "Its attributes, by name."),
    ("checked", "Whether a checkbox, radio button or switch is ticked."),
    ("enabled", "Whether it is enabled."),
    ("html", "Its markup, with `html: true`."),
    ("count", "How many elements match. When `expect` names it, any number will do."),
];
pub const OF_SCRIPT: Fields = page_fields_and![("value", "What the script gave."), ("json", "The same, for `$`.")];
pub const OF_COOKIES: Fields = page_fields_and![
    ("cookies", "`{name, value, domain, path, secure, http_only, same_site, expires}` of each cookie."),
    ("json", "The same, for `$`."),
];
pub const OF_SCREENSHOT: Fields = page_fields_and![("path", "The picture's file. Null where a run keeps no results.")];

#[derive(Default)]
pub struct Seen {
    pub label: String,
    pub reading: Reading,
    pub fields: Map,
    /// Whether `requests` holds only the newest, so that a check of all of them could pass by accident.
    pub lacks_requests: bool,
    /// What `see` has not found yet.
    pub awaiting: Option<String>,
    /// The subresources that the guard kept from loading.
    pub blocked: Vec<String>,
    /// Where a navigation was going, and why it did not get there.
    pub navigation: Option<(String, Verdict)>,
    /// Whether the step itself did something that the navigation follows from.
    pub has_acted: bool,
    pub picture: Option<PathBuf>,
}

impl Seen {
    /// `failure` is what kept the action from being done, and `timeout` how long `see` waits.
    pub fn into_outcome(
        mut self,
        failure: Option<String>,
        timeout: jaunt_spec::Period,
    ) -> Result<Outcome, ActionError> {
        let action_failure = |message, field: Option<&'static str>, may_pass| ActionFailure {
            message,
            unless_expected: field.into_iter().collect(),
            may_pass,
        };
        let mut failures = Vec::new();
        let mut lost = false;
        match self.navigation.clone() {
            // A page that sends itself somewhere refused fails the step that is watching it too.
            Some((_, Verdict::Refused(refusal))) if self.has_acted || self.awaiting.is_some() || failure.is_some() => {
                return Err(ActionError { message: refusal.0, after_sending: true });
            }
            Some((url, Verdict::Unanswered(why))) if self.has_acted => {
                self.fields.set("error", map! {"kind" => why.kind.name(), "message" => &why.cause});
                failures.push(action_failure(format!("no answer from {url} ({why})"), Some("error.kind"), false));
                lost = true;
            }
            _ => failures.extend(failure.map(|message| action_failure(message, None, false))),
        }
        failures.extend(
            self.awaiting.as_ref().map(|what| {
                action_failure(format!("timed out after {timeout} waiting for {what}"), Some("count"), true)
            }),
        );
        Ok(Outcome { failures, lost, had_no_effect: !self.has_acted, ..Outcome::of(self) })
    }

    fn address(&self) -> String {
        let url = self.fields.get("url").and_then(Value::as_str).unwrap_or_default();
        url.parse()
            .ok()
            .filter(|_| url.starts_with("http"))
            .map_or_else(|| url.split(['?', '#', ',']).next().unwrap_or_default().to_owned(), |url| shown(&url))
    }
}

impl Record for Seen {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        if name == "requests" && self.lacks_requests {
            let message =
                format!("the page made more than {MOST_KEPT} requests since the last action, too many to keep");
            return Err(jaunt_eval::Error::wrong(message));
        }
        Ok(self.fields.get(name).map(Binding::from))
    }

    fn names(&self) -> Vec<Text> {
        self.fields.keys().filter(|name| *name != "json").cloned().collect()
    }
}

impl Observation for Seen {
    fn label(&self) -> Option<String> {
        Some(self.label.clone())
    }

    fn summary(&self) -> String {
        let place = self.picture.as_ref().map_or_else(|| self.address(), |path| jaunt_spec::display_path(path));
        if self.blocked.is_empty() {
            place
        } else {
            format!("{place}; blocked {}", self.blocked[..self.blocked.len().min(5)].join(", "))
        }
    }

    fn notes(&self, in_full: bool) -> Vec<Note> {
        let field = |name| self.fields.get(name).map(|value| format!("  {}", value.to_json())).unwrap_or_default();
        let mut notes = vec![Note::new("page", format!("{}{}{}", self.address(), field("status"), field("title")))];
        let list = |name| self.fields.get(name).and_then(Value::as_list).unwrap_or_default();
        let is_telling = |request: &&Value| {
            in_full || request.get("status").and_then(Value::as_integer).is_none_or(|status| status >= 400)
        };
        for request in list("requests").iter().filter(is_telling).take(if in_full { 200 } else { 8 }) {
            let word = |name| request.get(name).and_then(|value| value.text().ok()).unwrap_or_default();
            let url = word("url").parse().map(|url| shown(&url)).unwrap_or_default();
            let outcome = [word("status"), word("error")].concat();
            notes.push(Note::new(
                "request",
                format!("{} {url}  {}", word("method"), if outcome.is_empty() { "no answer yet" } else { &outcome }),
            ));
        }
        notes.extend(list("dialogs").iter().map(|dialog| Note::glimpse("dialog", dialog.to_json())));
        notes
    }

    fn may_change(&self) -> bool {
        !matches!(self.reading, Reading::Fixed(..))
    }

    fn attachments(&self) -> Vec<Note> {
        self.picture.iter().map(|path| Note::file("picture", path)).collect()
    }
}
