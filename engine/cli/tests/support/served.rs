//! `jaunt serve` on a free port.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use super::{Completed, Running, Sandbox};

pub struct Served {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    jaunt: Running,
}

impl Served {
    /// `arguments` follow `jaunt serve --port 0`, which runs in the sandbox.
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::spawn(sandbox.command(&[&["serve", "--port", "0"], arguments].concat()))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut jaunt = Running::in_this_group(&mut command);
        let url = jaunt
            .wait_to_print("jaunt serves", |printed| Some(printed.split_once(" on ")?.1.split_once([' ', '\n'])?.0));
        Self { url, jaunt }
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// For `--var`: the variable `api`.
    pub fn var(&self) -> String {
        format!("api={}", self.url)
    }

    /// Sends `METHOD /target` exactly as it is written, and leaves the answer unread.
    pub fn begin(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let own = format!("host: {}", self.address());
        let own = headers.iter().all(|header| !header.starts_with("host:")).then_some(own.as_str());
        let headers: String = headers.iter().copied().chain(own).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(self.address()).unwrap();
        let length = body.len();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let head = format!("{request} HTTP/1.1\r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n");
        stream.write_all((head + body).as_bytes()).unwrap();
        stream
    }

    /// The status, or 0 for no answer, and the body.
    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> (u16, String) {
        let mut answer = String::new();
        self.begin(request, headers, body).read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap_or_default();
        (head.split(' ').nth(1).map_or(0, |status| status.parse().unwrap()), body.into())
    }

    pub fn get(&self, target: &str) -> (u16, String) {
        self.send(&format!("GET {target}"), &[], "")
    }

    pub fn post_json(&self, target: &str, body: impl ToString) -> (u16, String) {
        self.send(&format!("POST {target}"), &["content-type: application/json"], &body.to_string())
    }

    /// The call log.
    pub fn calls(&self) -> Vec<Value> {
        serde_json::from_str(&self.get("/__mock/calls").1).unwrap()
    }

    /// Gives how it ended, and all that it printed.
    pub fn stop(self, signal: Signal) -> Completed {
        self.jaunt.signal(signal);
        self.jaunt.finish()
    }
}
