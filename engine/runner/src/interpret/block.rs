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
use super::verdict::{Cause, Effects, End, StepOutcome, panic_message};
use super::{Frame, StepContext, StepFailure, StepRow, looping, pass, undo};

/// `default` is the `on_fail` of steps that give none.
pub fn block<'a>(
    steps: &'a [Step],
    frame: &'a mut Frame,
    context: StepContext<'a>,
    default: OnFail,
) -> BoxFuture<'a, StepOutcome> {
    top_level(steps, &[], frame, context, default)
}

pub fn top_level<'a>(
    steps: &'a [Step],
    after_each: &'a [Step],
    frame: &'a mut Frame,
    context: StepContext<'a>,
    default: OnFail,
) -> BoxFuture<'a, StepOutcome> {
    let running = AssertUnwindSafe(in_order(steps, after_each, frame, context, default)).catch_unwind();
    running.map(move |ended| ended.unwrap_or_else(|panic| list_panic(&*panic, context))).boxed()
}

/// Lists a panic as a failure, so that clean-ups and `finally` still run. A step catches those of its own work; this
/// is for the rest, such as a plugin that panics in an `if` or a name.
pub async fn despite_panic(work: impl Future<Output = StepOutcome>, context: StepContext<'_>) -> StepOutcome {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| list_panic(&*panic, context))
}

fn list_panic(panic: &(dyn std::any::Any + Send), context: StepContext) -> StepOutcome {
    let mut failed = StepFailure::of(vec![Error::wrong(panic_message(panic)).into()], Cause::Final);
    context.note_failure();
    context.list(StepRow::failing("A panic", &failed), Instant::now());
    failed.is_listed = context.rows.is_some();
    StepOutcome { effects: Effects::UNKNOWN, ..StepOutcome::failing(failed) }
}

async fn in_order(
    steps: &[Step],
    after_each: &[Step],
    frame: &mut Frame,
    context: StepContext<'_>,
    default: OnFail,
) -> StepOutcome {
    let mut outcome = StepOutcome::default();
    let mut stopped = false;
    for step in steps {
        match &outcome.end {
            Some(End::Responded) => break,
            Some(End::Skipped(reason)) => pass_over(step, frame, context, Some(reason)),
            None if stopped && (step.needs.is_empty() || context.halted().is_some()) => {
                pass_over(step, frame, context, None)
            }
            None => {
                let on_fail = step.on_fail.unwrap_or(default);
                let ignoring = context.ignoring.or((on_fail == OnFail::Ignore).then_some(&context));
                let Some(one) = one_step(step, frame, StepContext { ignoring, ..context }, on_fail).await else {
                    continue;
                };
                // The step's verdict is final only now, and a clean-up around it may read that.
                if step.id.is_some() {
                    undo::update(|_| false, frame, context);
                }
                stopped |= one.failed.is_some() && (on_fail == OnFail::Stop || context.halted().is_some());
                outcome.add_later(one);
                if !after_each.is_empty() && context.halted().is_none() {
                    let after =
                        block(after_each, frame, StepContext { phase: Phase::AfterEach, ..context }, OnFail::Stop)
                            .await;
                    stopped |= after.failed.is_some();
                    outcome.add_later(after);
                }
            }
        }
    }
    // To a poll around this block, data that was not there is one more miss: its next try fetches it anew.
    if let Some(failed) = outcome.failed.as_mut().filter(|failed| failed.cause == Cause::MissingData && steps.len() > 1)
    {
        failed.cause = Cause::Miss;
    }
    outcome
}

/// Nothing when its `if` is false.
async fn one_step(step: &Step, frame: &mut Frame, context: StepContext<'_>, on_fail: OnFail) -> Option<StepOutcome> {
    let unmet = || step.needs.iter().find(|id| frame.standing(id) != Some(Standing::Passed));
    let mut outcome = match (context.halted(), unmet(), &step.looping) {
        (Some(why), ..) => not_reached(step, frame, context, &why),
        (_, Some(id), _) => not_reached(step, frame, context, &format!("it needs `{id}`, which did not pass")),
        (.., Some(looping)) => Box::pin(looping::run(step, looping, frame, context, on_fail)).await,
        (.., None) => pass::run(step, frame, context).await?,
    };
    if on_fail == OnFail::Ignore && context.halted().is_none() {
        outcome.failed = None;
        outcome.failed_report = None;
    }
    Some(outcome)
}

fn not_reached(step: &Step, frame: &mut Frame, context: StepContext, why: &str) -> StepOutcome {
    let failed = StepFailure::at(&step.place, format!("not reached: {why}"), Cause::Miss);
    frame.record(step, false, None);
    forget_nested_results(step, frame);
    if let Some(written) = step.report.as_ref().filter(|_| context.halted().is_none()) {
        let result_builder = context.open_report(written, written.sketch(&context.view(frame)));
        let own = StepContext {
            result_builder: &result_builder,
            rows: Some(&result_builder.rows),
            phase: Phase::Steps,
            ..context
        };
        pass::list_failure(step, frame, own, failed, Status::NotReached);
        return StepOutcome { failed_report: Some(Cause::Miss), ..StepOutcome::default() };
    }
    StepOutcome::failing(pass::list_failure(step, frame, context, failed, Status::NotReached))
}

/// For a step that fails before it starts: what the steps inside it gave in an earlier pass must not count now.
pub fn forget_nested_results(step: &Step, frame: &mut Frame) {
    step.nested().into_iter().for_each(|inner| frame.record(inner, false, None));
}

/// Notes a step that does not run: skipped for a reason, or else not reached.
pub fn pass_over(step: &Step, frame: &mut Frame, context: StepContext, skipped: Option<&Text>) {
    frame.record(step, false, None);
    if let Some(id) = step.id.as_ref().filter(|_| skipped.is_some()) {
        frame.set_standing(id, Standing::Skipped);
    }
    if let Some((reason, written)) = skipped.zip(step.report.as_ref()) {
        let result_builder = context.open_report(written, written.sketch(&context.view(frame)));
        locked(&result_builder.details).skipped = Some(reason.clone());
    }
    let by_children = pass::is_listed_by_children(step) && step.report.is_none();
    let inner = StepContext { rows: context.rows.filter(|_| by_children), ..context };
    match &step.body {
        Body::Group { .. } => step.children().for_each(|child| pass_over(child, frame, inner, skipped)),
        Body::Use { flow, .. } if inner.rows.is_some() || !flow.needs.reports.is_empty() => {
            let mut unused = Frame::default();
            flow.steps.iter().for_each(|child| pass_over(child, &mut unused, inner, skipped));
        }
        _ => {}
    }
    if context.rows.is_some() && !by_children && step.report.is_none() {
        let status = if skipped.is_some() { Status::Skipped } else { Status::NotReached };
        let name = pass::name(step, frame, context, None);
        let detail = skipped.map(Text::to_string).unwrap_or_default();
        context.list(
            StepRow { name, detail, status, ok: true, id: step.id.clone(), ..StepRow::default() },
            Instant::now(),
        );
    }
}
