//! The Common Test Report Format: a test for each result, with its steps.

use std::io;

use jaunt_events::{RunResult, Status, StepResult};
use serde_json::{Value, json};

use crate::finished_run::FinishedRun;
use crate::terminal::render;
use crate::terminal::text::Palette;

pub fn report(run: FinishedRun) -> io::Result<Vec<u8>> {
    let pending = |why| json!({"name": "not started", "status": "pending", "duration": 0, "message": why});
    let tests: Vec<_> = run.results.iter().map(test).chain(run.why_incomplete().map(pending)).collect();
    let count = |word: &str| tests.iter().filter(|test| test["status"] == word).count();
    let (start, stop) = run.span();
    let flaky = run.results.iter().filter(|result| result.flaky).count();
    let mut report = json!({
        "reportFormat": "CTRF",
        "specVersion": "0.0.0",
        "generatedBy": "jaunt",
        "results": {
            "tool": {"name": "jaunt", "version": env!("CARGO_PKG_VERSION")},
            "summary": {
                "tests": tests.len(),
                "passed": count("passed"),
                "failed": count("failed"),
                "skipped": count("skipped"),
                "pending": count("pending"),
                "other": 0,
                "start": start,
                "stop": stop,
            },
            "tests": tests,
        },
    });
    if flaky > 0 {
        report["results"]["summary"]["flaky"] = json!(flaky);
    }
    Ok(serde_json::to_vec_pretty(&report)?)
}

fn status(result: &RunResult) -> &'static str {
    match (result.ok, &result.skipped) {
        (false, _) => "failed",
        (true, Some(_)) => "skipped",
        (true, None) => "passed",
    }
}

fn step(step: &StepResult) -> Value {
    let status = match step.status {
        _ if !step.ok => "failed",
        Status::Pass => "passed",
        Status::Skipped | Status::NotReached => "skipped",
        Status::Fail => "other",
    };
    json!({"name": step.name, "status": status})
}

/// `number` counts from 1.
fn failed_attempt(failure: &RunResult, number: usize) -> Value {
    json!({
        "attempt": number,
        "status": "failed",
        "duration": failure.ms(),
        "message": render::first_failure(failure),
        "trace": render::failed(failure, None, Palette::default()),
    })
}

fn test(result: &RunResult) -> Value {
    let mut test = json!({
        "name": result.name,
        "status": status(result),
        "duration": result.ms(),
        "start": result.started_at.as_millisecond(),
        "stop": result.finished_at.as_millisecond(),
        "filePath": result.file,
        "tags": result.tags,
        "steps": result.steps.iter().chain(&result.not_run).map(step).collect::<Vec<_>>(),
    });
    if !result.earlier_failures.is_empty() {
        let attempts = result.earlier_failures.iter().zip(1..).map(|(failure, number)| failed_attempt(failure, number));
        test["flaky"] = json!(result.flaky);
        test["retries"] = json!(result.earlier_failures.len());
        test["retryAttempts"] = attempts.collect();
    }
    if let Some(reason) = &result.skipped {
        test["message"] = json!(reason);
    }
    if let Some(first) = result.failed_steps().next() {
        test["message"] = json!(format!("{}: {}", first.name, first.detail));
        test["trace"] = json!(render::failed(result, None, Palette::default()));
        if let Some(place) = first.place() {
            test["filePath"] = json!(place.file);
            test["line"] = json!(place.line);
        }
    }
    test
}
