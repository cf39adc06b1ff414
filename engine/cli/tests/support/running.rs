//! A jaunt that is still running, to watch and to signal.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{Completed, Sandbox, wait_for, wait_until};

pub struct Running {
    child: Child,
    output: Sandbox,
}

impl Running {
    /// In a process group of its own, as a shell would start it.
    pub fn start(command: &mut Command) -> Self {
        Self::in_this_group(command.process_group(0))
    }

    pub(super) fn in_this_group(command: &mut Command) -> Self {
        let output = Sandbox::new();
        let file = |name| File::create(output.path(name)).unwrap();
        let child = command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        Self { child, output }
    }

    pub fn scenario(sandbox: &Sandbox, scenario: &str, arguments: &[&str]) -> Self {
        sandbox.write("scenario.yaml", scenario);
        Self::start(&mut sandbox.command(&[&["run", "scenario.yaml"], arguments].concat()))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn signal_group(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn has_said(&self, text: &str) -> bool {
        ["stdout", "stderr"].iter().any(|stream| self.output.read(stream).contains(text))
    }

    #[track_caller]
    pub fn wait_to_say(&self, text: &str) {
        wait_until(&format!("jaunt says {text:?}"), || self.has_said(text));
    }

    /// Waits until `find` finds something in its standard output. It must not end first.
    #[track_caller]
    pub(super) fn wait_to_print(&mut self, what: &str, find: impl Fn(&str) -> Option<&str>) -> String {
        wait_for(what, || {
            assert!(self.child.try_wait().unwrap().is_none(), "jaunt ended:\n{}", self.output.read("stderr"));
            find(&self.output.read("stdout")).map(str::to_owned)
        })
    }

    #[track_caller]
    pub fn finish(mut self) -> Completed {
        wait_until("jaunt ends", || self.child.try_wait().unwrap().is_some());
        let code = self.child.wait().unwrap().code();
        Completed { code, stdout: self.output.read("stdout"), stderr: self.output.read("stderr") }
    }

    pub fn kill(self) -> Completed {
        self.signal(Signal::KILL);
        self.finish()
    }

    /// The most memory that it has held so far.
    pub fn peak_kib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
