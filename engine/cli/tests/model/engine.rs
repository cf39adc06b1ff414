//! Runs a generated scenario on the real engine, with one made-up action.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jaunt_action::{Action, ActionError, Actions, Context, Description, Outcome};
use jaunt_eval::map;

use crate::Verdict;
use crate::in_process::run_in_process;
use crate::scenario::{Scenario, TICK_MS};
use crate::support::Sandbox;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    name: String,
    /// A letter for each answer, which are given in turn.
    answers: String,
}

struct Call(Arc<Mutex<Vec<String>>>);

impl Action for Call {
    type Arguments = Arguments;

    fn describe(&self) -> Description {
        Description { fields: &[("made", "The id.")], ..Description::new("call", "name", "Answers as it is told to.") }
    }

    async fn perform(&self, Arguments { name, answers }: Arguments, _: &Context<'_>) -> Result<Outcome, ActionError> {
        let earlier = self.0.lock().unwrap().iter().filter(|call| **call == name).count();
        self.0.lock().unwrap().push(name.clone());
        tokio::time::sleep(Duration::from_millis(TICK_MS)).await;
        Ok(match answers.as_bytes()[earlier % answers.len()] {
            b'm' => Outcome::of(map! {"made" => format!("{name}#{earlier}")}),
            b'r' => {
                Outcome { had_no_effect: true, ..Outcome::of(map! {"code" => 403}).with_failure("code", "refused") }
            }
            _ => Outcome::of(map! {"code" => 500}).with_failure("code", "broke"),
        })
    }
}

pub fn run(scenario: &Scenario) -> Verdict {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "");
    scenario.files().iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    let calls = Arc::<Mutex<Vec<String>>>::default();
    let mut actions = Actions::default();
    actions.add(Call(calls.clone()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build().unwrap();
    let results = run_in_process(&sandbox.path("s.yaml"), Default::default(), actions, &runtime);

    let left_behind = results.iter().map(|result| result.left_behind.len()).sum();
    assert!(left_behind == 0 || !sandbox.journals().is_empty(), "what is left behind must stay in the journal");
    let base_name = |name: &str| name.split('[').next().unwrap().to_owned();
    let mut reports: Vec<_> = results[1..].iter().map(|report| (base_name(&report.name), report.ok)).collect();
    reports.sort();
    let calls = calls.lock().unwrap().clone();
    Verdict { calls, ok: results[0].ok, reports, left_behind }
}
