//! The interpreter. Each module is one layer of a step, outermost first: [`block`], [`looping`], [`pass`],
//! [`poll`], [`attempt`], [`act`].
//!
//! No layer drops an inner one to stop it. Only a wait or an action is interrupted, and the failure then
//! travels outwards, so that every `finally` runs and every row is written.

mod act;
mod attempt;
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
mod sheet;
mod snapshot;
mod tried;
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
pub(crate) use context::{Book, Cx, Deadline};
pub(crate) use finally::PendingFinally;
pub(crate) use frame::{Frame, Slot, StepRecord};
pub(crate) use reports::Reports;
pub(crate) use sheet::{Row, Sheet};
pub(crate) use verdict::{Cause, End, Failed, Miss, Ran, panic_message};
pub(crate) use view::View;

use jaunt_action::{Given, Resources, Session};
use jaunt_check::plan::Routine;
use jaunt_environment::{Globals, Setting};

/// Runs the steps of one scenario, or of its mocks.
pub struct Interpreter {
    pub session: Arc<Session>,
    pub(crate) setting: Arc<Setting>,
    /// The value of `mocks`.
    pub(crate) mocks: Value,
    pub(crate) globals: Arc<Globals>,
}

impl Interpreter {
    /// Without an `id`, no progress is shown.
    pub fn new(setting: Arc<Setting>, resources: Resources, mocks: Value, id: Option<ScenarioId>) -> Arc<Self> {
        let session = setting.session(resources, id);
        let globals = setting.globals(&mocks);
        Arc::new(Self { session, setting, mocks, globals })
    }

    /// Lends `read` what a mock's steps would see.
    pub fn with_scope<T>(self: &Arc<Self>, given: &dyn Given, read: impl FnOnce(&dyn Scope) -> T) -> T {
        let sheet = Arc::new(Sheet::new(String::new()));
        let frame = Frame::default();
        let given = Some(given);
        read(&View {
            interpreter: self,
            sheet: &sheet,
            reports: None,
            given,
            frame: &frame,
            result: None,
            earlier: &[],
        })
    }

    /// Runs a mock's route. It keeps no results, and goes on while the run is stopping, as clean-up needs it.
    pub async fn serve(self: &Arc<Self>, routine: &Routine, given: &dyn Given) -> Result<(), Vec<Mismatch>> {
        let book = Book::default();
        let sheet = Arc::new(Sheet::new(String::new()));
        let cx = Cx { given: Some(given), rows: None, finishing: true, ..Cx::new(self, &book, &sheet) };
        match block(&routine.steps, &mut Frame::default(), cx, OnFail::Stop).await.failed {
            Some(failed) => Err(failed.misses.into_iter().map(|miss| miss.mismatch).collect()),
            None => Ok(()),
        }
    }
}
