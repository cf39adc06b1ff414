//! Many one-line cases, judged by one run.

use serde_json::{Value, json};

use crate::api::play_with;

/// Each line is `expression => JSON`, or `expression => fails: words of the message`.
#[track_caller]
pub fn expressions(vars: &str, table: &str) {
    let wrapped = |case: &str| json!({"set": {"value": format!("${{{{ {case} }}}}")}, "detail": AS_JSON});
    judge(vars, table, wrapped);
}

/// The same for whole strings, in which expressions may stand.
#[track_caller]
pub fn strings(vars: &str, table: &str) {
    judge(vars, table, |case| json!({"set": {"value": case}, "detail": AS_JSON}));
}

/// Each line is `subject: matcher => passes`, or `… => fails: words of the message`. `$` reads `body`.
#[track_caller]
pub fn expectations(vars: &str, body: &str, table: &str) {
    let step = |case: &str| {
        let post = json!({"url": "${{ api }}/echo", "body": body});
        format!("post: {post}\n    expect:\n      {case}")
    };
    run(vars, table, step);
}

const AS_JSON: &str = "${{ value | tojson }}";

#[track_caller]
fn judge(vars: &str, table: &str, step: impl Fn(&str) -> Value) {
    run(vars, table, |case| step(case).to_string());
}

#[track_caller]
fn run(vars: &str, table: &str, step: impl Fn(&str) -> String) {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let cases: Vec<_> = lines.map(|line| line.rsplit_once(" => ").expect("a case has an outcome")).collect();
    let steps: String = cases.iter().map(|(case, _)| format!("  - {}\n", step(case))).collect();
    let played = play_with(&[], &format!("keep_going: true\nvars: {vars}\nsteps:\n{steps}"), &[]);
    played.exits(cases.iter().any(|(_, outcome)| outcome.starts_with("fails")).into());
    let rows = played.sandbox.result("s")["steps"].as_array().unwrap().clone();
    assert_eq!(rows.len(), cases.len());
    let mut wrong = String::new();
    for ((case, outcome), row) in cases.iter().zip(rows) {
        let ok = row["ok"] == true;
        let detail = row["detail"].as_str().unwrap();
        let is_right = match outcome.strip_prefix("fails") {
            Some(words) => !ok && !detail.contains("panicked") && detail.contains(words.trim_start_matches(": ")),
            None if *outcome == "passes" => ok,
            None => ok && serde_json::from_str(detail).ok() == Some(serde_json::from_str::<Value>(outcome).unwrap()),
        };
        if !is_right {
            wrong += &format!("{case}\n  wanted {outcome}\n  got    ok={ok} {detail}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
