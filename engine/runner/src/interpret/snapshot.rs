//! Gathers what the journal must keep of some steps, so that a sweep can run them without their scenario.

use jaunt_check::plan::{JournalledSteps, Step};
use jaunt_eval::{Binding, Map, Scope, Text, Value};
use jaunt_journal::SnapshotInputs;

use super::defaults::Layer;
use super::services::ProjectLayers;
use super::view::View;
use super::{Frame, StepContext};

/// Everything that the recipe's steps read, as it is now.
pub fn snapshot<'r>(journalled: &'r JournalledSteps, frame: &Frame, context: StepContext) -> SnapshotInputs<'r> {
    let own = context.view(frame);
    let outer = Frame::default();
    let mut variables = Map::default();
    let mut given = Value::from(Map::default());
    let every_variable = frame.variables.keys().filter(|_| journalled.inputs.is_everything);
    for name in journalled.inputs.variables.iter().chain(every_variable) {
        variables.extend(frame.value(name).map(|value| (name.clone(), value.clone())));
    }
    // The other fields of `run` describe the sweep itself.
    for field in ["id", "env", "started_at"] {
        given.merge(&value_at(&["run".into(), field.into()], &own).unwrap_or_else(|| Map::default().into()));
    }
    let through_flows = journalled.flows.iter().flat_map(|flow| &flow.reads).map(|read| (read, context.view(&outer)));
    for (read, view) in journalled.reads.iter().map(|read| (read, own)).chain(through_flows) {
        let path = &read.path[usize::from(read.root() == "vars" && read.path.len() > 1)..];
        let kept = match path[0].as_str() {
            "env" if path.len() > 1 => path,
            "run" if path.get(1).is_some_and(|field| field == "scenarios") => &path[..2],
            "loop" | "steps" => path,
            name if context.interpreter.globals.contains_key(name) && !view.frame.variables.contains_key(name) => {
                &path[..1]
            }
            _ => continue,
        };
        given.merge(&value_at(kept, &view).unwrap_or_else(|| Map::default().into()));
    }
    let project = context.state.project_arguments.as_ref();
    for read in project.iter().flat_map(|project| &project.reads).map(|used| &used.read) {
        if read.root() == "env" && read.path.len() > 1 {
            given.merge(&value_at(&read.path, &own).unwrap_or_else(|| Map::default().into()));
        }
    }
    let doubtful =
        journalled.inputs.variables.iter().filter(|name| !variables.contains_key(name) && given.get(name).is_none());
    let unfilled = doubtful.cloned().collect();
    SnapshotInputs {
        journalled,
        variables: variables.into(),
        unfilled,
        given,
        defaults: Layer::of_scenario(frame, context).to_value(),
        project: project.map(|project| (project.clone(), ProjectLayers::new(frame, context).variables().into())),
        flow_defaults: Layer::of_flow(frame, context).map(|layer| layer.to_value()),
    }
}

/// What a `renew` step gave: the variables that it set, and its result.
pub fn renewed_values(step: &Step, before: &Frame, after: &Frame) -> Map {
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
    gained
}

/// A map that holds just the value at `path`, as far as the path leads.
fn value_at(path: &[Text], view: &View) -> Option<Value> {
    let mut found = view.variable(&path[0]).ok()??;
    let mut reached = 1;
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
