//! An environment's `setup` flow, which runs once before its scenarios and is cleaned up after them.

use std::sync::Arc;

use jaunt_environment::{Setting, Stage};
use jaunt_events::{RunResult, ScenarioId};

use crate::execute::{Execution, Subject};
use crate::interpret::{self, Book};

pub(crate) struct Setup<'a> {
    pub id: ScenarioId,
    /// The setting with the flow's outputs. Nothing when it failed.
    pub ready: Option<Arc<Setting>>,
    execution: Execution<'a>,
}

impl<'a> Setup<'a> {
    /// Nothing when the environment has no `setup`.
    pub async fn run(setting: &'a Arc<Setting>, stage: &dyn Stage, id: ScenarioId) -> Option<Self> {
        let flow = setting.environment.setup.as_ref()?;
        let name = setting.run.claim_name("setup").into();
        let subject = Subject { name, place: &flow.place, tags: &[], needs: &flow.needs, locks: &[] };
        let mut execution = Execution::start(subject, Book::default(), setting, Some(stage), id).await;
        let ready = execution.run_flow(flow).await.map(|outputs| Arc::new(setting.with_variables(&outputs)));
        Some(Self { id, ready, execution })
    }

    /// Runs the setup flow's clean-ups. Setup gets a result only when it fails.
    pub async fn finish(self) -> Vec<RunResult> {
        interpret::run_pending(self.execution.cx()).await;
        self.execution.finish().await.into_iter().filter(|result| !result.ok).collect()
    }
}
