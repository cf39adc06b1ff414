//! Whether a scenario failed as its drill says.

use std::sync::Arc;

use jaunt_action::Run;
use jaunt_environment::ResolvedEnvironment;
use jaunt_eval::{Mismatch, Value};
use jaunt_events::{Failure, Note, RESULT_VERSION, RunResult, Status, StepResult};
use jaunt_spec::{Place, did_you_mean, display_path};
use jaunt_suite::{Drill, SelectedScenario};

/// What one run of a drill's scenario came to.
pub(crate) struct ScenarioRun {
    pub results: Vec<RunResult>,
    /// The names of the rows in which a mock's own steps failed.
    pub route_failures: Vec<String>,
    pub resolved_env: Arc<ResolvedEnvironment>,
}

/// A failing `setup` takes the scenario's place.
fn targeted_result<'r>(drill: &Drill, results: &'r [RunResult]) -> Option<&'r RunResult> {
    let wanted = drill.report.as_ref().unwrap_or(&drill.scenario).0.as_str();
    results
        .iter()
        .find(|result| result.name.as_str() == wanted)
        .or(results.iter().find(|result| result.name.as_str() == "setup"))
}

fn is_at(drill: &Drill, step: &StepResult) -> bool {
    let mut names = std::iter::once(&step.name).chain(step.failures.iter().take(1).flat_map(|failure| &failure.within));
    names.any(|name| name.as_str() == drill.fails_at.0)
}

pub(crate) fn judge(drill: &Drill, drilled: &ScenarioRun, baseline: &[RunResult]) -> Vec<Mismatch> {
    let ScenarioRun { results, route_failures, resolved_env } = drilled;
    let miss = |place: &Place, message: String, hint| Mismatch {
        message,
        place: Some(place.clone()),
        hint,
        ..Mismatch::default()
    };
    let (step, place) = &drill.fails_at;
    let named = drill.report.as_ref().unwrap_or(&drill.scenario);
    let Some(result) = targeted_result(drill, results) else {
        return vec![miss(&named.1, format!("there was no result `{}`", named.0), None)];
    };
    let is_excused = |name: &str| drill.also_fails.iter().any(|excused| excused == name);
    // `also_fails` names a row as the results show it.
    let mut crashes = route_failures.iter().map(|name| resolved_env.run.secrets.redact(name));
    if let Some(crash) = crashes.find(|name| !is_excused(name)) {
        return vec![miss(&drill.name.1, format!("{crash}, so the drill shows nothing"), None)];
    }
    let mut failed = result.failed_steps().filter(|failed| is_at(drill, failed) || !is_excused(&failed.name));
    let likely = || did_you_mean(step, result.steps.iter().map(|step| step.name.as_str()).filter(|name| name != step));
    let mut misses = match failed.next() {
        None if result.ok => {
            return vec![miss(
                place,
                format!("`{}` passed, so nothing shows that `{step}` can fail", result.name),
                likely(),
            )];
        }
        None => return vec![miss(place, format!("`{step}` did not fail"), likely())],
        Some(first) if !is_at(drill, first) => {
            return vec![miss(
                place,
                format!("`{}` failed at `{}`, not at `{step}`", result.name, first.name),
                likely(),
            )];
        }
        Some(first) if first.status != Status::Fail => {
            return vec![miss(place, format!("`{step}` was not reached, so nothing shows that it can fail"), None)];
        }
        Some(first) => {
            let detail = Value::from(first.detail.as_str());
            drill
                .detail
                .iter()
                .flat_map(|matcher| resolved_env.with_scope(|scope| matcher.check("its detail", &detail, scope)))
                .collect::<Vec<_>>()
        }
    };
    if let Some(other) = failed.find(|other| drill.is_alone && !is_at(drill, other)) {
        misses.push(miss(place, format!("`{step}` did not fail alone: `{}` failed too", other.name), None));
    }
    if targeted_result(drill, baseline).is_some_and(|usual| usual.failed_steps().any(|failed| is_at(drill, failed))) {
        misses.push(miss(place, format!("`{step}` fails without the drill too, so the drill shows nothing"), None));
    }
    let verdicts =
        |result: &RunResult| (result.ok, result.failed_steps().map(|step| step.name.clone()).collect::<Vec<_>>());
    for other in results.iter().filter(|other| other.name != result.name && !is_excused(&other.name)) {
        if baseline.iter().find(|usual| usual.name == other.name).map(verdicts) != Some(verdicts(other)) {
            let hint = "if that follows from the drill, name it in `also_fails`".to_owned();
            misses.push(miss(&drill.name.1, format!("the result `{}` changed too", other.name), Some(hint)));
        }
    }
    misses
}

pub(crate) fn result(
    drill: &Drill,
    misses: &[Mismatch],
    results: &[RunResult],
    target: &SelectedScenario,
    started_at: jiff::Timestamp,
    run: &Run,
) -> RunResult {
    let redact = |text: &str| run.secrets.redact(text);
    let ok = misses.is_empty();
    let finished_at = jiff::Timestamp::now();
    let failure = |miss: &Mismatch| Failure {
        message: redact(&miss.message),
        place: miss.place.as_ref().map(|place| jaunt_runner::excerpt(place, &run.secrets)),
        hint: miss.hint.as_deref().map(redact),
        ..Failure::default()
    };
    let failed = results.iter().flat_map(|result| {
        result.failed_steps().map(move |step| format!("{} › {}: {}", result.name, step.name, step.detail))
    });
    let own_detail = targeted_result(drill, results)
        .and_then(|result| result.failed_steps().find(|step| is_at(drill, step)))
        .map(|step| step.detail.clone());
    let step = StepResult {
        name: redact(&format!("{} fails at {}", drill.report.as_ref().unwrap_or(&drill.scenario).0, drill.fails_at.0)),
        ms: (finished_at.as_millisecond() - started_at.as_millisecond()).max(0) as u64,
        detail: own_detail
            .filter(|_| ok)
            .unwrap_or_else(|| redact(&misses.iter().map(|miss| miss.message.as_str()).collect::<Vec<_>>().join("\n"))),
        status: if ok { Status::Pass } else { Status::Fail },
        failures: misses.iter().map(failure).collect(),
        notes: failed
            .filter(|_| !ok)
            .take(5)
            .map(|text| Note { label: "failed".into(), text: redact(&text), file: None })
            .collect(),
        ok,
        ..StepResult::default()
    };
    RunResult {
        version: RESULT_VERSION,
        name: run.secrets.redact_written(&drill.name.0),
        env: run.secrets.redact_written(&target.checked_env.environment.name),
        scenario: run.secrets.redact_written(&drill.name.0),
        file: run.secrets.redact_written(&display_path(&drill.name.1.source.path)),
        run_id: run.secrets.redact_written(&run.id),
        steps: vec![step],
        started_at,
        finished_at,
        ok,
        ..RunResult::default()
    }
}
