//! What the fixture depends on: a real PostgreSQL and a real SMTP server.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Signal, geteuid};

use crate::support::{Completed, Daemon, Port, Sandbox, Served, tool};

const NOBODY: u32 = 65534;

pub struct Postgres {
    pub url: String,
    _server: Daemon,
    _folder: Sandbox,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = Sandbox::new();
        let port = Port::reserve();
        folder.write("password", "fixture");
        // PostgreSQL refuses to run as root.
        let owner = geteuid().is_root().then_some(NOBODY);
        for file in ["", "password"] {
            std::os::unix::fs::chown(folder.path(file), owner, owner).unwrap();
        }
        let command = |program| {
            let mut command = Command::new(postgres_programs().join(program));
            command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            command.current_dir(folder.path("")).args(["-D", "data"]);
            if let Some(owner) = owner {
                command.uid(owner).gid(owner);
            }
            command
        };
        let options = ["--no-sync", "--username=fixture", "--pwfile=password", "--auth=scram-sha-256"];
        Completed::of(command("initdb").args(options)).exits(0);
        let listen = ["-F", "-k", "", "-h", "127.0.0.1", "-p", &port.address.port().to_string()];
        let mut server = Daemon::start(command("postgres").args(listen), Signal::QUIT);
        server.wait_for_log("ready to accept connections");
        Self { url: format!("postgres://fixture:fixture@{}/postgres", port.address), _server: server, _folder: folder }
    }
}

/// Debian's folder for them, or else none, which leaves them to `PATH`.
fn postgres_programs() -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    versions
        .map(|version| version.path().join("bin"))
        .filter(|bin| bin.join("initdb").exists())
        .max()
        .unwrap_or_default()
}

/// Mailpit, behind a mock file that retells its messages in the shape of MailHog's API.
pub struct Mail {
    pub smtp: Port,
    pub mailhog: Served,
    _mailpit: Daemon,
    _folder: Sandbox,
}

impl Mail {
    pub const USER: &str = "fixture";
    pub const PASSWORD: &str = "smtp-password";

    pub fn start() -> Self {
        let folder = Sandbox::new();
        let smtp = Port::reserve();
        let api = Port::reserve();
        folder.write("users", format!("{}:{}\n", Self::USER, Self::PASSWORD));
        let mut command = Command::new(tool("mailpit/bin/mailpit"));
        command.env_clear().current_dir(folder.path(""));
        command.args(["--smtp", &smtp.address.to_string(), "--listen", &api.address.to_string()]);
        command.args(["--database=mail.db", "--smtp-auth-file=users", "--smtp-auth-allow-insecure"]);
        let mut mailpit = Daemon::start(command.args(["--disable-version-check", "--smtp-disable-rdns"]), Signal::KILL);
        mailpit.wait_for_port(&smtp);
        mailpit.wait_for_port(&api);
        folder.write("mailhog.yaml", include_str!("mailhog.yaml"));
        let settings =
            format!("vars.mailpit = '{0}'\n[env.local]\nmocks = ['mailhog.yaml']\nallow = ['{0}']", api.url());
        folder.write("jaunt.toml", settings);
        Self { smtp, mailhog: Served::start(&folder, &["mailhog.yaml"]), _mailpit: mailpit, _folder: folder }
    }
}
