//! One try of a step: register its clean-up, do its work, and capture.

use std::time::Duration;

use jaunt_check::plan::{Body, Flow, Step};
use jaunt_eval::{Error, Map, Result, Template, Text, Value};
use jaunt_spec::Period;
use jaunt_spec::model::OnFail;

use super::frame::Slot;
use super::tried::Tried;
use super::undo::{self, Role};
use super::verdict::{Cause, End, Ran};
use super::{Cx, Deadline, Failed, Frame, PendingFinally, View, act, block, cleanup};

/// Between two readings of a page.
const FIRST_PAUSE: Duration = Duration::from_millis(4);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub async fn run(step: &Step, label: &str, frame: &mut Frame, cx: Cx<'_>) -> Tried {
    let registered = step.cleanup.as_ref().map(|steps| cleanup::register(step, steps, label, frame, cx));
    let registered = match registered.transpose() {
        Ok(registered) => registered,
        Err(why) => return Ran::failing(Failed::at(&step.place, why, Cause::Final)).into(),
    };
    let inner = match &registered {
        Some(registered) => Cx { undo: Some(&registered.undo), shielded: true, ..cx },
        None => cx,
    };
    let mut tried = work(step, label, frame, inner).await.unwrap_or_else(|error| Ran::failing(error).into());
    // A poll acts anew on each try instead.
    match tried.watched.is_some() && step.poll.is_none() {
        true => tried = Box::pin(watch(step, tried, frame, inner)).await,
        false => capture(step, &mut tried, frame, cx),
    }
    frame.record(step, tried.ran.failed.is_none() && tried.troubles.is_empty(), tried.ran.seen.clone());
    undo::update_after_try(step, frame, inner);
    if let Some(registered) = &registered {
        registered.complete(step, tried.ran.effects, frame, cx);
    }
    if let Some(journal) = &cx.book.journal {
        journal.conceal_new_secrets();
    }
    if let Some(seen) =
        tried.ran.seen.as_ref().filter(|_| cx.session.run.interest.exchanges && matches!(step.body, Body::Action(_)))
    {
        let name = if step.name.is_some() { None } else { seen.label() };
        cx.show_exchange(name.as_deref().unwrap_or(label), &seen.notes(true));
    }
    tried
}

/// Captures from a result that may change, reading it again until the step would pass or its time is up.
async fn watch(step: &Step, mut tried: Tried, frame: &mut Frame, cx: Cx<'_>) -> Tried {
    let (before, mut pause) = (frame.variables.clone(), FIRST_PAUSE);
    loop {
        capture(step, &mut tried, frame, cx);
        let is_hopeful = tried.ran.failed.is_none()
            && tried.unexpected(step, &tried.view(step, frame, cx)).all(|trouble| trouble.may_pass)
            && !tried.misses(step, frame, cx).is_empty();
        let again = if is_hopeful { act::observe(step, &tried, pause, frame, cx).await } else { None };
        let Some(again) = again else { return tried };
        (tried, frame.variables, pause) = (again, before.clone(), LONGEST_PAUSE.min(pause * 3 / 2));
    }
}

async fn work(step: &Step, label: &str, frame: &mut Frame, cx: Cx<'_>) -> Result<Tried> {
    let timeout: Option<Period> =
        step.timeout.as_ref().map(|timeout| timeout.read("timeout", &cx.view(frame))).transpose()?;
    let timed = cx.within(timeout.map(|after| Deadline::new(after, "step")));
    // On a loop, `keep_going` is about its passes.
    let default = if step.keep_going && step.looping.is_none() { OnFail::Continue } else { OnFail::Stop };
    let mut ran = match &step.body {
        Body::Action(invocation) => return act::perform(invocation, step, timeout, frame, cx).await,
        Body::Check => Ran::default(),
        Body::Set(assignments) => assign(assignments, frame, cx).map(|()| Ran::default())?,
        Body::Fail(message) => {
            Ran::failing(Failed::at(&message.place, message.render_text(&cx.view(frame))?, Cause::Miss))
        }
        Body::Skip(reason) => Ran { end: Some(End::Skipped(reason.render_text(&cx.view(frame))?)), ..Ran::default() },
        Body::Sleep(period) => {
            let period: Period = period.read("sleep", &cx.view(frame))?;
            cx.session.doing(Some(&format!("{label}: sleeping for {period}")));
            let slept = timed.wait(period.0).await;
            cx.session.doing(None);
            slept.map_or_else(|why| Ran::failing(Failed::at(&step.place, why, Cause::Miss)), |_| Ran::default())
        }
        Body::Group { steps, finally } => {
            let finally = PendingFinally::register(finally.as_deref(), Role::GroupFinally, frame, cx);
            let finally = finally.map_err(|why| Error::wrong(why).at(&step.place))?;
            let mut ran = block(steps, frame, finally.watching(timed), default).await;
            let last = ran.effects.last;
            ran.absorb(Box::pin(finally.run(frame, cx)).await);
            // The group's own captures come from its steps, whatever `finally` sent after them.
            ran.effects.last = last;
            return Ok(ran.into());
        }
        Body::Use { flow, with } => {
            let mut inputs = Map::with_capacity(with.len());
            for (name, template) in with {
                inputs.set(name.clone(), render_variable(name, template, frame, cx)?);
            }
            run_flow(flow, &inputs, frame.for_flow(), Cx { undo: None, ..timed }, default).await?
        }
    };
    if timeout.is_some()
        && ran.failed.is_none()
        && let Some(why) = timed.overdue()
    {
        ran.failed = Some(Failed::at(&step.place, why, Cause::Miss));
    }
    Ok(ran.into())
}

/// Its outputs are in `seen`: after a failure, those that have a value.
pub async fn run_flow(flow: &Flow, inputs: &Map, mut frame: Frame, cx: Cx<'_>, default: OnFail) -> Result<Ran> {
    for (name, fallback) in &flow.inputs {
        let value = match (inputs.get(name), fallback) {
            (None, Some(fallback)) => render_variable(name, fallback, &frame, cx)?,
            (given, _) => given.cloned().unwrap_or_default(),
        };
        frame.put(name, Slot::Set(value, None));
    }
    let mut ran = block(&flow.steps, &mut frame, cx, default).await;
    let mut outputs = Map::default();
    for (name, output) in &flow.outputs {
        match render_variable(name, output, &frame, cx) {
            Ok(value) => outputs.set(name.clone(), value),
            Err(error) if ran.failed.is_none() && ran.end.is_none() => {
                ran.failed = Some(Failed::of(vec![error.about(&format!("the output `{name}`")).into()], Cause::Miss));
            }
            Err(_) => {}
        }
    }
    Ok(Ran { seen: Some(std::sync::Arc::new(Value::from(outputs))), ..ran })
}

/// Works out the value of a variable, an input or an output, and learns the secrets in it.
fn render_variable(name: &str, template: &Template, frame: &Frame, cx: Cx) -> Result<Value> {
    let value = template.render_for_variable(&cx.view(frame))?;
    template.notice_secrets(name, &value, &cx.session.run.secrets);
    Ok(value)
}

pub fn assign(assignments: &[(Text, Template)], frame: &mut Frame, cx: Cx) -> Result<()> {
    for (name, template) in assignments {
        let addition = render_addition(name, template, frame, cx)?;
        let is_addition = addition.is_some();
        let value = addition.map_or_else(|| render_variable(name, template, frame, cx), Ok)?;
        let limits = &cx.session.limits;
        if value.nests_deeper_than(2 * limits.nesting()) {
            return Err(Error::wrong(limits.too_deep()).at(&template.place));
        }
        match is_addition.then(|| frame.variables.get_mut(name)).flatten() {
            Some(slot) => slot.grow(&value, &template.place),
            None => _ = frame.set(name, value, &template.place),
        }
    }
    Ok(())
}

/// What an assignment such as `seen: ${{ seen + [item] }}` adds to its variable, which then need not be copied.
fn render_addition(name: &str, template: &Template, frame: &Frame, cx: Cx) -> Result<Option<Value>> {
    let Some(held) = frame.variables.get(name).and_then(Slot::growable) else { return Ok(None) };
    let addition = template.render_addition(name, held, &cx.view(frame))?;
    Ok(addition.inspect(|addition| template.notice_secrets(name, addition, &cx.session.run.secrets)))
}

fn capture(step: &Step, tried: &mut Tried, frame: &mut Frame, cx: Cx) {
    let doubtful = tried.ran.effects.may_have_happened();
    for capture in &step.capture {
        let earlier = match capture.replaces {
            true => frame.value(&capture.name).cloned(),
            false => cx.interpreter.globals.get(&capture.name).and_then(|global| global.clone().ok()),
        };
        tried.earlier.extend(earlier.map(|value| (capture.name.clone(), value)));
    }
    // A group's captures read what its steps set, which may go by the same names.
    for capture in step.capture.iter().filter(|capture| !capture.subject.starts_with(&capture.name)) {
        frame.put(&capture.name, Slot::Unfilled { doubtful });
    }
    for capture in &step.capture {
        let has_result = tried.ran.seen.is_some() || !matches!(step.body, Body::Action(_) | Body::Use { .. });
        let view = View { earlier: &tried.earlier, ..cx.view(frame).after(step, &tried.ran.seen) };
        match has_result.then(|| capture.subject.value(&view)) {
            Some(Ok(value)) => {
                if let Some(text) = value.as_str() {
                    cx.session.run.secrets.notice(&capture.name, text);
                }
                frame.set(&capture.name, value, &capture.subject.place);
            }
            unfilled => {
                tried.uncaptured.extend(
                    unfilled
                        .and_then(Result::err)
                        .map(|error| error.about(&format!("cannot capture `{}`", capture.name))),
                );
                frame.put(&capture.name, Slot::Unfilled { doubtful });
            }
        }
    }
}
