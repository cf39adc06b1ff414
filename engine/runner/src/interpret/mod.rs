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
mod tried;
mod undo;
mod verdict;
mod view;

use std::any::Any;
use std::sync::Arc;

use jaunt_eval::{Mismatch, Record, Scope};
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

use crate::Session;
use crate::plan::Routine;

/// Variables from outside that every step sees, in flows too: a mock's `request` and `state`.
pub trait Given: Record + Any {}

impl Given for jaunt_eval::Value {}

/// Lends `read` what a mock's steps would see.
pub fn with_scope<T>(session: &Arc<Session>, given: &dyn Given, read: impl FnOnce(&dyn Scope) -> T) -> T {
    let (sheet, frame) = (Arc::new(Sheet::new(String::new())), Frame::default());
    read(&View { session, sheet: &sheet, reports: None, given: Some(given), frame: &frame, result: None, earlier: &[] })
}

/// Runs a mock's route. It keeps no results, and goes on while the run is stopping, as clean-up needs it.
pub async fn serve(routine: &Routine, session: &Arc<Session>, given: &dyn Given) -> Result<(), Vec<Mismatch>> {
    let (book, sheet) = (Book::default(), Arc::new(Sheet::new(String::new())));
    let cx = Cx { given: Some(given), rows: None, finishing: true, ..Cx::new(session, &book, &sheet) };
    match block(&routine.steps, &mut Frame::default(), cx, OnFail::Stop).await.failed {
        Some(failed) => Err(failed.misses.into_iter().map(|miss| miss.mismatch).collect()),
        None => Ok(()),
    }
}
