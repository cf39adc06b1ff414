//! Steps in sequence: what runs after a failure, and what is passed over.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use jaunt_action::{BoxFuture, locked};
use jaunt_check::plan::{Body, Step};
use jaunt_eval::{Error, Text};
use jaunt_events::{Phase, Status};
use jaunt_spec::model::OnFail;
use tokio::time::Instant;

use super::frame::Standing;
use super::verdict::{Cause, Effects, End, Ran, panic_message};
use super::{Cx, Failed, Frame, Row, looping, pass, undo};

/// `default` is the `on_fail` of steps that give none.
pub fn block<'a>(steps: &'a [Step], frame: &'a mut Frame, cx: Cx<'a>, default: OnFail) -> BoxFuture<'a, Ran> {
    top_level(steps, &[], frame, cx, default)
}

pub fn top_level<'a>(
    steps: &'a [Step],
    after_each: &'a [Step],
    frame: &'a mut Frame,
    cx: Cx<'a>,
    default: OnFail,
) -> BoxFuture<'a, Ran> {
    let running = AssertUnwindSafe(in_order(steps, after_each, frame, cx, default)).catch_unwind();
    running.map(move |ended| ended.unwrap_or_else(|panic| list_panic(&*panic, cx))).boxed()
}

/// Lists a panic as a failure, so that clean-ups and `finally` still run. A step catches those of its own work; this
/// is for the rest, such as a plugin that panics in an `if` or a name.
pub async fn despite_panic(work: impl Future<Output = Ran>, cx: Cx<'_>) -> Ran {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| list_panic(&*panic, cx))
}

fn list_panic(panic: &(dyn std::any::Any + Send), cx: Cx) -> Ran {
    let mut failed = Failed::of(vec![Error::wrong(panic_message(panic)).into()], Cause::Final);
    cx.note_failure();
    cx.list(Row::failing("A panic", &failed), Instant::now());
    failed.is_listed = cx.rows.is_some();
    Ran { effects: Effects::UNKNOWN, ..Ran::failing(failed) }
}

async fn in_order(steps: &[Step], after_each: &[Step], frame: &mut Frame, cx: Cx<'_>, default: OnFail) -> Ran {
    let mut ran = Ran::default();
    let mut stopped = false;
    for step in steps {
        match &ran.end {
            Some(End::Responded) => break,
            Some(End::Skipped(reason)) => pass_over(step, frame, cx, Some(reason)),
            None if stopped && (step.needs.is_empty() || cx.halted().is_some()) => pass_over(step, frame, cx, None),
            None => {
                let on_fail = step.on_fail.unwrap_or(default);
                let ignoring = cx.ignoring.or((on_fail == OnFail::Ignore).then_some(&cx));
                let Some(one) = one_step(step, frame, Cx { ignoring, ..cx }, on_fail).await else { continue };
                // The step's verdict is final only now, and a clean-up around it may read that.
                if step.id.is_some() {
                    undo::update(|_| false, frame, cx);
                }
                stopped |= one.failed.is_some() && (on_fail == OnFail::Stop || cx.halted().is_some());
                ran.absorb(one);
                if !after_each.is_empty() && cx.halted().is_none() {
                    let after = block(after_each, frame, Cx { phase: Phase::AfterEach, ..cx }, OnFail::Stop).await;
                    stopped |= after.failed.is_some();
                    ran.absorb(after);
                }
            }
        }
    }
    // To a poll around this block, data that was not there is one more miss: its next try fetches it anew.
    if let Some(failed) = ran.failed.as_mut().filter(|failed| failed.cause == Cause::Unrendered && steps.len() > 1) {
        failed.cause = Cause::Miss;
    }
    ran
}

/// Nothing when its `if` is false.
async fn one_step(step: &Step, frame: &mut Frame, cx: Cx<'_>, on_fail: OnFail) -> Option<Ran> {
    let unmet = || step.needs.iter().find(|id| frame.standing(id) != Some(Standing::Passed));
    let mut ran = match (cx.halted(), unmet(), &step.looping) {
        (Some(why), ..) => not_reached(step, frame, cx, &why),
        (_, Some(id), _) => not_reached(step, frame, cx, &format!("it needs `{id}`, which did not pass")),
        (.., Some(looping)) => Box::pin(looping::run(step, looping, frame, cx, on_fail)).await,
        (.., None) => pass::run(step, frame, cx).await?,
    };
    if on_fail == OnFail::Ignore && cx.halted().is_none() {
        ran.failed = None;
        ran.failed_report = None;
    }
    Some(ran)
}

fn not_reached(step: &Step, frame: &mut Frame, cx: Cx, why: &str) -> Ran {
    let failed = Failed::at(&step.place, format!("not reached: {why}"), Cause::Miss);
    frame.record(step, false, None);
    forget_nested_results(step, frame);
    if let Some(written) = step.report.as_ref().filter(|_| cx.halted().is_none()) {
        let sheet = cx.open_report(written, written.sketch(&cx.view(frame)));
        let own = Cx { sheet: &sheet, rows: Some(&sheet.rows), phase: Phase::Steps, ..cx };
        pass::list_failure(step, frame, own, failed, Status::NotReached);
        return Ran { failed_report: Some(Cause::Miss), ..Ran::default() };
    }
    Ran::failing(pass::list_failure(step, frame, cx, failed, Status::NotReached))
}

/// For a step that fails before it starts: what the steps inside it gave in an earlier pass must not count now.
pub fn forget_nested_results(step: &Step, frame: &mut Frame) {
    step.nested().into_iter().for_each(|inner| frame.record(inner, false, None));
}

/// Notes a step that does not run: skipped for a reason, or else not reached.
pub fn pass_over(step: &Step, frame: &mut Frame, cx: Cx, skipped: Option<&Text>) {
    frame.record(step, false, None);
    if let Some(id) = step.id.as_ref().filter(|_| skipped.is_some()) {
        frame.set_standing(id, Standing::Skipped);
    }
    if let Some((reason, written)) = skipped.zip(step.report.as_ref()) {
        let sheet = cx.open_report(written, written.sketch(&cx.view(frame)));
        locked(&sheet.marks).skipped = Some(reason.clone());
    }
    let by_children = pass::is_listed_by_children(step) && step.report.is_none();
    let inner = Cx { rows: cx.rows.filter(|_| by_children), ..cx };
    match &step.body {
        Body::Group { .. } => step.children().for_each(|child| pass_over(child, frame, inner, skipped)),
        Body::Use { flow, .. } if inner.rows.is_some() || !flow.needs.reports.is_empty() => {
            let mut unused = Frame::default();
            flow.steps.iter().for_each(|child| pass_over(child, &mut unused, inner, skipped));
        }
        _ => {}
    }
    if cx.rows.is_some() && !by_children && step.report.is_none() {
        let status = if skipped.is_some() { Status::Skipped } else { Status::NotReached };
        let (name, detail) = (pass::name(step, frame, cx, None), skipped.map(Text::to_string).unwrap_or_default());
        cx.list(Row { name, detail, status, ok: true, id: step.id.clone(), ..Row::default() }, Instant::now());
    }
}
