//! How an answer is read.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

use crate::support::{Reply, Sandbox, Server};
use crate::{run, scenario};

/// Over 100 KiB.
fn original() -> String {
    (0..20_000).map(|n| format!("{n}é")).collect()
}

fn encoded(encoding: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn Read> = match encoding {
        "gzip" => Box::new(GzEncoder::new(bytes, Compression::fast())),
        "deflate" => Box::new(ZlibEncoder::new(bytes, Compression::fast())),
        "unframed" => Box::new(DeflateEncoder::new(bytes, Compression::fast())),
        "br" => Box::new(brotli::CompressorReader::new(bytes, 4096, 1, 20)),
        _ => Box::new(zstd::stream::read::Encoder::new(bytes, 1).unwrap()),
    };
    let mut all = Vec::new();
    encoder.read_to_end(&mut all).unwrap();
    all
}

/// `/gzip/br` applies both in turn, and `?cut` leaves off the end.
fn compressing() -> Server {
    Server::start(|request| {
        let encodings: Vec<_> = request.path()[1..].split('/').collect();
        let mut body = encodings.iter().fold(original().into_bytes(), |body, encoding| encoded(encoding, &body));
        body.truncate(body.len() - if request.target.ends_with("?cut") { 20 } else { 0 });
        Reply::new(200, body).header("content-encoding", &encodings.join(", ").replace("unframed", "deflate"))
    })
}

#[test]
fn every_compression_gives_back_the_original() {
    let server = compressing();
    let sandbox = Sandbox::new();
    let steps = scenario(
        r#"
- for_each: [gzip, deflate, unframed, br, zstd, gzip/br]
  get: ${{ api ~ '/' ~ item }}
  expect: {body: "${{ load('original.txt') }}"}"#,
    );
    sandbox.write("original.txt", original()).run(&steps, &["--var", &server.var()]).exits(0);
    assert_eq!(server.calls().len(), 6);
}

#[test]
fn a_compressed_body_that_is_cut_short_fails_and_names_the_encoding() {
    let server = compressing();
    for encoding in ["gzip", "deflate", "br", "zstd"] {
        run(&server, &format!("- get: ${{{{ api }}}}/{encoding}?cut")).exits(1).says(&format!("not valid {encoding}"));
    }
    run(&server, "- get: ${{ api }}/rot13").exits(1).says("its encoding `rot13`");
}

#[test]
fn a_body_past_the_limit_fails_even_if_it_came_compressed() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "limits.body_size = \"100KiB\"");
    for server in [compressing(), Server::start(|_| Reply::new(200, original()))] {
        sandbox.run(&scenario("- get: ${{ api }}/zstd"), &["--var", &server.var()]).exits(1).says("limits.body_size");
    }
}

#[test]
fn charsets_and_byte_order_marks_are_decoded_and_bytes_keep_them() {
    let server = Server::start(|request| match request.path() {
        "/bom" => Reply::new(200, "\u{feff}\"é\""),
        "/latin" => Reply::new(200, *b"\"\xe9\"").header("content-type", "text/plain; Charset=\"ISO-8859-1\""),
        _ => Reply::new(200, *b"\xff\xfe\"\0\xe9\0\"\0"),
    });
    run(
        &server,
        r#"
- for_each: {bom: efbbbf22c3a922, latin: "22e922", utf16: fffe2200e9002200}
  get: ${{ api }}/${{ item.key }}
  expect:
    body: '"é"'
    $: é
    bytes | hex: ${{ item.value }}"#,
    )
    .exits(0);
}

#[test]
fn set_cookie_is_a_list_and_other_repeats_are_joined() {
    let server = Server::start(|_| {
        Reply::new(200, "")
            .header("Set-Cookie", "a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT")
            .header("Set-Cookie", "b=2")
            .header("Vary", "Accept")
            .header("Vary", "Origin")
    });
    run(
        &server,
        r#"
- get: ${{ api }}
  expect:
    headers.set-cookie: ["a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT", b=2]
    headers.VARY: Accept, Origin
    cookies: {equals: {a: "1", b: "2"}}
    version: "1.1""#,
    )
    .exits(0);
}

#[test]
fn only_a_2xx_passes_unless_the_status_is_named() {
    let server = Server::start(|request| Reply::json(request.path()[1..].parse().unwrap(), "{\"a\":1}"));
    run(&server, "- get: ${{ api }}/201\n- get: ${{ api }}/500\n  expect: {status: 5xx}").exits(0);
    run(&server, "- get: ${{ api }}/302").exits(1).says("status is 302, expected 2xx");
    run(&server, "- get: ${{ api }}/500\n  expect: {$.a: 1}").exits(1).says("status is 500, expected 2xx");
}

#[test]
fn a_status_is_kept_when_the_body_does_not_finish() {
    const START: &str = "HTTP/1.1 201 Created\r\nx-seen: yes\r\ncontent-length: 99\r\n\r\nstart";
    let server = Server::start(|request| match request.path() {
        "/stalls" => Reply::stalled(START),
        _ => Reply::raw(|stream| stream.write_all(START.as_bytes())),
    });
    let sandbox = Sandbox::new();
    let scenario = r#"
name: test
matrix:
- {path: stalls, reads: false}
- {path: stalls, reads: true}
- {path: ends, reads: false}
- {path: ends, reads: true}
steps:
- get: ${{ api }}/${{ path }}
  id: it
  timeout: 3s
  expect: {status: 201, headers.x-seen: yes}
- if: reads
  expect: {steps.it.body: {not: {contains: error}}}"#;
    sandbox
        .run(scenario, &["--var", &server.var()])
        .exits(1)
        .says("stalled after 5 bytes")
        .says("cut short after 5 bytes");
    assert_eq!(
        [1, 2, 3, 4].map(|row| sandbox.result(&format!("test[{row}]"))["ok"] == true),
        [true, false, false, false]
    );
}

#[test]
fn show_body_false_keeps_both_bodies_out_of_every_output() {
    let server = Server::start(|_| Reply::new(500, "answered-words"));
    let sandbox = Sandbox::new();
    let steps = scenario(r#"- post: {url: "${{ api }}", body: "${{ 'sent' ~ '-words' }}", show_body: false}"#);
    sandbox
        .run(&steps, &["--var", &server.var(), "-v"])
        .exits(1)
        .says("14 bytes, not shown")
        .never_says("answered-words")
        .never_says("sent-words");
    assert!(!sandbox.read("results/test.json").contains("answered-words"));
}
