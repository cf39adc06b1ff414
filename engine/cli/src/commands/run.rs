//! `jaunt run`.

use std::collections::{HashMap, HashSet};

use jaunt_events::{Event, RunResult, ScenarioId, Status};
use jaunt_report::results::{self, Results};
use jaunt_report::terminal::{Rerun, Terminal, eprint};
use jaunt_report::{Manifest, Options, Reporter, stored};
use jaunt_runner::{Job, Schedule};
use jaunt_spec::{Diagnostic, Place, Problems, display_path};
use jaunt_suite::{Chosen, Sites};

use super::sweep;
use crate::alerts::Alerts;
use crate::app::{App, reported};
use crate::arguments::{Output, Run, Surroundings};
use crate::exit::Exit;
use crate::shell;

const FORCE_FAIL: &str = "force-fail";

pub fn run(arguments: &Run, app: &App) -> Result<(), Exit> {
    let (Surroundings { env, variables }, mut problems) = (&arguments.surroundings, Problems::default());
    let Output { results: dir, report: formats } = &arguments.output;
    app.notice_secrets(variables);
    if let Some(list) = &arguments.list_inputs_in {
        crate::inputs::record_in(list).map_err(|error| app.cannot_write(list, &error))?;
    }
    let files = app.engine.load(&arguments.paths);
    let mut chosen = files.choose(
        &(&arguments.choice).into(),
        env.as_deref(),
        &mut Sites::new(&app.engine, variables),
        &mut problems,
    );
    let alerts =
        arguments.alert.then(|| Alerts::of(&chosen).map_err(|problem| _ = problems.push(problem)).ok()).flatten();
    let env = chosen.first().map(|one| app.secrets.redact(&one.site.environment.name)).unwrap_or_default();
    let plan = narrow(&mut chosen, arguments).unwrap_or_else(|why| {
        chosen.clear();
        problems.push(Diagnostic::new(why));
        None
    });
    let names = owners(&chosen, arguments);
    let names: HashSet<_> = names.iter().map(String::as_str).collect();
    arguments.shard.map(|shard| Manifest::remove_stale(dir, shard.index, shard.of));
    if let Err(exit) = app.report(problems) {
        // Yesterday's pass must not speak for a file that is now invalid. Failures stay, for the next try at them.
        if !arguments.last_failed {
            results::remove_stale(dir, &names, formats).ok();
        }
        return Err(exit);
    }
    let results = Results::open(dir, &names, formats).map_err(|error| app.cannot_write(dir, &error))?;
    let results =
        results.of_shard(arguments.shard.map(|shard| app.secrets.redact(&format!("{}/{}", shard.index, shard.of))));
    let rerun = rerun(&chosen, &arguments.surroundings, app);
    let mut projects: Vec<_> = chosen.iter().map(|one| one.site.project.clone()).collect();
    projects.sort_by(|a, b| a.dir.cmp(&b.dir));
    projects.dedup_by(|a, b| a.dir == b.dir);
    let reporter =
        Reporter::new(Options { results: Some(results), terminal: Terminal::new(arguments.verbose, Some(rerun)) });
    let run = app.new_run(reporter.clone());
    arguments.browser.apply(&run).map_err(|problem| app.fail(Exit::Invalid, problem))?;
    run.results_dir.get_or_init(|| dir.clone());
    let assigned: Vec<_> = chosen.iter().filter(|_| plan.is_some()).map(|one| one.name.clone()).collect();
    let jobs =
        repeated(Chosen::into_jobs(chosen, &run).map_err(|problem| app.fail(Exit::Invalid, problem))?, arguments);
    let schedule = Schedule { jobs: arguments.jobs.get(), fail_fast: arguments.fail_fast };
    let mut ended = app.drive(&run, jobs.len().min(schedule.jobs), reported(&reporter, schedule.run(&run, jobs)));
    if arguments.force_fail {
        let step = ("Fail on purpose".into(), "--force-fail was given, to prove that a failure is noticed".into());
        let result =
            RunResult { run_id: app.secrets.redact(&run.id), ..RunResult::failing(FORCE_FAIL.into(), env, [step]) };
        run.sink.emit(Event::Finished { id: ScenarioId(usize::MAX), results: vec![result] });
    }
    let summary = reporter.finish();
    // A run that somebody stopped has found nothing to wake anyone for.
    if let Some(alerts) = alerts.filter(|_| ended.is_ok()) {
        let alerting = app.new_run(reporter.clone());
        let sending = async {
            tokio::select! {
                () = alerts.send(&summary.results) => {}
                () = alerting.stopped() => {}
            }
        };
        ended = app.drive(&alerting, 1, sending).and(ended);
    }
    projects.iter().for_each(|project| sweep::mention_pending(project));
    let exit = match ended {
        Err(exit) => Err(exit),
        Ok(tally) if tally.broken > 0 || summary.is_incomplete => Err(Exit::Broke),
        Ok(_) if summary.results.iter().any(|result| !result.ok) => Err(Exit::Failed),
        // A shard may hold nothing else, so `merge` judges the whole.
        Ok(_) if arguments.shard.is_some() => Ok(()),
        Ok(_) => something_ran(&summary.results, app),
    };
    if let Some((shard, plan)) = arguments.shard.zip(plan) {
        let manifest = Manifest {
            version: Manifest::VERSION,
            shard: shard.index,
            of: shard.of,
            run_id: app.secrets.redact(&run.id),
            scenarios: assigned.iter().map(|name| app.secrets.redact(name)).collect(),
            results: summary.results.iter().map(|result| result.name.clone()).collect(),
            is_whole: matches!(exit, Ok(()) | Err(Exit::Failed)),
            plan,
        };
        manifest.write(dir).map_err(|error| app.cannot_write(dir, &error))?;
    }
    std::mem::forget((files, summary));
    exit
}

/// A `setup` flow cannot be run by itself, so its command is that of a scenario which needs it.
fn rerun(chosen: &[Chosen], surroundings: &Surroundings, app: &App) -> Rerun {
    let command = shell::rerun("run", surroundings, app, |result| result.scenario.ends_with(']'));
    let file = |place: &Place| app.secrets.redact(&display_path(&place.source.path));
    let mut by_setup = HashMap::new();
    for Chosen { scenario, name, site, .. } in chosen.iter().filter(|one| one.scenario.skip.is_none()) {
        if let Some(setup) = &site.environment.setup {
            by_setup.entry(file(&setup.place).to_string()).or_insert_with(|| RunResult {
                file: file(&scenario.place),
                scenario: app.secrets.redact(name),
                ..RunResult::default()
            });
        }
    }
    Box::new(move |result| command(by_setup.get(result.file.as_str()).unwrap_or(result)))
}

/// Fails when every scenario was skipped before any of its steps ran.
pub fn something_ran(results: &[RunResult], app: &App) -> Result<(), Exit> {
    let has_run = |result: &RunResult| {
        result.skipped.is_none()
            || result.steps.iter().any(|step| step.phase.is_steps() && step.status != Status::Skipped)
    };
    match results.iter().any(has_run) {
        true => Ok(()),
        false => Err(app.fail(Exit::Invalid, Diagnostic::new("nothing to run: every scenario was skipped"))),
    }
}

/// Applies `--last-failed` or `--shard`. For a shard, it gives the digest of the division.
fn narrow(chosen: &mut Vec<Chosen>, arguments: &Run) -> Result<Option<String>, String> {
    if arguments.last_failed {
        let earlier = stored::results(&arguments.output.results)?;
        let failed: HashSet<_> =
            earlier.iter().filter(|result| !result.ok).map(|result| result.scenario.as_str()).collect();
        // No scenario runs after a failed `setup`.
        chosen.retain(|one| {
            failed.contains(&*one.name) || one.site.environment.setup.is_some() && failed.contains("setup")
        });
        if chosen.is_empty() {
            return Err(format!(
                "nothing to run: no selected scenario has a failed result in {}",
                arguments.output.results.display()
            ));
        }
    }
    let Some(shard) = arguments.shard else { return Ok(None) };
    let earlier = match &arguments.timings {
        Some(dir) if dir.exists() => stored::results(dir)?,
        Some(dir) => {
            eprint(&format!("there are no timings in {} yet, so the shards are balanced by count\n", dir.display()));
            Vec::new()
        }
        None => Vec::new(),
    };
    Ok(Some(shard.keep(chosen, &earlier)))
}

fn repeated(jobs: Vec<Job>, arguments: &Run) -> Vec<Job> {
    let Some(times) = arguments.repeat else { return jobs };
    (1..=times).flat_map(|round| jobs.iter().map(move |job| Job { round: Some(round), ..job.clone() })).collect()
}

/// The scenarios whose earlier results this run replaces. A whole matrix goes by its bare name.
fn owners(chosen: &[Chosen], arguments: &Run) -> Vec<String> {
    let selection = jaunt_suite::Selection::from(&arguments.choice);
    let is_narrowed = arguments.last_failed || arguments.shard.is_some();
    let mut names = vec![FORCE_FAIL.to_owned()];
    for Chosen { scenario, name, site, .. } in chosen {
        let is_whole =
            !is_narrowed && (selection.only.is_empty() || selection.only.iter().any(|only| scenario.name == only));
        names.extend(
            [Some(name.as_str()), is_whole.then_some(&scenario.name), site.environment.setup.as_ref().map(|_| "setup")]
                .into_iter()
                .flatten()
                .map(str::to_owned),
        );
    }
    names
}
