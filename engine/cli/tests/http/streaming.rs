//! Bodies that are not held whole, and `only_to` for them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use hyper::{Request, Response};
use jaunt_net::{Body, ClientOptions, Guard, GuardProxy, GuardedService, Net, NoAnswer, Restriction, Version};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;
use tower_service::Service;

use crate::scenario;
use crate::support::{Reply, Sandbox, Server};

const SECRET: &str = "k3y-0f-the-0ther-s1te";

fn large() -> Vec<u8> {
    (0..3_000_000_u32).map(|number| (number % 251) as u8).collect()
}

#[test]
fn a_large_file_arrives_whole_alone_in_a_form_and_after_a_redirect() {
    let server = Server::start(|request| match request.path() {
        "/moved" => Reply::new(307, "").header("location", "/"),
        _ => Reply::new(200, ""),
    });
    let sandbox = Sandbox::new();
    sandbox.write("large.bin", large());
    let steps = "
- put: {url: '${{ api }}/moved', file: large.bin, follow: true}
- post: {url: '${{ api }}', multipart: {a: {file: large.bin}, b: last}}";
    sandbox.run(&scenario(steps), &["--var", &server.var(), "-v"]).exits(0).says("3000000 bytes that are not text");
    let requests = server.requests();
    assert!(requests[0].body == large() && requests[1].body == large());
    let form = &requests[2].body;
    let start = form.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
    assert!(form[start..].starts_with(&large()));
    assert!(String::from_utf8_lossy(&form[start + large().len()..]).contains("\r\n\r\nlast\r\n"));
}

#[test]
fn a_file_that_shrinks_while_it_is_sent_is_no_fault_of_the_server() {
    let sandbox = Sandbox::new();
    sandbox.write("large.bin", large());
    let file = sandbox.path("large.bin");
    let server = Server::start(move |_| {
        std::fs::write(&file, "").unwrap();
        Reply::new(307, "").header("location", "/")
    });
    let step = "- {put: {url: '${{ api }}', file: large.bin, follow: true}, expect: {error.kind: reset}}";
    sandbox.run(&scenario(step), &["--var", &server.var()]).exits(1).says("cannot read all of large.bin");
}

#[test]
fn only_to_holds_for_a_large_file() {
    let server = Server::start(|_| Reply::new(200, ""));
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[secrets.key]\nenv = 'KEY'\nonly_to = ['https://other.invalid']\n[env.local]");
    sandbox.write("clean.bin", large()).write("large.bin", [&large(), SECRET.as_bytes()].concat());
    let steps = "
- post: {url: '${{ api }}/clean', file: clean.bin}
- post: {url: '${{ api }}/alone', file: large.bin}
- post: {url: '${{ api }}/form', multipart: {a: {file: large.bin}}}";
    let mut jaunt = sandbox.write("test.yaml", scenario(steps)).command(&["run", "test.yaml", "--var", &server.var()]);
    crate::Completed::of(jaunt.env("KEY", SECRET)).exits(1).says("whose `only_to` does not list");
    assert_eq!(server.calls(), ["POST /clean"]);
}

#[test]
fn a_mock_answers_with_a_large_file_which_a_fault_can_still_edit() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.standin]\nmocks = ['mock.yaml']");
    sandbox.write("mock.yaml", "mock: api\nhosts: [api.invalid]\nroutes: [{route: GET /, respond: {file: large.txt}}]");
    sandbox.write("large.txt", format!("{}end", "x".repeat(2_000_000)));
    let steps = "
- repeat: 2
  get: https://api.invalid/
  expect: {headers.content-length: '2000003', body: {length: 2000003, ends_with: xend}}
- post: {url: 'https://api.invalid/__mock/fault', json: {route: GET /, replace: {pattern: xend, with: xfin}}}
- {get: 'https://api.invalid/', expect: {body: {length: 2000003, ends_with: xfin}}}";
    sandbox.run(&scenario(steps), &[]).exits(0);
}

fn restricted() -> Guard {
    Guard { restrictions: vec![Restriction::new("key", SECRET, Vec::new())], ..Guard::default() }
}

/// A connection to a new guard proxy.
fn guard_proxy(runtime: &tokio::runtime::Runtime, guard: Guard) -> TcpStream {
    runtime.block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        GuardProxy { net: Arc::new(Net::new(guard.into())), stand_ins: None, stop: CancellationToken::new() }
            .open(listener);
        TcpStream::connect(address).unwrap()
    })
}

fn read_until(stream: &mut TcpStream, end: &str) -> String {
    stream.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
    let mut text = String::new();
    while !text.ends_with(end) {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap_or_else(|error| panic!("{error} after {text:?}"));
        text.push(byte[0].into());
    }
    text
}

#[test]
fn the_guard_proxy_passes_on_each_part_before_the_next_exists() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = guard_proxy(&runtime, Guard::default());
    let address = listener.local_addr().unwrap();
    let headers = "host: x\r\ncookie: a=1\r\ncookie: b=2\r\ntransfer-encoding: chunked";
    write!(client, "POST http://{address}/ HTTP/1.1\r\n{headers}\r\n\r\n5\r\nfirst\r\n").unwrap();
    let (accepted, connections) = channel();
    std::thread::spawn(move || accepted.send(listener.accept().unwrap().0));
    let mut server = connections.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
    assert!(read_until(&mut server, "first").contains("cookie: a=1; b=2\r\n"));
    write!(client, "4\r\nlast\r\n0\r\n\r\n").unwrap();
    read_until(&mut server, "last\r\n0\r\n\r\n");
    write!(server, "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nearly").unwrap();
    read_until(&mut client, "early");
    write!(server, "late").unwrap();
    read_until(&mut client, "late");
}

#[test]
fn the_guard_proxy_sends_nothing_of_a_stream_that_holds_a_barred_secret() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = Server::start(|_| Reply::new(200, ""));
    let mut client = guard_proxy(&runtime, restricted());
    let chunks: String = SECRET.chars().map(|letter| format!("1\r\n{letter}\r\n")).collect();
    write!(client, "POST {}/ HTTP/1.1\r\nhost: x\r\ntransfer-encoding: chunked\r\n\r\n{chunks}0\r\n\r\n", server.url)
        .unwrap();
    assert!(read_until(&mut client, "\r\n\r\n").starts_with("HTTP/1.1 403"));
    assert_eq!(server.calls(), [""; 0]);
}

/// Starts a gRPC-like call to a server that echoes it, and gives the way to send, the answer and what the server got.
async fn echoed_call(service: &mut GuardedService) -> (UnboundedSender<Frame<Bytes>>, Body, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let received = Arc::<Mutex<Vec<u8>>>::default();
    let log = received.clone();
    let echo: jaunt_net::Handler = Arc::new(move |request| {
        let log = log.clone();
        let body = request
            .into_body()
            .inspect_frame(move |frame| log.lock().unwrap().extend(frame.data_ref().into_iter().flatten()));
        Box::pin(async { Ok(Response::new(Body::stream(body))) })
    });
    jaunt_net::serve(listener, echo, &CancellationToken::new());
    let (sender, mut frames) = unbounded_channel();
    let body = StreamBody::new(stream::poll_fn(move |cx| frames.poll_recv(cx)).map(Ok::<_, NoAnswer>));
    let request = Request::post(url).header("content-type", "application/grpc").body(body).unwrap();
    (sender, service.call(request).await.unwrap().into_body(), received)
}

fn http2_service(guard: Guard) -> GuardedService {
    let options = ClientOptions { version: Version::Http2, ..ClientOptions::default() };
    GuardedService::new(Arc::new(Net::new(guard.into())), options)
}

#[tokio::test]
async fn the_service_streams_both_ways_at_once_with_trailers() {
    let (sender, mut answer, _) = echoed_call(&mut http2_service(Guard::default())).await;
    for word in ["ping", "pong"] {
        sender.send(Frame::data(word.into())).unwrap();
        assert_eq!(answer.frame().await.unwrap().unwrap().into_data().unwrap(), word);
    }
    let trailers = hyper::HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
    sender.send(Frame::trailers(trailers.clone())).unwrap();
    assert_eq!(answer.frame().await.unwrap().unwrap().into_trailers().unwrap(), trailers);
}

#[tokio::test]
async fn the_service_stops_a_stream_at_the_frame_that_completes_a_barred_secret() {
    let mut service = http2_service(restricted());
    let (sender, mut answer, received) = echoed_call(&mut service).await;
    let (start, rest) = SECRET.split_at(3);
    sender.send(Frame::data(start.into())).unwrap();
    answer.frame().await.unwrap().unwrap();
    sender.send(Frame::data(rest.into())).unwrap();
    assert!(answer.frame().await.unwrap().is_err());
    assert!(service.late_refusal().unwrap().0.contains("only_to"));
    assert_eq!(*received.lock().unwrap(), start.as_bytes());
}
