//! Starts nginx for a test.

use std::process::Command;

use rustix::process::Signal;

use crate::support::{Daemon, Port, Sandbox};

pub struct Nginx {
    pub port: Port,
    /// Its `access.log` has each request's method and target.
    pub folder: Sandbox,
    _daemon: Daemon,
}

impl Nginx {
    /// `servers` goes into the `http` block, with `ADDRESS` for where to listen.
    pub fn start(servers: &str) -> Self {
        let port = Port::reserve();
        let folder = Sandbox::new();
        let servers = servers.replace("ADDRESS", &port.address.to_string());
        let temporary: String =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path tmp;")).concat();
        let log = "log_format calls '$request_method $request_uri'; access_log access.log calls;";
        let process = "daemon off; master_process off; pid nginx.pid; events { worker_connections 1000; }";
        folder.write("nginx.conf", format!("{process} http {{ {temporary} {log} {servers} }}"));
        // Debian keeps it off an ordinary user's PATH.
        let program = if std::fs::exists("/usr/sbin/nginx").unwrap_or(false) { "/usr/sbin/nginx" } else { "nginx" };
        let mut command = Command::new(program);
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path(""));
        let mut daemon = Daemon::start(&mut command, Signal::TERM);
        daemon.wait_for_port(&port);
        Self { port, folder, _daemon: daemon }
    }
}
