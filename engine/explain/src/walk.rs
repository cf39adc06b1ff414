//! Goes through steps, into flows, and notes what each one does.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jaunt_check::{CONTROL, identity};
use jaunt_spec::model::{LOOP_VARIABLE, LOOPS, POLL_CONDITIONS};
use serde_json::Value as Json;

use crate::checks::{checks, condition};
use crate::known::{Known, shown, tidy};
use crate::outline::{Outline, Reader, Step, names, one_or_many};

/// Flows that use each other many times unfold to more than anyone reads.
const MOST_STEPS: usize = 100_000;

pub struct Walk<'a> {
    pub outline: Outline,
    pub reader: &'a Reader<'a>,
    pub globals: &'a Known,
    pub defaults: Json,
    /// The files being read, innermost last.
    pub flows: Vec<PathBuf>,
    /// Where the browser was last sent.
    pub page: Option<String>,
}

/// Where a step stands.
#[derive(Clone, Default)]
pub struct Spot {
    pub depth: usize,
    pub within: Vec<String>,
    pub excuses: BTreeSet<String>,
    pub cleans: bool,
    /// The clean-up of the nearest step around it that has one.
    pub undo: Option<String>,
    /// It may run any number of times.
    pub is_unsure: bool,
}

impl Walk<'_> {
    pub fn steps(&mut self, steps: &Json, known: &mut Known, spot: &Spot) {
        for step in one_or_many(steps).iter().filter(|step| step.is_object()) {
            if self.outline.steps.len() < MOST_STEPS {
                self.step(step, known, spot);
            }
        }
    }

    /// Steps under a heading, such as `finally`.
    pub fn part(&mut self, heading: &str, steps: &Json, known: &mut Known, spot: &Spot) {
        if !one_or_many(steps).is_empty() {
            self.outline.steps.push(Step {
                depth: spot.depth,
                deed: format!("{heading}:"),
                is_frame: true,
                ..Step::default()
            });
            let within = [&spot.within[..], &[heading.into()]].concat();
            self.steps(steps, known, &Spot { depth: spot.depth + 1, within, ..spot.clone() });
        }
    }

    fn step(&mut self, written: &Json, known: &mut Known, outer: &Spot) {
        let has = |key: &str| written.get(key).is_some();
        if let Some(items) = written.get("for_each") {
            known.assign(written["as"].as_str().unwrap_or(LOOP_VARIABLE), items, &known.clone(), false);
        }
        let mut spot =
            Spot { is_unsure: outer.is_unsure || has("if") || LOOPS.iter().copied().any(has), ..outer.clone() };
        let first_undo = one_or_many(&written["cleanup"]).first();
        spot.undo = first_undo.map(|undo| undo.get("name").map_or_else(|| self.deed(undo, known), shown)).or(spot.undo);
        let mut step = Step {
            depth: spot.depth,
            within: spot.within.clone(),
            cleans: spot.cleans,
            deed: self.deed(written, known),
            ..Step::default()
        };
        step.is_frame = (has("steps") || has("use")) && !has("expect");
        for (key, value) in written.as_object().into_iter().flatten() {
            match (key.as_str(), self.reader.checker.actions.get(key).map(|action| action.description)) {
                (_, Some(action)) => self.act(&action, value, &mut step, known, &spot),
                ("name", _) => step.name = Some(shown(&Known::default().resolved(value))),
                ("expect", _) => step.checks.extend(checks("", value, known)),
                ("poll", _) => {
                    for (key, value) in value.as_object().into_iter().flatten() {
                        match POLL_CONDITIONS.contains(&key.as_str()) {
                            true => step.checks.extend(checks(&format!("{key} "), value, known)),
                            false => _ = step.keys.insert(format!("poll {key}"), shown(&known.resolved(value))),
                        }
                    }
                }
                ("capture" | "collect", _) => {
                    let variables = value.as_object().into_iter().flatten();
                    step.keys.extend(
                        variables.map(|(name, subject)| (format!("{key}s {name} from"), tidy(&shown(subject)))),
                    );
                }
                ("if", _) => _ = spot.excuses.insert(format!("only if {}", condition(value, known))),
                ("on_fail", _) if value == "ignore" => _ = spot.excuses.insert("a failure is ignored".into()),
                ("needs", _) => _ = step.keys.insert(key.clone(), names(value)),
                ("while", _) => _ = step.keys.insert(key.clone(), condition(value, known)),
                ("for_each" | "repeat", _) => {
                    step.keys.insert(key.clone(), shown(&known.resolved(value)) + &known.given(value));
                }
                ("finally" | "cleanup", _) => {}
                _ if CONTROL.iter().any(|(control, _)| control == key) => {}
                _ => _ = step.keys.insert(key.clone(), shown(&known.resolved(value))),
            }
        }
        step.excuses = spot.excuses.clone();
        // A `fail` is an assertion, written the other way round.
        step.checks.extend(has("fail").then(|| {
            (
                "fails".into(),
                written.get("if").map_or_else(|| "always".into(), |when| format!("if {}", condition(when, known))),
            )
        }));
        spot.within.extend(step.name.clone());
        spot.depth += 1;
        let at = self.outline.steps.len();
        self.outline.steps.push(step);
        if spot.is_unsure {
            known.assign_perhaps(&written["set"])
        } else {
            known.assign_all(&written["set"], true)
        }
        self.steps(&written["steps"], known, &spot);
        let flow = written["use"].as_str().and_then(|path| self.flow(path, &written["with"], known, &spot));
        let mut with_outputs = known.clone();
        if let Some((outputs, inner)) = &flow {
            for (name, output) in outputs.as_object().into_iter().flatten() {
                if has("expect") || has("capture") || has("id") {
                    self.outline.steps[at].keys.insert(format!("gives {name}"), shown(&inner.resolved(output)));
                }
                with_outputs.assign(name, output, inner, false);
                written["id"].as_str().inspect(|id| known.assign(&format!("steps.{id}.{name}"), output, inner, false));
            }
        }
        for (name, subject) in ["capture", "collect"].iter().filter_map(|key| written[key].as_object()).flatten() {
            known.capture(name, &shown(subject), &with_outputs);
        }
        let cleaning = Spot { cleans: true, undo: None, ..spot };
        self.part("finally", &written["finally"], known, &cleaning);
        self.part("clean-up", &written["cleanup"], &mut known.clone(), &cleaning);
    }

    /// Gives the flow's outputs, and what is known at its end.
    fn flow(&mut self, path: &str, with: &Json, caller: &Known, spot: &Spot) -> Option<(Json, Known)> {
        let file =
            identity(&self.flows.last().and_then(|file| file.parent()).map(|dir| dir.join(path)).unwrap_or_default());
        if self.flows.contains(&file) {
            return None;
        }
        let flow = self.reader.read(&file);
        let mut known = self.globals.clone();
        for (name, input) in flow["inputs"].as_object().into_iter().flatten() {
            known.assign(name, input, &known.clone(), !input.is_null());
        }
        with.as_object().into_iter().flatten().for_each(|(name, value)| known.assign(name, value, caller, true));
        self.flows.push(file);
        self.steps(&flow["steps"], &mut known, &Spot { is_unsure: false, ..spot.clone() });
        self.flows.pop();
        Some((flow["outputs"].clone(), known))
    }
}
