//! flows/live-fixture.yaml against the real program and its variants.

use crate::deployment::{Deployment, MAIL_TO, MARKER, SHA};
use crate::support::{Completed, Sandbox};
use crate::{first_failure, project};

const FLOW: &str = r#"
- use: flows/live-fixture.yaml
  with: {url: "${{ app }}", marker: "${{ marker }}", commit: "${{ sha }}", mail_to: "${{ to }}"}
"#;

fn run(deployment: &Deployment, app: &str, steps: &str) -> (Sandbox, Completed) {
    let project = project(&format!(
        "[vars]\napp = '{app}'\nmail = '{}'\nmarker = '{MARKER}'\nsha = '{SHA}'\nto = '{MAIL_TO}'\n\
         deadlines = {{ poll = '100ms', heartbeat = '1m', cron = '1m', mail = '1m' }}",
        deployment.mail.mailhog.url
    ));
    let ran = project.run(&format!("name: live\nsteps:{steps}"), &[]);
    (project, ran)
}

#[track_caller]
fn the_flow_fails(deployment: &Deployment, app: &str, step: &str, detail: &str) {
    let (project, ran) = run(deployment, app, FLOW);
    ran.exits(1).says(detail);
    let failure = first_failure(&project, "live");
    assert!(failure.starts_with(step), "it failed at {failure:?}");
}

#[test]
fn the_flow_passes_on_a_first_deployment() {
    let deployment = Deployment::first(None);
    deployment.job("migrate").exits(0).never_says("applied");
    deployment.job("bootstrap").exits(0).says("saw the public app: true");
    let the_rest = r#"
- name: The first bootstrap's record stands
  get: ${{ app }}/state
  expect:
    $.bootstrap: {has: {ranAt: {format: date-time}, sawInternalApp: true, sawPublicApp: false}}
    $.lastCronTickAt: {format: date-time}
    $.secretFingerprint: {equals: {length: 32, sha256Prefix8: "${{ (('s' * 32) | sha256)[:8] }}"}}
- {post: {url: "${{ app }}/cron/tick", bearer: not-the-token}, expect: {status: 401}}
- {post: "${{ app }}/mail/test", expect: {status: 429}}
- get: ${{ mail }}/api/v2/messages
  expect: {$.items: {length: 1, each: {has: {Content.Body: {contains: "${{ marker }}"}}}}}
- {get: "${{ app }}/brand/logo.svg", expect: {headers.content-type: image/svg+xml}}
- {get: "${{ app }}/elsewhere", expect: {status: 404}}
"#;
    run(&deployment, &deployment.public.url(), &format!("{FLOW}{the_rest}")).1.exits(0);
}

#[test]
fn bootstrap_sees_an_ingress_that_was_published_too_early() {
    let mut deployment = Deployment::prepare(None);
    deployment.job("migrate").exits(0);
    deployment.roll_out("listening on");
    deployment.publish();
    let other_run = deployment.command("bootstrap").env("FIXTURE_MARKER", "other").env_remove("DATABASE_URL").output();
    Completed::from(other_run.unwrap()).exits(1).says("saw the internal app: false; saw the public app: false");
    deployment.job("bootstrap").exits(0);
    let steps = r#" [{get: "${{ app }}/state", expect: {$.bootstrap.sawPublicApp: true}}]"#;
    run(&deployment, &deployment.public.url(), steps).1.exits(0);
}

#[test]
fn without_its_dependencies_it_is_alive_and_no_more() {
    let mut deployment = Deployment::prepare(None);
    deployment.unset = &["DATABASE_URL", "SMTP_HOST", "FIXTURE_CRON_TOKEN"];
    deployment.roll_out("listening on");
    let steps = r#"
- {get: "${{ app }}/healthz", expect: {status: 200, body: ok}}
- {get: "${{ app }}/readyz", expect: {status: 503}}
- {post: "${{ app }}/mail/test", expect: {status: 503}}
- {post: "${{ app }}/cron/tick", expect: {status: 401}}
"#;
    run(&deployment, &deployment.internal.url(), steps).1.exits(0);
}

#[test]
fn bad_migration_fails_its_job_and_is_never_ready() {
    let mut deployment = Deployment::prepare(Some("bad-migration"));
    deployment.job("migrate").exits(1).says("applied 0001_init.sql").says("0002_ticks.sql").says("syntax error");
    deployment.job("migrate").exits(1).never_says("applied").says("syntax error");
    deployment.roll_out("listening on");
    the_flow_fails(&deployment, &deployment.internal.url(), "It is healthy and ready", "503");
}

#[test]
fn baked_localhost_rolls_out_and_shows_the_wrong_address() {
    let deployment = Deployment::first(Some("baked-localhost"));
    the_flow_fails(&deployment, &deployment.public.url(), "It shows this run's marker", "http://localhost:8080");
}

#[test]
fn slow_boot_runs_and_does_not_listen() {
    let mut deployment = Deployment::prepare(Some("slow-boot"));
    deployment.job("migrate").exits(0);
    deployment.roll_out("waiting 120 s");
    let probe = r#" [{get: "${{ app }}/healthz", poll: {every: 200ms, hold: 2s}, expect: {error.kind: refused}}]"#;
    run(&deployment, &deployment.internal.url(), probe).1.exits(0);
    the_flow_fails(&deployment, &deployment.internal.url(), "It is healthy and ready", "refused");
}
