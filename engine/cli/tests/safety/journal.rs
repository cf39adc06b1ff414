//! `finally` in the journal, and the journal's size.

use crate::store::{MAKE, Store, WAIT, scenario};
use crate::sweep::{kill_after, sweeps_clean};

const MAKE_ONLY: &str = "\n  - {id: make, post: '${{ api }}/things', capture: {id: $.id}}";

#[test]
fn a_sweep_runs_finally_with_the_latest_variables_and_run_ok_false() {
    let (store, sandbox) = Store::with_project("");
    let finally = "
finally:
  - {if: run.ok, get: '${{ api }}/passed'}
  - {id: first, needs: make, delete: '${{ api }}/things/${{ id }}'}
  - write: {path: '${{ run.dir }}/${{ run.id }}', text: '${{ steps.first.status }} ${{ steps.make.json.id }}'}";
    kill_after(&store, &sandbox, &[MAKE_ONLY], finally);
    sweeps_clean(&store, &sandbox);
    assert_eq!(store.server.calls()[2..], ["DELETE /things/t1"]);
}

#[test]
fn a_sweep_keeps_the_runs_order_of_finally_and_clean_ups() {
    let (store, sandbox) = Store::with_project("");
    let group = format!(
        "\n  - finally: [{{get: '${{{{ api }}}}/group'}}]\n    steps:{}",
        [MAKE, WAIT].concat().replace('\n', "\n    ")
    );
    kill_after(&store, &sandbox, &[&group], "\nfinally: [{get: '${{ api }}/last'}]");
    sweeps_clean(&store, &sandbox);
    assert_eq!(store.server.calls()[2..], ["GET /group", "DELETE /things/t1", "GET /last"]);
}

#[test]
fn a_finally_stays_in_the_journal_only_if_it_failed_to_change_something() {
    let (store, sandbox) = Store::with_project("");
    for (finally, code) in [("get: '${{ api }}/fine'", 0), ("get: '${{ api }}/status/500'", 1), ("fail: a check", 1)] {
        sandbox.run(&scenario(&[MAKE, &format!("\nfinally: [{{{finally}}}]")]), &[]).exits(code);
        assert!(sandbox.journals().is_empty(), "{finally}");
    }
    store.state().refuses_deletes = true;
    sandbox.run(&scenario(&[MAKE_ONLY, "\nfinally: [{delete: '${{ api }}/things/${{ id }}'}]"]), &[]).exits(1);
    store.state().refuses_deletes = false;
    sweeps_clean(&store, &sandbox);
}

#[test]
fn a_sweep_runs_the_clean_ups_that_its_own_steps_register() {
    let (store, sandbox) = Store::with_project("");
    let finally = format!(
        "\nfinally:{}\n  - delete: ${{{{ api }}}}/things/t1",
        MAKE.replace("id:", "own:").replace("{ id }", "{ own }")
    );
    kill_after(&store, &sandbox, &[MAKE_ONLY], &finally);
    sweeps_clean(&store, &sandbox);
    assert_eq!(store.server.calls()[2..], ["POST /things", "DELETE /things/t1", "DELETE /things/t2"]);
}

#[test]
fn the_journal_grows_in_step_with_the_lists_that_clean_ups_read() {
    let growing = "
  - set: {ids: []}
  - cleanup: [{for_each: '${{ ids }}', delete: '${{ api }}/things/${{ item }}'}]
    steps:
      - repeat: COUNT
        steps: [{post: '${{ api }}/things', capture: {id: $.id}}, {set: {ids: '${{ ids + [id] }}'}}]";
    let shared = "
  - set: {numbers: '${{ range(1, COUNT + 1) }}'}
  - repeat: COUNT
    post: ${{ api }}/things
    cleanup: [{delete: '${{ api }}/things/t${{ numbers[loop.index0] }}'}]";
    for steps in [growing, shared] {
        let [small, large] = ["150", "600"].map(|count| {
            let (store, sandbox) = Store::with_project("");
            kill_after(&store, &sandbox, &[&steps.replace("COUNT", count)], "");
            let size = sandbox.journals().concat().len();
            sweeps_clean(&store, &sandbox);
            size
        });
        assert!(large < 5 * small, "{small} bytes grew to {large}");
    }
}
