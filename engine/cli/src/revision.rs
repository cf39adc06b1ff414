//! The scenario files of a git revision, in a temporary folder. The repository itself is left as it is.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jaunt_check::identity;

pub struct Revision {
    root: PathBuf,
    copy: PathBuf,
    _folder: tempfile::TempDir,
}

fn git(dir: &Path, index: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    // With these settings, even another index would run hooks or leave files in the repository.
    let settings = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.fsmonitor=false"];
    command
        .current_dir(dir)
        .env("GIT_INDEX_FILE", index)
        .args(settings.iter().flat_map(|one| ["-c", one]))
        .args(arguments);
    let ended =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().and_then(|mut child| {
            child.stdin.take().map(|mut stdin| stdin.write_all(input));
            child.wait_with_output()
        });
    match ended.map_err(|error| format!("--since needs git: {error}"))? {
        ended if ended.status.success() => Ok(ended.stdout),
        ended => Err(format!("--since: git says: {}", String::from_utf8_lossy(&ended.stderr).trim())),
    }
}

/// Whole and without links, even if its end no longer exists.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let existing = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&path);
    identity(existing).components().chain(path.strip_prefix(existing).unwrap_or(Path::new("")).components()).collect()
}

impl Revision {
    /// Of the repository that holds the first path.
    pub fn check_out(name: &str, paths: &[PathBuf]) -> Result<Self, String> {
        let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let copy = identity(folder.path()).join("tree");
        let index = folder.path().join("index");
        let first = absolute(paths.first().map_or(Path::new("."), PathBuf::as_path));
        let inside = first.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(&first);
        let root = git(inside, &index, &["rev-parse", "--show-toplevel"], b"")?;
        let root = identity(Path::new(String::from_utf8_lossy(&root).trim_end_matches('\n')));
        let tree = git(&root, &index, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")], b"")
            .map_err(|_| {
                format!("--since: this repository has no revision `{name}`; a shallow clone may have to fetch it")
            })?;
        git(&root, &index, &["read-tree", String::from_utf8_lossy(&tree).trim()], b"")?;
        // The last four may hold the rows of a matrix.
        let patterns = ["yaml", "yml", "toml", "csv", "tsv", "txt", "json"].map(|ending| format!(":(icase)*.{ending}"));
        let mut wanted = vec!["ls-files", "-z", "*.gitignore"];
        wanted.extend(patterns.iter().map(String::as_str));
        let files = git(&root, &index, &wanted, b"")?;
        git(&root, &index, &["checkout-index", "-z", "--stdin", &format!("--prefix={}/", copy.display())], &files)?;
        Ok(Self { root, copy, _folder: folder })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn copy(&self) -> &Path {
        &self.copy
    }

    /// Nothing if the revision does not have the path.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(absolute(path).strip_prefix(&self.root).ok()?)).filter(|path| path.exists())
    }
}
