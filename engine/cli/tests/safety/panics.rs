//! A plugin that panics fails a step, and the clean-ups still run. No shipped plugin does, so this builds an engine.

use jaunt_action::{Action, ActionError, Actions, BoxFuture, Closed, Context, Description, Outcome, Resource};
use jaunt_eval::{About, Filter, Library};
use jaunt_events::RunResult;

use crate::in_process::run_in_process;
use crate::store::{MAKE, Store, scenario};
use crate::support::Sandbox;

struct Explode;

impl Action for Explode {
    type Arguments = jaunt_http::Arguments;

    fn describe(&self) -> Description {
        Description::new("explode", "url", "Panics.")
    }

    async fn perform(&self, _: Self::Arguments, _: &Context<'_>) -> Result<Outcome, ActionError> {
        panic!("bang")
    }
}

/// Opens something that panics when the scenario closes it.
struct ExplodeLater;

impl Action for ExplodeLater {
    type Arguments = jaunt_http::Arguments;

    fn describe(&self) -> Description {
        Description::new("explode_later", "url", "Panics as the scenario ends.")
    }

    async fn perform(&self, _: Self::Arguments, context: &Context<'_>) -> Result<Outcome, ActionError> {
        context.session.resources.close_at_end(std::sync::Arc::new(Self));
        Ok(Outcome::of(jaunt_eval::Value::Null))
    }
}

impl Resource for ExplodeLater {
    fn close(&self) -> BoxFuture<'_, Closed> {
        panic!("bang")
    }
}

fn run(sandbox: &Sandbox) -> Vec<RunResult> {
    let mut library = Library::default();
    let mut actions = Actions::default();
    library.add_reader(Filter(About::new("explode", &[], "Panics."), |_, _| panic!("bang")));
    jaunt_http::register(&mut actions, jaunt_browser::jar);
    actions.add(Explode);
    actions.add(ExplodeLater);
    run_in_process(&sandbox.path("s.yaml"), library, actions, &tokio::runtime::Runtime::new().unwrap())
}

#[test]
fn a_panic_outside_the_steps_still_gives_a_result() {
    for (project, rest) in [
        ("", "vars: {a: '${{ api | explode }}'}\nsteps: [{set: {b: 1}}]"),
        ("", "steps: [{explode_later: '${{ api }}'}]"),
        ("[env.live]\nsetup = 'setup.yaml'", "steps: [{set: {b: 1}}]"),
    ] {
        let (_store, sandbox) = Store::with_project(project);
        sandbox.write("setup.yaml", "flow: f\ninputs: {a: '${{ api | explode }}'}\nsteps: [{set: {b: 1}}]");
        let results = run(sandbox.write("s.yaml", format!("name: s\n{rest}")));
        assert!(!results[0].ok && results[0].steps[0].detail.contains("bang"), "{rest}: {results:?}");
    }
}

#[test]
fn a_groups_finally_runs_after_a_panic_in_an_if() {
    let (store, sandbox) = Store::with_project("");
    let group = "\n  - {steps: [{if: api | explode, set: {a: 1}}], finally: [{delete: '${{ api }}/things/x'}]}";
    assert!(!run(sandbox.write("s.yaml", scenario(&[group])))[0].ok);
    assert_eq!(store.server.calls(), ["DELETE /things/x"]);
}

#[test]
fn a_panic_anywhere_in_a_step_fails_it_and_clean_up_runs() {
    for step in [
        "explode: ${{ api }}",
        "set: {a: '${{ id | explode }}'}",
        "expect: {id | explode: 1}",
        "{if: id | explode, set: {a: 1}}",
        "{name: '${{ id | explode }}', fail: bang}",
        "{detail: '${{ id | explode }}', set: {a: 1}}",
        "{for_each: '${{ id | explode }}', set: {a: 1}}",
        "{repeat: 2, parallel: 2, set: {a: 1}, collect: {all: id | explode}}",
        "{set: {a: 1}, cleanup: [{if: id | explode, set: {a: 1}}]}",
    ] {
        let (store, sandbox) = Store::with_project("");
        let results = run(sandbox.write("s.yaml", scenario(&[MAKE, "\n  - ", step])));
        assert_eq!(store.server.calls(), ["POST /things", "DELETE /things/t1"], "{step}");
        assert!(
            !results[0].ok && results[0].steps.iter().any(|row| row.detail.contains("bang")),
            "{step}: {results:?}"
        );
    }
}
