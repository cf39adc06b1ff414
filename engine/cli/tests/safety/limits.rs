//! Past a limit a refusal names it; below one, memory holds steady.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use crate::store::scenario;
use crate::support::{Reply, Running, Sandbox, Server};

#[test]
fn each_limit_can_be_set_and_is_named() {
    let server = Server::start(|request| match request.path() {
        "/big" => Reply::new(200, "x".repeat(3_000)),
        "/0" => Reply::new(200, ""),
        hop => Reply::new(302, "").header("location", &(hop[1..].parse::<u8>().unwrap() - 1).to_string()),
    });
    for (limit, step, code) in [
        ("file_size = '2KiB'", "read: big.txt", 1),
        ("file_size = '2KiB'", &format!("set: {{a: {}}}", "x".repeat(3_000)), 2),
        ("nesting = 8", "set: {a: [[[[[[[[[1]]]]]]]]]}", 2),
        ("alias_expansion = 10", "set: {a: &a [1, 2, 3, 4], b: [*a, *a, *a, *a]}", 2),
        ("expression_work = 100", "set: {a: \"${{ ('x' * 10000) | length }}\"}", 1),
        ("body_size = '2KiB'", "get: ${{ api }}/big", 1),
        ("redirects = 2", "get: {url: '${{ api }}/3', follow: true}", 1),
        ("child_output = '2KiB'", "exec: [cat, big.txt]", 1),
    ] {
        let sandbox = Sandbox::new();
        let text = scenario(&["\n  - ", step]);
        sandbox.write("big.txt", "x".repeat(3_000)).run(&text, &["--var", &server.var()]).exits(0);
        let ran = sandbox.write("jaunt.toml", format!("[limits]\n{limit}")).run(&text, &["--var", &server.var()]);
        ran.exits(code).says(&format!("limits.{}", limit.split(' ').next().unwrap()));
    }
}

#[test]
fn the_default_limits_stop_runaway_input() {
    let laughs: String = (1..12).map(|n| format!(", a{n}: &a{n} [{}]", format!("*a{}, ", n - 1).repeat(9))).collect();
    for (limit, step, code) in [
        ("alias_expansion", format!("set: {{a0: &a0 [1]{laughs}}}"), 2),
        ("nesting", format!("set: {{a: {}{}}}", "[".repeat(200), "]".repeat(200)), 2),
        ("expression_work", "set: {a: \"${{ 'x' * 100000000000 }}\"}".into(), 1),
        ("child_output", "exec: [cat, /dev/zero]".into(), 1),
        ("file_size", "read: huge".into(), 1),
    ] {
        let sandbox = Sandbox::new();
        std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 30).unwrap();
        Running::scenario(&sandbox, &scenario(&["\n  - ", &step]), &[])
            .finish()
            .exits(code)
            .says(&format!("limits.{limit}"));
    }
}

#[test]
fn detail_is_cut_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "limits.detail = '1KiB'");
    sandbox.run(&scenario(&["\n  - set: {a: 1}\n    detail: ${{ 'x' * 5000 }}"]), &[]).exits(0);
    assert_eq!(sandbox.result("s")["steps"][0]["detail"], format!("{}… (3976 more bytes)", "x".repeat(1024)));
}

/// Each answer is large enough that keeping them would show.
fn poll_holds_steady(tries: usize) {
    let (reached, pauses) = mpsc::channel();
    let (resume, resumed) = mpsc::channel::<()>();
    let count = AtomicUsize::new(1);
    let resumed = Mutex::new(resumed);
    let server = Server::start(move |_| {
        let number = count.fetch_add(1, Ordering::SeqCst);
        if number == tries / 4 || number == tries {
            reached.send(()).unwrap();
            resumed.lock().unwrap().recv().unwrap();
        }
        Reply::json(200, format!(r#"{{"n": {number}, "pad": "{}"}}"#, "x".repeat(8_000)))
    });
    let sandbox = Sandbox::new();
    let step = format!("\n    expect: {{$.n: {tries}}}\n    poll: {{every: 0s, tries: {tries}}}");
    let running = Running::scenario(&sandbox, &scenario(&["\n  - get: ${{ api }}", &step]), &["--var", &server.var()]);
    let [early, late] = [(); 2].map(|()| {
        pauses.recv_timeout(std::time::Duration::from_secs(600)).unwrap();
        (running.peak_kib(), resume.send(())).0
    });
    running.finish().exits(0);
    println!("peak after {} tries: {early} KiB; after {tries}: {late} KiB", tries / 4);
    assert!(late < early + 6 * 1024, "{early} KiB grew to {late} KiB");
    assert_eq!(sandbox.result("s")["steps"][0]["tries"].as_array().unwrap().len(), 100);
}

#[test]
fn a_long_poll_holds_steady_memory() {
    poll_holds_steady(2_000);
}

#[test]
#[ignore = "100,000 requests"]
fn a_poll_of_100_000_tries_holds_steady_memory() {
    poll_holds_steady(100_000);
}
