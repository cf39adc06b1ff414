//! The clean-up journal: what a scenario owes, written before the request leaves, so that `jaunt sweep` can
//! pay it after the process was killed.
//!
//! A scenario that owes something has one file of JSON lines under `.jaunt/journal/`, which it keeps locked
//! while it lives and removes once nothing is owed. An entry carries its steps and every value that they
//! read, so it outlives changes to the scenario. It carries no secret, only where each came from.

mod conceal;
mod format;
mod rewrite;
mod stored;
mod sweep;

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use foldhash::HashSet;
use jaunt_eval::{Binding, Map, Scope, Text, Value};
use jaunt_spec::Source;

pub use format::{Held, Journals, Pending, Role};
pub use sweep::sweep;

use self::conceal::{Concealer, Origins};
use self::format::{Header, Line, Snapshot, VERSION};
use self::stored::StoredValues;
use crate::execute::Subject;
use crate::interpret::{self, Cx, Frame, View};
use crate::plan::{Recipe, Step};
use crate::{Setting, locked};

/// Options for a file that only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub(crate) struct Journal {
    setting: Arc<Setting>,
    scenario: String,
    locks: Vec<Text>,
    /// The scenario's file and its flows', where a secret that is written out can be found again.
    sources: Vec<Arc<Source>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    file: Option<(File, PathBuf)>,
    owed: HashSet<usize>,
    origins: Origins,
    /// Renewals are written only once something is owed.
    unwritten: Vec<Snapshot>,
    renewals: usize,
    entries: usize,
    stored: StoredValues,
    searches: rewrite::Searches,
}

impl Journal {
    pub fn new(setting: Arc<Setting>, subject: &Subject) -> Self {
        let sources = std::iter::once(&subject.place.source).chain(subject.needs.flow_sources()).cloned().collect();
        Self {
            setting,
            scenario: subject.name.to_string(),
            locks: subject.locks.to_vec(),
            sources,
            state: Mutex::default(),
        }
    }

    /// The number for a new entry.
    pub fn next_number(&self) -> usize {
        let mut state = locked(&self.state);
        state.entries += 1;
        state.entries - 1
    }

    /// Writes an entry, or replaces it with what is known now.
    pub(crate) fn write_entry(
        &self,
        number: usize,
        role: Role,
        owner: &str,
        recipe: &Recipe,
        frame: &Frame,
        cx: Cx,
    ) -> Result<(), String> {
        let mut state = locked(&self.state);
        let snapshot = self.snapshot(recipe, frame, cx, &mut state);
        let owner = self.setting.run.secrets.redact(owner).to_string();
        state.owed.insert(number);
        self.append(&mut state, &Line::Owed { number, owner, role, snapshot }).map_err(|error| {
            format!(
                "cannot write the clean-up journal under {}: {error}",
                self.setting.project.dir.join(".jaunt").display()
            )
        })
    }

    /// Keeps a `renew` step that has passed, and notes what it gave, so that later entries refer to that.
    pub(crate) fn note_renewal(&self, recipe: &Recipe, step: &Step, before: &Frame, after: &Frame, cx: Cx) {
        let mut state = locked(&self.state);
        let snapshot = self.snapshot(recipe, before, cx, &mut state);
        let is_new = |name: &Text| {
            after.value(name) != before.value(name) || step.capture.iter().any(|capture| capture.name == *name)
        };
        let mut gained: Map = after
            .variables
            .keys()
            .filter(|name| is_new(name))
            .filter_map(|name| Some((name.clone(), after.value(name)?)))
            .collect();
        if let Some((id, record)) = step.id.as_ref().and_then(|id| after.steps.0.get_key_value(id)) {
            gained.set("steps", jaunt_eval::map! {id.clone() => Binding::Record(record.clone()).into_value()});
        }
        let number = state.renewals;
        state.origins.add(format!("renewed[{number}]"), gained.into());
        state.renewals += 1;
        state.unwritten.push(snapshot);
        if !state.owed.is_empty() {
            self.append_or_tell(&mut state, None);
        }
    }

    /// The entry's steps have run, or have nothing to undo because their step was refused.
    pub fn mark_done(&self, number: usize) {
        let mut state = locked(&self.state);
        if state.owed.remove(&number) {
            self.append_or_tell(&mut state, Some(&Line::Paid { number }));
        }
    }

    fn append_or_tell(&self, state: &mut State, line: Option<&Line>) {
        let written = match line {
            Some(line) => self.append(state, line),
            None => self.catch_up(state),
        };
        if let Err(error) = written {
            self.setting.run.notice(&format!("cannot write the clean-up journal: {error}"));
        }
    }

    fn append(&self, state: &mut State, line: &Line) -> std::io::Result<()> {
        self.catch_up(state)?;
        state.file.as_mut().map_or(Ok(()), |(file, _)| file.write_all(&line.to_bytes()))
    }

    /// Opens the file if it is not open, and writes the stored values and renewals that it lacks.
    fn catch_up(&self, state: &mut State) -> std::io::Result<()> {
        let (file, _) = match &mut state.file {
            Some(open) => open,
            closed => closed.insert(self.create()?),
        };
        state.stored.unwritten.drain(..).try_for_each(|value| file.write_all(&Line::Stored(value).to_bytes()))?;
        state.unwritten.drain(..).try_for_each(|snapshot| file.write_all(&Line::Renewal { snapshot }.to_bytes()))
    }

    fn create(&self) -> std::io::Result<(File, PathBuf)> {
        let Setting { run, project, environment, .. } = &*self.setting;
        let path = project.state_dir("journal")?.join(format!("{}-{:08x}.jsonl", run.id, rand::random::<u32>()));
        let mut file = private_file().append(true).create_new(true).open(&path)?;
        // A sweep leaves a file without a header alone, so it cannot take this one before it is locked.
        file.lock()?;
        let header = Header {
            version: VERSION,
            run_id: run.id.clone(),
            started_at: run.started_at.to_string(),
            scenario: run.secrets.redact_written(&self.scenario).to_string(),
            file: self.sources[0].path.clone(),
            env: environment.name.clone(),
            locks: self.locks.clone(),
        };
        file.write_all(&Line::Header(header).to_bytes())?;
        Ok((file, path))
    }

    /// Everything that the recipe's steps read, as it is now.
    fn snapshot(&self, recipe: &Recipe, frame: &Frame, cx: Cx, state: &mut State) -> Snapshot {
        let mut concealer = Concealer::new(&self.setting, &state.origins, &self.sources, Some(&mut state.stored));
        let (own, outer) = (cx.view(frame), Frame::default());
        let mut variables = Map::default();
        let mut given = Value::from(Map::default());
        let every_variable = frame.variables.keys().filter(|_| recipe.inputs.is_everything);
        for name in recipe.inputs.variables.iter().chain(every_variable) {
            variables.extend(frame.value(name).map(|value| (name.clone(), value.clone())));
        }
        // The other fields of `run` describe the sweep itself.
        for field in ["id", "env", "started_at"] {
            given.merge(&value_at(&["run".into(), field.into()], &own).unwrap_or_else(|| Map::default().into()));
        }
        let through_flows = recipe.flows.iter().flat_map(|flow| &flow.reads).map(|read| (read, cx.view(&outer)));
        for (read, view) in recipe.reads.iter().map(|read| (read, own)).chain(through_flows) {
            let path = &read.path[usize::from(read.root() == "vars" && read.path.len() > 1)..];
            let kept = match path[0].as_str() {
                "env" if path.len() > 1 => path,
                "loop" | "steps" => path,
                name if cx.session.globals.contains_key(name) && !view.frame.variables.contains_key(name) => &path[..1],
                _ => continue,
            };
            given.merge(&value_at(kept, &view).unwrap_or_else(|| Map::default().into()));
        }
        let defaults = cx
            .book
            .defaults
            .iter()
            .filter_map(|(family, _)| Some((family.clone(), interpret::defaults(family, frame, cx).ok()??)));
        let doubtful =
            recipe.inputs.variables.iter().filter(|name| !variables.contains_key(name) && given.get(name).is_none());
        Snapshot {
            file: recipe.source.path.clone(),
            unfilled: doubtful.cloned().collect(),
            steps: concealer.steps(&recipe.node),
            flows: recipe
                .flows
                .iter()
                .map(|flow| (flow.place.source.path.clone(), concealer.file(&flow.place.source)))
                .collect(),
            variables: concealer.value("", &variables.into()),
            given: concealer.value("", &given),
            defaults: concealer.value("", &defaults.collect::<Map>().into()),
            literals: concealer.literals,
            stored: concealer.stored,
        }
    }
}

/// A map that holds just the value at `path`, as far as the path leads.
fn value_at(path: &[Text], view: &View) -> Option<Value> {
    let (mut found, mut reached) = (view.variable(&path[0]).ok()??, 1);
    for key in &path[1..] {
        found = match found {
            Binding::Record(record) => record.field(key).ok()??,
            Binding::Value(Value::Map(map)) => map.get(key)?.into(),
            Binding::Value(_) => break,
        };
        reached += 1;
    }
    Some(path[..reached].iter().rfold(found.into_value(), |inner, key| jaunt_eval::map! {key.clone() => inner}))
}

impl Drop for Journal {
    fn drop(&mut self) {
        if !locked(&self.state).owed.is_empty() {
            self.conceal_within(|_, _| u64::MAX);
        }
        let state = locked(&self.state);
        if let Some((_, path)) = state.file.as_ref().filter(|_| state.owed.is_empty()) {
            // If it stays, a sweep finds nothing owed in it and removes it.
            std::fs::remove_file(path).ok();
        }
    }
}
