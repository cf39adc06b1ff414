//! Clean-ups: owed as a try starts, and paid when the scenario ends.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use jaunt_eval::{Error, Text};
use jaunt_events::{Phase, Status};
use jaunt_spec::model::OnFail;

use super::frame::Slot;
use super::verdict::{Cause, Ran, panic_message};
use super::{Cx, Failed, Frame, Row, Sheet, block};
use crate::locked;
use crate::plan::{Body, Cleanup, Step};

#[derive(Clone)]
pub struct Debt {
    /// The name of the step that owes it.
    pub owner: String,
    cleanup: Arc<Cleanup>,
    /// The variables as the try has left them so far.
    frame: Frame,
    /// What the steps inside a group capture, and have not yet in this try.
    awaited: Vec<Text>,
    sheet: Arc<Sheet>,
    /// Whether the try surely changed nothing.
    was_refused: bool,
}

/// Gives the debt's place among the others. Nothing is sent unless the journal has it.
pub fn owe(step: &Step, cleanup: &Arc<Cleanup>, owner: &str, frame: &Frame, cx: Cx) -> Result<usize, String> {
    let mut frame = frame.clone();
    // What these names hold now belongs to an earlier step or pass.
    for capture in &step.capture {
        frame.put(&capture.name, Slot::Unfilled { doubtful: true });
    }
    let awaited = captured_inside(step);
    awaited
        .iter()
        .filter(|name| step.capture.iter().all(|own| own.name != **name))
        .for_each(|name| frame.restore(name, None));
    frame.record(&step.id, false, None);
    let mut debts = locked(&cx.book.debts);
    if let Some(journal) = &cx.book.journal {
        journal.owe(debts.len(), owner, &cleanup.recipe, &frame, cx)?;
    }
    debts.push(Debt {
        owner: owner.to_owned(),
        cleanup: cleanup.clone(),
        frame,
        awaited,
        sheet: cx.sheet.clone(),
        was_refused: false,
    });
    Ok(debts.len() - 1)
}

/// A flow's variables are its own, so only groups are looked into.
fn captured_inside(step: &Step) -> Vec<Text> {
    let inner = step.children().filter(|_| matches!(step.body, Body::Group { .. }));
    let names = |child: &Step| {
        child.capture.iter().map(|capture| capture.name.clone()).chain(captured_inside(child)).collect::<Vec<_>>()
    };
    inner.flat_map(names).collect()
}

/// Brings the open debts up to date with the frame, as `step` has left it.
pub fn update(step: &Step, frame: &Frame, cx: Cx) {
    let assigned: &[_] = if let Body::Set(assignments) = &step.body { assignments } else { &[] };
    let is_filled = |name: &Text| {
        step.capture.iter().any(|capture| capture.name == *name) || assigned.iter().any(|(own, _)| own == name)
    };
    for owing in std::iter::successors(cx.owing, |owing| owing.outer) {
        let Debt { owner, cleanup, frame: owed, awaited, .. } = &mut locked(&cx.book.debts)[owing.debt];
        awaited.retain(|name| !is_filled(name));
        *owed = frame.clone();
        awaited.iter().for_each(|name| owed.restore(name, None));
        if let Some(Err(why)) =
            cx.book.journal.as_ref().map(|journal| journal.owe(owing.debt, owner, &cleanup.recipe, owed, cx))
        {
            cx.session.run.notice(&why);
        }
    }
}

pub fn close(debt: usize, had_effect: Option<bool>, cx: Cx) {
    let owed = &mut locked(&cx.book.debts)[debt];
    owed.was_refused = had_effect != Some(true);
    let lacks = |read: &Arc<jaunt_eval::Read>| {
        matches!(owed.frame.variables.get(read.root()), Some(Slot::Unfilled { doubtful: false }))
    };
    if let Some(journal) =
        cx.book.journal.as_ref().filter(|_| owed.was_refused && owed.cleanup.recipe.reads.iter().any(lacks))
    {
        journal.settle(debt);
    }
}

/// Lists a panic as a failure, so that what is owed is still paid. A step catches those of its own work; this is for
/// the rest, such as a plugin that panics in an `if` or a name.
pub async fn despite_panic(steps: impl Future<Output = Ran>, cx: Cx<'_>) -> Ran {
    AssertUnwindSafe(steps).catch_unwind().await.unwrap_or_else(|panic| {
        let mut failed = Failed::of(vec![Error::wrong(panic_message(&*panic)).into()], Cause::Final);
        cx.note_failure();
        cx.list(Row::failing("A panic", &failed), tokio::time::Instant::now());
        failed.is_listed = true;
        Ran::failing(failed)
    })
}

/// Pays every debt after the first `paid`, last in first out, those that paying runs up included.
pub async fn settle_debts(cx: Cx<'_>, mut paid: usize) {
    loop {
        let unpaid: Vec<_> = locked(&cx.book.debts).iter().cloned().enumerate().skip(paid).collect();
        if unpaid.is_empty() {
            return;
        }
        paid += unpaid.len();
        for (at, debt) in unpaid.into_iter().rev() {
            let own = Cx { sheet: &debt.sheet, rows: Some(&debt.sheet.rows), ..cx };
            if repay(
                &debt.cleanup.steps,
                &debt.cleanup.recipe.variables(),
                &debt.owner,
                debt.frame,
                debt.was_refused,
                own,
            )
            .await
            {
                cx.book.journal.as_ref().inspect(|journal| journal.settle(at));
            }
        }
    }
}

/// Runs one clean-up, every step of it, and tells whether nothing is left.
/// `reads` are the variables that it reads.
pub async fn repay(
    steps: &[Step],
    reads: &[Text],
    owner: &str,
    mut frame: Frame,
    was_refused: bool,
    cx: Cx<'_>,
) -> bool {
    let (cx, mut all_done) = (cx.finishing(Phase::Cleanup), true);
    for step in steps {
        let (rows, had_failed) =
            (Mutex::<Vec<Row>>::default(), cx.sheet.has_failed.load(std::sync::atomic::Ordering::Relaxed));
        let own = Cx { rows: Some(&rows), ..cx };
        let ran = despite_panic(block(std::slice::from_ref(step), &mut frame, own, OnFail::Continue), own).await;
        let mut rows = std::mem::take(&mut *locked(&rows));
        if let Some(failed) = ran.failed {
            let lacked = failed.lacked.as_ref().map(|name| (name, frame.variables.get(name)));
            let failed_rows = rows.iter_mut().filter(|row| !row.ok);
            // Without a slot, the step that sets the variable was never reached.
            if let Some((name, Some(Slot::Unfilled { doubtful: false }) | None)) =
                lacked.filter(|_| failed.misses.len() == 1 && (was_refused || ran.had_effect.is_none()))
            {
                let detail =
                    format!("nothing to clean up: `{owner}` was refused or never reached, and gave no `{name}`");
                failed_rows.for_each(|row| {
                    *row = Row {
                        ok: true,
                        status: Status::Skipped,
                        detail: detail.clone(),
                        misses: Vec::new(),
                        ..row.clone()
                    }
                });
                cx.sheet.has_failed.store(had_failed, std::sync::atomic::Ordering::Relaxed);
            } else {
                let left = match lacked {
                    Some((name, _)) => format!("what `{owner}` made may be left behind: `{name}` never arrived"),
                    None => format!("what `{owner}` made may be left behind{}", identified(reads, &frame, cx)),
                };
                for row in failed_rows {
                    if lacked.is_some() {
                        row.misses.clear();
                    }
                    row.misses.extend(Failed::at(&step.place, &left, Cause::Final).misses);
                    row.detail = Failed { misses: row.misses.clone(), ..(*failed).clone() }.detail();
                }
                locked(&cx.sheet.marks).left_behind.push(left);
                all_done = false;
            }
        }
        cx.rows.inspect(|listed| locked(listed).append(&mut rows));
    }
    all_done
}

/// The captured values that say which thing is left.
fn identified(reads: &[Text], frame: &Frame, cx: Cx) -> String {
    let mut named: Vec<_> = reads.iter().filter_map(|name| Some((name, frame.value(name)?.text().ok()?))).collect();
    named.retain(|(name, text)| {
        !jaunt_redact::is_secret_name(name)
            && text.len() <= 200
            && cx.session.run.secrets.held_in(text.as_bytes()).is_empty()
    });
    let pairs: Vec<_> = named.iter().map(|(name, text)| format!("{name} {text}")).collect();
    if pairs.is_empty() { String::new() } else { format!(" ({})", pairs.join(", ")) }
}
