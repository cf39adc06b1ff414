//! Sweeping clean-ups that use a service.

use crate::store::{PASSWORD, Store};
use crate::support::Sandbox;
use crate::sweep::{kill_after, sweeps_clean};

const SETTINGS: &str = "
[secrets.word]
file = 'word.txt'
[services.store]
url = '${{ api }}'
bearer = '${{ token }}'
headers.X-Api-Key = 'p3Lx-zebra-Written8'
headers.X-Word = '${{ secrets.word }}'";

const SIGN_IN: &str = "
  - post: {url: /login, json: {password: '${{ secrets.word }}'}}
    capture: {token: $.access_token}";

const RENEW: &str = "
    renew: true";

const MAKE: &str = "
  - post: /private/things
    capture: [id]
    cleanup:
      - delete: /private/things/${{ id }}";

fn project() -> (Store, Sandbox) {
    let (store, sandbox) = Store::with_project(SETTINGS);
    sandbox.write("word.txt", PASSWORD);
    (store, sandbox)
}

#[test]
fn a_sweep_signs_in_again_and_goes_where_the_run_went() {
    let (store, sandbox) = project();
    sandbox.write("make.yaml", format!("flow: make\nsteps:{MAKE}"));
    kill_after(&store, &sandbox, &[SIGN_IN, RENEW, MAKE, "\n  - use: make.yaml"], "");
    sandbox.edit("jaunt.toml", "url = '${{ api }}'", "url = '${{ api }}/status/500'");
    sweeps_clean(&store, &sandbox);
    let last = store.server.requests().pop().unwrap();
    assert_eq!((last.path(), last.header("x-word")), ("/private/things/t1", Some(PASSWORD)));
    assert_eq!(last.header("x-api-key"), Some("p3Lx-zebra-Written8"));
}

#[test]
fn a_token_that_cannot_be_regained_fails_only_the_requests_that_need_it() {
    let (store, sandbox) = project();
    let elsewhere = Store::start();
    let make_elsewhere =
        format!("\n  - post: {0}/things\n    cleanup: [{{delete: {0}/things/t1}}]", elsewhere.server.url);
    kill_after(&store, &sandbox, &[SIGN_IN, MAKE, &make_elsewhere], "");
    let sent = store.server.requests().len();
    sandbox.jaunt(&["sweep"]).exits(1).says("`renew: true`");
    assert_eq!((store.server.requests().len(), elsewhere.things()), (sent, vec![]));
    assert_eq!(sandbox.journals().len(), 1);
}
