//! The interpreter. Each module is one layer of a step, outermost first: [`block`], [`looping`], [`pass`],
//! [`poll`], [`attempt`], [`act`].
//!
//! No layer drops an inner one to stop it. Only a wait or an action is interrupted, and the failure then
//! travels outwards, so that every `finally` runs and every row is written.

mod act;
mod attempt;
mod attempt_result;
mod block;
mod cleanup;
mod context;
mod eager;
mod finally;
mod frame;
mod looping;
mod pass;
mod poll;
mod reports;
mod result_builder;
mod snapshot;
mod undo;
mod verdict;
mod view;

use std::sync::Arc;

use jaunt_eval::{Mismatch, Scope, Value};
use jaunt_events::ScenarioId;
use jaunt_spec::model::OnFail;

pub(crate) use act::defaults;
pub(crate) use attempt::{assign, run_flow};
pub(crate) use block::{block, despite_panic, top_level};
pub(crate) use cleanup::{CleanupRun, PendingCleanup, run_pending};
pub(crate) use context::{Deadline, ScenarioState, StepContext};
pub(crate) use finally::PendingFinally;
pub(crate) use frame::{Frame, Slot, StepRecord};
pub(crate) use reports::Reports;
pub(crate) use result_builder::{ResultBuilder, StepRow};
pub(crate) use verdict::{Cause, End, Miss, StepFailure, StepOutcome, panic_message};
pub(crate) use view::View;

use jaunt_action::{ExternalVariables, Resources, Session};
use jaunt_check::plan::Routine;
use jaunt_environment::{Globals, ResolvedEnvironment};

/// Runs the steps of one scenario, or of its mocks.
pub struct Interpreter {
    pub session: Arc<Session>,
    pub(crate) resolved_env: Arc<ResolvedEnvironment>,
    /// The value of `mocks`.
    pub(crate) mocks: Value,
    pub(crate) globals: Arc<Globals>,
}

impl Interpreter {
    /// Without an `id`, no progress is shown.
    pub fn new(
        resolved_env: Arc<ResolvedEnvironment>,
        resources: Resources,
        mocks: Value,
        id: Option<ScenarioId>,
    ) -> Arc<Self> {
        let session = resolved_env.session(resources, id);
        let globals = resolved_env.globals(&mocks);
        Arc::new(Self { session, resolved_env, mocks, globals })
    }

    /// Lends `read` what a mock's steps would see.
    pub fn with_scope<T>(self: &Arc<Self>, given: &dyn ExternalVariables, read: impl FnOnce(&dyn Scope) -> T) -> T {
        let result_builder = Arc::new(ResultBuilder::new(String::new()));
        let frame = Frame::default();
        let given = Some(given);
        read(&View {
            interpreter: self,
            result_builder: &result_builder,
            reports: None,
            given,
            frame: &frame,
            result: None,
            earlier: &[],
        })
    }

    /// Runs a mock's route. It keeps no results, and goes on while the run is stopping, as clean-up needs it.
    pub async fn serve(
        self: &Arc<Self>,
        routine: &Routine,
        given: &dyn ExternalVariables,
    ) -> Result<(), Vec<Mismatch>> {
        let state = ScenarioState::default();
        let result_builder = Arc::new(ResultBuilder::new(String::new()));
        let context = StepContext {
            given: Some(given),
            rows: None,
            finishing: true,
            ..StepContext::new(self, &state, &result_builder)
        };
        match block(&routine.steps, &mut Frame::default(), context, OnFail::Stop).await.failed {
            Some(failed) => Err(failed.misses.into_iter().map(|miss| miss.mismatch).collect()),
            None => Ok(()),
        }
    }
}
