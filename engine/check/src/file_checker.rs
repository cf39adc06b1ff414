//! The checker's state while it reads one file.

use std::path::PathBuf;
use std::sync::Arc;

use jaunt_eval::Compiler;
use jaunt_spec::{Diagnostic, Limits, Node, Place, Problems, Source};

use crate::checker::Checker;
use crate::names::Names;
use crate::plan::{Flow, Requirements};

/// The state of checking one scenario, flow or routine.
pub(crate) struct FileChecker<'a> {
    pub checker: &'a Checker,
    pub compiler: Compiler<'a>,
    pub limits: &'a Limits,
    /// The files that lead here through `use`, and this one.
    pub users: Vec<PathBuf>,
    pub names: Names,
    pub requirements: Requirements,
    /// The file's, so that an action can be checked with the arguments that it will really have.
    pub defaults: Option<&'a Node>,
    /// The flows used inside clean-ups and `renew` steps, in order.
    pub recorded_flows: Vec<Arc<Flow>>,
}

impl<'a> FileChecker<'a> {
    pub fn new(checker: &'a Checker, source: &Arc<Source>, limits: &'a Limits, users: &[PathBuf]) -> Self {
        Self {
            checker,
            compiler: Compiler::new(&checker.library, source.clone()),
            limits,
            users: users.iter().chain([&source.path]).cloned().collect(),
            names: Names::default(),
            requirements: Requirements::default(),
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

    pub fn finish(mut self, problems: &mut Problems) -> Requirements {
        self.names.finish_retention(self.requirements.usage.reads_any);
        self.requirements.assigned = self.names.assigned;
        problems.append(self.compiler.problems);
        self.requirements
    }
}
