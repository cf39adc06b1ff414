//! A release build that is optimised by a profile of the benchmark's runs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::{cargo, process};

/// The functions that each stage runs are put together, in this order, so that a short run maps few pages of the binary.
/// `scaling` reaches every command, reader and matcher, so that none is compiled as if it never ran.
const TRAINING: [&str; 3] = ["start", "chain suite grpc", "scaling --shrink 10"];

/// Where Rust links with lld, which can be given an order.
const ORDERING_HOST: &str = "x86_64-unknown-linux-gnu";

/// Builds jaunt with counters, runs it, and builds it again.
pub fn build() -> Result<PathBuf> {
    let profdata = Path::new(&rustc_prints("target-libdir")?).with_file_name("bin").join("llvm-profdata");
    ensure!(profdata.exists(), "a profile-guided build needs llvm-profdata: run `rustup component add llvm-tools`");
    let host = rustc_prints("host-tuple")?;
    let scratch = tempfile::tempdir()?;
    let [counts, profile, order] = ["counts", "jaunt.profdata", "order.txt"].map(|name| scratch.path().join(name));
    fs::create_dir(&counts)?;

    let counting = build_with(&host, &["-Cprofile-generate".into()])?;
    let mut functions = String::new();
    for workloads in TRAINING {
        let mut training = Command::new(env::current_exe()?);
        training.arg("bench").args(workloads.split(' ')).args(["--runs", "3", "--only", "jaunt", "--jaunt"]);
        process::run(
            training.arg(&counting).env("LLVM_PROFILE_FILE", counts.join("%m.profraw")).stdout(Stdio::null()),
        )?;
        process::run(Command::new(&profdata).args(["merge", "--output"]).arg(&profile).arg(&counts))?;
        functions += &functions_run(&profdata, &profile)?;
    }
    fs::write(&order, functions)?;

    let mut flags = vec![format!("-Cprofile-use={}", profile.display())];
    if host == ORDERING_HOST {
        // A function counts where it is first named. Those that were inlined are no longer there.
        flags.push(format!("-Clink-arg=-Wl,--no-warn-symbol-ordering,--symbol-ordering-file={}", order.display()));
    }
    build_with(&host, &flags)
}

/// One symbol a line.
fn functions_run(profdata: &Path, profile: &Path) -> Result<String> {
    let names = process::probe(Command::new(profdata).args(["show", "--covered"]).arg(profile));
    let names = names.context("llvm-profdata cannot read the profile")?;
    // A private function's name follows that of its compilation unit.
    Ok(names.lines().flat_map(|name| [name.rsplit(';').next().unwrap_or(name), "\n"]).collect())
}

fn build_with(host: &str, flags: &[String]) -> Result<PathBuf> {
    let mut command = cargo::command();
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    // Naming the target keeps the flags from build scripts, and the plain release build as it is.
    cargo::build_release_with(command, &["--bin", "jaunt", "--target", host])
}

fn rustc_prints(what: &str) -> Result<String> {
    let said = process::probe(Command::new("rustc").args(["--print", what]).current_dir(cargo::workspace()));
    Ok(said.with_context(|| format!("rustc cannot print {what}"))?.trim().to_owned())
}
