//! A release build that is optimised by a profile of the benchmark's runs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::{cargo, process};

/// `scaling` reaches every command, reader and matcher, so that none is laid out as if it never ran.
const TRAINING: &str = "bench start chain suite grpc scaling --shrink 10 --runs 3 --only jaunt --jaunt";

/// Builds jaunt with counters, runs it, and builds it again.
pub fn build() -> Result<PathBuf> {
    let merger = rustc_prints("target-libdir")?;
    let merger = Path::new(&merger).with_file_name("bin").join("llvm-profdata");
    ensure!(merger.exists(), "a profile-guided build needs llvm-profdata: run `rustup component add llvm-tools`");
    let scratch = tempfile::tempdir()?;
    let (counts, profile) = (scratch.path().join("counts"), scratch.path().join("jaunt.profdata"));
    fs::create_dir(&counts)?;

    let counting = build_with("-Cprofile-generate")?;
    let mut training = Command::new(env::current_exe()?);
    training.args(TRAINING.split(' ')).arg(counting).env("LLVM_PROFILE_FILE", counts.join("%m.profraw"));
    process::run(training.stdout(Stdio::null()))?;
    process::run(Command::new(merger).args(["merge", "--output"]).arg(&profile).arg(counts))?;
    build_with(&format!("-Cprofile-use={}", profile.display()))
}

fn build_with(flag: &str) -> Result<PathBuf> {
    // Naming the target keeps the flag from build scripts, and the plain release build as it is.
    let host = rustc_prints("host-tuple")?;
    let mut command = cargo::command();
    command.env("CARGO_ENCODED_RUSTFLAGS", flag);
    cargo::build_release_with(command, &["--bin", "jaunt", "--target", &host])
}

fn rustc_prints(what: &str) -> Result<String> {
    let said = process::probe(Command::new("rustc").args(["--print", what]).current_dir(cargo::workspace()));
    Ok(said.with_context(|| format!("rustc cannot print {what}"))?.trim().to_owned())
}
