//! A running program and what it has printed.

use std::collections::VecDeque;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use jaunt_action::{BoxFuture, Closed, Note, Observation, Resource, locked};
use jaunt_eval::{Binding, Mismatch, Record, Result, Text};
use jaunt_message::Payload;
use jaunt_os::Group;
use jaunt_redact::Secrets;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::sync::watch;
use tokio::task::JoinSet;

/// How long a program has between being asked to end and being killed.
const GRACE: Duration = Duration::from_secs(2);

/// How much of the end of each stream a failure shows.
const TAIL: usize = 4_000;

/// The indices of `Program::streams`.
const STDOUT: usize = 0;
const STDERR: usize = 1;

#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub code: Option<i32>,
    pub overflowed: bool,
}

pub struct Program {
    name: String,
    group: Group,
    /// The newest part of standard output and of standard error.
    streams: [Arc<Mutex<VecDeque<u8>>>; 2],
    progress: watch::Receiver<Progress>,
    tasks: tokio::sync::Mutex<JoinSet<()>>,
    secrets: Arc<Secrets>,
    /// A scenario that reads the exit code judges it itself.
    is_code_read: AtomicBool,
}

impl Program {
    /// Keeps the last `limit` bytes of each stream.
    pub fn spawn(
        name: String,
        command: &mut Command,
        input: Option<Bytes>,
        limit: usize,
        secrets: Arc<Secrets>,
    ) -> std::io::Result<Self> {
        command
            .stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let group = Group::new()?;
        let mut child = group.spawn(command)?;
        let (progress_sender, progress) = watch::channel(Progress::default());
        let mut tasks = JoinSet::new();
        let streams: [Arc<Mutex<VecDeque<u8>>>; 2] = Default::default();
        if let Some(pipe) = child.stdout.take() {
            tasks.spawn(gather(pipe, streams[STDOUT].clone(), limit, progress_sender.clone()));
        }
        if let Some(pipe) = child.stderr.take() {
            tasks.spawn(gather(pipe, streams[STDERR].clone(), limit, progress_sender.clone()));
        }
        if let (Some(mut pipe), Some(input)) = (child.stdin.take(), input) {
            tasks.spawn(async move {
                // A program need not read its input.
                pipe.write_all(&input).await.ok();
            });
        }
        tasks.spawn(async move {
            let code = child.wait().await.ok().and_then(jaunt_os::exit_code);
            progress_sender.send_modify(|progress| progress.code = code.or(Some(-1)));
        });
        Ok(Self { name, group, streams, progress, tasks: tasks.into(), secrets, is_code_read: false.into() })
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    pub async fn wait_for(&self, reached: impl FnMut(&Progress) -> bool) {
        self.progress.clone().wait_for(reached).await.ok();
    }

    /// Ends the program and all that it started, and reads what is left in its pipes.
    pub async fn end(&self, with_grace: bool) {
        if with_grace && self.progress().code.is_none() {
            self.group.terminate();
            tokio::time::timeout(GRACE, self.wait_for(|progress| progress.code.is_some())).await.ok();
        }
        self.group.kill();
        // A process that left the group may hold the pipes open for ever.
        let mut tasks = self.tasks.lock().await;
        tokio::time::timeout(Duration::from_millis(500), async { while tasks.join_next().await.is_some() {} })
            .await
            .ok();
        [STDOUT, STDERR].into_iter().for_each(|stream| self.output(stream).notice_secrets(&self.secrets));
    }

    fn output(&self, stream: usize) -> Payload {
        Payload::new(locked(&self.streams[stream]).make_contiguous().to_vec(), http::HeaderMap::new())
    }

    /// Masked first, as the redactor itself keeps only a text's start.
    fn tail(&self, stream: usize) -> String {
        let output = self.output(stream);
        let searched = String::from_utf8_lossy(&output.bytes[output.bytes.len().saturating_sub(4 * TAIL)..]);
        let masked = self.secrets.redact(searched.trim_end());
        match masked.ceil_char_boundary(masked.len().saturating_sub(TAIL)) {
            0 => masked.to_string(),
            start => format!("…{}", &masked[start..]),
        }
    }
}

async fn gather(
    mut pipe: impl AsyncRead + Unpin,
    kept: Arc<Mutex<VecDeque<u8>>>,
    limit: usize,
    progress_sender: watch::Sender<Progress>,
) {
    let mut chunk = Vec::with_capacity(1 << 16);
    while pipe.read_buf(&mut chunk).await.is_ok_and(|read| read > 0) {
        let mut kept = locked(&kept);
        let surplus = (kept.len() + chunk.len()).saturating_sub(limit);
        let dropped = surplus.min(kept.len());
        kept.drain(..dropped);
        kept.extend(&chunk[surplus - dropped..]);
        chunk.clear();
        if surplus > 0 && !progress_sender.borrow().overflowed {
            progress_sender.send_modify(|progress| progress.overflowed = true);
        }
    }
}

/// A program as a step's result. While it runs, its fields are as they stand when they are read.
pub struct ProgramResult {
    pub program: Arc<Program>,
    pub timed_out: bool,
}

impl Record for ProgramResult {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        self.program.is_code_read.fetch_or(name == "code", Ordering::Relaxed);
        Ok(match name {
            "code" => self.program.progress().code.filter(|_| !self.timed_out).map(Binding::from),
            "stdout" => Some(self.program.output(STDOUT).text().into()),
            "stderr" => Some(self.program.output(STDERR).text().into()),
            "json" | "bytes" => return self.program.output(STDOUT).field(name, "the output"),
            "error" => self.timed_out.then(|| jaunt_eval::map! {"kind" => "timeout"}.into()),
            _ => None,
        })
    }

    fn names(&self) -> Vec<Text> {
        ["code", "stdout", "stderr", "json", "error"].map(Text::from).into()
    }
}

impl Observation for ProgramResult {
    fn summary(&self) -> String {
        self.program.state()
    }

    fn notes(&self, _: bool) -> Vec<Note> {
        self.program.notes(self.program.state())
    }

    fn is_live(&self) -> bool {
        // The tasks that gather its output are gone once it has been ended.
        !self.program.tasks.try_lock().is_ok_and(|tasks| tasks.is_empty())
    }
}

impl Program {
    fn state(&self) -> String {
        self.progress().code.map_or_else(|| "running".into(), |code| format!("exit code {code}"))
    }

    fn notes(&self, state: String) -> Vec<Note> {
        let streams = [Note::new("stdout", self.tail(STDOUT)), Note::new("stderr", self.tail(STDERR))];
        let printed = streams.into_iter().filter(|note| !note.text.is_empty());
        std::iter::once(Note::new("program", format!("{} ({state})", self.name))).chain(printed).collect()
    }
}

impl Resource for Program {
    fn close(&self) -> BoxFuture<'_, Closed> {
        Box::pin(async {
            let state = self.state();
            let has_crashed =
                self.progress().code.is_some_and(|code| code != 0) && !self.is_code_read.load(Ordering::Relaxed);
            let crash = has_crashed.then(|| {
                let message = format!("it ended by itself with {state}; if that is meant, expect its `code`");
                (format!("{} keeps running", self.name), vec![Mismatch { message, ..Mismatch::default() }])
            });
            self.end(true).await;
            Closed { notes: self.notes(state), failures: crash.into_iter().collect() }
        })
    }
}
