//! A server that misbehaves fails the one step that reads its answer.

use std::io::Write;
use std::time::Duration;

use crate::support::{Reply, Running, Sandbox, Server};

const OK: &str = "HTTP/1.1 200 OK\r\n";

fn endless(start: String, piece: Vec<u8>, pause: Duration) -> Reply {
    Reply::raw(move |stream| {
        stream.write_all(start.as_bytes())?;
        loop {
            stream.write_all(&piece)?;
            std::thread::sleep(pause);
        }
    })
}

fn misbehave(path: &str) -> Reply {
    let drip = Duration::from_millis(20);
    let mebibyte = vec![b'x'; 1 << 20];
    match path {
        "/stall" => Reply::stalled(""),
        "/stall-body" => Reply::stalled(format!("{OK}content-length: 9\r\n\r\nabc")),
        "/drip-head" => endless(format!("{OK}x: "), b"x".into(), drip),
        "/drip-body" => endless(format!("{OK}\r\n"), b"x".into(), drip),
        "/reset" => Reply::dropped(),
        "/short" => Reply::raw(|stream| write!(stream, "{OK}content-length: 900\r\n\r\nabc")),
        "/huge-length" => Reply::stalled(format!("{OK}content-length: 900000000000\r\n\r\nabc")),
        "/endless" => endless(format!("{OK}\r\n"), mebibyte, Duration::ZERO),
        "/endless-head" => endless(format!("{OK}x: "), mebibyte, Duration::ZERO),
        "/gzip" => {
            let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            member.write_all(&mebibyte).unwrap();
            Reply::new(200, member.finish().unwrap().repeat(2_000)).header("content-encoding", "gzip")
        }
        "/zstd" => Reply::new(200, zstd::encode_all(&mebibyte[..], 1).unwrap().repeat(8_000))
            .header("content-encoding", "zstd"),
        "/layers" => {
            let layered = (0..6).fold(b"fine".to_vec(), |inner, _| zstd::encode_all(&inner[..], 1).unwrap());
            Reply::new(200, layered).header("content-encoding", &["zstd"; 6].join(", "))
        }
        "/loop" => Reply::new(302, "").header("location", "/loop"),
        _ => Reply::new(200, "fine"),
    }
}

/// The path, the step's timeout, and what its failure must say, in the order that they run.
const CASES: [(&str, &str, &str); 13] = [
    ("drip-body", "1s", "timed out after 1s"),
    ("drip-head", "1s", "timed out after 1s"),
    ("endless-head", "50s", "too large"),
    ("endless", "50s", "limits.body_size"),
    ("gzip", "50s", "limits.body_size"),
    ("huge-length", "50s", "limits.body_size"),
    ("layers", "50s", "more than 5 encodings"),
    ("loop", "50s", "limits.redirects"),
    ("reset", "50s", "reset"),
    ("short", "50s", "cut short after 3 bytes"),
    ("stall-body", "1s", "timed out after 1s"),
    ("stall", "1s", "timed out after 1s"),
    ("zstd", "50s", "limits.body_size"),
];

fn survive(project: &str, jobs: &str) {
    let server = Server::start(|request| misbehave(request.path()));
    let sandbox = Sandbox::new();
    for (path, timeout, _) in CASES {
        let step = format!(
            "{{get: {{url: '{}/{path}', follow: true}}, timeout: {timeout}, expect: {{body: fine}}}}",
            server.url
        );
        sandbox.write(
            &format!("{path}.yaml"),
            format!("name: {path}\nkeep_going: true\nsteps:\n  - {step}\n  - get: {}", server.url),
        );
    }
    // The last scenario keeps the process alive until its memory has been read.
    sandbox.write("zz.yaml", "name: bystander\nsteps:\n  - {read: measured, poll: {every: 20ms, for: 10m}}");
    let running = Running::start(&mut sandbox.write("jaunt.toml", project).command(&["run", ".", "-j", jobs]));
    for (path, _, cause) in CASES {
        crate::support::wait_until(path, || sandbox.path(&format!("results/{path}.json")).exists());
        let steps = &sandbox.result(path)["steps"];
        assert!(steps[0]["ok"] == false && steps[0]["detail"].as_str().unwrap().contains(cause), "{path}: {steps}");
        assert_eq!(steps[1]["ok"], true, "{path}");
    }
    let peak = running.peak_kib();
    println!("peak: {} MiB", peak >> 10);
    assert!(peak < 1 << 20, "{peak} KiB");
    sandbox.write("measured", "");
    running.finish().exits(1);
    assert_eq!(sandbox.result("bystander")["ok"], true);
}

#[test]
fn each_misbehaviour_fails_one_step_and_names_its_cause() {
    survive("limits.body_size = '4MiB'", "64");
}

#[test]
#[ignore = "decodes 256 MiB three times"]
fn at_the_default_limits_each_stays_under_a_gibibyte() {
    survive("", "1");
}
