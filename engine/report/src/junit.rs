//! JUnit XML: a suite for each result, and a case for each step.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use jaunt_events::{RunResult, Status};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use crate::finished_run::FinishedRun;
use crate::terminal::render;
use crate::terminal::text::{Palette, inert};

pub fn report(run: FinishedRun) -> io::Result<Vec<u8>> {
    let mut report = Report::new("jaunt");
    let (start, stop) = run.span();
    report.set_time(Duration::from_millis(stop.abs_diff(start)));
    report.add_test_suites(run.results.iter().map(suite));
    if let Some(why) = run.why_incomplete() {
        let mut suite = TestSuite::new("not started");
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(why);
        suite.add_test_case(case("not started", "not started", status, 0));
        report.add_test_suite(suite);
    }
    // Jenkins' schemas allow `skipped` on a suite, but not on the root, where the library first writes it.
    let xml = report.to_string().map_err(io::Error::other)?;
    Ok(xml.replacen(&format!(" skipped=\"{}\"", report.skipped), "", 1).into_bytes())
}

fn suite(result: &RunResult) -> TestSuite {
    let mut suite = TestSuite::new(inert(&result.name));
    suite.set_time(Duration::from_millis(result.ms()));
    suite.add_properties([("env", inert(&result.env).as_str()), ("file", &inert(&result.file))]);
    // CI servers keep one history for each name, so steps that share one are numbered.
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut failures = render::failed_steps(result, Palette::default());
    for (at, step) in result.steps.iter().chain(&result.not_run).enumerate() {
        let count = *counts.entry(&step.name).and_modify(|count| *count += 1).or_insert(1);
        let name = if count == 1 { step.name.to_string() } else { format!("{} ({count})", step.name) };
        let first_line = step.detail.lines().next().unwrap_or_default();
        let status = match step.status {
            _ if !step.ok && at < result.steps.len() => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message(inert(first_line));
                status.set_description(failures.next().unwrap_or_default());
                status
            }
            Status::Skipped | Status::NotReached => skipped(first_line),
            Status::Pass | Status::Fail => TestCaseStatus::success(),
        };
        suite.add_test_case(case(&result.name, &name, status, step.ms));
    }
    if let Some(reason) = result.skipped.as_ref().filter(|_| suite.skipped == 0) {
        suite.add_test_case(case(&result.name, &result.name, skipped(reason), 0));
    }
    if result.flaky {
        suite.add_property(("flaky", "true"));
    }
    for failure in &result.earlier_failures {
        add_earlier_failure(&mut suite, failure, &result.name);
    }
    let left = result.left_behind.iter().map(|left| ("left", left.as_str()));
    let notes = render::notes(render::pairs(&result.notes).chain(left), Palette::default());
    if !notes.is_empty() {
        suite.set_system_out(notes);
    }
    suite
}

/// Adds Maven Surefire's `flakyFailure` or `rerunFailure` to the case of the step that failed. A step that did not run
/// again has no such case, so its failure goes to one that is named after the result.
fn add_earlier_failure(suite: &mut TestSuite, failure: &RunResult, result_name: &str) {
    let mut rerun = TestRerun::new(NonSuccessKind::Failure);
    rerun.set_type("failure").set_message(inert(&render::first_failure(failure)));
    rerun.set_stack_trace(render::failed(failure, None, Palette::default()));
    let position_of = |name: &str| {
        let has_run = |case: &TestCase| !matches!(case.status, TestCaseStatus::Skipped { .. });
        suite.test_cases.iter().position(|case| case.name.as_str() == inert(name) && has_run(case))
    };
    let of_step = failure.failed_steps().next().and_then(|step| position_of(&step.name));
    let position = of_step.or_else(|| position_of(result_name)).unwrap_or_else(|| {
        suite.add_test_case(case(result_name, result_name, TestCaseStatus::success(), 0));
        suite.test_cases.len() - 1
    });
    suite.test_cases[position].status.add_rerun(rerun);
}

/// The reason is the element's text, as Jenkins' older schema allows it no `message`.
fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_description(inert(reason));
    status
}

fn case(class: &str, name: &str, status: TestCaseStatus, ms: u64) -> TestCase {
    let mut case = TestCase::new(inert(name), status);
    case.set_classname(inert(class)).set_time(Duration::from_millis(ms));
    case
}
