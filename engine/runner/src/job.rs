//! A scenario's own order: variables, steps, clean-ups, `finally`.

use std::sync::Arc;

use jaunt_action::{HeavySlots, locked};
use jaunt_check::plan::Scenario;
use jaunt_environment::{Setting, Stage};
use jaunt_eval::{Error, Text};
use jaunt_events::{RunResult, ScenarioId};
use jaunt_journal::Role;
use jaunt_spec::model::OnFail;

use crate::execute::{Execution, Subject};
use crate::interpret::{self, Book, Cx, Deadline, End, Failed, Frame, PendingFinally, Ran, Row, Slot};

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
        let book = Book {
            reports,
            row: self.row,
            round: self.round,
            defaults: scenario.defaults.clone(),
            default_inputs: scenario.default_inputs.clone(),
            ..Book::default()
        };
        let stage = scenario.skip.is_none().then_some(&*self.stage);
        // Taken before the locks, so that whoever holds a lock can run.
        let _slot = if scenario.needs.is_heavy { HeavySlots::take(&setting.run).await } else { None };
        let mut execution = Execution::start(subject, book, setting, stage, id).await;
        locked(&execution.sheet.marks).skipped = scenario.skip.clone();
        if execution.is_ready {
            let cx = execution.cx();
            let run = async { self.run(cx).await.map_or_else(Ran::failing, |()| Ran::default()) };
            match interpret::despite_panic(run, cx).await.failed {
                Some(failed) if failed.is_listed => {}
                Some(failed) => execution.fail_before_steps(failed),
                None => {}
            }
        }
        execution.finish().await
    }

    /// The result when something around the steps panics, such as opening the mocks or closing a browser.
    pub(crate) fn result_of_panic(&self, panic: &(dyn std::any::Any + Send)) -> RunResult {
        let run = &self.setting.run;
        let text = |text: &str| run.secrets.redact(text);
        let name = Book { round: self.round, ..Book::default() }.in_round(&self.name);
        let steps = [(text("A panic"), text(&interpret::panic_message(panic)))];
        RunResult {
            scenario: text(&self.name),
            file: text(&jaunt_spec::display_path(&self.scenario.place.source.path)),
            run_id: text(&run.id),
            ..RunResult::failing(text(&name), text(&self.setting.environment.name), steps)
        }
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

    /// Fails when it cannot get as far as the first step.
    async fn run(&self, cx: Cx<'_>) -> Result<(), Error> {
        let Scenario { steps, after_each, finally, keep_going, .. } = &*self.scenario;
        let mut frame = Frame::default();
        let deadline = self.prepare(&mut frame, cx)?;
        let finally = PendingFinally::register(finally.as_ref(), Role::Finally, &frame, cx)?;
        let default = if *keep_going { OnFail::Continue } else { OnFail::Stop };
        let timed = finally.watching(cx.within(deadline));
        let ran = interpret::top_level(steps, after_each, &mut frame, timed, default).await;
        if let Some(End::Skipped(reason)) = ran.end {
            locked(&cx.sheet.marks).skipped = Some(reason);
        }
        list_if_unlisted(ran.failed, cx);
        interpret::run_pending(cx).await;
        finally.run(&mut frame, cx).await;
        interpret::run_pending(cx).await;
        Ok(())
    }
}

/// A failure is listed as ignored when it happens. If the time runs out before its step has ended, it counts after all.
fn list_if_unlisted(failed: Option<Box<Failed>>, cx: Cx) {
    if let Some(failed) = failed.filter(|_| locked(&cx.sheet.rows).iter().all(|row| row.ok)) {
        cx.note_failure();
        cx.sheet.push(Row::failing("The steps were stopped", &failed));
    }
}
