//! Performs one action: its arguments over the scenario's defaults, within its time.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jaunt_action::{Acting, Context, Note, Registered, locked};
use jaunt_check::plan::{Body, Invocation, Step};
use jaunt_eval::{Error, ErrorKind, Map, Result, Value};
use jaunt_spec::Period;
use tokio::time::Instant;

use super::tried::Tried;
use super::verdict::{Cause, Effects, End, Ran};
use super::{Cx, Deadline, Failed, Frame, View};

/// An action returns by its deadline with what it has seen. One that does not is cut off this much later.
const GRACE: Duration = Duration::from_secs(5);

pub async fn perform(
    invocation: &Invocation,
    step: &Step,
    timeout: Option<Period>,
    frame: &Frame,
    cx: Cx<'_>,
) -> Result<Tried> {
    let Invocation { action, arguments, prepared } = invocation;
    let view = cx.view(frame);
    let own = match arguments.render(&view)? {
        all @ Value::Map(_) => all,
        main => jaunt_eval::map! {action.description.main => main},
    };
    let (mut given, mut timeout) = (own.clone(), timeout);
    if let Some(Value::Map(defaults)) =
        action.description.family.map(|family| defaults(family, frame, cx)).transpose()?.flatten()
    {
        timeout = timeout.or(defaults.get("timeout").map(Value::read).transpose()?);
        given = over_defaults(&own, &defaults, action);
    }
    let timeout = timeout.unwrap_or(Period(action.description.timeout));
    let allowed = Deadline::new(timeout, "step");
    let context = Context { own: Some(&own), prepared: prepared.as_deref(), ..context(step, &view, allowed, cx) };
    let acting = action
        .perform(&given, &context)
        .map_err(|error| error.about(&format!("`{}`", action.description.name)).at(&arguments.place))?;
    if action.description.is_heavy {
        *locked(&cx.book.witness) = Some(action.clone());
    }
    let mut tried = finish(acting, step, allowed, cx).await;
    if tried.ran.effects.last == Some(true) && !action.description.only_reads {
        tried.ran.effects.any_write = true;
        cx.book.has_written.store(true, Ordering::Relaxed);
    }
    if let Some(why) = has_overrun(&tried, allowed) {
        tried.ran.failed = Some(Failed::at(&step.place, why, Cause::Miss));
    }
    Ok(tried)
}

/// Says so when the action went well but took longer than it may, as decoding a large body can make it.
/// An action that waited for its timeout has said so itself, and the step may expect that.
fn has_overrun(tried: &Tried, allowed: Deadline) -> Option<String> {
    let seen = tried.ran.seen.as_ref().filter(|_| Instant::now() > allowed.at)?;
    let has_said_so = !tried.troubles.is_empty() || matches!(seen.field("error"), Ok(Some(_)));
    (!has_said_so && !seen.may_change()).then(|| format!("timed out after {}", allowed.after))
}

/// Reads the result again after `pause`, without acting. Nothing when the step's time has run out.
pub async fn observe(step: &Step, tried: &Tried, pause: Duration, frame: &Frame, cx: Cx<'_>) -> Option<Tried> {
    let (Body::Action(invocation), Some(allowed), Some(seen)) = (&step.body, tried.watched, &tried.ran.seen) else {
        return None;
    };
    let now = Instant::now();
    (now < allowed.at).then_some(())?;
    cx.unless_halted(tokio::time::sleep_until(allowed.at.min(now + pause))).await.ok()?;
    let view = cx.view(frame);
    let context = context(step, &view, allowed, cx);
    let mut again = finish(invocation.action.observe(&**seen, &context)?, step, allowed, cx).await;
    again.ran.effects = tried.ran.effects;
    Some(again)
}

/// What the last heavy action can show of a failure. It is asked once.
pub async fn evidence(step: &Step, frame: &Frame, cx: Cx<'_>) -> Option<Note> {
    let witness = locked(&cx.book.witness).take()?;
    let view = cx.view(frame);
    let context = context(step, &view, Deadline::new(Period(GRACE), "step"), cx);
    cx.unless_halted(witness.after_failure(&context)?).await.ok()
}

fn context<'a>(step: &'a Step, view: &'a View<'a>, allowed: Deadline, cx: Cx<'a>) -> Context<'a> {
    Context {
        session: cx.session,
        scope: view,
        place: &step.place,
        timeout: allowed.after,
        deadline: allowed.at,
        given: cx.given,
        own: None,
        prepared: None,
        files: &**cx.sheet,
    }
}

async fn finish(acting: Acting<'_>, step: &Step, allowed: Deadline, cx: Cx<'_>) -> Tried {
    let patience = if cx.shielded { cx.finishing(cx.phase) } else { cx };
    let effects = |may_have_taken_effect| Effects { last: Some(may_have_taken_effect), any_write: false };
    let cut_off =
        |why: String| Ran { effects: effects(true), ..Ran::failing(Failed::at(&step.place, why, Cause::Lost)) };
    match patience.unless_halted(tokio::time::timeout_at(allowed.at + GRACE, cx.book.pace.wait(acting))).await {
        Err(why) => cut_off(why).into(),
        Ok(Err(_)) => cut_off(format!("timed out after {}", allowed.after)).into(),
        Ok(Ok(Err(refused))) => Ran {
            effects: effects(refused.after_sending),
            ..Ran::failing(Failed::at(&step.place, refused.message, Cause::Final))
        }
        .into(),
        Ok(Ok(Ok(outcome))) => {
            let watched = outcome.seen.may_change().then_some(allowed);
            let ran = Ran {
                end: outcome.is_last.then_some(End::Responded),
                effects: effects(!outcome.had_no_effect),
                seen: Some(outcome.seen),
                ..Ran::default()
            };
            Tried { troubles: outcome.troubles, lost: outcome.lost, watched, ..ran.into() }
        }
    }
}

/// The scenario's defaults for a family. One that reads a variable which a later step sets is left out until then.
pub fn defaults(family: &str, frame: &Frame, cx: Cx) -> Result<Option<Value>> {
    let Some((_, defaults)) = cx.book.defaults.iter().find(|(name, _)| name == family) else { return Ok(None) };
    let is_set_later = |error: &Error| matches!(error.kind(), ErrorKind::Unset(_));
    defaults.render_except(&cx.view(frame.scenario.as_deref().unwrap_or(frame)), &is_set_later).map(Some)
}

/// The step's own arguments win. Maps of text, such as headers, are joined name by name in any case.
fn over_defaults(own: &Value, defaults: &Map, action: &Registered) -> Value {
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
