//! The files that a run depended on, and how each was when the run first looked at it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use jaunt_check::{PROJECT_FILE, discover, identity};
use jaunt_spec::Problems;
use jaunt_spec::usage::{self, Use};

const WRITTEN: &str = "written";

/// Differs once the file has been saved, replaced, made or removed.
fn stamp(path: &Path) -> String {
    match path.metadata() {
        Ok(file) if file.is_file() => jaunt_os::FileVersion::of(&file).to_string(),
        Ok(_) => "other".into(),
        Err(_) => "missing".into(),
    }
}

/// From now on, adds each file that this process uses to `list`: its stamp, a space, its path and a zero byte.
pub fn record_in(list: &Path) -> std::io::Result<()> {
    let list = std::fs::File::options().append(true).open(list)?;
    usage::listen(move |path, how| {
        let stamp = if how == Use::Output { WRITTEN.into() } else { stamp(path) };
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        (&list).write_all(&[stamp.as_bytes(), b" ", path.as_os_str().as_encoded_bytes(), b"\0"].concat()).ok();
    });
    Ok(())
}

pub struct Inputs<'a> {
    paths: &'a [PathBuf],
    results: PathBuf,
    stamps: BTreeMap<PathBuf, String>,
}

impl<'a> Inputs<'a> {
    /// What `paths` stand for just before a run.
    pub fn of(paths: &'a [PathBuf], results: &Path) -> Self {
        let mut inputs = Self { paths, results: results.into(), stamps: BTreeMap::new() };
        inputs.stamps = inputs.found().into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        inputs
    }

    /// The paths, the files in them, and where their project files are or could appear.
    fn found(&self) -> BTreeSet<PathBuf> {
        let given = self.paths.iter().filter_map(|path| std::path::absolute(path).ok());
        let files: Vec<_> = discover(self.paths, &mut Problems::default()).into_iter().map(|one| one.path).collect();
        let mut found = BTreeSet::new();
        for file in &files {
            for project in file.ancestors().skip(1).map(|folder| folder.join(PROJECT_FILE)) {
                if !found.insert(project.clone()) || project.is_file() {
                    break;
                }
            }
        }
        found.into_iter().chain(files).chain(given).collect()
    }

    /// Adds what the run recorded, once it has ended.
    pub fn add(&mut self, list: &[u8]) {
        let entries = list.split(|byte| *byte == 0).filter_map(|entry| {
            let space = entry.iter().position(|byte| *byte == b' ')?;
            Some((String::from_utf8_lossy(&entry[..space]), jaunt_os::path_from_bytes(&entry[space + 1..])))
        });
        let mut written = BTreeSet::new();
        for (stamp, path) in entries {
            // The run's private folder goes when it ends.
            let is_temporary = stamp != "missing" && path.parent().is_some_and(|folder| !folder.exists());
            if stamp == WRITTEN {
                written.insert(identity(path));
            } else if !is_temporary {
                self.stamps.entry(path.into()).or_insert_with(|| stamp.into());
            }
        }
        self.changed().iter().filter(|path| written.contains(&identity(path))).for_each(|path| self.accept(path));
    }

    /// Takes the file as it is now.
    pub fn accept(&mut self, path: &Path) {
        self.stamps.insert(path.into(), stamp(path));
    }

    pub fn changed(&self) -> Vec<PathBuf> {
        let results = identity(&self.results);
        let holds_scenarios = self.paths.iter().any(|path| identity(path).starts_with(&results));
        let new = self.found().into_iter().filter(|path| !self.stamps.contains_key(path) && path.exists());
        let altered = self.stamps.iter().filter(|(path, was)| stamp(path) != **was).map(|(path, _)| path.clone());
        altered.chain(new).filter(|path| holds_scenarios || !identity(path).starts_with(&results)).collect()
    }

    /// Editors save by replacing a file, which only its folder sees. A link has a second folder.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let files = self.stamps.keys().flat_map(|path| [path.clone(), identity(path)]);
        files.filter_map(|file| Some(identity(file.parent()?))).collect()
    }
}
