//! jaunt replaces or deletes only the files that it wrote.

use crate::merge::sample;
use crate::support::Sandbox;
use crate::{FAIL, PASS, files, suite};

const ALL_REPORTS: [&str; 2] = ["--report", "junit,html,ctrf"];

const FOREIGN: [(&str, &str); 11] = [
    ("a.json", "[{\"id\": 1}]"),
    ("b.json", "{\"id\": 1}\n{\"id\": 2}\n"),
    ("web.json", ""),
    ("load.json", "{\"version\": 1, \"scenario\": \"a\", \"run_id\": \"7\"}"),
    ("junit.xml", "<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\"/>"),
    ("report.html", "mine"),
    ("ctrf-report.json", "{\"reportFormat\": \"CTRF\", \"generatedBy\": \"jest\"}"),
    ("web-02.png", "my picture"),
    ("shard-1-of-1.manifest", "mine"),
    ("shard-1-of-9.manifest", "{}"),
    ("app.manifest", "<assembly/>"),
];

fn crowded() -> Sandbox {
    let sandbox = suite(&[("a", PASS), ("b", PASS)]);
    FOREIGN.iter().for_each(|(name, text)| _ = sandbox.write(&format!("results/{name}"), text));
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    FOREIGN.iter().for_each(|(name, text)| assert_eq!(sandbox.read(&format!("results/{name}")), *text, "{name}"));
}

#[test]
fn a_run_goes_round_other_programs_files_and_replaces_its_own() {
    for more in [&[][..], &["--shard", "1/1"]] {
        let sandbox = crowded();
        for _ in 0..3 {
            let ran = sandbox.jaunt(&[&["run", "suite"], &ALL_REPORTS[..], more].concat());
            ran.exits(0).says("jaunt did not write results/junit.xml").says("report: results/junit-");
            assert_untouched(&sandbox);
            // Two results, three reports and a manifest.
            assert_eq!(files(&sandbox, "results").len(), FOREIGN.len() + 6);
        }
        sandbox.jaunt(&["merge", "results", "--results", "all"]).exits(0).says("2 passed");
        sandbox.write("suite/a.yaml", "name: a\nsteps: [{slep: 1s}]");
        sandbox.jaunt(&[&["run", "suite"], &ALL_REPORTS[..], more].concat()).exits(2);
        assert_untouched(&sandbox);
    }
}

#[test]
fn a_merge_does_too() {
    let sandbox = crowded();
    ["1", "2"].iter().for_each(|shard| sample(&sandbox, shard, shard));
    for _ in 0..2 {
        sandbox.jaunt(&[&["merge", "1", "2"], &ALL_REPORTS[..]].concat()).exits(1).says("1 passed, 3 failed");
        assert_untouched(&sandbox);
        // Five results, a picture and three reports.
        assert_eq!(files(&sandbox, "results").len(), FOREIGN.len() + 9);
    }
}

#[test]
fn a_saved_copy_a_link_a_folder_and_a_steps_file_stay() {
    let writes = "steps: [{write: {path: '${{ run.results }}/d.json', text: mine}}]";
    let sandbox = suite(&[("a", PASS), ("b", PASS), ("c", PASS), ("d", writes)]);
    sandbox.jaunt(&["run", "suite", "--only", "a,b"]).exits(0);
    let saved = sandbox.read("results/a.json");
    sandbox.write("results/a-20270102.json", &saved).write("results/c.json/inner", "");
    std::fs::rename(sandbox.path("results/b.json"), sandbox.path("b.json")).unwrap();
    std::os::unix::fs::symlink("../b.json", sandbox.path("results/b.json")).unwrap();
    sandbox.jaunt(&["run", "suite"]).exits(0);
    assert_eq!([sandbox.read("results/a-20270102.json"), sandbox.read("results/d.json")], [saved, "mine".into()]);
    assert!(sandbox.path("results/b.json").is_symlink() && sandbox.path("results/c.json/inner").exists());
}

#[test]
fn version_1_files_are_jaunts_own() {
    let sandbox = suite(&[("checkout", PASS), ("search", FAIL), ("web", PASS)]);
    sandbox.write("jaunt.toml", "[env.staging]");
    sample(&sandbox, "1", "results");
    sandbox.jaunt(&["run", "suite", "--last-failed", "--only", "checkout,web"]).says("2 passed");
    sandbox.jaunt(&["run", "suite", "--shard", "1/1"]).exits(1);
    assert_eq!(files(&sandbox, "results"), ["checkout.json", "search.json", "shard-1-of-1.manifest", "web.json"]);
}
