//! Links a release binary so that it starts quickly. docs/architecture.md gives the reasons.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    let is = |name: &str, value: &str| variable(name) == value;
    if is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        let order = format!("-T{}/start.ld", variable("CARGO_MANIFEST_DIR"));
        // Only lld reads the script, on purpose: GNU ld would take many minutes over its patterns.
        if links_with(&format!("-Clink-arg={order}")) {
            println!("cargo::rustc-link-arg-bins={order}");
        }
        // The unwinder is all that jaunt needs of libgcc_s, which is then not loaded.
        let unwinder = "static:-bundle=gcc_eh";
        if links_with(&format!("-l{unwinder}")) {
            println!("cargo::rustc-link-lib={unwinder}");
        }
    }
    println!("cargo::rerun-if-changed=start.ld");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Whether an empty program links with `flag`, by the linker that this build uses.
fn links_with(flag: &str) -> bool {
    let source = Path::new(&variable("OUT_DIR")).join("empty.rs");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).args(["--target", &variable("TARGET"), "--out-dir", &variable("OUT_DIR"), flag]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    std::fs::write(&source, "fn main() {}").is_ok() && rustc.output().is_ok_and(|ended| ended.status.success())
}
