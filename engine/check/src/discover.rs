//! Finds the files that paths on the command line stand for.

use std::path::{Path, PathBuf};

use jaunt_spec::{Diagnostic, Problems, Syntax, display_path};

use crate::project::FILE_NAME;

#[derive(Debug, Clone)]
pub struct DiscoveredFile {
    pub path: PathBuf,
    /// Named itself, and not met in a directory.
    pub is_named: bool,
}

/// Files in the order given and, within a directory, in path order; each once.
pub fn discover(paths: &[PathBuf], problems: &mut Problems) -> Vec<DiscoveredFile> {
    let mut found = discover_with_projects(paths, problems);
    found.retain(|found| found.is_named || !found.path.ends_with(FILE_NAME));
    found
}

/// As [`discover`], with the project files in the folders too.
pub fn discover_with_projects(paths: &[PathBuf], problems: &mut Problems) -> Vec<DiscoveredFile> {
    let mut found = indexmap::IndexMap::new();
    for path in paths {
        match path.canonicalize() {
            Ok(folder) if folder.is_dir() => {
                for file in walk(&folder, problems) {
                    found.entry(file).or_insert(false);
                }
            }
            Ok(file) if Syntax::of(&file).is_some() => {
                found.insert(file, true);
            }
            Ok(file) => {
                problems.push(Diagnostic::new(format!("{} is not a .yaml, .yml or .toml file", display_path(&file))));
            }
            Err(error) => {
                problems.push(Diagnostic::new(format!("cannot read {}: {error}", path.display())));
            }
        }
    }
    found.into_iter().map(|(path, is_named)| DiscoveredFile { path, is_named }).collect()
}

fn walk(folder: &Path, problems: &mut Problems) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.ignore(false).git_global(false).require_git(false).follow_links(true).sort_by_file_path(Path::cmp);
    // Outside a repository, a .gitignore further up belongs to something else.
    walker.parents(folder.ancestors().any(|above| above.join(".git").exists()));
    let mut files = Vec::new();
    for entry in walker.build() {
        match entry {
            Ok(entry) if Syntax::of(entry.path()).is_none() => {}
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) if is_harmless(&error) => {}
            Err(error) => _ = problems.push(Diagnostic::new(error.to_string())),
        }
    }
    files
}

/// A link back up the tree, or a dangling link that is not named like a scenario, hides no scenario.
fn is_harmless(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::Loop { .. } => true,
        ignore::Error::WithDepth { err, .. } => is_harmless(err),
        ignore::Error::WithPath { path, .. } => !path.exists() && Syntax::of(path).is_none(),
        _ => false,
    }
}
