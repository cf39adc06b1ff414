//! `--shard` and `--timings`.

use crate::support::Sandbox;
use crate::{PASS, results, suite};

/// Runs every shard into `out/I`, and gives the results of each.
fn divide(sandbox: &Sandbox, of: usize, arguments: &[&str]) -> Vec<Vec<String>> {
    std::fs::remove_dir_all(sandbox.path("out")).ok();
    let run = |index| {
        let shard = format!("{index}/{of}");
        let folder = format!("out/{index}");
        sandbox.jaunt(&[&["run", "--shard", &shard, "--results", &folder], arguments].concat()).exits(0);
        results(sandbox, &folder)
    };
    (1..=of).map(run).collect()
}

#[test]
fn each_scenario_runs_once_whatever_the_order_of_the_paths() {
    let rows = format!("matrix: [{{n: 1}}, {{n: 2}}, {{n: 3}}]\n{PASS}");
    let sandbox = suite(&[("a", PASS), ("b", PASS), ("c", PASS), ("d", PASS), ("rows", &rows)]);
    let shards = divide(&sandbox, 3, &["suite"]);
    assert_eq!(shards.iter().map(Vec::len).collect::<Vec<_>>(), [3, 2, 2]);
    let mut all = shards.concat();
    all.sort();
    sandbox.jaunt(&["run", "suite"]).exits(0);
    assert_eq!(all, results(&sandbox, "results"));

    let plan = sandbox.json("out/1/shard-1-of-3.manifest")["plan"].take();
    let backwards = ["suite/rows.yaml", "./suite/d.yaml", "suite/c.yaml", "suite/b.yaml", "suite/a.yaml"];
    assert_eq!(divide(&sandbox, 3, &backwards), shards);
    assert_eq!(sandbox.json("out/3/shard-3-of-3.manifest")["plan"], plan);
}

#[test]
fn holders_of_a_lock_stay_together_even_through_a_third() {
    let [x, y, both, z] = ["x", "y", "x, y", "z"].map(|locks| format!("lock: [{locks}]\n{PASS}"));
    let sandbox = suite(&[("a", &x), ("b", &y), ("c", &both), ("d", &z), ("e", PASS)]);
    assert_eq!(divide(&sandbox, 3, &["suite"]), [vec!["a", "b", "c"], vec!["d"], vec!["e"]]);
}

#[test]
fn timings_balance_by_time() {
    let sandbox = suite(&[("a", PASS), ("b", PASS), ("c", PASS), ("d", PASS)]);
    let timed = ["suite", "--timings", "results"];
    assert_eq!(divide(&sandbox, 2, &timed), [["a", "c"], ["b", "d"]]);
    sandbox.jaunt(&["run", "suite"]).exits(0);
    let mut slow = sandbox.result("c");
    slow["started_at"] = "2026-01-01T00:00:00Z".into();
    slow["finished_at"] = "2026-01-01T01:00:00Z".into();
    sandbox.write("results/c.json", slow.to_string());
    assert_eq!(divide(&sandbox, 2, &timed), [vec!["c"], vec!["a", "b", "d"]]);
}

#[test]
fn a_shard_with_nothing_to_run_passes_and_merges() {
    let sandbox = suite(&[("a", PASS), ("b", &format!("skip: not yet\n{PASS}"))]);
    assert_eq!(divide(&sandbox, 3, &["suite", "--report", "junit,html,ctrf"]), [vec!["a"], vec!["b"], vec![]]);
    sandbox.jaunt(&["merge", "out/1", "out/2", "out/3"]).exits(0).says("1 passed, 0 failed, 1 skipped");
}

#[test]
fn shards_in_which_everything_was_skipped_fail_their_merge() {
    let sandbox = suite(&[("a", "steps: [{skip: not here}]"), ("b", "steps: [{skip: nor here}]")]);
    assert_eq!(divide(&sandbox, 2, &["suite"]), [vec!["a"], vec!["b"]]);
    sandbox.jaunt(&["merge", "out/1", "out/2"]).exits(2).says("every scenario was skipped");
}

#[test]
fn a_wrong_shard_is_a_usage_error() {
    let sandbox = suite(&[("a", PASS)]);
    for (shard, why) in [
        ("0/2", "count from 1"),
        ("3/2", "count from 1"),
        ("1/0", "count from 1"),
        ("2", "I/N"),
        ("1/99999", "at most"),
    ] {
        sandbox.jaunt(&["run", "suite", "--shard", shard]).exits(2).says(why);
    }
    sandbox.jaunt(&["run", "suite", "--shard", "1/2", "--tag", "none"]).exits(2);
}
