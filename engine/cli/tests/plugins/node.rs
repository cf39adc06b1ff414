//! `cardano_tip` against a peer that is written out byte by byte, and against the stand-in node.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::{ClosedPort, Completed, Sandbox};

const PROPOSAL: &str = "8200a5 198010821a2d964a09f4 198011821a2d964a09f4 198012821a2d964a09f4 \
    198013821a2d964a09f4 198014821a2d964a09f4";
const ACCEPTANCE: &str = "8301198014821a2d964a09f4";
/// Slot 100,000,000, hash c0ffee, block 1,000.
const TIP: &str = "82 821a05f5e10043c0ffee 1903e8";
const AT_THE_TIP: &str = "{slot: 100000000, block: 1000, hash: c0ffee}";

fn bytes(hex: &str) -> Vec<u8> {
    let hex = hex.replace(' ', "");
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

struct Peer(StreamOwned<ServerConnection, TcpStream>);

impl Peer {
    /// The next segment is this one, whatever its timestamp.
    fn hears(&mut self, protocol: u8, payload: &str) -> &mut Self {
        let payload = bytes(payload);
        let mut segment = vec![0; 8 + payload.len()];
        self.0.read_exact(&mut segment).unwrap();
        assert_eq!(segment[4..], [&[0, protocol, 0, payload.len() as u8], &payload[..]].concat());
        self
    }

    fn says(&mut self, protocol: u8, payload: &str) -> &mut Self {
        let payload = bytes(payload);
        self.writes(&[&[0, 0, 0, 1, 0x80, protocol, 0, payload.len() as u8], &payload[..]].concat())
    }

    fn writes(&mut self, raw: &[u8]) -> &mut Self {
        self.0.write_all(raw).and_then(|()| self.0.flush()).unwrap();
        self
    }

    fn is_asked_for_the_tip(&mut self) -> &mut Self {
        self.hears(0, PROPOSAL).says(0, ACCEPTANCE).hears(5, "820480")
    }

    fn waits(&mut self) {
        _ = self.0.read_to_end(&mut Vec::new());
    }
}

/// Runs one `cardano_tip` step, with `keys` beside it, against a peer that follows `script`.
fn against(keys: &str, script: impl FnOnce(&mut Peer) + Send + 'static) -> Completed {
    let certified = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(certified.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![certified.cert.der().clone()], key.into()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let accepting = listener.try_clone().unwrap();
    let peer = std::thread::spawn(move || {
        let socket = accepting.accept().unwrap().0;
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut peer = Peer(StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket));
        script(&mut peer);
        assert_eq!(peer.0.conn.server_name(), Some("localhost"));
    });
    let sandbox = Sandbox::new();
    let action = format!("cardano_tip: {{url: 'https://localhost:{}', tls: {{ca: ca.pem}}}}", address.port());
    let ran =
        sandbox.write("ca.pem", certified.cert.pem()).run(&format!("name: s\nsteps: [{{{action}, {keys}}}]"), &[]);
    // Frees a peer that jaunt never reached. The listener is still open, so the port is still this test's.
    drop(TcpStream::connect(address));
    assert!(peer.join().is_ok(), "{}", ran.output());
    ran
}

#[test]
fn it_sends_the_handshake_and_one_request() {
    let script = |peer: &mut Peer| peer.is_asked_for_the_tip().says(5, &format!("8206{TIP}")).waits();
    against(&format!("expect: {AT_THE_TIP}"), script).exits(0);
    against("expect: {sync_progress: {at_least: 99}}", script).exits(1).says("sync_progress is");
}

#[test]
fn a_message_may_span_segments() {
    let script = |peer: &mut Peer| {
        peer.hears(0, PROPOSAL).says(0, &ACCEPTANCE[..6]).says(0, "").says(0, &ACCEPTANCE[6..]).hears(5, "820480");
        for byte in bytes(&format!("8305 820141aa {TIP}")) {
            peer.writes(&[0, 0, 0, 1, 0x80]).writes(&[5, 0, 1, byte]);
        }
        peer.waits();
    };
    against(&format!("expect: {AT_THE_TIP}"), script).exits(0);
}

#[test]
fn two_messages_may_share_a_segment() {
    let script = |peer: &mut Peer| peer.is_asked_for_the_tip().says(5, &format!("8206{TIP} 8206828000")).waits();
    against(&format!("expect: {AT_THE_TIP}"), script).exits(0);
}

#[test]
fn a_refused_handshake_gives_the_reason() {
    let refusing = |reason| move |peer: &mut Peer| peer.hears(0, PROPOSAL).says(0, reason).waits();
    against("name: tip", refusing("8202 8302198014 6462757379")).exits(1).says("refused the handshake: busy");
    against("name: tip", refusing("8202 8200 81198009")).exits(1).says("it speaks only versions [32777]");
    against("expect: {error.kind: handshake}", refusing("820200")).exits(0);
}

#[test]
fn each_lack_of_a_tip_has_its_kind() {
    let kind = |kind| format!("expect: {{error.kind: {kind}}}");
    against(&format!("timeout: 2s, {}", kind("timeout")), |peer| peer.hears(0, PROPOSAL).waits()).exits(0);
    against(&kind("reset"), |peer| _ = peer.is_asked_for_the_tip().says(5, "8206")).exits(0);
    against(&kind("genesis"), |peer| peer.is_asked_for_the_tip().says(5, "8206828000").waits()).exits(0);
    against(&kind("protocol"), |peer| peer.is_asked_for_the_tip().says(5, "8101").waits()).exits(0);
    against(&kind("protocol"), |peer| peer.hears(0, PROPOSAL).writes(b"HTTP/1.1 400 No\r\n\r\n").waits()).exits(0);
    let closed = ClosedPort::hold();
    let scenario = format!("name: s\nsteps: [{{cardano_tip: '{}', {}}}]", closed.url, kind("refused"));
    Sandbox::new().run(&scenario, &[]).exits(0);
}

const NODE: &str = r#"
mock: node
hosts: ["*.node.test:9443"]
speaks: cardano-node
routes:
  - route: GET /handshake
    steps:
      - {if: "'unknown.' in request.host", respond: 401}
      - {if: "'preview.' in request.host", respond: {json: {network_magic: 2}}}
      - respond: 204
  - route: GET /tip
    steps:
      - {if: "'new.' in request.host", respond: {json: {slot: null}}}
      - {if: "'broken.' in request.host", respond: {json: {}}}
      - {if: "'late.' in request.host", respond: {json: {slot: "${{ now() | minus('9m') | cardano_slot }}"}}}
      - {if: "'stale.' in request.host", respond: {json: {slot: "${{ now() | minus('100d') | cardano_slot }}"}}}
      - respond: {json: {slot: 7, block: 3, hash: c0ffee}}
"#;

fn beside_the_stand_in(steps: &str) -> Completed {
    let sandbox = Sandbox::new();
    sandbox.write("node.yaml", NODE).write("jaunt.toml", "[env.mock]\nmocks = ['node.yaml']\n");
    sandbox.run(&format!("name: s\nsteps:{steps}"), &["--env", "mock"])
}

#[test]
fn the_stand_in_answers_from_its_routes() {
    let steps = r#"
  - {cardano_tip: "https://a.node.test:9443", expect: {slot: 7, block: 3, hash: c0ffee, sync_progress: 0}}
  - {cardano_tip: "https://late.node.test:9443", expect: {sync_progress: 100}}
  - {cardano_tip: "https://stale.node.test:9443", expect: {sync_progress: {greater_than: 96, less_than: 99}}}
  - {cardano_tip: "https://new.node.test:9443", expect: {error.kind: genesis}}
  - {cardano_tip: "https://broken.node.test:9443", expect: {error.kind: reset}}
  - {cardano_tip: "https://unknown.node.test:9443", expect: {error.kind: handshake}}
  - {cardano_tip: "https://preview.node.test:9443", expect: {error.kind: handshake}}
  - cardano_tip: {url: "https://preview.node.test:9443", network_magic: 2}
    expect: {slot: 7, sync_progress: {exists: false}}
  - post: {url: "${{ mocks.node.url }}/__mock/fault", json: {route: GET /handshake, drop: true}}
  - {cardano_tip: "https://a.node.test:9443", expect: {error.kind: reset}}
"#;
    beside_the_stand_in(steps).exits(0);
}

#[test]
fn the_guard_applies() {
    let sandbox = Sandbox::new();
    let closed = ClosedPort::hold();
    sandbox.write("jaunt.toml", format!("[env.local]\ndeny = ['{}']\n", closed.url));
    let scenario = format!("name: s\nsteps: [{{cardano_tip: '{}', expect: {{error.kind: refused}}}}]", closed.url);
    sandbox.run(&scenario, &["--env", "local"]).exits(1).says("refused CONNECT");
}

#[test]
fn a_time_is_a_slot() {
    let scenario = "
name: s
vars:
  times: [2017-09-23T21:45:30Z, 2020-07-29T21:44:50Z, 2020-07-29T21:44:51Z, 2020-07-29T21:46:31Z, 2017-01-01T00:00:00Z]
steps:
  - expect:
      times[0] | cardano_slot: 1
      times[1] | cardano_slot: 4492799
      times[2] | cardano_slot: 4492800
      times[3] | cardano_slot: 4492900
  - expect:
      times[4] | cardano_slot: 0
";
    let sandbox = Sandbox::new();
    sandbox.run(scenario, &[]).exits(1).says("is before Cardano's mainnet started");
    assert!(sandbox.steps("s")[0].1);
}
