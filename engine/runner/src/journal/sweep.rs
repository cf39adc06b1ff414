//! Pays what a dead run's journal still owes.

use std::sync::Arc;

use jaunt_eval::{Binding, Compiler, Error, Map, Result, Template, Text, Value, map};
use jaunt_events::{Event, RunResult, ScenarioId};
use jaunt_spec::model::OnFail;
use jaunt_spec::{Document, Problems, Source, Span, Syntax};

use super::conceal::UNRECORDED;
use super::format::{Pending, Snapshot};
use crate::check::{Checker, Needs};
use crate::execute::{Execution, Subject};
use crate::interpret::{self, Book, Cause, Cx, Failed, Frame, Row, Slot};
use crate::plan::Routine;
use crate::setup::Setup;
use crate::{Setting, Stage};

/// Sweeps journals of one environment, after its `setup`. What could not be paid stays in them.
pub async fn sweep(journals: &mut [Pending], setting: &Arc<Setting>, stage: &dyn Stage, checker: &Checker) {
    let setup = Setup::run(setting, stage, ScenarioId(journals.len())).await;
    if let Some(ready) = setup.as_ref().map_or(Some(setting), |setup| setup.ready.as_ref()) {
        for (at, journal) in journals.iter_mut().enumerate().take_while(|_| !setting.run.is_stopping()) {
            sweep_one(journal, ready, stage, checker, ScenarioId(at)).await;
        }
    }
    if let Some(setup) = setup {
        setting.run.sink.emit(Event::Finished { id: setup.id, results: setup.finish().await });
    }
}

/// Repeats the `renew` steps, then runs each clean-up, last owed first, and strikes out those that pass.
async fn sweep_one(
    journal: &mut Pending,
    setting: &Arc<Setting>,
    stage: &dyn Stage,
    checker: &Checker,
    id: ScenarioId,
) {
    let (header, needs) = (journal.header.clone(), Needs::default());
    let place = Source::new(&header.file, "").place(Span::default());
    let subject = Subject {
        name: header.scenario.as_str().into(),
        place: &place,
        tags: &[],
        needs: &needs,
        locks: &header.locks,
    };
    let execution = Execution::start(subject, Book::default(), setting, Some(stage), id).await;
    if execution.is_ready {
        let mut sweeper = Sweeper { checker, cx: execution.cx(), renewed: Vec::new() };
        for renewal in &journal.renewals {
            let gained = sweeper.renew(renewal).await;
            sweeper.renewed.push(gained);
        }
        for (number, (owner, snapshot)) in journal.owed.clone().into_iter().rev() {
            if setting.run.is_stopping() {
                break;
            }
            if sweeper.pay(&owner, &snapshot).await
                && let Err(error) = journal.strike(number)
            {
                setting.run.notice(&format!("cannot write the clean-up journal: {error}"));
            }
        }
    }
    let all_paid = journal.owed.is_empty();
    let mut results: Vec<RunResult> = execution.finish().await;
    // The verdict is whether anything is left, whatever became of the steps on the way.
    for result in &mut results {
        result.ok = all_paid;
        result.steps.retain(|step| !all_paid || step.ok);
    }
    setting.run.sink.emit(Event::Finished { id, results });
}

struct Sweeper<'a> {
    checker: &'a Checker,
    cx: Cx<'a>,
    /// What each `renew` step gave.
    renewed: Vec<Value>,
}

/// A snapshot, ready to run.
struct Restored {
    routine: Routine,
    frame: Frame,
    given: Value,
    book: Book,
}

impl Sweeper<'_> {
    async fn renew(&self, snapshot: &Snapshot) -> Value {
        let Some(Restored { routine, mut frame, given, book }) = self.restore_or_list("A `renew` step", snapshot)
        else {
            return Value::Null;
        };
        interpret::block(&routine.steps, &mut frame, Cx { book: &book, given: Some(&given), ..self.cx }, OnFail::Stop)
            .await;
        let mut gained: Map =
            frame.variables.keys().filter_map(|name| Some((name.clone(), frame.value(name)?))).collect();
        gained.set("steps", Binding::Record(frame.steps.clone()).into_value());
        gained.into()
    }

    async fn pay(&self, owner: &str, snapshot: &Snapshot) -> bool {
        let Some(Restored { routine, frame, given, book }) = self.restore_or_list(owner, snapshot) else {
            return false;
        };
        let (cx, reads) =
            (Cx { book: &book, given: Some(&given), ..self.cx }, jaunt_eval::Record::names(&snapshot.variables));
        interpret::repay(&routine.steps, &reads, owner, frame, false, cx).await
    }

    fn restore_or_list(&self, owner: &str, snapshot: &Snapshot) -> Option<Restored> {
        let unusable = |error: Error| {
            let why = match error.kind() {
                jaunt_eval::ErrorKind::Unset(name) if name == UNRECORDED => {
                    "it needs a secret, which the journal does not keep; `renew: true` on the step that gets it lets a sweep regain it".to_owned()
                }
                _ => format!("a value that it needs cannot be had again: {error}"),
            };
            let failed = Failed::of(
                vec![Error::wrong(format!("what `{owner}` made may be left behind: {why}")).into()],
                Cause::Final,
            );
            self.cx.sheet.push(Row::failing(owner, &failed));
        };
        self.restore(snapshot).map_err(unusable).ok()
    }

    fn restore(&self, snapshot: &Snapshot) -> Result<Restored> {
        let limits = &self.cx.session.setting.project.limits;
        let parse = |text: &str| {
            Document::parse(Source::new(&snapshot.file, text), Syntax::Yaml, limits)
                .map_err(|problem| Error::wrong(problem.message))
        };
        let literals = snapshot.literals.iter().map(|literal| {
            let gone = || {
                Error::wrong(format!(
                    "{} no longer has `{}`",
                    jaunt_spec::display_path(&literal.file),
                    literal.keys.join(".")
                ))
            };
            literal
                .read()
                .inspect(|secret| {
                    self.cx.session.run.secrets.declare("a secret in the scenario", secret.as_str().unwrap_or_default())
                })
                .ok_or_else(gone)
        });
        let mut given = map! {"renewed" => self.renewed.clone(), "literals" => literals.collect::<Result<Value>>()?};
        let empty = Frame::default();
        let render = |stored: &Value, given: &Value| {
            let document = parse(&stored.to_json())?;
            let template = Compiler::new(&self.checker.library, document.source.clone()).template(&document.root);
            template.render(&Cx { given: Some(given), ..self.cx }.view(&empty))
        };
        let (variables, defaults) = (render(&snapshot.variables, &given)?, render(&snapshot.defaults, &given)?);
        given.merge(&render(&snapshot.given, &given)?);
        let mut frame = Frame::default();
        for name in snapshot.unfilled.iter().filter(|name| crate::check::objection(name).is_none()) {
            frame.put(name, Slot::Unfilled { doubtful: true });
        }
        for (name, value) in variables.as_map().into_iter().flat_map(|map| map.iter()) {
            frame.put(name, Slot::Set(value.clone(), None));
        }
        let steps = parse(&snapshot.steps)?;
        let checker = self
            .checker
            .with_overlay(snapshot.flows.iter().map(|(path, text)| Source::new(path, text)), Some(Syntax::Yaml));
        let mut problems = Problems::default();
        let routine = checker.resumed(&steps.root, &steps.source, limits, &mut problems);
        routine.needs.flows.iter().for_each(|flow| problems.append(flow.problems.clone()));
        if let Some(problem) =
            problems.into_sorted().into_iter().find(|problem| problem.severity == jaunt_spec::Severity::Error)
        {
            return Err(Error::wrong(problem.message));
        }
        let family = |(name, values): (&Text, &Value)| {
            (name.clone(), Template::constant(values.clone(), steps.place(Span::default())))
        };
        let book = Book {
            defaults: defaults.as_map().into_iter().flat_map(|map| map.iter()).map(family).collect(),
            ..Book::default()
        };
        Ok(Restored { routine, frame, given, book })
    }
}
