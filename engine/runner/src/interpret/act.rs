//! Performs one action: its arguments over the scenario's defaults, within its time.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jaunt_action::{ActionFuture, Context, Note, RegisteredAction, locked};
use jaunt_check::plan::{Body, Invocation, Step};
use jaunt_eval::{Error, ErrorKind, Map, Result, Value};
use jaunt_spec::Period;
use tokio::time::Instant;

use super::attempt_result::AttemptResult;
use super::verdict::{Cause, Effects, End, StepOutcome};
use super::{Deadline, Frame, StepContext, StepFailure, View};

/// An action returns by its deadline with what it has seen. One that does not is cut off this much later.
const GRACE: Duration = Duration::from_secs(5);

pub async fn perform(
    invocation: &Invocation,
    step: &Step,
    timeout: Option<Period>,
    frame: &Frame,
    context: StepContext<'_>,
) -> Result<AttemptResult> {
    let Invocation { action, arguments, prepared } = invocation;
    let view = context.view(frame);
    let own = match arguments.render(&view)? {
        all @ Value::Map(_) => all,
        main => jaunt_eval::map! {action.description.main => main},
    };
    let mut given = own.clone();
    let mut timeout = timeout;
    if let Some(Value::Map(defaults)) =
        action.description.family.map(|family| defaults(family, frame, context)).transpose()?.flatten()
    {
        timeout = timeout.or(defaults.get("timeout").map(Value::read).transpose()?);
        given = over_defaults(&own, &defaults, action);
    }
    let timeout = timeout.unwrap_or(Period(action.description.timeout));
    let allowed = Deadline::new(timeout, "step");
    let action_context =
        Context { own: Some(&own), prepared: prepared.as_deref(), ..action_context(step, &view, allowed, context) };
    let action_future = action
        .perform(&given, &action_context)
        .map_err(|error| error.about(&format!("`{}`", action.description.name)).at(&arguments.place))?;
    if action.description.is_heavy {
        *locked(&context.state.evidence_source) = Some(action.clone());
    }
    let mut attempt = finish(action_future, step, allowed, context).await;
    if attempt.outcome.effects.last == Some(true) && !action.description.effects.only_reads() {
        attempt.outcome.effects.any_write = true;
        context.state.has_written.store(true, Ordering::Relaxed);
    }
    if let Some(why) = has_overrun(&attempt, allowed) {
        attempt.outcome.failed = Some(StepFailure::at(&step.place, why, Cause::Miss));
    }
    Ok(attempt)
}

/// Says so when the action went well but took longer than it may, as decoding a large body can make it.
/// An action that waited for its timeout has said so itself, and the step may expect that.
fn has_overrun(attempt: &AttemptResult, allowed: Deadline) -> Option<String> {
    let observation = attempt.outcome.observation.as_ref().filter(|_| Instant::now() > allowed.at)?;
    let has_said_so = !attempt.failures.is_empty() || matches!(observation.field("error"), Ok(Some(_)));
    (!has_said_so && !observation.may_change()).then(|| format!("timed out after {}", allowed.after))
}

/// Reads the result again after `pause`, without acting. Nothing when the step's time has run out.
pub async fn observe(
    step: &Step,
    attempt: &AttemptResult,
    pause: Duration,
    frame: &Frame,
    context: StepContext<'_>,
) -> Option<AttemptResult> {
    let (Body::Action(invocation), Some(allowed), Some(observation)) =
        (&step.body, attempt.watched, &attempt.outcome.observation)
    else {
        return None;
    };
    let now = Instant::now();
    (now < allowed.at).then_some(())?;
    context.unless_halted(tokio::time::sleep_until(allowed.at.min(now + pause))).await.ok()?;
    let view = context.view(frame);
    let action_context = action_context(step, &view, allowed, context);
    let mut again = finish(invocation.action.observe(&**observation, &action_context)?, step, allowed, context).await;
    again.outcome.effects = attempt.outcome.effects;
    Some(again)
}

/// What the last heavy action can show of a failure. It is asked once.
pub async fn evidence(step: &Step, frame: &Frame, context: StepContext<'_>) -> Option<Note> {
    let evidence_source = locked(&context.state.evidence_source).take()?;
    let view = context.view(frame);
    let action_context = action_context(step, &view, Deadline::new(Period(GRACE), "step"), context);
    context.unless_halted(evidence_source.after_failure(&action_context)?).await.ok()
}

fn action_context<'a>(step: &'a Step, view: &'a View<'a>, allowed: Deadline, context: StepContext<'a>) -> Context<'a> {
    Context {
        session: context.session,
        scope: view,
        place: &step.place,
        timeout: allowed.after,
        deadline: allowed.at,
        given: context.given,
        own: None,
        prepared: None,
        files: &**context.result_builder,
    }
}

async fn finish(
    action_future: ActionFuture<'_>,
    step: &Step,
    allowed: Deadline,
    context: StepContext<'_>,
) -> AttemptResult {
    let patience = if context.shielded { context.finishing(context.phase) } else { context };
    let effects = |may_have_taken_effect| Effects { last: Some(may_have_taken_effect), any_write: false };
    let cut_off = |why: String| StepOutcome {
        effects: effects(true),
        ..StepOutcome::failing(StepFailure::at(&step.place, why, Cause::NoAnswer))
    };
    match patience
        .unless_halted(tokio::time::timeout_at(allowed.at + GRACE, context.state.pace.wait(action_future)))
        .await
    {
        Err(why) => cut_off(why).into(),
        Ok(Err(_)) => cut_off(format!("timed out after {}", allowed.after)).into(),
        Ok(Ok(Err(refused))) => StepOutcome {
            effects: effects(refused.after_sending),
            ..StepOutcome::failing(StepFailure::at(&step.place, refused.message, Cause::Final))
        }
        .into(),
        Ok(Ok(Ok(action_outcome))) => {
            let watched = action_outcome.observation.may_change().then_some(allowed);
            let outcome = StepOutcome {
                end: action_outcome.is_last.then_some(End::Responded),
                effects: effects(!action_outcome.had_no_effect),
                observation: Some(action_outcome.observation),
                ..StepOutcome::default()
            };
            AttemptResult { failures: action_outcome.failures, lost: action_outcome.lost, watched, ..outcome.into() }
        }
    }
}

/// The scenario's defaults for a family. One that reads a variable which a later step sets is left out until then.
pub fn defaults(family: &str, frame: &Frame, context: StepContext) -> Result<Option<Value>> {
    let Some((_, defaults)) = context.state.defaults.iter().find(|(name, _)| name == family) else { return Ok(None) };
    let is_set_later = |error: &Error| matches!(error.kind(), ErrorKind::Unset(_));
    defaults.render_except(&context.view(frame.scenario.as_deref().unwrap_or(frame)), &is_set_later).map(Some)
}

/// The step's own arguments win. Maps of text, such as headers, are joined name by name in any case.
fn over_defaults(own: &Value, defaults: &Map, action: &RegisteredAction) -> Value {
    let rivals =
        |key: &str| action.description.exclusive.iter().find(|group| group.contains(&key)).copied().unwrap_or_default();
    let mut all = own.as_map().cloned().unwrap_or_default();
    for (key, default) in defaults.iter().filter(|(key, _)| action.shape().keys().any(|known| known == *key)) {
        match (all.get_mut(key), default) {
            (None, _) if rivals(key).iter().all(|rival| own.get(rival).is_none()) => all.set(key.clone(), default),
            (Some(Value::Map(given)), Value::Map(default)) if rivals(key).is_empty() => {
                let absent: Vec<_> = default
                    .iter()
                    .filter(|(name, _)| given.keys().all(|own| !own.eq_ignore_ascii_case(name)))
                    .collect();
                Arc::make_mut(given).extend(absent.into_iter().map(|(name, value)| (name.clone(), value.clone())));
            }
            _ => {}
        }
    }
    all.into()
}
