//! A process group that cannot outlive jaunt.

use std::io;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use crate::watchdog::watchdog;

/// Its leader is a watchdog, which kills the group when jaunt ends. A terminal's Ctrl+C does not reach its members, so
/// a program that a clean-up still needs keeps running.
pub struct Group {
    /// Not reaped before the group is killed, so its id cannot have gone to another process.
    leader: Child,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        let leader = Command::from(watchdog("jaunt-group", "kill -s KILL 0")).spawn()?;
        Ok(Self { leader })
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
        if let Some(id) = self.id() {
            kill_process_group(id, signal).ok();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
