//! Runs jobs side by side, after their environments' `setup` flows.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use jaunt_action::Run;
use jaunt_events::{Event, RunResult, ScenarioId};
use tokio::task::JoinSet;

use crate::Job;
use crate::setup::Setup;

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// How many scenarios may overlap.
    pub jobs: usize,
    pub fail_fast: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RunTotals {
    pub failed: usize,
    /// Scenarios that ended outside their steps, without a result.
    pub broken: usize,
}

impl Schedule {
    pub async fn run(self, run: &Arc<Run>, mut jobs: Vec<Job>) -> RunTotals {
        run.sink.emit(Event::RunStarted { scenarios: jobs.len() });
        jobs.iter().for_each(|job| _ = run.claim_name(&job.name));
        let mut totals = RunTotals::default();
        let mut firsts: Vec<Job> = Vec::new();
        for job in jobs.iter().filter(|job| job.resolved_env.environment.setup.is_some() && job.scenario.skip.is_none())
        {
            if firsts.iter().all(|first| !Arc::ptr_eq(&first.resolved_env, &job.resolved_env)) {
                firsts.push(job.clone());
            }
        }
        let mut setups = Vec::new();
        for Job { resolved_env, network_setup, .. } in firsts.iter().take_while(|_| !run.is_stopping()) {
            let Some(setup) = Setup::run(resolved_env, &**network_setup, ScenarioId(jobs.len() + setups.len())).await
            else {
                continue;
            };
            match &setup.ready {
                Some(ready) => jobs
                    .iter_mut()
                    .filter(|job| Arc::ptr_eq(&job.resolved_env, resolved_env))
                    .for_each(|job| job.resolved_env = ready.clone()),
                None => run.stop("stopped, as the environment's `setup` failed"),
            }
            setups.push(setup);
        }
        self.run_jobs(run, jobs, &mut totals).await;
        for setup in setups.into_iter().rev() {
            self.announce(run, setup.id, setup.finish().await, &mut totals);
        }
        totals
    }

    async fn run_jobs(self, run: &Arc<Run>, jobs: Vec<Job>, totals: &mut RunTotals) {
        let mut waiting = jobs.into_iter().enumerate();
        let mut running = JoinSet::new();
        loop {
            while running.len() < self.jobs && !run.is_stopping() {
                let Some((at, job)) = waiting.next() else { break };
                running.spawn(async move {
                    let ended = AssertUnwindSafe(job.execute(ScenarioId(at))).catch_unwind().await;
                    (ScenarioId(at), ended.unwrap_or_else(|panic| vec![job.result_of_panic(&*panic)]))
                });
            }
            match running.join_next().await {
                Some(Ok((id, results))) => self.announce(run, id, results, totals),
                Some(Err(error)) => {
                    run.notice(&format!("a scenario broke outside its steps: {error}"));
                    totals.broken += 1;
                }
                None => return,
            }
        }
    }

    fn announce(self, run: &Run, id: ScenarioId, results: Vec<RunResult>, totals: &mut RunTotals) {
        totals.failed += results.iter().filter(|result| !result.ok).count();
        if self.fail_fast && totals.failed > 0 {
            run.stop("stopped by --fail-fast");
        }
        run.sink.emit(Event::Finished { id, results });
    }
}
