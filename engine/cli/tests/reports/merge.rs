//! `jaunt merge`.

use rustix::process::Signal;

use crate::support::{Completed, Running, Sandbox, wait_until};
use crate::{FAIL, PASS, files, results, suite};

fn shard(sandbox: &Sandbox, shard: &str, folder: &str) -> Completed {
    sandbox.jaunt(&["run", "suite", "--shard", shard, "--results", folder])
}

/// Shard 1 has run `a` and `c` into `one`, and shard 2 has run `b` into `two`.
fn sharded(b: &str) -> Sandbox {
    let sandbox = suite(&[("a", PASS), ("b", b), ("c", PASS)]);
    shard(&sandbox, "1/2", "one").exits(0);
    shard(&sandbox, "2/2", "two");
    sandbox
}

/// Copies a shard of the stored sample, which jaunt 0.1.0 wrote in version 1 of the formats. Never regenerate it.
pub fn sample(sandbox: &Sandbox, shard: &str, to: &str) {
    sandbox.copy(format!("engine/cli/tests/reports/sample-v1/{shard}"), to);
}

#[test]
fn whole_shards_give_the_results_and_reports_of_one_run() {
    let sandbox = sharded(PASS);
    sandbox.jaunt(&["merge", "two", "one", "--report", "junit,ctrf,html"]).exits(0).says("3 passed, 0 failed\n");
    assert_eq!(
        files(&sandbox, "results"),
        ["a.json", "b.json", "c.json", "ctrf-report.json", "junit.xml", "report.html"]
    );
    assert_eq!(sandbox.result("b")["steps"], sandbox.json("two/b.json")["steps"]);
    sandbox.jaunt(&["merge", "results", "--results", "again"]).exits(0).says("3 passed");
}

#[test]
fn shards_may_share_a_folder_that_an_earlier_division_used() {
    let sandbox = suite(&[("a", PASS), ("b", PASS), ("c", PASS)]);
    for part in ["3/3", "1/2", "2/2"] {
        shard(&sandbox, part, "all").exits(0);
    }
    sandbox.jaunt(&["merge", "all"]).exits(0).says("3 passed");
}

#[test]
fn a_failed_shard_fails_the_merge() {
    sharded(FAIL).jaunt(&["merge", "one", "two"]).exits(1).says("on purpose").says("2 passed, 1 failed");
}

#[test]
fn a_missing_or_repeated_shard_is_a_failure_in_the_reports() {
    let sandbox = sharded(PASS);
    sandbox.jaunt(&["merge", "one", "--report", "junit"]).exits(1).says("shard 2/2 is missing");
    assert!(sandbox.read("results/junit.xml").contains("<failure message=\"shard 2/2 is missing\""));
    sandbox.jaunt(&["merge", "one", "two", "two"]).exits(1).says("shard 2/2 is given 2 times");
    sandbox.jaunt(&["merge", "one", "two", "absent"]).exits(1).says("cannot read absent");
    sandbox.write("empty/notes.txt", "").jaunt(&["merge", "empty"]).exits(1).says("there is no result in empty");
}

#[test]
fn shards_of_different_divisions_do_not_merge() {
    let sandbox = sharded(PASS);
    shard(&sandbox, "2/3", "third").exits(0);
    shard(sandbox.write("suite/d.yaml", format!("name: d\n{PASS}")), "2/2", "newer").exits(0);
    for other in ["third", "newer"] {
        sandbox.jaunt(&["merge", "one", other]).exits(1).says("did not divide the same scenarios");
    }
}

#[test]
fn a_lost_damaged_or_newer_file_fails_the_merge() {
    for (file, from, to, why) in [
        ("one/c.json", "\"ok\": true", "\"ok\": ", "cannot read one/c.json"),
        ("one/c.json", "\"version\": 1", "\"version\": 2", "needs a newer jaunt"),
        ("one/c.json", "\"run_id\": \"", "\"run_id\": \"old", "shard 1/2 has no result for c"),
        ("one/shard-1-of-2.manifest", "\"version\": 1", "\"version\": 2", "needs a newer jaunt"),
        ("one/shard-1-of-2.manifest", "\"shard\": 1", "\"shard\": 0", "there is no shard 0/2"),
    ] {
        let sandbox = sharded(PASS);
        sandbox.write(file, sandbox.read(file).replace(from, to)).jaunt(&["merge", "one", "two"]).exits(1).says(why);
    }
}

#[test]
fn a_killed_or_stopped_shard_fails_the_merge_despite_an_earlier_pass() {
    for (signal, why) in [(Signal::KILL, "shard 1/2 did not finish"), (Signal::TERM, "shard 1/2 was stopped")] {
        let sandbox = sharded(PASS);
        sandbox.write("suite/c.yaml", "name: c\nsteps: [{sleep: 10m}]");
        std::fs::remove_file(sandbox.path("one/a.json")).unwrap();
        let running = Running::start(&mut sandbox.command(&["run", "suite", "--shard", "1/2", "--results", "one"]));
        wait_until("a has passed", || sandbox.path("one/a.json").exists());
        running.signal(signal);
        running.finish();
        sandbox.jaunt(&["merge", "one", "two"]).exits(1).says(why);
    }
}

#[test]
fn the_stored_sample_stays_readable() {
    let sandbox = Sandbox::new();
    ["1", "2"].iter().for_each(|shard| sample(&sandbox, shard, shard));
    let ran = sandbox.jaunt(&["merge", "1", "2", "--report", "junit,ctrf,html"]);
    ran.exits(1).says("1 passed, 3 failed, 1 skipped").says("$.total is 4500, expected 4050").says("checkout.yaml:15:");
    assert_eq!(results(&sandbox, "results"), ["checkout", "refunds", "search", "shipping", "web"]);
    assert_eq!(sandbox.result("shipping")["steps"], sandbox.json("2/shipping.json")["steps"]);
    let picture = |folder: &str| std::fs::read(sandbox.path(folder).join("web-02.png")).unwrap();
    assert_eq!(picture("results"), picture("1"));
}

#[test]
fn results_and_pictures_of_one_name_are_told_apart() {
    let sandbox = Sandbox::new();
    for folder in ["eu", "us", "linked"] {
        let mut result: serde_json::Value = serde_json::from_str(include_str!("sample-v1/1/web.json")).unwrap();
        result["shard"].take();
        sandbox.write(&format!("{folder}/web.json"), result.to_string());
    }
    sandbox.write("eu/web-02.png", "eu").write("us/web-02.png", "us").write("private", "not a picture");
    std::os::unix::fs::symlink("../private", sandbox.path("linked/web-02.png")).unwrap();
    sandbox.jaunt(&["merge", "us/", "eu", "linked", "--report", "ctrf"]).exits(1);
    assert_eq!(results(&sandbox, "results"), ["web (eu)", "web (linked)", "web (us)"]);
    for file in files(&sandbox, "results").iter().filter(|file| file.starts_with("web") && file.ends_with(".json")) {
        let result = sandbox.json(&format!("results/{file}"));
        let picture = result["steps"][1]["notes"].as_array().unwrap().iter().find_map(|note| note["file"].as_str());
        let folder = picture.map_or("linked".into(), |name| sandbox.read(&format!("results/{name}")));
        assert_eq!(result["name"], format!("web ({folder})"));
    }
}

#[test]
fn a_second_merge_leaves_nothing_of_the_first() {
    let sandbox = sharded(PASS);
    sample(&sandbox, "1", "sample");
    sandbox.write("results/mine.json", "{}").jaunt(&["merge", "sample", "--report", "junit,html,ctrf"]).exits(1);
    assert!(sandbox.path("results/web-02.png").exists());
    sandbox.jaunt(&["merge", "one", "two"]).exits(0);
    assert_eq!(files(&sandbox, "results"), ["a.json", "b.json", "c.json", "mine.json"]);
}

#[test]
fn a_folder_is_not_merged_into_itself() {
    let sandbox = sharded(PASS);
    sandbox.jaunt(&["merge", "one", "two", "--results", "./two/"]).exits(2).says("another folder");
    assert_eq!(results(&sandbox, "two"), ["b"]);
}

#[test]
fn a_killed_run_fails_the_merge_until_its_scenarios_have_run() {
    let sandbox = suite(&[("a", PASS), ("b", "steps: [{sleep: 10m}]"), ("c", PASS)]);
    let run = |path: &str| sandbox.command(&["run", path, "--only", "a,b", "--results", "eu"]);
    let running = Running::start(&mut run("suite"));
    wait_until("a has passed", || sandbox.path("eu/a.json").exists());
    running.kill();
    sandbox.jaunt(&["run", "suite/c.yaml", "--results", "eu"]).exits(0);
    sandbox.jaunt(&["merge", "eu"]).exits(1).says("did not finish").says("has no result for b");
    sandbox.write("suite/b.yaml", format!("name: b\n{PASS}"));
    Completed::of(&mut run("suite")).exits(0);
    sandbox.jaunt(&["merge", "eu"]).exits(0).says("3 passed");
    assert_eq!(files(&sandbox, "eu").iter().filter(|file| file.ends_with(".manifest")).count(), 1);
}

#[test]
fn a_shard_of_version_1_that_left_no_manifest_was_killed() {
    let sandbox = Sandbox::new();
    sample(&sandbox, "2", "2");
    std::fs::remove_file(sandbox.path("2/shard-2-of-2.manifest")).unwrap();
    sandbox.jaunt(&["merge", "2"]).exits(1).says("did not finish: it left no manifest");
}

#[test]
fn the_retries_of_a_shard_merge() {
    let sandbox = suite(&[("a", FAIL), ("b", PASS), ("c", FAIL)]);
    shard(&sandbox, "1/2", "one").exits(1);
    shard(&sandbox, "2/2", "two").exits(0);
    for (mended, code, counts) in [("a", 1, "2 passed, 1 failed"), ("c", 0, "3 passed, 0 failed")] {
        sandbox.write(&format!("suite/{mended}.yaml"), format!("name: {mended}\n{PASS}"));
        sandbox.jaunt(&["run", "suite", "--last-failed", "--results", "one"]).exits(code);
        sandbox.jaunt(&["merge", "one", "two"]).exits(code).says(counts);
    }
    sandbox.jaunt(&["merge", "one"]).exits(1).says("shard 2/2 is missing");
}

#[test]
fn an_earlier_failure_in_a_shards_folder_counts_unless_it_ran_elsewhere() {
    let sandbox = suite(&[("a", PASS), ("b", FAIL), ("z", FAIL)]);
    sandbox.jaunt(&["run", "suite", "--results", "one"]).exits(1);
    std::fs::remove_file(sandbox.path("suite/z.yaml")).unwrap();
    sandbox.write("suite/b.yaml", format!("name: b\n{PASS}"));
    shard(&sandbox, "1/2", "one").exits(0);
    shard(&sandbox, "2/2", "two").exits(0);
    sandbox.jaunt(&["merge", "one", "two"]).exits(1).says("failed: z\n").says("2 passed, 1 failed");
}
