//! The alert for a run that reported nothing.

use serde_json::{Value, json};

use crate::support::{ClosedPort, Completed, Reply, Server};
use crate::{Runner, step, workflow};

fn post(suite: &str, result: &str, steps: &str, webhook: &str) -> Completed {
    let context = |name: &str| match name {
        "inputs.suite" => suite.into(),
        "inputs.result" => result.into(),
        "inputs.steps" => steps.into(),
        "secrets.webhook" => webhook.into(),
        other => panic!("{other}"),
    };
    Completed::of(&mut Runner::new().step(step(&workflow("demeter-alert")["jobs"]["alert"], "post"), context))
}

fn failed(id: &str) -> String {
    json!({"checkout": {"outcome": "success"}, id: {"outcome": "failure"}, "run": {"outcome": "skipped"}}).to_string()
}

fn exited(code: &str) -> String {
    json!({"run": {"outcome": "failure", "outputs": {"exit-code": code}}}).to_string()
}

#[test]
fn each_silent_ending_posts_one_alert() {
    let j2 = "j2 reported nothing";
    let probe = "agent probe reported nothing";
    let lost = String::new();
    for (suite, result, steps, uid, what, says, may_leave_a_project) in [
        ("contracts", "failure", failed("drills"), "setup", "setup failed", "\"drills\" failed", false),
        ("contracts", "failure", lost.clone(), "setup", "setup failed", "runner was lost", false),
        ("ports", "failure", failed("install"), "ports-setup", "ports setup failed", "\"install\" failed", false),
        ("j2", "failure", failed("a\"$(b)"), "j2-setup", j2, "Nothing ran: the step \"a\"$(b)\"", false),
        ("j2", "failure", exited("2"), "j2-setup", j2, "Nothing ran: jaunt exited 2", false),
        ("j2", "failure", exited("3"), "j2-setup", j2, "partway: jaunt exited 3", true),
        ("j2", "failure", lost.clone(), "j2-setup", j2, "partway, or not at all", true),
        ("j2", "skipped", lost.clone(), "j2-setup", j2, "Nothing ran: the job was skipped", false),
        ("j2", "cancelled", exited("143"), "j2-cancelled", "j2 cancelled", "was cancelled", true),
        ("agent-j0", "failure", failed("browser"), "agent-j0-setup", probe, "\"browser\" failed", false),
        ("agent-j0", "failure", "{}".into(), "agent-j0-setup", probe, "runner was lost", true),
        ("agent-j0", "cancelled", lost, "agent-j0-cancelled", "agent probe cancelled", "was cancelled", true),
    ] {
        let webhook = Server::start(|_| Reply::new(200, ""));
        post(suite, result, &steps, &webhook.url).exits(0).says(&format!("alert sent for {uid}"));
        assert_eq!(webhook.calls(), ["POST /"]);
        let request = &webhook.requests()[0];
        assert_eq!(request.header("content-type"), Some("application/json"));
        let alert: Value = serde_json::from_slice(&request.body).unwrap();
        let message = alert["message"].as_str().unwrap();
        let expected = json!({
            "alert_uid": format!("e2e-{uid}"), "title": format!("e2e {what} (production)"), "message": message,
            "state": "alerting", "link_to_upstream_details": "https://git.test/o/r/actions/runs/7",
        });
        assert_eq!(alert, expected);
        assert!(message.contains(says), "{message}");
        assert_eq!(message.contains("A project may be left"), may_leave_a_project, "{message}");
    }
}

#[test]
fn a_run_that_reported_posts_nothing_and_nor_does_a_cancelled_check() {
    let webhook = Server::start(|_| Reply::new(200, ""));
    for (suite, result, steps) in [
        ("j2", "failure", exited("1")),
        ("agent-j0", "cancelled", exited("0")),
        ("contracts", "failure", exited("1")),
        ("contracts", "cancelled", String::new()),
        ("ports", "cancelled", String::new()),
    ] {
        post(suite, result, &steps, &webhook.url).exits(0);
    }
    assert!(webhook.calls().is_empty());
}

#[test]
fn a_missing_or_failing_webhook_is_logged_without_its_url() {
    let post_to = |url: &str| post("ports", "failure", "", url);
    post_to("").exits(0).says("alert skipped for ports-setup: IRM_E2E_WEBHOOK_URL is not set");

    let webhook = Server::start(|request| Reply::new(503, request.target.clone()));
    let refused = post_to(&format!("{}/hidden", webhook.url));
    refused.exits(0).says("alert failed with HTTP 503 for ports-setup").never_says("hidden");
    assert_eq!(webhook.calls().len(), 1);

    let closed = ClosedPort::hold();
    post_to(&closed.url).exits(0).says("alert failed").never_says("127.0.0.1");
}
