//! What `jaunt serve` prints: a line for each request, and each route's failure.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use jaunt_events::{Event, Finding, Interest, Sink};
use jaunt_redact::Redacted;

use super::text::inert;
use super::{eprint, print, print_findings};
use crate::github::add_mask;

/// Lines are gathered for this long, so that a busy mock does not wake the writer for each.
const BATCH: Duration = Duration::from_millis(10);

/// When nobody reads the output, further lines are dropped and the mock goes on serving.
const BACKLOG: usize = 1 << 14;

enum Entry {
    Request(Redacted, Option<u16>),
    Failure(Finding),
    Event(Event),
    End,
}

pub struct RequestLog {
    entries: SyncSender<Entry>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl RequestLog {
    pub fn start() -> Arc<Self> {
        let (entries, received) = mpsc::sync_channel(BACKLOG);
        let write = move || {
            while let Ok(first) = received.recv() {
                let mut lines = String::new();
                let mut is_over = false;
                for entry in std::iter::once(first).chain(received.try_iter().take(BACKLOG)) {
                    match entry {
                        Entry::Request(request, Some(status)) => {
                            lines.push_str(&format!("{} {status}\n", inert(&request)))
                        }
                        Entry::Request(request, None) => lines.push_str(&format!("{} dropped\n", inert(&request))),
                        Entry::Event(Event::Mask(secret)) => lines.push_str(&add_mask(&secret)),
                        Entry::Event(Event::Notice(text)) => eprint(&format!("{}\n", inert(&text))),
                        Entry::Event(_) => {}
                        Entry::Failure(finding) => print_findings(&[finding]),
                        Entry::End => is_over = true,
                    }
                }
                print(&lines);
                if is_over {
                    return;
                }
                std::thread::sleep(BATCH);
            }
        };
        Arc::new(Self { entries, thread: Mutex::new(Some(std::thread::spawn(write))) })
    }

    /// Without a status, the connection was dropped.
    pub fn request(&self, request: Redacted, status: Option<u16>) {
        self.entries.try_send(Entry::Request(request, status)).ok();
    }

    pub fn failure(&self, finding: Finding) {
        self.entries.try_send(Entry::Failure(finding)).ok();
    }

    /// Writes what is left, unless the output is stuck.
    pub fn finish(&self) {
        let thread = self
            .thread
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .filter(|_| self.entries.try_send(Entry::End).is_ok());
        for _ in (0..100).take_while(|_| thread.as_ref().is_some_and(|thread| !thread.is_finished())) {
            std::thread::sleep(BATCH);
        }
    }
}

impl Sink for RequestLog {
    fn emit(&self, event: Event) {
        self.entries.try_send(Entry::Event(event)).ok();
    }

    fn interest(&self) -> Interest {
        Interest::default()
    }
}
