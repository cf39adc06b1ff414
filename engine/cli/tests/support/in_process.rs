//! Runs a scenario on an engine that is built here, for tests that need an action or a reader of their own.

use std::path::Path;
use std::sync::{Arc, Mutex};

use jaunt_action::{Actions, Run};
use jaunt_check::{Checker, Projects};
use jaunt_eval::Library;
use jaunt_events::{Event, Interest, RunResult, Sink};
use jaunt_runner::Schedule;
use jaunt_spec::Problems;
use jaunt_suite::{CheckedEnvironments, Engine, SelectedScenario, Selection};
use tokio::runtime::Runtime;

#[derive(Default)]
struct Results(Mutex<Vec<RunResult>>);

impl Sink for Results {
    fn emit(&self, event: Event) {
        if let Event::Finished { results, .. } = event {
            self.0.lock().unwrap().extend(results);
        }
    }

    fn interest(&self) -> Interest {
        Interest::default()
    }
}

#[track_caller]
pub fn run_in_process(file: &Path, library: Library, actions: Actions, runtime: &Runtime) -> Vec<RunResult> {
    let engine = Engine {
        checker: Checker::new(Arc::new(library), Arc::new(actions)),
        projects: Projects::default(),
        protocols: Vec::new(),
    };
    let mut problems = Problems::default();
    let files = engine.load(&[file.to_owned()]);
    let selected =
        files.select(&Selection::default(), None, &mut CheckedEnvironments::new(&engine, &[]), &mut problems);
    assert_eq!(problems.into_sorted().first().map(|problem| problem.message.clone()), None);
    let results = Arc::<Results>::default();
    let run = Run::new(engine.checker.library.clone(), Arc::default(), results.clone());
    let jobs = SelectedScenario::into_jobs(selected, &run).ok().unwrap();
    runtime.block_on(Schedule { jobs: 1, fail_fast: false, retries: 0 }.run(&run, jobs));
    std::mem::take(&mut *results.0.lock().unwrap())
}
