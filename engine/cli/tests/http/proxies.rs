//! The proxy variables. The proxy is the test's own, and forwards nothing.

use crate::scenario;
use crate::support::{ClosedPort, Completed, Reply, Sandbox, Server, unaskable_host};

fn proxy() -> Server {
    Server::start(|request| Reply::new(if request.method == "CONNECT" { 403 } else { 200 }, ""))
}

fn get(sandbox: &Sandbox, url: &str, variables: &[(&str, &str)]) -> Completed {
    sandbox.write("test.yaml", scenario(&format!("- get: {url}")));
    sandbox.command(&["run", "test.yaml"]).envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn each_scheme_goes_to_its_proxy() {
    let sandbox = Sandbox::new();
    let host = unaskable_host();
    for name in ["http_proxy", "all_proxy", "ALL_PROXY"] {
        let proxy = proxy();
        get(&sandbox, &format!("http://{host}/a"), &[(name, &proxy.url)]).exits(0);
        assert_eq!(proxy.calls(), [format!("GET http://{host}/a")]);
    }
    for name in ["https_proxy", "HTTPS_PROXY", "all_proxy"] {
        let proxy = proxy();
        get(&sandbox, &format!("https://{host}/a"), &[(name, &proxy.address.to_string())])
            .exits(1)
            .says(&format!("the proxy {}", proxy.url));
        assert_eq!(proxy.calls(), [format!("CONNECT {host}:443")]);
    }
}

#[test]
fn no_proxy_and_the_other_schemes_variables_leave_the_proxy_out() {
    let sandbox = Sandbox::new();
    let host = unaskable_host();
    let proxy = proxy();
    for (name, value) in [("no_proxy", "*"), ("no_proxy", "other.test, .invalid"), ("NO_PROXY", host.as_str())] {
        get(&sandbox, &format!("https://{host}/"), &[("https_proxy", &proxy.url), (name, value)])
            .exits(1)
            .says("(dns: ");
    }
    get(&sandbox, &format!("http://{host}/"), &[("https_proxy", &proxy.url), ("HTTP_PROXY", &proxy.url)])
        .exits(1)
        .says("(dns: ");
    assert_eq!(proxy.calls(), [""; 0]);
}

#[test]
fn loopback_and_mocks_never_use_a_proxy() {
    let (sandbox, host, proxy, server) = (Sandbox::new(), unaskable_host(), proxy(), proxy());
    let variables = [("all_proxy", proxy.url.as_str())];
    get(&sandbox, &server.url, &variables).exits(0);
    sandbox.write("jaunt.toml", format!("[env.standin]\nmocks = ['mock.yaml']\nallow = ['http://{host}']"));
    sandbox.write("mock.yaml", "mock: api\nhosts: [api.invalid]\nroutes: [{route: GET /, respond: 200}]");
    get(&sandbox, "https://api.invalid/", &variables).exits(0);
    get(&sandbox, &format!("http://{host}/"), &variables).exits(1).says("(dns: ");
    assert_eq!(proxy.calls(), [""; 0]);
}

#[test]
fn a_proxy_gets_its_password_and_an_error_names_it_without() {
    let sandbox = Sandbox::new();
    let url = format!("http://{}/", unaskable_host());
    let proxy = proxy();
    let closed = ClosedPort::hold();
    let with_password = |url: &str| url.replace("//", "//ada:sesame@");
    get(&sandbox, &url, &[("http_proxy", &with_password(&proxy.url))]).exits(0);
    assert_eq!(proxy.requests()[0].header("proxy-authorization"), Some("Basic YWRhOnNlc2FtZQ=="));
    get(&sandbox, &url, &[("http_proxy", &with_password(&closed.url))])
        .exits(1)
        .says(&format!("the proxy {}", closed.url))
        .never_says("sesame");
}
