//! Outside programs that run for as long as a test does.

use std::fs::File;
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tokio::net::TcpSocket;

use super::{Sandbox, wait_for};

/// A loopback port for a program that cannot take port 0, or whose address is needed before it starts. It refuses
/// connections until a listener binds it with `SO_REUSEADDR`, as those of Rust, Go and PostgreSQL do.
pub struct Port {
    pub address: SocketAddr,
    _reservation: TcpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self { address: socket.local_addr().unwrap(), _reservation: socket }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

pub struct Daemon {
    child: Child,
    stop: Signal,
    folder: Sandbox,
}

impl Daemon {
    /// `stop` is the signal that ends it, and its children, soonest.
    pub fn start(command: &mut Command, stop: Signal) -> Self {
        let folder = Sandbox::new();
        let log = File::create(folder.path("log")).unwrap();
        let started = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn();
        Self { child: started.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")), stop, folder }
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) {
        self.wait(&format!("the log says {text:?}"), |log| log.contains(text).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_port(&mut self, port: &Port) {
        self.wait("the port is open", |_| TcpStream::connect(port.address).ok());
    }

    /// Waits until `look`, which is given the log, finds something. The program must not end first.
    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, look: impl Fn(&str) -> Option<T>) -> T {
        wait_for(what, || {
            assert!(self.child.try_wait().unwrap().is_none(), "it ended:\n{}", self.folder.read("log"));
            look(&self.folder.read("log"))
        })
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            kill_process(Pid::from_child(&self.child), self.stop).ok();
            self.child.wait().ok();
        }
    }
}
