//! The checker, and its state while it reads one file.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use jaunt_action::{Actions, locked};
use jaunt_eval::{Compiler, Library};
use jaunt_spec::syntax::{Key, StepId, parse_steps};
use jaunt_spec::{Diagnostic, Document, FileKind, Limits, Node, Place, Problems, Shape, Source, Syntax, display_path};

use crate::plan::{Flow, Routine};
use crate::{Needs, files, names};

pub struct Checker {
    pub library: Arc<Library>,
    pub actions: Arc<Actions>,
    /// Read instead of the files at these paths: an editor's buffers, or what the journal kept.
    overlay: HashMap<PathBuf, Arc<Source>>,
    /// What the overlay is written in, when its paths do not say.
    overlay_syntax: Option<Syntax>,
    flows: Mutex<HashMap<PathBuf, Arc<Flow>>>,
}

impl Checker {
    pub fn new(library: Arc<Library>, actions: Arc<Actions>) -> Self {
        Self { library, actions, overlay: HashMap::new(), overlay_syntax: None, flows: Mutex::default() }
    }

    /// A checker that has compiled nothing yet, and sees `sources` in place of their files.
    pub fn with_overlay(&self, sources: impl IntoIterator<Item = Arc<Source>>, overlay_syntax: Option<Syntax>) -> Self {
        let overlay = sources.into_iter().map(|source| (identity(&source.path), source)).collect();
        Self { overlay, overlay_syntax, ..Self::new(self.library.clone(), self.actions.clone()) }
    }

    pub fn read(&self, path: &Path, limits: &Limits) -> Result<Document, Diagnostic> {
        match self.overlay.get(path) {
            Some(source) => Document::parse(
                source.clone(),
                self.overlay_syntax.or(Syntax::of(path)).unwrap_or(Syntax::Yaml),
                limits,
            ),
            None => Document::read(path, limits),
        }
    }

    /// The flow that `written` names at `place`. Its own problems are in the flow.
    pub fn flow_at(&self, written: &str, place: &Place, limits: &Limits, problems: &mut Problems) -> Option<Arc<Flow>> {
        self.nested_flow(written, place, limits, &[], problems)
    }

    pub(crate) fn nested_flow(
        &self,
        written: &str,
        place: &Place,
        limits: &Limits,
        users: &[PathBuf],
        problems: &mut Problems,
    ) -> Option<Arc<Flow>> {
        let path = identity(&place.source.dir().join(written));
        if let Some(flow) = locked(&self.flows).get(&path) {
            return Some(flow.clone());
        }
        if let Some(first) = users.iter().position(|user| *user == path) {
            let circle: Vec<_> = users[first..].iter().chain([&path]).map(|path| display_path(path)).collect();
            problems.error(place.clone(), format!("flows use each other in a cycle: {}", circle.join(" → ")));
            return None;
        }
        if users.len() > limits.nesting() {
            problems.error(place.clone(), limits.too_deep());
            return None;
        }
        if !self.overlay.contains_key(&path) && !Shape::check_file(written, place.clone(), problems) {
            return None;
        }
        let unreadable =
            |problem: Diagnostic| Diagnostic { place: problem.place.clone().or(Some(place.clone())), ..problem };
        let document = self.read(&path, limits).map_err(|problem| _ = problems.push(unreadable(problem))).ok()?;
        match document.classify(problems) {
            FileKind::Flow => {
                let flow = Arc::new(files::flow(self, &document, limits, users));
                Some(locked(&self.flows).entry(path).or_insert(flow).clone())
            }
            other => {
                let hint = "a flow's file starts with `flow: its-name`".to_owned();
                problems.error(place.clone(), format!("`{written}` is {}, not a flow", other.noun())).hint(hint);
                None
            }
        }
    }

    /// Compiles a list of steps that may read the variables `given`, and numbers them from `first_id`.
    pub fn routine(
        &self,
        steps: &Node,
        first_id: StepId,
        source: &Arc<Source>,
        limits: &Limits,
        given: &[&str],
        problems: &mut Problems,
    ) -> Routine {
        let mut unit = Unit::new(self, source, limits, &[]);
        unit.names.reserved = given.iter().map(|name| (*name).into()).collect();
        let steps = unit.steps(steps, &parse_steps(steps, first_id), Key::Steps);
        Routine { steps, needs: unit.finish(problems) }
    }

    /// Compiles steps that were taken out of their scenario, and may refer to steps and loops around them.
    pub fn resumed(&self, steps: &Node, source: &Arc<Source>, limits: &Limits, problems: &mut Problems) -> Routine {
        let mut unit = Unit::new(self, source, limits, &[]);
        unit.names.is_resumed = true;
        unit.names.loops = 1;
        let steps = unit.steps(steps, &parse_steps(steps, StepId::default()), Key::Steps);
        Routine { steps, needs: unit.finish(problems) }
    }
}

/// One name for a file however it is reached, even when it exists only in an overlay.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let mut plain = PathBuf::new();
        for part in std::path::absolute(path).unwrap_or_default().components() {
            if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
        }
        plain
    })
}

/// The state of checking one scenario, flow or routine.
pub(crate) struct Unit<'a> {
    pub checker: &'a Checker,
    pub compiler: Compiler<'a>,
    pub limits: &'a Limits,
    /// The files that lead here through `use`, and this one.
    pub users: Vec<PathBuf>,
    pub names: names::Names,
    pub needs: Needs,
    /// The scenario's, so that an action can be checked with the arguments that it will really have.
    pub defaults: Option<&'a Node>,
    /// The flows used inside clean-ups and `renew` steps, in order.
    pub recorded_flows: Vec<Arc<Flow>>,
}

impl<'a> Unit<'a> {
    pub fn new(checker: &'a Checker, source: &Arc<Source>, limits: &'a Limits, users: &[PathBuf]) -> Self {
        Self {
            checker,
            compiler: Compiler::new(&checker.library, source.clone()),
            limits,
            users: users.iter().chain([&source.path]).cloned().collect(),
            names: names::Names::default(),
            needs: Needs::default(),
            defaults: None,
            recorded_flows: Vec::new(),
        }
    }

    pub fn place(&self, node: &Node) -> Place {
        self.compiler.place(node.span)
    }

    pub fn error(&mut self, node: &Node, message: impl Into<String>) -> &mut Diagnostic {
        self.compiler.problems.error(self.compiler.place(node.span), message)
    }

    pub fn finish(mut self, problems: &mut Problems) -> Needs {
        self.names.finish_retention(self.needs.usage.reads_any);
        self.needs.assigned = self.names.assigned;
        problems.append(self.compiler.problems);
        self.needs
    }
}
