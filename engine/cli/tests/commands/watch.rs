//! `jaunt run --watch`.

use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{Reply, Sandbox, Server, wait_until};

/// `jaunt run --watch`, leading a process group as it would in a shell. Its output is in the folder that it watches.
struct Watch<'a> {
    sandbox: &'a Sandbox,
    child: Child,
    runs: usize,
}

impl<'a> Watch<'a> {
    fn start(sandbox: &'a Sandbox, arguments: &[&str]) -> Self {
        let log = std::fs::File::create(sandbox.path("log")).unwrap();
        let mut command = sandbox.command(&[&["run", "--watch"], arguments].concat());
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).process_group(0).spawn().unwrap();
        Self { sandbox, child, runs: 0 }
    }

    fn ended_runs(&self) -> Vec<String> {
        let log = self.sandbox.read("log");
        let mut runs: Vec<_> = log.split("watching for changes").map(str::to_owned).collect();
        runs.pop();
        runs
    }

    #[track_caller]
    fn next_run_says(&mut self, text: &str) {
        wait_until(&format!("a run says {text}"), || self.ended_runs().len() > self.runs);
        assert!(self.ended_runs()[self.runs].contains(text), "expected {text} in:\n{}", self.sandbox.read("log"));
        self.runs += 1;
    }

    /// A slow machine can only make this pass.
    #[track_caller]
    fn stays_idle(&self) {
        std::thread::sleep(Duration::from_millis(700));
        let log = self.sandbox.read("log");
        assert!(self.ended_runs().len() == self.runs && log.ends_with("ends it\n"), "{log}");
    }

    fn press_ctrl_c(&self) {
        kill_process_group(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    fn exit_code(&mut self) -> Option<i32> {
        wait_until("it exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            kill_process(Pid::from_child(&self.child), Signal::TERM).ok();
        }
    }
}

/// In one step, as editors do.
fn save(sandbox: &Sandbox, file: &str, text: &str) {
    std::fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
    std::fs::rename(sandbox.write("draft", text).path("draft"), sandbox.path(file)).unwrap();
}

#[test]
fn every_file_that_is_used_starts_a_run() {
    let sandbox = Sandbox::new();
    sandbox.jaunt(&["init"]).exits(0);
    let reads = "name: data\nvars: {file: rows}\nsteps:\n- set: {rows: \"${{ load('../data/' ~ file ~ '.json') }}\"}\n";
    sandbox.write("scenarios/data.yaml", reads).write("data/rows.json", "[1]");
    let mut watch = Watch::start(&sandbox, &["scenarios"]);
    watch.next_run_says("2 passed");
    for file in ["scenarios/notes.yaml", "flows/sign-in.yaml", "mocks/notes.yaml", "jaunt.toml", "data/rows.json"] {
        save(&sandbox, file, &(sandbox.read(file) + "\n"));
        watch.next_run_says(&format!("{file} changed"));
    }
    save(&sandbox, "scenarios/more/new.yaml", "name: new\nsteps: [{sleep: 1ms}]\n");
    watch.next_run_says("3 passed");
    std::fs::remove_file(sandbox.path("scenarios/more/new.yaml")).unwrap();
    watch.next_run_says("2 passed");
    sandbox.write("data/unused.json", "[]");
    watch.stays_idle();
    watch.press_ctrl_c();
    assert_eq!(watch.exit_code(), Some(130));
}

#[test]
fn an_invalid_or_missing_file_does_not_end_it() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(sandbox.write("a.yaml", "name: [a\n"), &["a.yaml"]);
    watch.next_run_says("not valid YAML");
    save(&sandbox, "a.yaml", "name: a\nsteps: [{use: flows/b.yaml}]\n");
    watch.next_run_says("flows/b.yaml");
    save(&sandbox, "flows/b.yaml", "flow: b\nsteps: [{sleep: 1ms}]\n");
    watch.next_run_says("1 passed");
}

#[test]
fn what_a_run_writes_starts_no_run() {
    let sandbox = Sandbox::new();
    let server = Server::start(|_| Reply::new(200, ""));
    let scenario = "name: a\nsteps:
  - {post: '${{ url }}/a', cleanup: [{delete: '${{ url }}/a'}]}
  - write: {path: saved.yaml, text: 'id: ${{ run.id }}'}
  - exec: [touch, '${{ run.dir }}/made', out/made.yaml]
  - read: ${{ run.dir }}/made\n";
    sandbox.write("a.yaml", scenario.replace("${{ url }}", &server.url));
    let mut watch = Watch::start(&sandbox, &[".", "--results", "out", "--report", "junit,html"]);
    watch.next_run_says("1 passed");
    assert!(sandbox.path(".jaunt").exists());
    watch.stays_idle();
}

#[test]
fn a_program_that_rewrites_a_file_does_not_loop_for_ever() {
    let sandbox = Sandbox::new();
    let mut watch = Watch::start(sandbox.write("a.yaml", "name: a\nsteps: [{exec: [touch, b.yaml]}]\n"), &["."]);
    for text in ["1 passed", "1 passed", "b.yaml changes during every run"] {
        watch.next_run_says(text);
    }
    watch.stays_idle();
}

/// Its answer to a DELETE waits for the flag.
fn slow_to_delete(sandbox: &Sandbox, pause: &str) -> (Server, Arc<AtomicBool>) {
    let may_answer = Arc::new(AtomicBool::new(false));
    let flag = may_answer.clone();
    let server = Server::start(move |request| {
        wait_until("the test lets it answer", || request.method != "DELETE" || flag.load(Ordering::SeqCst));
        Reply::new(200, "")
    });
    let steps = "name: a\nsteps:\n- {post: URL/a, cleanup: [{delete: URL/a}, {get: URL/gone}]}\n- sleep: ";
    sandbox.write("a.yaml", steps.replace("URL", &server.url) + pause);
    (server, may_answer)
}

#[test]
fn a_change_during_a_run_waits_for_its_clean_up() {
    let sandbox = Sandbox::new();
    let (server, may_answer) = slow_to_delete(&sandbox, "1ms");
    let mut watch = Watch::start(&sandbox, &["."]);
    wait_until("the clean-up starts", || server.calls().len() == 2);
    save(&sandbox, "a.yaml", "name: renamed\nsteps: [{sleep: 1ms}]\n");
    std::thread::sleep(Duration::from_millis(400));
    may_answer.store(true, Ordering::SeqCst);
    watch.next_run_says("1 passed");
    watch.next_run_says("renamed");
    assert_eq!(server.calls(), ["POST /a", "DELETE /a", "GET /gone"]);
}

#[test]
fn ctrl_c_cleans_up_and_exits() {
    let sandbox = Sandbox::new();
    let (server, may_answer) = slow_to_delete(&sandbox, "1h");
    let mut watch = Watch::start(&sandbox, &["."]);
    wait_until("the request arrives", || !server.calls().is_empty());
    watch.press_ctrl_c();
    wait_until("the clean-up starts", || server.calls().len() == 2);
    assert!(watch.child.try_wait().unwrap().is_none());
    may_answer.store(true, Ordering::SeqCst);
    assert_eq!(watch.exit_code(), Some(130));
    assert_eq!(server.calls(), ["POST /a", "DELETE /a", "GET /gone"]);
    assert_eq!(sandbox.result("a")["ok"], false);
}
