//! Reusing connections, and what is said when no answer comes.

use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};

use crate::support::{ClosedPort, Completed, Reply, Request, Sandbox, Served, Server, unaskable_host};
use crate::{run, scenario};

#[test]
fn a_connection_is_reused_unless_the_request_is_fresh() {
    let server = Server::start(|_| Reply::new(200, ""));
    run(
        &server,
        r#"
- {repeat: 2, get: {url: "${{ api }}", fresh: true}}
- {repeat: 20, get: "${{ api }}"}
- {get: {url: "${{ api }}", fresh: true}}"#,
    )
    .exits(0);
    let requests = server.requests();
    let sharers = |at: usize| requests.iter().filter(|other| other.connection == requests[at].connection).count();
    assert_eq!([0, 1, 22].map(|at| (sharers(at), requests[at].header("connection"))), [(1, Some("close")); 3]);
    assert!((2..22).any(|at| sharers(at) > 1));
}

/// Runs `method` on the connection that `/warm` has just used, and gives how often it came.
fn after_warming(method: &str, answer: fn(&Request) -> Reply) -> (Completed, usize) {
    let server =
        Server::start(move |request| if request.path() == "/warm" { Reply::new(200, "") } else { answer(request) });
    let ran = run(&server, &format!("- get: {0}/warm\n- {method}: {0}/", server.url));
    (ran, server.calls().len() - 1)
}

#[test]
fn an_idempotent_request_is_sent_again_when_a_reused_connection_closes_and_the_step_says_so() {
    let server = Server::start(|request| match (request.path(), request.connection) {
        ("/again", 0) => Reply::dropped(),
        _ => Reply::new(200, ""),
    });
    let sandbox = Sandbox::new();
    let steps = scenario("- get: ${{ api }}/warm\n- delete: ${{ api }}/again");
    sandbox.run(&steps, &["--var", &server.var(), "-v"]).exits(0).says("sent again");
    assert_eq!(sandbox.result("test")["steps"][1]["detail"], "200; sent again, as a reused connection had closed");
    assert_eq!(server.calls(), ["GET /warm", "DELETE /again", "DELETE /again"]);
}

#[test]
fn nothing_else_is_sent_again() {
    let dropped: fn(&Request) -> Reply = |_| Reply::dropped();
    let begun: fn(&Request) -> Reply = |_| Reply::raw(|stream| stream.write_all(b"HTTP/1.1 2"));
    for (method, answer, times) in [("get", dropped, 2), ("post", dropped, 1), ("patch", dropped, 1), ("get", begun, 1)]
    {
        let (ran, came) = after_warming(method, answer);
        ran.exits(1).says("reset");
        assert_eq!(came, times, "{method}");
    }
    let server = Server::start(dropped);
    run(&server, "- get: ${{ api }}").exits(1).never_says("sent again");
    assert_eq!(server.calls(), ["GET /"]);
}

#[test]
fn a_mocks_drop_is_not_hidden_by_a_second_try() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.standin]\nmocks = ['mock.yaml']");
    sandbox.write("mock.yaml", "mock: api\nhosts: [api.invalid]\nroutes: [{route: GET /, respond: 200}]");
    let steps = |origin: &str| {
        scenario(&format!(
            "- post: {{url: '{origin}/__mock/fault', json: {{route: GET /, drop: true, times: 1}}}}
  expect: {{headers.jaunt-mock: {{exists: false}}}}
- {{get: '{origin}/', expect: {{error.kind: reset}}}}"
        ))
    };
    for origin in ["http://api.invalid", "https://api.invalid", "${{ mocks.api.url }}"] {
        sandbox.run(&steps(origin), &[]).exits(0);
    }
    let served = Served::start(&sandbox, &["mock.yaml"]);
    Sandbox::new().run(&steps("${{ api }}"), &["--var", &served.var()]).exits(0);
}

#[test]
fn an_http_2_connection_that_has_gone_silent_is_left_after_a_timeout() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let get = format!("get: {{url: 'http://{}', version: '2'}}", listener.local_addr().unwrap());
    runtime.spawn(async move {
        let _silent = listener.accept().await.unwrap();
        let stream = TokioIo::new(listener.accept().await.unwrap().0);
        let answer = service_fn(async |_| hyper::Response::builder().body(String::new()));
        http2::Builder::new(TokioExecutor::new()).serve_connection(stream, answer).await
    });
    let steps = format!("- {{{get}, timeout: 1s, expect: {{error.kind: timeout}}}}\n- {{{get}}}");
    Sandbox::new().run(&scenario(&steps), &[]).exits(0);
}

/// Starts an HTTP/2 server that refuses its first streams unprocessed, and gives its URL and its count of streams.
fn refusing(runtime: &tokio::runtime::Runtime, refusals: usize) -> (String, Arc<AtomicUsize>) {
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let streams = Arc::<AtomicUsize>::default();
    let counter = streams.clone();
    let answer = service_fn(move |_| {
        let is_refused = counter.fetch_add(1, Ordering::SeqCst) < refusals;
        let refusal = h2::Error::from(h2::Reason::REFUSED_STREAM);
        std::future::ready(if is_refused { Err(refusal) } else { Ok(hyper::Response::new(String::new())) })
    });
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(
                http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), answer.clone()),
            );
        }
    });
    (url, streams)
}

#[test]
fn even_a_post_is_sent_again_when_its_stream_is_refused_but_not_for_ever() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for (refusals, code, expected_streams) in [(1, 0, 2), (100, 1, 4)] {
        let (url, streams) = refusing(&runtime, refusals);
        let step = scenario(&format!("- post: {{url: '{url}', version: '2', json: 1}}"));
        Sandbox::new().run(&step, &["-v"]).exits(code).says("sent again");
        assert_eq!(streams.load(Ordering::SeqCst), expected_streams);
    }
}

#[test]
fn a_refusal_of_the_second_sending_does_not_skip_the_clean_up() {
    let server = Server::start(|request| match (request.method.as_str(), request.connection) {
        ("PUT", 0) => Reply::dropped(),
        ("PUT", _) => Reply::new(412, ""),
        _ => Reply::new(200, ""),
    });
    run(&server, "- get: ${{ api }}\n- {put: '${{ api }}', cleanup: [{delete: '${{ api }}'}]}").exits(1);
    assert_eq!(server.calls(), ["GET /", "PUT /", "PUT /", "DELETE /"]);
}

#[test]
fn only_an_idempotent_request_takes_a_connection_that_has_been_idle() {
    let server = Server::start(|_| Reply::new(200, ""));
    run(&server, "- get: ${{ api }}\n- sleep: 510ms\n- get: ${{ api }}\n- sleep: 510ms\n- post: ${{ api }}").exits(0);
    assert_eq!(server.requests().iter().map(|request| request.connection).collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn steps_in_turn_stay_on_one_connection_when_a_body_follows_its_head() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let step = format!("- {{repeat: 20, get: 'http://{}'}}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.set_nodelay(true).unwrap();
        let lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
        for _ in lines.filter(String::is_empty) {
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n").unwrap();
            std::thread::sleep(std::time::Duration::from_millis(2));
            stream.write_all(b"hi").unwrap();
        }
    });
    Sandbox::new().run(&scenario(&step), &[]).exits(0);
}

#[test]
fn no_answer_fails_with_its_cause_unless_that_is_expected() {
    let closed = ClosedPort::hold();
    let server = Server::start(|request| match request.path() {
        "/silent" => Reply::stalled(""),
        "/garbled" => Reply::raw(|stream| stream.write_all(b"hello there\r\n\r\n")),
        _ => Reply::dropped(),
    });
    for (kind, url, timeout) in [
        ("dns", format!("http://{}/", unaskable_host()), "30s"),
        ("refused", closed.url.clone(), "30s"),
        ("timeout", format!("{}/silent", server.url), "100ms"),
        ("reset", format!("{}/dropped", server.url), "30s"),
        ("reset", format!("{}/garbled", server.url), "30s"),
    ] {
        let step = format!("- get: {url}\n  timeout: {timeout}\n");
        run(&server, &step).exits(1).says("no answer from").says(&format!("({kind}: "));
        run(&server, &format!("{step}  expect: {{error.kind: {kind}, error.message: {{type: string}}}}")).exits(0);
        run(&server, &format!("{step}  expect: {{status: {{not: 404}}}}")).exits(1).says(kind);
        run(&server, &format!("{step}  expect: {{error.kind: tls}}")).exits(1);
    }
}

#[test]
fn an_answer_fails_a_step_that_expects_none() {
    let server = Server::start(|_| Reply::new(200, ""));
    run(&server, "- get: ${{ api }}\n  expect: {error.kind: refused}").exits(1).says("error.kind");
}

#[test]
fn a_connection_that_the_server_has_closed_is_not_used_again() {
    let server =
        Server::start(|_| Reply::raw(|stream| stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")));
    run(&server, "- repeat: 3\n  steps: [{post: '${{ api }}'}, {sleep: 300ms}]").exits(0);
    assert_eq!(server.requests().iter().map(|request| request.connection).collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn what_was_left_unread_of_one_answer_is_no_part_of_the_next() {
    let server = Server::start(|request| match request.path() {
        "/short" => Reply::new(302, "x").header("location", "/long"),
        "/long" => Reply::new(302, "x".repeat(1 << 20)).header("location", "/end"),
        "/stalls" => Reply::stalled("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf"),
        _ => Reply::new(200, "whole"),
    });
    let steps = r#"
- {get: "${{ api }}/stalls", timeout: 1s}
- {repeat: 3, get: {url: "${{ api }}/short", follow: true}, expect: {body: whole}}"#;
    run(&server, steps).exits(0);
    assert_eq!(server.calls().len(), 10);
}

#[test]
fn an_answer_in_many_small_pieces_arrives_whole() {
    let server = Server::start(|_| {
        let pieces = "1\r\nx\r\n".repeat(5_000);
        Reply::stalled(format!("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{pieces}0\r\n\r\n"))
    });
    run(&server, "- get: ${{ api }}\n  expect: {body: {length: 5000}}").exits(0);
}

#[test]
fn a_url_too_long_to_send_is_a_mistake_and_not_a_lack_of_an_answer() {
    let server = Server::start(|_| Reply::new(200, ""));
    let step = format!("- get: {}/{}\n  expect: {{error.kind: {{exists: true}}}}", server.url, "x".repeat(70_000));
    run(&server, &step).exits(1).says("the URL cannot be sent");
}

#[test]
fn requests_that_overlap_in_http_2_share_a_connection() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    let all_three = Arc::new(tokio::sync::Barrier::new(3));
    runtime.spawn(async move {
        for connection in 0.. {
            let stream = TokioIo::new(listener.accept().await.unwrap().0);
            let all_three = all_three.clone();
            let answer = service_fn(move |_| {
                let all_three = all_three.clone();
                async move {
                    all_three.wait().await;
                    hyper::Response::builder().body(format!("{connection}"))
                }
            });
            tokio::spawn(http2::Builder::new(TokioExecutor::new()).serve_connection(stream, answer));
        }
    });
    let round = format!(
        "- {{repeat: 3, parallel: 3, get: {{url: 'http://{address}', version: '2'}}, collect: {{used: $}}}}
- expect: {{used: [0, 0, 0]}}\n"
    );
    Sandbox::new().run(&scenario(&round.repeat(2)), &[]).exits(0);
}
