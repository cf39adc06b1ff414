//! A scenario's own order: variables, steps, clean-ups, `finally`.

use std::sync::Arc;

use jaunt_eval::{Error, Text};
use jaunt_events::{RunResult, ScenarioId};
use jaunt_spec::model::OnFail;

use crate::execute::{Execution, Subject};
use crate::interpret::{self, Book, Cx, Deadline, End, Frame, Slot};
use crate::plan::Scenario;
use crate::{HeavySlots, Setting, Stage, locked};

/// A scenario, or one row of its matrix, in its environment.
#[derive(Clone)]
pub struct Job {
    pub scenario: Arc<Scenario>,
    pub row: Option<usize>,
    /// The result's name.
    pub name: Text,
    /// Which of several runs of it this is, under `--repeat`.
    pub round: Option<u16>,
    pub setting: Arc<Setting>,
    pub stage: Arc<dyn Stage>,
}

impl Job {
    pub(crate) async fn execute(&self, id: ScenarioId) -> Vec<RunResult> {
        let Self { scenario, setting, .. } = self;
        let subject = Subject {
            name: self.name.clone(),
            place: &scenario.place,
            tags: &scenario.tags,
            needs: &scenario.needs,
            locks: &scenario.locks,
        };
        let reports = Arc::new(interpret::Reports { written: scenario.needs.reports.clone(), ..Default::default() });
        let book =
            Book { reports, row: self.row, round: self.round, defaults: scenario.defaults.clone(), ..Book::default() };
        let stage = scenario.skip.is_none().then_some(&*self.stage);
        // Taken before the locks, so that whoever holds a lock can run.
        let _slot = if scenario.needs.is_heavy { HeavySlots::take(&setting.run).await } else { None };
        let mut execution = Execution::start(subject, book, setting, stage, id).await;
        locked(&execution.sheet.marks).skipped = scenario.skip.clone();
        if execution.is_ready {
            let mut frame = Frame::default();
            match self.prepare(&mut frame, execution.cx()) {
                Ok(deadline) => self.run(frame, execution.cx(), deadline).await,
                Err(error) => execution.fail_before_steps(error.into()),
            }
        }
        execution.finish().await
    }

    fn prepare(&self, frame: &mut Frame, cx: Cx) -> Result<Option<Deadline>, Error> {
        let row = self.row.map(|row| &self.scenario.matrix[row][..]).unwrap_or_default();
        let in_row = |name: &Text| row.iter().any(|(key, _)| key == name);
        // The row comes first so that `vars` can build on it, and wins over them.
        for assignment in row.iter().chain(self.scenario.vars.iter().filter(|(name, _)| !in_row(name))) {
            match self.setting.flags.iter().rfind(|(flag, _)| *flag == assignment.0) {
                Some((name, value)) => _ = frame.put(name, Slot::Set(value.clone(), None)),
                None => interpret::assign(std::slice::from_ref(assignment), frame, cx)?,
            }
        }
        let timeout = self.scenario.timeout.as_ref().map(|timeout| timeout.read("timeout", &cx.view(frame)));
        Ok(timeout.transpose()?.map(|after| Deadline::new(after, "scenario")))
    }

    async fn run(&self, mut frame: Frame, cx: Cx<'_>, deadline: Option<Deadline>) {
        let Scenario { steps, after_each, finally, keep_going, .. } = &*self.scenario;
        let default = if *keep_going { OnFail::Continue } else { OnFail::Stop };
        let steps = interpret::top_level(steps, after_each, &mut frame, cx.within(deadline), default);
        if let Some(End::Skipped(reason)) = interpret::despite_panic(steps, cx).await.end {
            locked(&cx.sheet.marks).skipped = Some(reason);
        }
        interpret::settle_debts(cx, 0).await;
        let paid = locked(&cx.book.debts).len();
        interpret::despite_panic(interpret::finally(finally, &mut frame, cx), cx).await;
        interpret::settle_debts(cx, paid).await;
    }
}
