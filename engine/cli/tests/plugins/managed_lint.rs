//! The managed-constraint lint (ACC-13-25).

use serde_json::{Value, json};

use crate::support::repository;
use crate::{filtered, refused};

/// Each spec's findings, as `code subject`.
fn findings(filter: &str, specs: &[Value]) -> Vec<Vec<String>> {
    let line = |one: &Value| format!("{} {}", one["code"].as_str().unwrap(), one["subject"].as_str().unwrap());
    let lines = |lint: &Value| {
        let lines: Vec<_> = lint["findings"].as_array().unwrap().iter().map(line).collect();
        assert_eq!(lint["eligible"], lines.is_empty());
        lines
    };
    filtered(filter, specs).unwrap().iter().map(lines).collect()
}

fn with(key: &str, value: Value) -> Value {
    let mut file = json!({"spec": {"components": [{"name": "web"}]}});
    file["spec"][key] = value;
    file
}

fn scheduled(schedule: &str) -> Value {
    with("cron", json!([{"name": "tick", "schedule": schedule}]))
}

#[track_caller]
fn assert_divides(spec: fn(&str) -> Value, finding: &str, found: &[&str], clean: &[&str]) {
    let all = [found, clean].concat();
    let results = findings("managed_lint('1000')", &all.iter().map(|one| spec(one)).collect::<Vec<_>>());
    for (one, result) in all.iter().zip(results) {
        assert_eq!(result, Vec::from_iter(found.contains(one).then_some(finding)), "{one}");
    }
}

#[test]
fn acc_13_25_two_firings_under_five_minutes_apart() {
    let often = ["* * * * *", "*/4 * * * *", "*/7 * * * *", "0,4 3 1 JAN *", "1,58 0,23 * * *", "1,58 0,23 * * 6,7"];
    let seldom = ["*/5 * * * *", "2/5 * * * *", "0,58 3 * * *", "1,58 0,23 * * mon", "* * 30 2 *", "0 0 * * *"];
    assert_divides(scheduled, "cron_too_frequent tick", &often, &seldom);
    for schedule in ["* * * *", "60 * * * *", "*/0 * * * *", "5-1 * * * *", "a * * * *", "0 0 0 * *"] {
        refused("managed_lint", scheduled(schedule), "the schedule of `tick`");
    }
}

#[test]
fn acc_13_25_the_user() {
    let specs =
        [json!(null), json!(1001), json!(0)].map(|id| with("components", json!([{"name": "web", "runAsUser": id}])));
    let root = "managed_root_forbidden web";
    let unverifiable = "image_user_unverifiable web";
    for (user, undeclared) in [
        ("''", Some(root)),
        ("'root'", Some(root)),
        ("'0:1000'", Some(root)),
        ("'nextjs'", Some(unverifiable)),
        ("", Some(unverifiable)),
        ("1000", None),
    ] {
        assert_eq!(
            findings(&format!("managed_lint({user})"), &specs),
            [Vec::from_iter(undeclared), vec![], vec![root]]
        );
    }
    refused("managed_lint", json!({"kind": "app"}), "the App spec");
}

/// These addresses are only read as text.
#[test]
fn acc_13_25_a_dependency_at_a_private_address() {
    let private =
        ["10.1.2.3", "172.16.0.1:25", "smtp://me@192.168.0.9", "localhost", "mail.apps.svc", "fd00::1", "[::1]:25"];
    let public = ["smtp.example.com", "172.32.0.1", "smtps://10.example.com:465", "2001:db8::1"];
    let spec = |host: &str| with("dependencies", json!({"postgres": {"version": "16"}, "smtp": {"host": host}}));
    assert_divides(spec, "dependency_private_address smtp", &private, &public);
}

#[test]
fn acc_13_25_the_blueprints() {
    let lint = |path: &str, user: &str| {
        let text = std::fs::read_to_string(repository().join("fixtures").join(path)).unwrap();
        findings(&format!("yaml | managed_lint('{user}')"), &[json!(text)]).remove(0)
    };
    let cal = ["cron_too_frequent tasker", "cron_too_frequent webhook-triggers", "managed_root_forbidden web"];
    assert_eq!(lint("app-works/blueprints/cal.works.yml", ""), cal);
    assert_eq!(lint("app-works/blueprints/umami.works.yml", "nextjs"), [""; 0]);
    assert_eq!(lint("app-fixture-hello/.works/works.yml", "1000"), ["cron_too_frequent tick"]);
    assert_eq!(lint("app-fixture-hello/profiles/managed-cron.works.yml", "1000"), [""; 0]);
}
