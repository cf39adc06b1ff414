//! Where a step stands: whose result it writes to, and what may stop it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jaunt_action::{ExternalVariables, Observation, RegisteredAction, Session, locked};
use jaunt_check::plan::{Assignments, Inputs, Scenario};
use jaunt_eval::{Template, Text};
use jaunt_events::{Event, Phase, Status};
use jaunt_journal::Journal;
use jaunt_spec::Period;
use tokio::time::Instant;

use super::eager::Pace;
use super::undo::OpenUndo;
use super::{Frame, Interpreter, PendingCleanup, Reports, ResultBuilder, StepRow, View};
use crate::publish::Publisher;

/// What a scenario gathers while it runs.
#[derive(Default)]
pub struct ScenarioState {
    /// The scenario's, by family.
    pub defaults: Assignments,
    pub default_inputs: Inputs,
    /// Its row of the matrix.
    pub row: Option<usize>,
    pub round: Option<u16>,
    pub cleanups: Mutex<Vec<PendingCleanup>>,
    /// Whether any action so far that is meant to change something can have.
    pub has_written: AtomicBool,
    pub reports: Arc<Reports>,
    pub journal: Option<Journal>,
    pub pace: Pace,
    /// The last heavy action, until it has been asked for evidence of a failure.
    pub evidence_source: Mutex<Option<Arc<RegisteredAction>>>,
}

impl ScenarioState {
    /// A result's name, told apart from those of the other rounds.
    pub fn in_round(&self, name: &str) -> String {
        self.round.map_or_else(|| name.to_owned(), |round| format!("{name}#{round}"))
    }
}

#[derive(Clone, Copy)]
pub struct Deadline {
    pub at: Instant,
    pub after: Period,
    pub of: &'static str,
}

impl Deadline {
    pub fn new(after: Period, of: &'static str) -> Self {
        Self { at: Instant::now() + after.0, after, of }
    }
}

#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub interpreter: &'a Arc<Interpreter>,
    pub session: &'a Arc<Session>,
    pub state: &'a ScenarioState,
    pub result_builder: &'a Arc<ResultBuilder>,
    /// Where steps at this level are listed. Nothing inside a step that is one row itself.
    pub rows: Option<&'a Mutex<Vec<StepRow>>>,
    pub phase: Phase,
    pub given: Option<&'a dyn ExternalVariables>,
    pub deadline: Option<Deadline>,
    /// In clean-up or `finally`, which go on while the run is stopping.
    pub finishing: bool,
    /// A clean-up is owed, so an action under way may finish before the scenario stops.
    pub shielded: bool,
    /// The innermost clean-up or `finally` that reads this frame's variables as they change.
    pub undo: Option<&'a OpenUndo<'a>>,
    /// Under `on_fail: ignore`, the limits that the ignoring step itself runs within.
    pub ignoring: Option<&'a StepContext<'a>>,
    /// In a poll, the reports that this try has opened.
    pub reports_of_try: Option<&'a Mutex<Vec<Arc<ResultBuilder>>>>,
    /// In a poll, where a failure may yet be made good.
    pub tentative: bool,
    pub pass: Option<u64>,
}

impl<'a> StepContext<'a> {
    pub fn new(
        interpreter: &'a Arc<Interpreter>,
        state: &'a ScenarioState,
        result_builder: &'a Arc<ResultBuilder>,
    ) -> Self {
        Self {
            interpreter,
            session: &interpreter.session,
            state,
            result_builder,
            rows: Some(&result_builder.rows),
            phase: Phase::Steps,
            given: None,
            deadline: None,
            finishing: false,
            shielded: false,
            undo: None,
            ignoring: None,
            reports_of_try: None,
            tentative: false,
            pass: None,
        }
    }

    /// For clean-up and `finally`: a fresh deadline, whatever stopped the steps.
    pub fn finishing(self, phase: Phase) -> Self {
        Self { phase, deadline: None, finishing: true, ..self }
    }

    pub fn within(self, deadline: Option<Deadline>) -> Self {
        Self { deadline: self.deadline.into_iter().chain(deadline).min_by_key(|deadline| deadline.at), ..self }
    }

    pub fn view<'v>(&self, frame: &'v Frame) -> View<'v>
    where
        'a: 'v,
    {
        View {
            interpreter: self.interpreter,
            result_builder: self.result_builder,
            reports: Some(&self.state.reports),
            given: self.given,
            frame,
            result: None,
            earlier: &[],
        }
    }

    /// Why no further step may start.
    pub fn halted(&self) -> Option<String> {
        if self.token().is_cancelled() {
            return Some(self.session.run.stop_reason().to_owned());
        }
        self.overdue()
    }

    /// Says so when the time for these steps has run out.
    pub fn overdue(&self) -> Option<String> {
        let passed = self.deadline.filter(|deadline| deadline.at <= Instant::now());
        passed.map(|deadline| format!("the {}'s timeout of {} ran out", deadline.of, deadline.after))
    }

    fn token(&self) -> &tokio_util::sync::CancellationToken {
        if self.finishing { &self.session.giving_up } else { &self.session.stopping }
    }

    /// Runs `work` until it is done, or the steps are halted.
    pub async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let deadline = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline.at).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            done = work => return Ok(done),
            () = self.token().cancelled() => {}
            () = deadline => {}
        }
        Err(self.halted().unwrap_or_default())
    }

    /// Waits, shortened by `time_scale`, and gives the time that this saved.
    pub async fn wait(&self, wait: Duration) -> Result<Duration, String> {
        let scale = self.interpreter.resolved_env.environment.time_scale.unwrap_or(1.0);
        let real = Duration::try_from_secs_f64(wait.as_secs_f64() * scale).unwrap_or(wait);
        // The timer cannot wait less than a millisecond.
        match real < Duration::from_micros(500) {
            true => tokio::task::yield_now().await,
            false => self.unless_halted(tokio::time::sleep(real)).await?,
        }
        self.halted().map_or(Ok(wait.saturating_sub(real)), Err)
    }

    pub fn list(&self, mut row: StepRow, started: Instant) {
        let Some(rows) = self.rows else { return };
        if !row.ok && self.is_ignoring() {
            (row.ok, row.detail) = (true, format!("ignored: {}", row.detail));
        }
        if self.phase != Phase::AfterEach || matches!(row.status, Status::Fail) {
            let start_ms = self.result_builder.ms_at(started);
            let ms = started.elapsed().as_millis() as u64;
            locked(rows).push(StepRow { phase: self.phase, pass: self.pass, start_ms, ms, ..row });
        }
    }

    /// A step's `on_fail: ignore` covers its own timeout, but not one around it, nor a stop of the run.
    pub fn is_ignoring(&self) -> bool {
        self.ignoring.is_some_and(|outside| outside.halted().is_none())
    }

    pub fn note_failure(&self) {
        if !self.is_ignoring() && !self.tentative {
            self.result_builder.has_failed.store(true, Ordering::Relaxed);
        }
    }

    /// Opens the result of a `report` step.
    pub fn open_report(&self, written: &Arc<Template>, name: Text) -> Arc<ResultBuilder> {
        let name = match (written.as_constant(), self.pass) {
            (None, _) => name,
            (Some(_), pass) => {
                Scenario::of_row(&Scenario::of_row(&name, self.state.row), pass.map(|pass| pass as usize - 1))
            }
        };
        let result_builder = Arc::new(ResultBuilder::new(self.session.run.claim_name(&self.state.in_round(&name))));
        locked(&self.state.reports.opened).push((written.clone(), result_builder.clone()));
        if let Some(of_try) = self.reports_of_try {
            locked(of_try).push(result_builder.clone());
        }
        result_builder
    }

    /// Takes back a report that a poll's earlier try opened, so that the next try can have its name.
    pub fn discard_report(&self, result_builder: &Arc<ResultBuilder>) {
        let mut opened = locked(&self.state.reports.opened);
        if let Some(at) = opened.iter().rposition(|(_, other)| Arc::ptr_eq(other, result_builder)) {
            opened.remove(at);
        }
        result_builder.is_discarded.store(true, Ordering::Relaxed);
        self.session.run.release_name(&result_builder.name);
    }

    pub fn publisher(&self) -> Publisher<'a> {
        Publisher { secrets: &self.session.run.secrets, limit: self.session.limits.detail.bytes() }
    }

    /// Shows one action in full, for `-v`.
    pub fn show_exchange(&self, step: &str, observation: &dyn Observation) {
        let (Some(id), publisher) = (self.session.id, self.publisher()) else { return };
        let exchanges = observation.exchanges().iter().map(|exchange| publisher.exchange(exchange)).collect();
        let notes = observation.notes(true).iter().map(|note| publisher.note(note)).collect();
        self.session.run.sink.emit(Event::Exchange { id, step: publisher.text(step), exchanges, notes });
    }
}
