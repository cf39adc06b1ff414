//! The verification status (ACC-13-15), and the schema of the evidence that it reads (ACC-13-23).

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};
use crate::{filtered, refused};

const STATUS: &str = "verification_status('green', at='2026-10-01T00:00:00Z')";

/// A run a letter, a day apart, with three passes needed. `P` passes, `F` fails, `N` has a step that was not reached,
/// `S` only skips, `L` passes under another licence class; `p` and `f` are canaries. `U` and `B` are no runs: they
/// change the upstream's and the Blueprint's commit.
fn history(letters: &str) -> Value {
    let mut blueprint = "a";
    let mut upstream = "b";
    let mut runs = Vec::new();
    for (letter, day) in letters.chars().zip(1..) {
        let results: &[&str] = match letter {
            'U' | 'B' => {
                *(if letter == 'U' { &mut upstream } else { &mut blueprint }) = "c";
                continue;
            }
            'F' | 'f' => &["pass", "fail"],
            'N' => &["pass", "not reached"],
            'S' => &["skipped: wave 2"],
            _ => &["pass", "skipped: wave 2"],
        };
        let (kind, commit) = if letter.is_lowercase() { ("canary", "d") } else { ("pin", upstream) };
        runs.push(json!({
            "blueprint": {"id": "cal", "version": "0.1.0", "sha": blueprint.repeat(40)},
            "upstream": {"repo": "calcom/cal.diy", "sha": commit.repeat(40), "kind": kind},
            "license": {"spdx": "MIT", "class": if letter == 'L' { "amber" } else { "green" }},
            "platform": {"environment": "stage", "version": "1"},
            "lane": "golden-path",
            "passCount": 3,
            "runId": format!("run-{}", 100 - day),
            "startedAt": format!("2026-09-{day:02}T03:00:00Z"),
            "steps": results.iter().map(|result| json!({"id": "ACC-13-07", "result": result})).collect::<Value>(),
            "spend": {"actionsMinutes": 47, "tokens": 0},
        }));
    }
    // Neither the list's order nor the ids' is the order in time.
    runs.into_iter().rev().collect()
}

#[track_caller]
fn assert_field(field: &str, table: &[(&str, Value)]) {
    let found = filtered(STATUS, &table.iter().map(|(letters, _)| history(letters)).collect::<Vec<_>>()).unwrap();
    let found: Vec<_> =
        table.iter().zip(found).map(|((letters, _), status)| (*letters, status[field].clone())).collect();
    assert_eq!(found, table);
}

#[test]
fn acc_13_15_every_transition() {
    let table = [
        ("candidate", " P PP F PPF PPFPP FPF PPS PPUP PPBP PPPUP PPPBP PPPFUP PPPFFUP PPPUF FUF LUP ppp PPp Ff"),
        ("verified", "PPP PPPP FPPP PPSP PPPFP PPPFPFP PPPFFPPP LPPP PPPUPPP PPPff PPfP PPPS"),
        ("at-risk", "PPPF PPPN PPPFPF PPPFp PPPFS"),
        ("not-verified", "FF FN L PPL PPPL PPPFL PPPFF PPPFFF PPPFFL PPPFFPP PPPFFPPFP PPPLPP PPPUL FFppp"),
    ];
    let rows = table.iter().flat_map(|(status, histories)| histories.split(' ').map(move |one| (one, json!(status))));
    assert_field("status", &rows.collect::<Vec<_>>());
}

#[test]
fn acc_13_15_the_nightly_lane_needs_five() {
    let nightly = |letters| history(letters).to_string().replace("\"passCount\":3", "\"passCount\":5").parse().unwrap();
    let found = filtered(STATUS, &[nightly("PPPP"), nightly("PPPPP")]).unwrap();
    assert_eq!([&found[0]["status"], &found[1]["status"]], ["candidate", "verified"]);
}

#[test]
fn acc_13_15_canaries_only_say_whether_the_pin_is_behind_or_may_move() {
    let rows = |yes: &[&'static str], no: &[&'static str]| -> Vec<_> {
        yes.iter().map(|one| (*one, json!(true))).chain(no.iter().map(|one| (*one, json!(false)))).collect()
    };
    assert_field("canaryBehind", &rows(&["f", "pf", "fP"], &["", "F", "fp"]));
    assert_field("pinMayMove", &rows(&["ppp", "fppp", "pFpp"], &["pp", "PPP", "ppfp", "pppf", "PpppUP"]));
    assert_field("badge", &rows(&["PPP", "PPPF"], &["PP", "PPPFF"]));
}

#[test]
fn acc_13_15_the_badge_lasts_180_days_and_one_pin() {
    let status = |more: &str| filtered(&format!("verification_status({more})"), &[history("PPPF")]).unwrap().remove(0);
    let last_day = status("'green', at='2027-03-02T02:59:59Z'");
    assert_eq!((&last_day["badge"], &last_day["expiresAt"]), (&json!(true), &json!("2027-03-02T03:00:00Z")));
    assert_eq!(status("'green', at='2027-03-02T03:00:00Z'")["badge"], false);
    assert_eq!(status("'green', {'blueprint': 'a' * 40, 'upstream': 'b' * 40}")["status"], "at-risk");
    assert_eq!(status("'green', {'blueprint': 'e' * 40, 'upstream': 'b' * 40}")["status"], "candidate");
    assert_eq!(status("'red'")["status"], "not-verified");
}

#[test]
fn evidence_that_would_be_miscounted_is_refused() {
    for (pointer, value, message) in [
        ("/0/runId", json!("run-99"), "`run-99` is in the evidence twice"),
        ("/0/blueprint/id", json!("umami"), "two Blueprints"),
        ("/1/steps/0/result", json!("passed"), "`passed` is not pass"),
        ("/1/passCount", json!(0), "evidence 2"),
        ("/0/startedAt", json!("Monday"), "evidence 1"),
    ] {
        let mut runs = history("PP");
        *runs.pointer_mut(pointer).unwrap() = value;
        refused(STATUS, runs, message);
    }
}

#[test]
fn acc_13_23_the_schema_requires_what_the_status_reads() {
    let good = history("P")[0].clone();
    let edited = |pointer: &str, value: Option<Value>| {
        let mut file = good.clone();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = file.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        match value {
            Some(value) => _ = parent.insert(key.into(), value),
            None => _ = parent.remove(key).unwrap(),
        }
        file
    };
    let required = "/blueprint /blueprint/id /blueprint/sha /upstream /upstream/sha /upstream/kind /license \
        /license/class /platform /lane /passCount /runId /startedAt /steps /steps/0/id /steps/0/result /spend";
    let mut bad: Vec<_> = required.split(' ').map(|pointer| edited(pointer, None)).collect();
    let wrong = json!({
        "/upstream/kind": "head", "/license/class": "blue", "/passCount": 0, "/spend/tokens": -1,
        "/spend/actionsMinutes": -1, "/steps/0/result": "skipped", "/blueprint/sha": "abc", "/startedAt": "Monday",
        "/imagePull": {"path": "other", "packageRef": "x"}, "/managedHosting": {"eligible": "yes", "findings": []},
    });
    bad.extend(wrong.as_object().unwrap().iter().map(|(pointer, value)| edited(pointer, Some(value.clone()))));
    let valid =
        [edited("/unknown", Some(json!(1))), edited("/steps/0/result", Some(json!("not reached"))), good.clone()];

    let schema = json!({"schema": repository().join("schemas/evidence.schema.json")});
    let steps = json!([{"expect": {"valid": {"each": schema}, "bad": {"none": schema}}}]);
    let scenario = json!({"name": "s", "vars": {"valid": valid, "bad": bad}, "steps": steps});
    Sandbox::new().run(&scenario.to_string(), &[]).exits(0);
}

#[test]
fn the_scenario_reads_a_folder() {
    let sandbox = Sandbox::new();
    for (run, number) in history("PPPFf").as_array().unwrap().iter().zip(1..) {
        sandbox.write(&format!("cal/{number}.json"), run.to_string());
    }
    sandbox.write("cal/README.md", "Not evidence").write("cal/.hidden.json", "{");
    let scenario = repository().join("scenarios/app-works/status.yaml");
    let run = |folder: &str| {
        let folder = format!("folder={}", sandbox.path(folder).display());
        sandbox.jaunt(&["run", scenario.to_str().unwrap(), "--var", &folder, "--var", "blueprint=cal"])
    };
    run("cal").exits(0);
    let status: Value = sandbox.read("results/status/cal.json").parse().unwrap();
    assert_eq!((&status["status"], &status["canaryBehind"]), (&json!("at-risk"), &json!(true)));

    sandbox.write("cal/6.json", "{}");
    run("cal").exits(1).says("6.json");
    run("nowhere").exits(1).says("cannot list");
}
