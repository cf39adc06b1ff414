//! A process group that cannot outlive jaunt.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

/// The group's leader waits on a pipe that only jaunt holds open. However jaunt ends, `kill -9` included, the
/// pipe closes and the leader kills the group. Being a group of its own also keeps a terminal's Ctrl+C from
/// reaching a program that clean-up still needs.
const LEADER: &str = "trap '' TERM INT HUP; read -r _; kill -s KILL 0";

pub struct Group {
    /// Not reaped before the group is killed, so its id cannot have gone to another process.
    leader: Child,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER]).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: leader.process_group(0).spawn()? })
    }

    fn id(&self) -> Option<Pid> {
        Pid::from_raw(self.leader.id()? as i32)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(Pid::as_raw(self.id())).spawn()
    }

    /// Asks every member to end.
    pub fn terminate(&self) {
        self.signal(Signal::TERM);
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        // A group whose members have all ended is no failure.
        self.id().map(|id| kill_process_group(id, signal));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
