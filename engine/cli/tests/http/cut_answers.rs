//! Answers that end before their declared length.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};

use crate::run;
use crate::support::{Reply, Server};

/// The first half of a text in this encoding.
fn half(encoding: &str) -> Vec<u8> {
    let text: String = (0..2_000).map(|number| format!("{number} ")).collect();
    let mut whole = Vec::new();
    let mut encoder: Box<dyn Write> = match encoding {
        "gzip" => Box::new(GzEncoder::new(&mut whole, Compression::default())),
        "deflate" => Box::new(ZlibEncoder::new(&mut whole, Compression::default())),
        "bare" => Box::new(DeflateEncoder::new(&mut whole, Compression::default())),
        "zstd" => Box::new(zstd::Encoder::new(&mut whole, 0).unwrap().auto_finish()),
        _ => Box::new(brotli::CompressorWriter::new(&mut whole, 4096, 5, 22)),
    };
    encoder.write_all(text.as_bytes()).unwrap();
    drop(encoder);
    whole[..whole.len() / 2].into()
}

#[test]
fn a_cut_answer_fails_its_step_unless_error_kind_is_expected() {
    let raw = |rest: &'static str| Reply::raw(move |stream| write!(stream, "HTTP/1.1 200 OK\r\n{rest}"));
    let server = Server::start(move |request| match &request.path()[1..] {
        "length" => raw("content-length: 99\r\n\r\nstart"),
        "empty" => raw("content-length: 99\r\n\r\n"),
        "chunk" => raw("transfer-encoding: chunked\r\n\r\n63\r\nstart"),
        "last-chunk" => raw("transfer-encoding: chunked\r\n\r\n5\r\nstart\r\n"),
        "bare" => Reply::new(200, half("bare")).header("content-encoding", "deflate"),
        encoding => Reply::new(200, half(encoding)).header("content-encoding", encoding),
    });
    for path in ["length", "empty", "chunk", "last-chunk", "gzip", "deflate", "bare", "zstd", "br"] {
        let step = format!("- get: ${{{{ api }}}}/{path}\n  expect: {{status: 200");
        run(&server, &format!("{step}}}")).exits(1).says("the body did not finish");
        run(&server, &format!("{step}, error.kind: reset}}")).exits(0);
    }
}

#[test]
fn a_redirect_is_not_followed_if_it_is_cut_but_is_if_it_stalls() {
    const START: &str = "HTTP/1.1 302 Found\r\nlocation: /end\r\ncontent-length: 99\r\n\r\nstart";
    let server = Server::start(|request| match request.path() {
        "/cut" => Reply::raw(|stream| stream.write_all(START.as_bytes())),
        "/stalls" => Reply::stalled(START),
        _ => Reply::new(200, "whole"),
    });
    let step = "- get: {url: '${{ api }}/cut', follow: true}";
    run(&server, step).exits(1).says("the body did not finish");
    run(&server, &format!("{step}\n  expect: {{error.kind: reset}}")).exits(0);
    assert_eq!(server.calls(), ["GET /cut"; 2]);
    run(&server, "- get: {url: '${{ api }}/stalls', follow: true}\n  expect: {body: whole}").exits(0);
}

#[test]
fn so_does_an_http2_stream_that_is_reset_or_short() {
    const HEADERS: u8 = 1;
    const RST_STREAM: u8 = 3;
    let frame = |kind: u8, flags: u8, stream: u8, payload: &[u8]| {
        [&[0, 0, payload.len() as u8, kind, flags, 0, 0, 0, stream], payload].concat()
    };
    // In HPACK, `:status: 200` and then `content-length: 99`.
    let status = &[0x88][..];
    let length = &[0x88, 0x0f, 0x0d, 2, b'9', b'9'][..];
    let endings = [
        (status, frame(RST_STREAM, 0, 1, &[0, 0, 0, 2])),
        (length, frame(RST_STREAM, 0, 1, &[0, 0, 0, 0])),
        (length, frame(0, 1, 1, b"")),
    ];
    for (head, ending) in endings {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let answer = [frame(4, 0, 0, &[]), frame(HEADERS, 4, 1, head), frame(0, 0, 1, b"start"), ending].concat();
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            stream.read_exact(&mut [0; 24]).unwrap();
            let mut header = [0; 9];
            while header[3] != HEADERS {
                stream.read_exact(&mut header).unwrap();
                stream.read_exact(&mut vec![0; header[2].into()]).unwrap();
            }
            stream.write_all(&answer).unwrap();
            std::io::copy(&mut stream, &mut std::io::sink()).ok();
        });
        let steps = crate::scenario(&format!("- get: {{url: '{url}', version: '2'}}"));
        crate::support::Sandbox::new().run(&steps, &[]).exits(1).says("(reset: ");
    }
}
