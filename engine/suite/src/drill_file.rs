//! Drills as they are written.

use std::sync::{Arc, LazyLock};

use jaunt_eval::{Compiler, Library, Matcher, Template, Text, Use};
use jaunt_mock::FaultKeys;
use jaunt_spec::model::DrillsFile;
use jaunt_spec::{Document, Node, Place, Problems, Shape};

static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<DrillsFile>);
static FAULT: LazyLock<Shape> = LazyLock::new(Shape::of::<FaultKeys>);

/// A name, and where it is written.
pub type Named = (Text, Place);

pub struct Drill {
    pub name: Named,
    pub scenario: Named,
    pub report: Option<Named>,
    pub fails_at: Named,
    pub also_fails: Vec<Text>,
    pub is_alone: bool,
    pub state: Option<Template>,
    pub vars: Option<Template>,
    pub faults: Vec<Template>,
    pub detail: Option<Matcher>,
    pub(crate) uses: Vec<Use>,
}

pub fn compile(document: &Document, library: &Library, problems: &mut Problems) -> Vec<Arc<Drill>> {
    SHAPE.check("a list of drills", &document.root, &document.source, problems);
    let list = document.root.get("drills").unwrap_or(&document.root);
    if list.is_computed() || list.is_list() && list.items().is_empty() {
        problems.error(document.place(list.span), "`drills` must list at least one drill");
    }
    let one = |node: &Node| {
        let mut compiler = Compiler::new(library, document.source.clone());
        let named = |key| node.get(key).and_then(|name| Some((Text::from(name.text()?), document.place(name.span))));
        let fault = |fault: &Node| {
            FAULT.check("a fault", fault, &document.source, &mut compiler.problems);
            compiler.template_as(fault, &FAULT)
        };
        let faults = node.get("faults").map(Node::items).unwrap_or_default().iter().map(fault).collect();
        let state = node.get("state").map(|state| compiler.template(state));
        let vars = node.get("vars").map(|vars| compiler.template(vars));
        let detail = node.get("detail").map(|detail| compiler.matcher(detail));
        let is_sound = compiler.problems.is_empty();
        problems.append(compiler.problems);
        let also_fails = node.get("also_fails").map(Node::one_or_many).unwrap_or_default();
        let drill = Drill {
            name: named("name")?,
            scenario: named("scenario")?,
            report: named("report"),
            fails_at: named("fails_at")?,
            also_fails: also_fails.iter().filter_map(Node::text).map(Text::from).collect(),
            is_alone: node.get("alone").and_then(Node::text) == Some("true"),
            uses: compiler.uses,
            state,
            vars,
            faults,
            detail,
        };
        is_sound.then(|| Arc::new(drill))
    };
    list.items().iter().filter_map(one).collect()
}
