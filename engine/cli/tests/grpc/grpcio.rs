//! server.py and echo.py, on a gRPC implementation that shares nothing with jaunt's.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use crate::support::{Completed, Sandbox, repository, tool, wait_until};

pub struct Grpcio {
    pub url: String,
    pub sandbox: Sandbox,
    python: Child,
}

impl Grpcio {
    pub fn start() -> Self {
        Self::start_in(crate::sandbox(), &[])
    }

    pub fn start_in(sandbox: Sandbox, arguments: &[&str]) -> Self {
        Self::start_script("server.py", sandbox, arguments)
    }

    pub fn start_script(script: &str, sandbox: Sandbox, arguments: &[&str]) -> Self {
        let python = Command::new(tool("venv/bin/python"))
            .arg(repository().join("engine/cli/tests/grpc").join(script))
            .args(arguments)
            .current_dir(sandbox.path(""))
            .stdin(Stdio::piped())
            .stderr(File::create(sandbox.path("log")).unwrap())
            .spawn()
            .expect("Python starts");
        let mut server = Self { url: String::new(), sandbox, python };
        let scheme = if arguments.contains(&"--tls") { "https" } else { "http" };
        wait_until("grpcio listens", || {
            assert!(server.python.try_wait().unwrap().is_none(), "grpcio ended:\n{}", server.sandbox.read("log"));
            let port = std::fs::read_to_string(server.sandbox.path("port")).unwrap_or_default();
            port.strip_suffix('\n').map(|port| server.url = format!("{scheme}://127.0.0.1:{port}")).is_some()
        });
        server
    }

    pub fn run(&self, defaults: &str, steps: &str) -> Completed {
        self.sandbox.run(&crate::scenario(&self.url, defaults, steps), &[])
    }

    /// How many calls so far had `text` in their path.
    pub fn calls_to(&self, text: &str) -> usize {
        self.sandbox.read("calls").matches(text).count()
    }
}

impl Drop for Grpcio {
    fn drop(&mut self) {
        self.python.kill().ok();
        self.python.wait().ok();
    }
}
