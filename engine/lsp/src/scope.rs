//! The names that an expression or a subject can read at the cursor. Their values are never shown.
//!
//! The checker cannot say, because the step at the cursor does not compile yet. A test holds the two to one answer.

use std::sync::Arc;

use jaunt_check::plan::Flow;
use jaunt_check::{BUILT_IN, Project, RUN_FIELDS};
use jaunt_spec::model::{LOOP_VARIABLE, LOOPS, POLL_CONDITIONS};
use jaunt_spec::{Document, Entry, Node, Place, Problems, Span};
use jaunt_suite::{CheckedEnvironments, Engine};
use lsp_types::CompletionItemKind as Sort;

use crate::offers::Offer;
use crate::schema::Level;

/// A loop's keys that are worked out before its variable has a value.
const BEFORE_A_PASS: [&str; 6] = ["for_each", "repeat", "while", "allow_empty", "limit", "parallel"];

/// A step's keys that are judged once it has acted.
const AFTER_ACTING: [&str; 4] = ["expect", "capture", "collect", "detail"];

/// A file's lists of steps and the keys that are read after them, in the order in which they see variables.
const FILE_ORDER: [&str; 5] = ["steps", "after_each", "finally", "outputs", "defaults"];

pub struct Scope<'a> {
    engine: &'a Engine,
    project: &'a Arc<Project>,
    document: &'a Document,
    /// By dotted path. Of two with one name, the later holds.
    pub names: Vec<Offer>,
}

impl<'a> Scope<'a> {
    pub fn new(engine: &'a Engine, project: &'a Arc<Project>, document: &'a Document) -> Self {
        Self { engine, project, document, names: Vec::new() }
    }

    /// Learns what has a value at the end of `levels`. A subject names a result's fields without `result.`.
    pub fn descend(&mut self, levels: &[Level], is_subject: bool) {
        self.surroundings();
        let Some(top) = levels.first() else { return };
        self.file(top, levels.get(1));
        for (depth, level) in levels.iter().enumerate() {
            if level.expected.is("steps") {
                level.node.items().iter().take(level.index).for_each(|step| self.passed(step));
            } else if level.expected.is("step") {
                self.inside(level, levels.get(depth + 1), is_subject);
            }
        }
    }

    /// Apart from the rest, because it reads every mock's file.
    pub fn add_mocks(&mut self) {
        let mut checked_envs = CheckedEnvironments::new(self.engine, &[]);
        for environment in self.project.environments.values() {
            for mock in checked_envs.of(self.project, environment, &mut Problems::default()).mocks.iter() {
                let doc = format!("A mock of the environment `{}`.", environment.name);
                let offer = Offer::new(format!("mocks.{}", mock.name), Sort::MODULE, doc).at(mock.place.clone());
                self.names.extend([offer, Offer::new(format!("mocks.{}.url", mock.name), Sort::FIELD, "")]);
            }
        }
    }

    pub fn flow(&self, path: &Node) -> Option<Arc<Flow>> {
        let place = self.document.place(path.span);
        let limits = &self.project.limits;
        self.engine.checker.flow_at(path.text()?, &place, limits, &mut Problems::default())
    }

    fn built_in(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let wanted = BUILT_IN.into_iter().filter(|(name, _)| is_wanted(name));
        self.names.extend(wanted.map(|(name, doc)| Offer::new(name, Sort::MODULE, doc)));
    }

    fn surroundings(&mut self) {
        let project = self.project;
        self.built_in(|name| name != "loop");
        self.names.extend(RUN_FIELDS.map(|field| Offer::new(format!("run.{field}"), Sort::FIELD, "")));
        let stand_ins = project.environments.values().flat_map(|environment| &environment.secrets);
        for name in project.secrets.keys().chain(stand_ins.map(|(name, _)| name)) {
            self.names.push(Offer::new(format!("secrets.{name}"), Sort::CONSTANT, "A secret of the project."));
        }
        let default = project.environment(None).ok();
        let others = project.environments.values().flat_map(|environment| &environment.vars);
        let outputs = project.environments.values().filter_map(|environment| environment.setup.as_ref());
        let of_default = default.into_iter().flat_map(|environment| &environment.vars);
        for (name, value) in others.chain(&project.vars).chain(of_default).chain(outputs.flat_map(|flow| &flow.outputs))
        {
            self.variable(name, "the project", value.place.clone());
        }
    }

    fn file(&mut self, top: &Level, below: Option<&Level>) {
        let root = top.node;
        if root.get("mock").is_some() {
            self.names.push(Offer::new("request", Sort::VARIABLE, "The request that the route answers."));
            self.names.push(Offer::new("state", Sort::VARIABLE, "The document that the environment's mocks share."));
            let fields =
                jaunt_mock::REQUEST_FIELDS.map(|field| Offer::new(format!("request.{field}"), Sort::FIELD, ""));
            self.names.extend(fields);
        }
        items(root, "inputs").iter().for_each(|input| self.named_by(input, "`inputs`"));
        if top.key == "matrix" {
            return;
        }
        // Backwards, so that a name leads to the first row that has it.
        items(root, "matrix").iter().rev().for_each(|row| self.set(row.entries(), "matrix"));
        for key in ["inputs", "vars"] {
            self.set(entries(root, key).iter().take(earlier(top, below, key)), key);
        }
        let done = FILE_ORDER.iter().position(|key| *key == top.key).unwrap_or(0);
        FILE_ORDER[..done].iter().flat_map(|key| items(root, key)).for_each(|step| self.passed(step));
    }

    fn inside(&mut self, level: &Level, below: Option<&Level>, is_subject: bool) {
        let step = level.node;
        let key = level.key;
        if let Some(looping) = LOOPS.iter().find_map(|key| step.entry(key)) {
            let is_in_pass = !BEFORE_A_PASS.contains(&key);
            self.built_in(|name| name == "loop" && (is_in_pass || key == "while"));
            match step.get("as") {
                _ if !is_in_pass => {}
                Some(name) => self.named_by(name, "the loop"),
                None => self.variable(LOOP_VARIABLE, "the loop", self.document.place(looping.key_span)),
            }
        }
        let is_poll_condition = key == "poll" && below.is_some_and(|poll| POLL_CONDITIONS.contains(&poll.key));
        let is_judged = is_poll_condition || AFTER_ACTING.contains(&key);
        if is_judged || key == "cleanup" {
            self.acted(step, earlier(level, below, "capture"));
        }
        if is_judged {
            self.fields(step, "result.");
            if is_subject {
                self.fields(step, "");
            }
        }
        match key {
            "set" | "collect" => self.set(entries(step, key).iter().take(earlier(level, below, key)), key),
            "finally" => items(step, "steps").iter().for_each(|step| self.passed(step)),
            _ => {}
        }
    }

    /// What a step leaves to those after it.
    fn passed(&mut self, step: &Node) {
        let before = self.names.len();
        self.acted(step, usize::MAX);
        // Passes that overlap keep their variables to themselves.
        if step.get("parallel").is_some() {
            self.names.extract_if(before.., |offer| offer.sort == Sort::VARIABLE).for_each(drop);
        }
        self.set(entries(step, "collect"), "collect");
    }

    fn acted(&mut self, step: &Node, captures: usize) {
        ["steps", "finally"].iter().flat_map(|key| items(step, key)).for_each(|inner| self.passed(inner));
        self.set(entries(step, "set"), "set");
        self.set(entries(step, "capture").iter().take(captures), "capture");
        if let Some((id, span)) = step.get("id").and_then(|id| Some((id.text()?, id.span))) {
            let place = self.document.place(span);
            self.names.push(Offer::new(format!("steps.{id}"), Sort::MODULE, format!("The step at {place}.")).at(place));
            self.names.push(Offer::new(format!("steps.{id}.ok"), Sort::FIELD, "Whether the step passed."));
            self.names.push(Offer::new(format!("steps.{id}.failure"), Sort::FIELD, "Why it failed, if it did."));
            self.fields(step, &format!("steps.{id}."));
        }
    }

    fn fields(&mut self, step: &Node, owner: &str) {
        let actions = &self.engine.checker.actions;
        let of_action = step.entries().iter().filter_map(|entry| actions.get(&entry.key)).take(1);
        for (name, doc) in of_action.flat_map(|action| action.description.fields) {
            self.names.push(Offer::new(format!("{owner}{name}"), Sort::FIELD, *doc));
        }
        if let Some(flow) = step.get("use").and_then(|path| self.flow(path)) {
            for (name, value) in &flow.outputs {
                let doc = format!("An output of the flow `{}`.", flow.name);
                self.names.push(Offer::new(format!("{owner}{name}"), Sort::FIELD, doc).at(value.place.clone()));
            }
        }
    }

    fn set<'n>(&mut self, entries: impl IntoIterator<Item = &'n Entry>, key: &str) {
        entries.into_iter().for_each(|entry| self.here(&entry.key, &format!("`{key}`"), entry.key_span));
    }

    fn named_by(&mut self, name: &Node, setter: &str) {
        name.text().into_iter().for_each(|text| self.here(text, setter, name.span));
    }

    fn here(&mut self, name: &str, setter: &str, span: Span) {
        self.variable(name, setter, self.document.place(span));
    }

    fn variable(&mut self, name: &str, setter: &str, place: Place) {
        let doc = format!("Set by {setter} at {place}.");
        let offer = |name: String| Offer::new(name, Sort::VARIABLE, &*doc).at(place.clone());
        self.names.extend([name.to_owned(), format!("vars.{name}")].map(offer));
    }
}

/// How many of the variables under `key` are set, since each sees only those before it.
fn earlier(level: &Level, below: Option<&Level>, key: &str) -> usize {
    below.filter(|_| level.key == key).map_or(usize::MAX, |map| map.index)
}

fn entries<'n>(owner: &'n Node, key: &str) -> &'n [Entry] {
    owner.get(key).map(Node::entries).unwrap_or_default()
}

fn items<'n>(owner: &'n Node, key: &str) -> &'n [Node] {
    owner.get(key).map(Node::items).unwrap_or_default()
}
