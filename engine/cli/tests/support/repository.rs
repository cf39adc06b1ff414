//! The checkout's own files, and the tools that are installed for it.

use std::path::{Path, PathBuf};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// An absolute path, as text for an argument or a scenario.
pub fn in_repository(path: &str) -> String {
    repository().join(path).to_str().unwrap().to_owned()
}

#[track_caller]
pub fn repository_text(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// A program that `cargo xtask test` installs, by its path below the tools folder.
pub fn tool(path: &str) -> PathBuf {
    let folder =
        std::env::var_os("JAUNT_TOOLS").expect("run the tests with `cargo xtask test`, which installs their tools");
    Path::new(&folder).join(path)
}
