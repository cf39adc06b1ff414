//! The work that is timed. A workload is one module here, and one entry in [`WORKLOADS`].

mod big;
mod browser;
mod chain;
mod grpc;
mod items;
mod secrets;
mod start;
mod suite;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub use self::start::WORKLOAD as START;
use super::contender::Contender;
use crate::tools::Toolbox;

pub const WORKLOADS: &[Workload] =
    &[START, chain::WORKLOAD, suite::WORKLOAD, big::WORKLOAD, grpc::WORKLOAD, browser::WORKLOAD, secrets::WORKLOAD];

/// k6 on `k6.js`, without its usage report, REST API, progress bar and summary. Thresholds still apply.
const K6_RUN: &[&str] = &["run", "--no-usage-report", "--address=", "--quiet", "--no-summary", "k6.js"];

/// Without a threshold, k6 exits with 0 whatever its checks found.
const K6_THRESHOLDS: &str = "thresholds: { checks: ['rate==1'] }";

pub struct Workload {
    pub name: &'static str,
    pub about: &'static str,
    /// Writes the inputs and starts whatever the commands talk to.
    pub prepare: fn(&Setting) -> Result<Box<dyn Fixture>>,
    /// Who takes part, with which arguments. Each runs in the workload's folder, and must exit with 0.
    pub commands: &'static [(Contender, &'static [&'static str])],
}

impl Workload {
    pub fn arguments(&self, contender: &Contender) -> Option<&'static [&'static str]> {
        self.commands.iter().find(|(other, _)| other == contender).map(|(_, arguments)| *arguments)
    }
}

/// What a workload keeps running while it is timed. It is dropped afterwards.
pub trait Fixture {
    /// Confirms, after each run, that the contender really did the work.
    fn verify(&mut self) -> Result<()> {
        Ok(())
    }

    /// How to start it by hand, from the workload's folder.
    fn command_line(&self) -> Option<String> {
        None
    }
}

/// For a workload that needs no server.
impl Fixture for () {}

/// What a workload is given to prepare with.
pub struct Setting<'a> {
    pub folder: &'a Path,
    pub toolbox: &'a Toolbox,
}

impl Setting<'_> {
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        self.stream(name, |file| file.write_all(text.as_bytes()))
    }

    /// Gives something outside the folder a fixed name in it, which a workload's commands can then use.
    fn link(&self, name: &str, target: &Path) -> Result<()> {
        let path = self.folder.join(name);
        // A kept folder has the link of the last time.
        let _ = fs::remove_file(&path);
        std::os::unix::fs::symlink(target, &path).with_context(|| format!("cannot create {}", path.display()))
    }

    /// Writes a file piece by piece, because xtask's own peak memory is the least a run can report.
    pub fn stream(&self, name: &str, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = self.folder.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
            let mut file = BufWriter::new(File::create(&path)?);
            contents(&mut file)?;
            file.flush()
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
