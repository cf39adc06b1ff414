//! Answers that are odd but readable, and requests that need care, which curl gets right.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::nginx::Nginx;
use crate::support::{Reply, Sandbox, Server};
use crate::{run, scenario};

fn with_headers(headers: impl Into<Vec<u8>>) -> Reply {
    let answer =
        [b"HTTP/1.1 200 OK\r\n", &headers.into()[..], b"content-length: 2\r\nconnection: close\r\n\r\nhi"].concat();
    Reply::raw(move |stream| stream.write_all(&answer))
}

#[test]
fn odd_headers_are_read() {
    let many: String = (0..1_000).map(|number| format!("x-{number}: {number}\r\n")).collect();
    let cases: [(&[u8], &str); 8] = [
        (many.as_bytes(), "headers.x-999: '999'"),
        (b"x-a: one;\r\n two\r\n", "headers.x-a: {matches: '^one; +two$'}"),
        (b"x-a : one\r\n", "headers.x-a: one"),
        (b"not a header\r\nx-a: one\r\n", "headers.x-a: one"),
        (b"x-a: caf\xe9\r\n", "headers.x-a: café"),
        ("x-a: café\r\n".as_bytes(), "headers.x-a: café"),
        (b"content-encoding: UTF-8\r\n", "status: 200"),
        (b"content-encoding: none\r\n", "status: 200"),
    ];
    for (headers, check) in cases {
        let headers = headers.to_vec();
        let server = Server::start(move |_| with_headers(headers.clone()));
        run(&server, &format!("- get: ${{{{ api }}}}\n  expect: {{body: hi, {check}}}")).exits(0);
    }
    let server = Server::start(|_| with_headers("content-encoding: compress\r\n"));
    run(&server, "- get: ${{ api }}").exits(1).says("cannot be decoded");
}

#[test]
fn a_latin_1_location_and_cookie_go_back_as_they_came() {
    let echo = "return 200 $http_cookie|$request_uri;";
    let nginx = Nginx::start(&format!(
        "server {{ listen ADDRESS; charset off; default_type 'text/plain; charset=latin1'; {echo} }}"
    ));
    let mut redirect =
        format!("HTTP/1.1 302 Found\r\ncontent-length: 0\r\nlocation: {}/caf", nginx.port.url()).into_bytes();
    redirect.extend(b"\xe9\r\nset-cookie: a=\xe9%41\r\nset-cookie: b=\xc3\xa9\r\n\r\n");
    let server = Server::start(move |_| {
        let redirect = redirect.clone();
        Reply::raw(move |stream| stream.write_all(&redirect))
    });
    let expect = "{body: 'a=é%41; b=Ã©|/caf%E9', cookies.a: é%41, cookies.b: é}";
    run(&server, &format!("- get: {{url: '${{{{ api }}}}', follow: true}}\n  expect: {expect}")).exits(0);
}

#[test]
fn a_cookie_expires_by_any_date_that_rfc_6265_reads() {
    let past = [
        "Thu, 01 Jan 1970 00:00:00 UTC",
        "Thu, 1 Jan 1970 00:00:00 -0000",
        "Thursday, 01-Jan-70 00:00:01 GMT",
        "Thu Jan  1 0:0:0 1970",
        "1 JANUARY 1999 12:00:00+01",
        "12:00:00 2001 feb 3rd",
        "\"Sat, 15-Apr-17 21:01:22\"",
    ];
    let future_or_unreadable =
        ["Fri, 1 Jan 69 00:00:00 UTC", "31 Feb 1970 00:00:00", "1 Jan 1600 00:00:00", "1 Jan 1970", "0"];
    let server = Server::start(move |request| {
        let dates = past.iter().chain(&future_or_unreadable).enumerate();
        dates.fold(Reply::new(200, ""), |reply, (number, date)| match request.path() {
            "/in" => reply.header("set-cookie", &format!("c{number:02}=1")),
            _ => reply.header("set-cookie", &format!("c{number:02}=2; expires={date}")),
        })
    });
    run(&server, "- get: ${{ api }}/in\n- repeat: 2\n  get: ${{ api }}/out").exits(0);
    assert_eq!(server.requests()[2].header("cookie"), Some("c07=2; c08=2; c09=2; c10=2; c11=2"));
}

#[test]
fn cookie_prefixes_and_public_suffixes_are_obeyed() {
    let cookies = [
        "__Secure-good=1; Secure",
        "__Secure-plain=1",
        "__Host-good=1; Secure; Path=/",
        "__host-domain=1; Secure; Path=/; Domain=shop.co.uk",
        "__Host-pathless=1; Secure",
        "site=1; Domain=shop.co.uk",
        "suffix=1; Domain=.CO.uk",
        "top=1; Domain=uk",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.standin]\nmocks = ['mock.yaml']");
    let set = format!("{{route: GET /set, respond: {{headers: {{set-cookie: {cookies:?}}}}}}}");
    let echo = "{route: GET /, respond: {json: '${{ request.cookies | list | sort }}'}}";
    sandbox.write("mock.yaml", format!("mock: shop\nhosts: ['*.co.uk']\nroutes: [{set}, {echo}]"));
    let steps = "
- get: https://www.shop.co.uk/set
- {get: 'https://www.shop.co.uk/', expect: {$: {same_items: [__Host-good, __Secure-good, site]}}}
- {get: 'https://rival.co.uk/', expect: {$: []}}
- get: {url: 'http://www.shop.co.uk/set', session: plain}
- {get: {url: 'https://www.shop.co.uk/', session: plain}, expect: {$: [site]}}";
    sandbox.run(&scenario(steps), &[]).exits(0);
}

#[test]
fn an_early_answer_to_a_large_upload_is_read() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(b"HTTP/1.1 413 Too Large\r\ncontent-length: 2\r\nconnection: close\r\n\r\nno").ok();
        }
    });
    let nginx = Nginx::start("server { listen ADDRESS http2; }");
    let sandbox = Sandbox::new();
    sandbox.write("large.bin", vec![0; 8 << 20]);
    let steps = format!(
        "- {{repeat: 30, post: {{url: '{url}', file: large.bin}}, expect: {{status: 413, body: 'no'}}}}
- {{repeat: 10, post: {{url: '{}', file: large.bin, version: '2'}}, expect: {{status: 413}}}}",
        nginx.port.url()
    );
    sandbox.run(&scenario(&steps), &[]).exits(0);
}

#[test]
fn a_written_host_chooses_the_site_in_http_2() {
    let nginx = Nginx::start(
        "server { listen ADDRESS http2; return 200 default; } server { listen ADDRESS; server_name shop.test; return 200 shop; }",
    );
    let get = format!("get: {{url: '{}', version: '2'", nginx.port.url());
    let steps = format!(
        "- {{{get}, headers: {{Host: shop.test}}}}, expect: {{body: shop}}}}\n- {{{get}}}, expect: {{body: default}}}}"
    );
    Sandbox::new().run(&scenario(&steps), &[]).exits(0);
}

#[test]
fn a_range_is_of_the_plain_file_unless_the_step_asks_for_an_encoding() {
    let nginx = Nginx::start("server { listen ADDRESS; root .; gzip on; gzip_types *; }");
    nginx.folder.write("a.txt", "0123456789".repeat(500));
    let steps = format!("- get: {{url: '{}/a.txt', headers: {{Range: bytes=2-5}}}}", nginx.port.url());
    Sandbox::new().run(&scenario(&format!("{steps}\n  expect: {{status: 206, body: '2345'}}")), &[]).exits(0);

    let server = Server::start(|_| Reply::new(206, [0x1f, 0x8b, 8]).header("content-encoding", "gzip"));
    let step = "- get: {url: '${{ api }}', headers: {Range: bytes=0-2, Accept-Encoding: gzip}}";
    run(&server, &format!("{step}\n  expect: {{bytes: {{length: 3}}}}")).exits(0);
}

#[test]
fn a_multipart_type_keeps_its_parameters() {
    let server = Server::start(|_| Reply::new(200, ""));
    let headers = r#"{Content-Type: 'multipart/related; boundary=old; type="application/json"'}"#;
    run(&server, &format!("- post: {{url: '${{{{ api }}}}', headers: {headers}, multipart: {{a: x}}}}")).exits(0);
    let request = &server.requests()[0];
    let (kind, boundary) = request.header("content-type").unwrap().split_once("; boundary=").unwrap();
    assert_eq!(kind, r#"multipart/related; type="application/json""#);
    assert!(request.text().starts_with(&format!("--{boundary}\r\n")));
}

#[test]
fn names_under_localhost_are_loopback() {
    let server = Server::start(|_| Reply::new(200, ""));
    let host = format!("shop.eu.localhost:{}", server.address.port());
    run(&server, &format!("- get: http://{host}/")).exits(0);
    assert_eq!(server.requests()[0].header("host"), Some(host.as_str()));
}
