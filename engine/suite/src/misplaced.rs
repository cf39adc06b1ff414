//! Finds a scenario that a slip of indentation or structure has turned into data.
//!
//! Other tools' files have `steps` too. So a file is refused only when it holds what reads as jaunt's steps, and
//! the keys around them are a scenario's.

use std::sync::LazyLock;

use jaunt_action::Actions;
use jaunt_spec::model::ScenarioFile;
use jaunt_spec::syntax::Key;
use jaunt_spec::{Document, Entry, Node, Problems, Shape, Span, nearest};

static SCENARIO: LazyLock<Shape> = LazyLock::new(Shape::of::<ScenarioFile>);

/// Actions whose names are unlikely as the fields of a record, unlike `page`, `post` or `start`.
const TELLING_ACTIONS: [&str; 8] = ["click", "exec", "fail", "fill", "grpc", "see", "sleep", "use"];

/// Actions that are told from a record's field by their URL.
const ACTIONS_WITH_URL: [&str; 8] = ["delete", "get", "head", "open", "options", "patch", "post", "put"];

const IF_DATA: &str = "If this file is data, save it as .json or keep it outside the folders that you run";

struct Slip {
    span: Span,
    message: String,
    fix: &'static str,
}

/// Reports the slip, if there is one, in a document that has been classified as data.
pub fn check(document: &Document, actions: &Actions, problems: &mut Problems) {
    if let Some(Slip { span, message, fix }) = (Finder { actions }).slip(&document.root) {
        problems.error(document.place(span), message).hint(format!("{fix}. {IF_DATA}"));
    }
}

fn is_scenario_key(key: &str) -> bool {
    SCENARIO.keys().any(|known| known == key)
}

fn foreign_keys(node: &Node) -> usize {
    node.entries().iter().filter(|entry| !is_scenario_key(&entry.key)).count()
}

fn is_steps_key(entry: &Entry) -> bool {
    nearest(entry.key.trim(), ["steps"]).is_some()
}

struct Finder<'a> {
    actions: &'a Actions,
}

impl Finder<'_> {
    fn slip(&self, root: &Node) -> Option<Slip> {
        if self.is_plainly_steps(root) {
            return Some(Slip {
                span: root.span,
                message: "this file is a list of steps, which would never run".into(),
                fix: "put `name:` and `steps:` above them",
            });
        }
        if let Some(entry) = self.nested_steps(root) {
            let fix = match root.is_list() {
                true => "a file holds one scenario: remove the `- ` before it, and start its keys at the margin",
                false => "start `steps:` at the margin; in TOML write [[steps]], or put `steps =` above every [table]",
            };
            let message = format!("`{}` is not at the top level, so this scenario would never run", entry.key);
            return Some(Slip { span: entry.key_span, message, fix });
        }
        root.get("name").and_then(|_| self.steps_without_their_key(root))
    }

    /// A `steps` key below the top level.
    fn nested_steps<'n>(&self, root: &'n Node) -> Option<&'n Entry> {
        let is_scenario = |node: &Node| node.is_map() && foreign_keys(node) == 0;
        let mut all = Vec::new();
        holders_of_steps(root, &mut all);
        let is_misplaced = |(holder, entry): &(&Node, &Entry)| match foreign_keys(root) {
            0 if root.is_map() => self.is_steps(&entry.value),
            // One foreign key may wrap the scenario, as `scenario:` or `tests:` would.
            0 | 1 if is_scenario(holder) && holder.get("name").is_some() => self.is_steps(&entry.value),
            0 | 1 if is_scenario(holder) => self.is_plainly_steps(&entry.value),
            0 | 1 => holder.get("name").is_some() && self.has_checked_step(&entry.value),
            _ => false,
        };
        all.into_iter().find(is_misplaced).map(|(_, entry)| entry)
    }

    /// In a map with a `name`: steps under another key, at the top level itself, or inside a text.
    fn steps_without_their_key(&self, root: &Node) -> Option<Slip> {
        let slip = |entry: &Entry, message: String, fix| Some(Slip { span: entry.key_span, message, fix });
        let is_known = |entry: &Entry| is_scenario_key(&entry.key) || self.is_step_key(&entry.key);
        if let Some(action) = root.entries().iter().find(|entry| self.is_telling(entry, root))
            && root.entries().iter().all(is_known)
        {
            let message = format!("`{}` stands outside `steps`, so it would never run", action.key);
            return slip(action, message, "write `steps:`, and below it each step after `- `");
        }
        if foreign_keys(root) > 1 {
            return None;
        }
        if let Some(entry) = root.entries().iter().find(|entry| self.is_plainly_steps(&entry.value)) {
            let message = format!("this file has steps under `{}` but no `steps`, so it would never run", entry.key);
            return slip(entry, message, "a scenario's steps go under `steps`");
        }
        let holds_steps = |text: &str| text.lines().any(|line| line.trim().starts_with("steps:"));
        let entry = root.entry("description").filter(|entry| entry.value.text().is_some_and(holds_steps))?;
        let message = "`steps:` is part of this text, so the scenario would never run".to_owned();
        slip(entry, message, "start `steps:` at the margin").filter(|_| foreign_keys(root) == 0)
    }

    fn is_action(&self, key: &str) -> bool {
        let known = Key::in_step(key);
        known == Key::Expect || known.is_control_action() || self.actions.get(key).is_some()
    }

    fn is_step_key(&self, key: &str) -> bool {
        self.is_action(key) || Key::in_step(key) != Key::Other
    }

    fn is_step(&self, node: &Node) -> bool {
        let keys = || node.entries().iter().map(|entry| entry.key.as_str());
        keys().any(|key| key != "steps" && self.is_action(key)) && keys().all(|key| self.is_step_key(key))
            || node.get("steps").is_some_and(|group| self.is_steps(group))
    }

    /// Half are enough, since a file with one slip may have more.
    fn is_steps(&self, list: &Node) -> bool {
        let steps = list.items().iter().filter(|item| self.is_step(item)).count();
        (steps > 0 && 2 * steps >= list.items().len()) || self.is_step(list)
    }

    /// Whether a list reads as steps even without the key `steps` above it.
    fn is_plainly_steps(&self, list: &Node) -> bool {
        let is_plainly_step =
            |item: &Node| self.is_step(item) && item.entries().iter().any(|entry| self.is_telling(entry, item));
        list.items().iter().any(is_plainly_step) && self.is_steps(list)
    }

    /// Whether some step has both an action and `expect`, which no other tool's steps do.
    fn has_checked_step(&self, list: &Node) -> bool {
        let is_checked = |item: &Node| item.get("expect").is_some_and(Node::is_map);
        self.is_plainly_steps(list) && list.items().iter().any(is_checked)
    }

    fn is_telling(&self, entry: &Entry, step: &Node) -> bool {
        let key = entry.key.as_str();
        let url = entry.value.get("url").unwrap_or(&entry.value).text().unwrap_or_default();
        let is_url = ["${{", "http://", "https://"].iter().any(|start| url.starts_with(start));
        let is_flag_or_count = matches!(entry.value.kind, jaunt_spec::Kind::Bool(_) | jaunt_spec::Kind::Number(..));
        (TELLING_ACTIONS.contains(&key) && !is_flag_or_count)
            || (ACTIONS_WITH_URL.contains(&key) && is_url)
            || (key != "expect" && self.is_action(key) && step.get("expect").is_some_and(Node::is_map))
    }
}

/// Each map that has a `steps` key, with that entry.
fn holders_of_steps<'n>(node: &'n Node, found: &mut Vec<(&'n Node, &'n Entry)>) {
    for entry in node.entries() {
        if entry.value.text().is_none() && is_steps_key(entry) {
            found.push((node, entry));
        }
        holders_of_steps(&entry.value, found);
    }
    node.items().iter().for_each(|item| holders_of_steps(item, found));
}
