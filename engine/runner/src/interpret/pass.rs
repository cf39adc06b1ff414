//! One pass of a step: its `if`, its `report`, and the row that it leaves.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use jaunt_action::{Observation, locked};
use jaunt_check::plan::{Body, Step};
use jaunt_events::{Status, Try};
use jaunt_spec::model::Stopwatch;
use tokio::time::Instant;

use super::block::{forget_nested_results, pass_over};
use super::frame::Standing;
use super::snapshot::{renewed_values, snapshot};
use super::verdict::{Cause, Effects, End, Ran, panic_message};
use super::{Cx, Failed, Frame, Row, act, attempt, poll};

pub fn is_listed_by_children(step: &Step) -> bool {
    matches!(step.body, Body::Group { .. } | Body::Use { .. }) && (step.name.is_none() || step.report.is_some())
}

pub fn name(step: &Step, frame: &Frame, cx: Cx, seen: Option<&Arc<dyn Observation>>) -> String {
    match &step.name {
        Some(name) => name.sketch(&cx.view(frame)).into(),
        None => seen.and_then(|seen| seen.label()).unwrap_or_else(|| step.written.to_string()),
    }
}

/// Lists a failure that came before or after the step's own work.
pub fn list_failure(step: &Step, frame: &Frame, cx: Cx, mut failed: Box<Failed>, status: Status) -> Box<Failed> {
    let name = name(step, frame, cx, None);
    cx.note_failure();
    cx.list(Row { status, id: step.id.clone(), ..Row::failing(&name, &failed) }, Instant::now());
    failed.misses.iter_mut().for_each(|miss| miss.within.insert(0, name.clone()));
    failed.is_listed = cx.rows.is_some();
    failed
}

/// Nothing when its `if` is false.
pub async fn run(step: &Step, frame: &mut Frame, cx: Cx<'_>) -> Option<Ran> {
    let ready = || -> jaunt_eval::Result<_> {
        let view = cx.view(frame);
        if !step.condition.as_ref().map_or(Ok(true), |condition| condition.holds(&view))? {
            return Ok(None);
        }
        step.report.as_ref().map(|report| report.render_text(&view)).transpose().map(Some)
    };
    match (ready(), &step.report) {
        (Err(error), _) => {
            let failed: Box<Failed> = error.into();
            frame.record_failure(step, &failed, None);
            forget_nested_results(step, frame);
            Some(Ran::failing(list_failure(step, frame, cx, failed, Status::Fail)))
        }
        (Ok(None), _) => {
            pass_over(step, frame, cx, Some(&"its `if` is false".into()));
            None
        }
        (Ok(Some(Some(name))), Some(written)) => {
            let sheet = cx.open_report(written, name);
            let own = Cx {
                sheet: &sheet,
                rows: Some(&sheet.rows),
                phase: jaunt_events::Phase::Steps,
                tentative: false,
                pass: None,
                ..cx
            };
            let ran = Box::pin(work(step, frame, own)).await;
            if let Some(End::Skipped(reason)) = ran.end {
                locked(&sheet.marks).skipped = Some(reason);
            }
            locked(&cx.sheet.marks).has_reported = true;
            let failed_report = ran.failed_report.max(ran.failed.map(|failed| failed.cause));
            // The failure counts in the report, but a timeout around it has run out for the steps outside too.
            let overdue = cx.overdue().map(|why| Failed::at(&step.place, why, Cause::Miss));
            let failed = overdue.map(|failed| list_failure(step, frame, cx, failed, Status::Fail));
            Some(Ran { failed, failed_report, end: None, ..ran })
        }
        _ => Some(work(step, frame, cx).await),
    }
}

async fn work(step: &Step, frame: &mut Frame, cx: Cx<'_>) -> Ran {
    let (started, by_children) = (Instant::now(), is_listed_by_children(step));
    // Named before it runs: its captures may replace what the name reads.
    let given_name = step.name.as_ref().map(|_| name(step, frame, cx, None));
    let label = given_name.as_deref().unwrap_or(&step.written);
    if cx.session.run.interest.every_step && !by_children {
        cx.session.doing(Some(label));
    }
    if step.stopwatch == Some(Stopwatch::Start) {
        locked(&cx.sheet.marks).stopwatch = Some(started);
    }
    let before = step.renew.as_ref().and(cx.book.journal.as_ref()).map(|_| frame.clone());
    let (inner, mut tries) = (Cx { rows: cx.rows.filter(|_| by_children), ..cx }, Vec::<Try>::new());
    let tried = async {
        match &step.poll {
            Some(poll) => Box::pin(poll::run(step, poll, label, frame, inner, &mut tries)).await,
            None => attempt::run(step, label, frame, inner).await.judge(step, frame, inner),
        }
    };
    let mut ran = AssertUnwindSafe(tried).catch_unwind().await.unwrap_or_else(|panic| Ran {
        effects: Effects::UNKNOWN,
        ..Ran::failing(Failed::at(&step.place, panic_message(&*panic), Cause::Final))
    });
    // An action with a clean-up, or a group's `finally`, may finish after a timeout, but it does not pass.
    if ran.failed.is_none()
        && let Some(why) = cx.overdue()
    {
        ran.failed = Some(Failed::at(&step.place, why, Cause::Miss));
    }
    // The rows inside may say that the failure is ignored, which no longer holds once a timeout around it has run out.
    if let (Some(failed), Some(why)) = (&mut ran.failed, cx.ignoring.and_then(Cx::halted))
        && failed.is_listed
    {
        failed.add(&step.place, why);
        failed.is_listed = false;
    }
    frame.record(step, ran.failed.is_none(), ran.seen.clone());
    let detail = match step.detail.as_ref().map(|detail| detail.render_text(&cx.view(frame).after(step, &ran.seen))) {
        Some(Err(error)) if ran.failed.is_none() && ran.end.is_none() => {
            ran.failed = Some(error.into());
            None
        }
        rendered => rendered.and_then(Result::ok),
    };
    if let Some(failed) = &mut ran.failed {
        frame.record_failure(step, failed, ran.seen.clone());
        cx.note_failure();
        if !cx.tentative && !cx.is_ignoring() && cx.halted().is_none() {
            failed.notes.extend(Box::pin(act::evidence(step, frame, cx)).await);
        }
    } else {
        match (&step.id, &ran.end) {
            (Some(id), _) if ran.failed_report.is_some() => frame.set_standing(id, Standing::Failed),
            (Some(id), Some(End::Skipped(_))) => frame.set_standing(id, Standing::Skipped),
            _ => {}
        }
        if let (Some(recipe), Some(journal), Some(before)) = (&step.renew, &cx.book.journal, before) {
            journal.note_renewal(snapshot(recipe, &before, cx), renewed_values(step, &before, frame));
        }
        if step.stopwatch == Some(Stopwatch::Stop) {
            let mut marks = locked(&cx.sheet.marks);
            marks.elapsed = Some(marks.stopwatch.unwrap_or(cx.sheet.started).elapsed());
        }
    }
    let has_own_row = match &ran.failed {
        Some(failed) => !(by_children && failed.is_listed),
        None => cx.rows.is_some() && (!by_children || detail.is_some()),
    };
    if has_own_row {
        let name = given_name.unwrap_or_else(|| name(step, frame, cx, ran.seen.as_ref()));
        let row = row(name, detail.as_deref(), &ran, step);
        if let Some(failed) = &mut ran.failed {
            failed.misses.iter_mut().filter(|_| !by_children).for_each(|miss| miss.within.insert(0, row.name.clone()));
            failed.is_listed = cx.rows.is_some();
        }
        cx.list(Row { id: step.id.clone(), tries, ..row }, started);
    }
    ran
}

fn row(name: String, detail: Option<&str>, ran: &Ran, step: &Step) -> Row {
    let (status, detail) = match (&ran.failed, &ran.end, detail) {
        (Some(failed), _, detail) => {
            let mut row = Row::failing(name, failed);
            if let Some(detail) = detail.filter(|detail| !detail.is_empty()) {
                row.detail = format!("{}\n{detail}", row.detail);
                row.notes.insert(0, jaunt_action::Note::new("detail", detail));
            }
            return row;
        }
        (_, Some(End::Skipped(reason)), _) if matches!(step.body, Body::Skip(_)) => {
            (Status::Skipped, reason.to_string())
        }
        (.., Some(detail)) => (Status::Pass, detail.to_owned()),
        _ => (Status::Pass, ran.seen.as_ref().map(|seen| seen.summary()).unwrap_or_default()),
    };
    let notes = ran.seen.as_ref().map(|seen| seen.attachments()).unwrap_or_default();
    Row { name, status, detail, notes, ok: true, ran: true, ..Row::default() }
}
