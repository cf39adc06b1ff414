//! The fixture application, built from a copy of its folder as its Dockerfile builds it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Completed, Sandbox, repository};

const LABEL: &str = "fixture-blueprint-0.1.0";
const COMPILED: [&str; 4] = ["Cargo.toml", "Cargo.lock", "src", "public"];

pub fn fixture() -> PathBuf {
    repository().join("fixtures/app-fixture-hello")
}

/// A copy of the fixture's folder, with a variant's patch applied.
pub fn checkout(variant: Option<&str>) -> Sandbox {
    let copy = Sandbox::new();
    let parts = COMPILED.iter().chain(&["migrations", "Dockerfile"]);
    Completed::of(Command::new("cp").current_dir(fixture()).arg("-R").args(parts).arg(copy.path(""))).exits(0);
    if let Some(variant) = variant {
        let patch = fixture().join(format!("variants/{variant}.patch"));
        let mut git = Command::new("git");
        // Inside another repository, git would pass over the patch's files without a word.
        git.env("GIT_CEILING_DIRECTORIES", std::env::temp_dir()).env_remove("GIT_DIR");
        Completed::of(git.current_dir(copy.path("")).arg("apply").arg(patch)).exits(0);
    }
    copy
}

/// The checkout's program. It is kept under the hash of its sources, so most runs compile nothing.
pub fn program(checkout: &Sandbox) -> PathBuf {
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut hasher = DefaultHasher::new();
    LABEL.hash(&mut hasher);
    COMPILED.iter().for_each(|part| hash_files(&checkout.path(part), &mut hasher));
    let program = kept.join(format!("app-fixture-hello-{:016x}", hasher.finish()));

    // Every variant is built to the same path, so they take turns.
    let lock = File::create(kept.join("app-fixture-hello.lock")).unwrap();
    lock.lock().unwrap();
    if !program.exists() {
        // Cargo takes every copy for the same package, and rebuilds it only for a file newer than its last build.
        Completed::of(Command::new("touch").arg(checkout.path("src/main.rs"))).exits(0);
        let target = kept.parent().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        // Build scripts watch the variables in which cargo describes this test's package.
        let is_inherited = |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_inherited) {
            cargo.env_remove(name);
        }
        cargo.current_dir(checkout.path("")).env("FIXTURE_BUILD_LABEL", LABEL);
        Completed::of(cargo.args(["build", "--locked", "--target-dir"]).arg(target)).exits(0);
        // A child copies it: a program cannot start while another thread's fork holds it open for writing.
        let partial = program.with_extension("partial");
        Completed::of(Command::new("cp").arg(target.join("debug/app-fixture-hello")).arg(&partial)).exits(0);
        fs::rename(partial, &program).unwrap();
    }
    program
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) {
    path.file_name().hash(hasher);
    if path.is_file() {
        return fs::read(path).unwrap().hash(hasher);
    }
    let mut entries: Vec<_> = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.iter().for_each(|entry| hash_files(entry, hasher));
}
