//! A scenario in one environment, as a reader needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jaunt_check::{Checker, Project};
use jaunt_redact::Secrets;
use serde_json::Value as Json;

use crate::known::{Known, shown};
use crate::literals;
use crate::walk::{Spot, Walk};

#[derive(Default)]
pub struct Outline {
    pub(crate) name: String,
    pub(crate) file: PathBuf,
    /// Its project's folder, in which its name is unique.
    pub(crate) project: PathBuf,
    pub(crate) env: String,
    /// Its top-level keys that are not steps.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) hosts: BTreeSet<String>,
    /// What changes something, and the clean-up that undoes it.
    pub(crate) writes: BTreeSet<(String, Option<String>)>,
    pub(crate) programs: BTreeSet<String>,
    /// Each secret, and where it goes.
    pub(crate) secrets: BTreeSet<(String, String)>,
}

#[derive(Default)]
pub(crate) struct Step {
    pub depth: usize,
    /// The names of the steps that it is in.
    pub within: Vec<String>,
    pub name: Option<String>,
    /// What it does, in words.
    pub deed: String,
    /// Its other arguments and modifiers.
    pub keys: BTreeMap<String, String>,
    /// Subjects and their matchers.
    pub checks: BTreeMap<String, String>,
    /// Its own `if` and `on_fail`, and those of the steps that it is in.
    pub excuses: BTreeSet<String>,
    /// In a `cleanup` or a `finally`.
    pub cleans: bool,
    /// It only holds other steps.
    pub is_frame: bool,
}

impl Step {
    pub fn label(&self) -> String {
        self.within
            .iter()
            .chain([self.name.as_ref().unwrap_or(&self.deed)])
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" › ")
    }
}

/// Some scenarios and their projects, as they are at one revision.
#[derive(Default)]
pub struct Version {
    pub outlines: Vec<Outline>,
    /// Each project file's keys, by their whole path.
    pub(crate) projects: BTreeMap<PathBuf, BTreeMap<String, Json>>,
}

/// Reads a project's files, and learns the secrets that they spell out.
pub struct Reader<'a> {
    pub project: &'a Project,
    pub checker: &'a Checker,
    pub secrets: &'a Secrets,
}

impl Reader<'_> {
    pub(crate) fn read(&self, path: &Path) -> Json {
        let Ok(document) = self.checker.read(path, &self.project.limits) else { return Json::Null };
        let written = document.root.to_json();
        self.secrets.add_public(document.source.clone());
        literals::learn("", &written, self.secrets);
        written
    }
}

pub(crate) fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().map_or(if value.is_null() { &[] } else { std::slice::from_ref(value) }, Vec::as_slice)
}

/// One name or several, whose order means nothing.
pub(crate) fn names(value: &Json) -> String {
    one_or_many(value).iter().map(shown).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}

fn flatten(prefix: &str, value: &Json, keys: &mut BTreeMap<String, Json>) {
    match value {
        Json::Object(map) => map.iter().for_each(|(key, value)| flatten(&format!("{prefix}{key}."), value, keys)),
        other => _ = keys.insert(prefix.trim_end_matches('.').into(), Known::default().resolved(other)),
    }
}

impl Version {
    /// Adds the scenario in `file` as it runs in `env`, with the environment's `setup`. Paths are kept from `root`.
    pub fn add(&mut self, file: &Path, env: &str, root: &Path, reader: &Reader) {
        let project = reader.project;
        let project_file = project.dir.join(jaunt_check::PROJECT_FILE);
        let settings = reader.read(&project_file);
        let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        literals::learn_project(&settings, reader.secrets);
        if !settings.is_null() {
            flatten("", &settings, self.projects.entry(from_root(&project_file)).or_default());
        }
        let environment = &settings["env"][env];
        let mut variables = settings["vars"].clone();
        let mut globals = Known::default();
        for (name, value) in environment["vars"]
            .as_object()
            .filter(|_| variables.is_object() || variables.is_null())
            .into_iter()
            .flatten()
        {
            variables[name] = value.clone();
        }
        // They may be built on each other in any order.
        (0..3).for_each(|_| globals.assign_all(&variables, true));
        let setup = environment["setup"].as_str().map(|path| project.dir.join(path));
        for (file, is_setup) in setup.iter().map(|path| (&**path, true)).chain([(file, false)]) {
            let written = reader.read(file);
            let shown_file = from_root(file);
            if self.outlines.iter().any(|known| is_setup && known.file == shown_file && known.env == env) {
                continue;
            }
            let name = if is_setup { format!("setup of {env}") } else { shown(&written["name"]) };
            let project = if settings.is_null() { PathBuf::new() } else { from_root(&project.dir) };
            let outline = Outline { name, file: shown_file, project, env: env.into(), ..Outline::default() };
            self.outlines.push(outline.filled(&written, file, &globals, reader));
        }
    }
}

impl Outline {
    fn filled(mut self, written: &Json, file: &Path, globals: &Known, reader: &Reader) -> Self {
        let mut known = globals.clone();
        known.assign_all(&written["vars"], true);
        one_or_many(&written["matrix"]).iter().for_each(|row| known.assign_all(row, false));
        for (key, value) in written.as_object().into_iter().flatten() {
            let value = match key.as_str() {
                "name" | "flow" | "steps" | "finally" | "after_each" | "$schema" => continue,
                "tags" | "envs" | "lock" => names(value),
                "description" => shown(value).split_whitespace().collect::<Vec<_>>().join(" "),
                _ => shown(&Known::default().resolved(value)),
            };
            self.settings.insert(key.clone(), value);
        }
        let defaults = written["defaults"].clone();
        let mut walk = Walk { outline: self, reader, globals, defaults, flows: vec![file.into()], page: None };
        walk.steps(&written["steps"], &mut known, &Spot::default());
        walk.part("after each step", &written["after_each"], &mut known, &Spot::default());
        walk.part("finally", &written["finally"], &mut known, &Spot { cleans: true, ..Spot::default() });
        walk.outline
    }
}
