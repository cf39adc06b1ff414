//! Finds the flow that a path names, and compiles each flow once.

use std::path::PathBuf;
use std::sync::Arc;

use jaunt_action::locked;
use jaunt_spec::{FileKind, Limits, Place, Problems, Shape, display_path};

use crate::checker::{Checker, identity};
use crate::files;
use crate::plan::Flow;

impl Checker {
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
        let document = match self.read(&path, limits) {
            Ok(document) => document,
            Err(mut problem) => {
                problem.place.get_or_insert_with(|| place.clone());
                problems.push(problem);
                return None;
            }
        };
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
}
