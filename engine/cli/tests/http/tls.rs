//! TLS and HTTP/2, against hyper with certificates made for the test.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::Full;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Runtime;

use crate::scenario;
use crate::support::{Completed, Sandbox, unaskable_host};

/// A server that answers with the HTTP version it was asked in, and a folder `in` with the PEM files.
struct Site {
    url: String,
    sandbox: Sandbox,
    _runtime: Runtime,
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
    let service = hyper::service::service_fn(async |request: hyper::Request<hyper::body::Incoming>| {
        Ok::<_, Infallible>(hyper::Response::new(Full::new(Bytes::from(format!("{:?}", request.version())))))
    });
    auto::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service).await.ok();
}

impl Site {
    fn secure(host: &str, protocols: &[&str], wants_client: bool) -> Self {
        let sandbox = Sandbox::new();
        let ca = authority("Test");
        let issue = |name: &str| {
            let key = KeyPair::generate().unwrap();
            (CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &ca).unwrap(), key)
        };
        let (certificate, key) = issue(host);
        let (client, client_key) = issue("client");
        sandbox.write("in/ca.pem", ca.pem()).write("in/other.pem", authority("Other").pem());
        sandbox.write("in/client.pem", client.pem()).write("in/key.pem", client_key.serialize_pem());
        sandbox.write("in/both.pem", [client.pem(), client_key.serialize_pem()].concat());

        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(ca.der().clone()).unwrap();
        let clients = match wants_client {
            true => WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap(),
            false => WebPkiClientVerifier::no_client_auth(),
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())
            .unwrap();
        config.alpn_protocols = protocols.iter().map(|protocol| protocol.as_bytes().to_vec()).collect();
        Self::start(sandbox, Some(Arc::new(config).into()))
    }

    /// Its certificate, `own.pem`, is its own authority, as `openssl req -x509` makes them.
    fn self_signed(host: &str, last_year: i32) -> Self {
        let sandbox = Sandbox::new();
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([host.to_owned()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        let certificate = params.self_signed(&key).unwrap();
        let twin = params.self_signed(&KeyPair::generate().unwrap()).unwrap();
        sandbox.write("in/own.pem", certificate.pem()).write("in/twin.pem", twin.pem());
        let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into());
        Self::start(sandbox, Some(Arc::new(config.unwrap()).into()))
    }

    fn start(sandbox: Sandbox, tls: Option<tokio_rustls::TlsAcceptor>) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let Some(tls) = &tls else {
                    tokio::spawn(answer(stream));
                    continue;
                };
                match tls.accept(stream).into_fallible().await {
                    Ok(stream) => _ = tokio::spawn(answer(stream)),
                    // Closing with bytes unread would send a reset, which may overtake the alert.
                    Err((_, mut stream)) => _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await,
                }
            }
        });
        Self { url, sandbox, _runtime: runtime }
    }

    fn get(&self, arguments: &str, expect: &str) -> Completed {
        let step = format!("- get: {{url: \"{}\", {arguments}}}\n  expect: {{{expect}}}", self.url);
        self.sandbox.write("in/test.yaml", scenario(&step)).jaunt(&["run", "in/test.yaml"])
    }
}

const TRUSTING: &str = "tls: {ca: ca.pem}";
const FIRST: &str = "version: '1.1', body: HTTP/1.1";
const SECOND: &str = "version: '2', body: HTTP/2.0";

#[test]
fn cleartext_is_http_1_unless_2_is_asked_for() {
    let site = Site::start(Sandbox::new(), None);
    site.get("", FIRST).exits(0);
    site.get("version: 2", SECOND).exits(0);
    site.get("version: HTTP/2, fresh: true", SECOND).exits(0);
}

#[test]
fn tls_negotiates_the_version() {
    let [both, first, second] =
        [&["h2", "http/1.1"][..], &["http/1.1"], &["h2"]].map(|offered| Site::secure("127.0.0.1", offered, false));
    both.get(TRUSTING, SECOND).exits(0);
    both.get(&format!("{TRUSTING}, version: 1.1"), FIRST).exits(0);
    first.get(TRUSTING, FIRST).exits(0);
    first.get(&format!("{TRUSTING}, version: 2"), "error.kind: tls").exits(0);
    second.get(&format!("{TRUSTING}, fresh: true"), SECOND).exits(0);
    second.get(&format!("{TRUSTING}, version: 1.1"), "error.kind: tls").exits(0);
}

#[test]
fn a_certificate_is_trusted_only_for_its_authority_and_name() {
    let site = Site::secure("127.0.0.1", &[], false);
    let misnamed = Site::secure("other.invalid", &[], false);
    site.get("", "status: 200").exits(1).says("(tls: ");
    site.get("tls: {ca: other.pem}", "status: 200").exits(1).says("(tls: ").says("tls.ca");
    misnamed.get(TRUSTING, "error.kind: tls").exits(0);
    misnamed.get("tls: {insecure: true}", "status: 200").exits(0);
}

#[test]
fn a_self_signed_certificate_can_be_its_own_authority_for_its_name_and_dates() {
    let site = Site::self_signed("127.0.0.1", 4000);
    site.get("tls: {ca: own.pem}", "status: 200").exits(0);
    site.get("tls: {ca: twin.pem}", "error.kind: tls").exits(0);
    site.get("", "error.kind: tls").exits(0);
    for unfit in [Site::self_signed("other.invalid", 4000), Site::self_signed("127.0.0.1", 2001)] {
        unfit.get("tls: {ca: own.pem}", "error.kind: tls").exits(0);
    }
}

#[test]
fn a_client_certificate_is_presented() {
    for protocol in ["h2", "http/1.1"] {
        let site = Site::secure("127.0.0.1", &[protocol], true);
        site.get("tls: {ca: ca.pem, cert: client.pem, key: key.pem}", "status: 200").exits(0);
        site.get("tls: {ca: ca.pem, cert: both.pem}", "status: 200").exits(0);
        site.get(TRUSTING, "status: 200").exits(1).says("(tls: ").says("`tls.cert`");
    }
}

#[test]
fn a_computed_path_starts_at_the_file_too() {
    Site::secure("127.0.0.1", &[], false).get("tls: {ca: \"${{ 'ca' }}.pem\"}", "status: 200").exits(0);
}

#[test]
fn an_unusable_file_is_named() {
    let site = Site::secure("127.0.0.1", &[], false);
    site.get("tls: {ca: key.pem}", "status: 200").exits(1).says("no PEM certificate").says("key.pem");
    site.get("tls: {ca: ca.pem, cert: client.pem}", "status: 200").exits(1).says("no private key").says("client.pem");
    site.get("tls: {ca: ca.pem, key: key.pem}", "status: 200").exits(1).says("`tls.key` needs `tls.cert`");
}

#[test]
fn https_to_a_cleartext_port_is_a_tls_error() {
    let site = Site::start(Sandbox::new(), None);
    Site { url: site.url.replace("http:", "https:"), ..site }.get("", "error.kind: tls").exits(0);
}

#[test]
fn a_kubeconfig_supplies_the_authority_and_the_client_certificate() {
    let site = Site::secure("127.0.0.1", &[], true);
    let get = |ca: &str, key: &str| {
        let steps = format!(
            r#"- set:
    config:
      current-context: kind
      contexts: [{{name: kind, context: {{cluster: c, user: u}}}}]
      clusters: [{{name: c, cluster: {{server: "{}", certificate-authority-data: "${{{{ load('{ca}') | base64 }}}}"}}}}]
      users:
        - name: u
          user:
            client-certificate-data: ${{{{ load('client.pem') | base64 }}}}
            client-key-data: ${{{{ load('{key}') | base64 }}}}
    cluster: ${{{{ config | tojson | kubeconfig }}}}
- get: {{url: "${{{{ cluster.url }}}}", bearer: "${{{{ cluster.token }}}}", tls: "${{{{ cluster.tls }}}}"}}
- fail: ${{{{ cluster.tls.key_pem }}}} was accepted"#,
            site.url
        );
        site.sandbox.write("in/test.yaml", scenario(&steps)).jaunt(&["run", "in/test.yaml"])
    };
    let key = site.sandbox.read("in/key.pem");
    get("ca.pem", "key.pem").says("*** was accepted").never_says(key.lines().nth(1).unwrap());
    get("other.pem", "key.pem").exits(1).says("(tls: ");
    get("ca.pem", "other.pem").exits(1).says("no private key in `tls.key_pem`");
}

#[test]
fn a_proxy_behind_tls_is_used_only_when_it_is_trusted() {
    let proxy = Site::secure("127.0.0.1", &["h2", "http/1.1"], false);
    let step = format!("- get: http://{}/\n  expect: {{body: HTTP/1.1}}", unaskable_host());
    let trusting = |authority: &str| {
        let mut command = proxy.sandbox.write("test.yaml", scenario(&step)).command(&["run", "test.yaml"]);
        Completed::of(command.env("http_proxy", &proxy.url).env("SSL_CERT_FILE", proxy.sandbox.path(authority)))
    };
    trusting("in/ca.pem").exits(0);
    trusting("in/other.pem").exits(1).says("(tls: ").says(&format!("the proxy {}", proxy.url));
}

#[test]
fn a_server_may_close_without_close_notify_but_not_before_the_declared_length() {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![cert.der().clone()], PrivatePkcs8KeyDer::from(signing_key.serialize_der()).into());
    let config = Arc::new(config.unwrap());
    for (headers, expect) in [("", "body: hi"), ("content-length: 9\r\n", "error.kind: reset")] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let connection = rustls::ServerConnection::new(config.clone()).unwrap();
        std::thread::spawn(move || {
            let mut stream = rustls::StreamOwned::new(connection, listener.accept().unwrap().0);
            BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(stream, "HTTP/1.0 200 OK\r\n{headers}\r\nhi").and_then(|()| stream.flush()).unwrap();
        });
        let step = format!("- get: {{url: '{url}', tls: {{insecure: true}}}}\n  expect: {{{expect}}}");
        Sandbox::new().run(&scenario(&step), &[]).exits(0);
    }
}
