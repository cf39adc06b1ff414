//! The release archive: the binary, with its schemas, completions, manual pages and licences.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::Toolbox;
use crate::{cargo, guided, process};

const FROM_THE_CHECKOUT: [&str; 6] =
    ["schemas", "LICENSE", "LICENSE-APACHE", "LICENSE-MIT", "README.md", "CHANGELOG.md"];

/// Where each shell looks, below a prefix such as /usr/local.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/jaunt"),
    ("fish", "share/fish/vendor_completions.d/jaunt.fish"),
    ("zsh", "share/zsh/site-functions/_jaunt"),
];

#[derive(clap::Args)]
pub struct Options {
    /// Pack this binary, in place of building the release one
    #[arg(long, value_name = "PATH")]
    jaunt: Option<PathBuf>,
    /// Where the archive goes [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Writes the archive, and prints its path.
pub fn run(options: Options, toolbox: &Toolbox) -> Result<()> {
    let jaunt = match options.jaunt {
        Some(given) => path::absolute(given)?,
        None => guided::build(toolbox)?,
    };
    let said = process::probe(Command::new(&jaunt).arg("--version")).unwrap_or_default();
    let version = said.trim().strip_prefix("jaunt ");
    let version = version.with_context(|| format!("{} is not a jaunt that runs here", jaunt.display()))?;
    let name = format!("jaunt-{version}-{ARCH}-{OS}");

    let staging = tempfile::tempdir()?;
    lay_out(&jaunt, &staging.path().join(&name))?;

    let out = options.out.unwrap_or_else(|| cargo::workspace().join("target/dist"));
    let archive = with_folder(path::absolute(out.join(format!("{name}.tar.gz")))?)?;
    let mut tar = Command::new("tar");
    // Else root, unpacking it, would give the files to whoever has the packer's user id.
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(&archive);
    process::run(tar.arg("-C").arg(staging.path()).arg(&name))?;
    println!("{}", archive.display());
    Ok(())
}

fn lay_out(jaunt: &Path, top: &Path) -> Result<()> {
    fs::copy(jaunt, with_folder(top.join("bin/jaunt"))?)?;
    for (shell, file) in COMPLETIONS {
        let file = File::create(with_folder(top.join(file))?)?;
        process::run(Command::new(jaunt).args(["completions", shell]).stdout(file))?;
    }
    let pages = top.join("share/man/man1");
    fs::create_dir_all(&pages)?;
    process::run(Command::new(jaunt).arg("man").arg(pages))?;
    process::run(Command::new("cp").arg("-R").args(FROM_THE_CHECKOUT).arg(top).current_dir(cargo::workspace()))
}

fn with_folder(file: PathBuf) -> Result<PathBuf> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    Ok(file)
}
