//! What surrounds the steps of a scenario, a `setup` or a sweep: locks and mocks before, results after.

use std::fs::File;
use std::sync::Arc;

use jaunt_action::{Note, Resources, locked};
use jaunt_check::Needs;
use jaunt_check::plan::Flow;
use jaunt_environment::{Setting, Stage};
use jaunt_eval::{Map, Text, Value};
use jaunt_events::{Event, Identity, RESULT_VERSION, RunResult, ScenarioId, Status};
use jaunt_journal::Journal;
use jaunt_spec::model::OnFail;
use jaunt_spec::{Place, display_path};
use jiff::Timestamp;

use crate::interpret::{self, Book, Cause, Cx, End, Failed, Frame, Interpreter, Ran, Row, Sheet};
use crate::lock;

/// What is being run, as its results name it.
pub(crate) struct Subject<'a> {
    pub name: Text,
    pub place: &'a Place,
    pub tags: &'a [Text],
    pub needs: &'a Needs,
    pub locks: &'a [Text],
}

pub(crate) struct Execution<'a> {
    subject: Subject<'a>,
    interpreter: Arc<Interpreter>,
    book: Book,
    pub sheet: Arc<Sheet>,
    /// False when it is skipped, or has failed before its first step.
    pub is_ready: bool,
    _locks: Vec<File>,
}

impl<'a> Execution<'a> {
    /// Without a stage, nothing is opened and nothing will run.
    pub async fn start(
        subject: Subject<'a>,
        mut book: Book,
        setting: &Arc<Setting>,
        stage: Option<&dyn Stage>,
        id: ScenarioId,
    ) -> Self {
        let (run, resources) = (&setting.run, Resources::default());
        run.sink.emit(Event::Started { id, name: run.secrets.redact_written(&subject.name) });
        let sources = || std::iter::once(&subject.place.source).chain(subject.needs.flow_sources());
        sources().for_each(|source| run.secrets.add_public(source.clone()));
        book.journal = (!setting.beside_mocks())
            .then(|| Journal::new(setting.clone(), &subject.name, subject.locks, sources().cloned().collect()));
        let opening = async {
            let Some(stage) = stage else { return Ok((Vec::new(), Value::Null)) };
            let missing = |name: &Text| setting.secrets.0.get(name)?.clone().err();
            if let Some(error) = subject.needs.secrets().find_map(|(name, place)| Some(missing(name)?.at(place))) {
                return Err(error);
            }
            let waiting = |what: &str| {
                run.notice(&format!("{}: {what}", subject.name));
                run.sink.emit(Event::Doing { id, what: Some(run.secrets.redact(what)) });
            };
            let locks = lock::acquire(subject.locks, &subject.name, setting, waiting).await?;
            run.sink.emit(Event::Doing { id, what: None });
            Ok((locks, stage.open(setting, &resources).await?))
        };
        let (locks, mocks, error) = match opening.await {
            Ok((locks, mocks)) => (locks, mocks, None),
            Err(error) => (Vec::new(), Value::Null, Some(error)),
        };
        let interpreter = Interpreter::new(setting.clone(), resources, mocks, Some(id));
        let error = error.or_else(|| {
            subject
                .needs
                .variables()
                .find_map(|(name, _)| interpreter.globals.get(name)?.clone().err())
                .filter(|_| stage.is_some())
        });
        let sheet = Arc::new(Sheet::new(book.in_round(&subject.name)));
        let mut execution = Self { subject, interpreter, book, sheet, is_ready: stage.is_some(), _locks: locks };
        if let Some(error) = error {
            execution.fail_before_steps(error.into());
        }
        execution
    }

    pub fn cx(&self) -> Cx<'_> {
        Cx::new(&self.interpreter, &self.book, &self.sheet)
    }

    pub fn fail_before_steps(&mut self, failed: Box<Failed>) {
        self.is_ready = false;
        self.sheet.push(Row::failing("Before the first step", &failed));
    }

    /// Runs a `setup` flow, and gives its outputs if it passed. Its clean-ups stay pending.
    pub async fn run_flow(&mut self, flow: &Flow) -> Option<Map> {
        if !self.is_ready {
            return None;
        }
        let no_inputs = Map::default();
        let running = interpret::run_flow(flow, &no_inputs, Frame::default(), self.cx(), OnFail::Stop);
        let ran = interpret::despite_panic(async { running.await.unwrap_or_else(Ran::failing) }, self.cx()).await;
        // The steps after a `skip` may be the very checks that keep the scenarios from the wrong system.
        if let Some(End::Skipped(reason)) = &ran.end {
            let message = format!("`skip` ended the `setup` flow early, so no scenario may run: {reason}");
            self.sheet.push(Row::failing(flow.name.as_str(), &Failed::at(&flow.place, message, Cause::Final)));
            return None;
        }
        if let Some(failed) = ran.failed {
            if !failed.is_listed || locked(&self.sheet.rows).iter().all(|row| row.ok) {
                self.sheet.push(Row::failing(flow.name.as_str(), &failed));
            }
            return None;
        }
        // A failed `report` does not stop its flow, but it must stop the scenarios.
        self.open_unreached_reports();
        if self.book.reports.any_failed() || !self.has_reported() && !self.sheet.has_run_a_step() {
            return None;
        }
        jaunt_eval::Binding::Record(ran.seen?).into_value().as_map().cloned()
    }

    fn has_reported(&self) -> bool {
        locked(&self.book.reports.opened).iter().any(|(_, sheet)| locked(&sheet.marks).skipped.is_none())
    }

    pub async fn finish(self) -> Vec<RunResult> {
        let closed = self.interpreter.session.resources.close().await;
        for (name, mismatches) in closed.failures {
            self.sheet.push(Row::failing(name, &Failed::of(mismatches, Cause::Final)));
        }
        self.open_unreached_reports();
        self.interpreter.session.end();
        let reported = self.has_reported();
        let reports = std::mem::take(&mut *locked(&self.book.reports.opened));
        let own = self.result(&self.sheet, reported, &closed.notes, Timestamp::now());
        let report = |(_, sheet): &(_, Arc<Sheet>)| {
            let end = locked(&sheet.rows).iter().map(|row| row.start_ms + row.ms).max().unwrap_or(0);
            let has_reported = locked(&sheet.marks).has_reported;
            self.result(sheet, has_reported, &closed.notes, sheet.started_at + std::time::Duration::from_millis(end))
        };
        std::iter::once(own).chain(reports.iter().map(report)).collect()
    }

    fn open_unreached_reports(&self) {
        let opened = |name| locked(&self.book.reports.opened).iter().any(|(written, _)| Arc::ptr_eq(written, name));
        let skipped = locked(&self.sheet.marks).skipped.clone();
        for name in self.subject.needs.reports.iter().filter(|name| !opened(name)) {
            let sheet = self.cx().open_report(name, name.sketch(&self.cx().view(&Frame::default())));
            if skipped.is_some() && !self.is_ready {
                locked(&sheet.marks).skipped.clone_from(&skipped);
                continue;
            }
            let failed = Failed::at(
                &name.place,
                format!("not reached: `{}` did not get this far", self.subject.name),
                Cause::Final,
            );
            sheet.push(Row { status: Status::NotReached, ..Row::failing(&sheet.name, &failed) });
        }
    }

    fn result(&self, sheet: &Sheet, has_reported: bool, notes: &[Note], finished_at: Timestamp) -> RunResult {
        let (publisher, marks) = (self.cx().publisher(), locked(&sheet.marks));
        let has_run_a_step = sheet.has_run_a_step();
        let mut rows = std::mem::take(&mut *locked(&sheet.rows));
        if !has_reported && marks.skipped.is_none() && !has_run_a_step {
            let failed = Failed::at(self.subject.place, "no step ran, so nothing was checked", Cause::Final);
            rows.insert(0, Row::failing("No step ran", &failed));
        }
        let ok = rows.iter().all(|row| row.ok);
        let secrets = publisher.secrets;
        RunResult {
            version: RESULT_VERSION,
            name: secrets.redact_computed_name(&sheet.name),
            env: secrets.redact_written(&self.interpreter.setting.environment.name),
            started_at: sheet.started_at,
            finished_at,
            ok,
            elapsed_seconds: marks.elapsed.map(|elapsed| (elapsed.as_secs_f64() * 10.0).round() / 10.0),
            steps: rows.iter().filter(|row| row.ran).map(|row| publisher.step(row)).collect(),
            not_run: rows.iter().filter(|row| !row.ran).map(|row| publisher.step(row)).collect(),
            skipped: marks.skipped.as_ref().filter(|_| ok).map(|reason| publisher.text(reason)),
            left_behind: marks.left_behind.iter().map(|left| publisher.text(left)).collect(),
            notes: notes.iter().filter(|_| !ok).map(|note| publisher.note(note)).collect(),
            scenario: secrets.redact_written(&self.subject.name),
            file: secrets.redact_written(&display_path(&self.subject.place.source.path)),
            tags: self.subject.tags.iter().map(|tag| secrets.redact_written(tag)).collect(),
            shard: None,
            identity: Some(Identity::new(&self.subject.name, &self.interpreter.setting.environment.name)),
            run_id: secrets.redact_written(&self.interpreter.session.run.id),
        }
    }
}
