//! The proxy variables. The HTTP proxy is the test's own, and forwards nothing.

use std::process::Command;

use rustix::process::Signal;

use crate::scenario;
use crate::support::{ClosedPort, Completed, Daemon, Port, Reply, Sandbox, Server, unaskable_host};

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
    let lists = ["*", "other.test, .invalid", "other.test invalid", "*.invalid", "INVALID.", "invalid:443"];
    for (name, value) in lists.map(|list| ("no_proxy", list)).into_iter().chain([("NO_PROXY", host.as_str())]) {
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

#[test]
fn no_proxy_leaves_other_hosts_and_ports_to_the_proxy() {
    let proxy = proxy();
    let url = format!("http://{}/", unaskable_host());
    get(&Sandbox::new(), &url, &[("http_proxy", &proxy.url), ("no_proxy", "valid, invalid:443,, 10.0.0.0/8")]).exits(0);
    assert_eq!(proxy.calls().len(), 1);
}

#[test]
fn a_socks_proxy_is_used_with_its_password() {
    let sandbox = Sandbox::new();
    let server = Server::start(|_| Reply::new(200, ""));
    let port = Port::reserve();
    let mut command = Command::new("microsocks");
    command.args(["-i", "127.0.0.1", "-p", &port.address.port().to_string(), "-u", "ada", "-P", "open sesame"]);
    let mut microsocks = Daemon::start(&mut command, Signal::KILL);
    microsocks.wait_for_port(&port);
    // This address reaches the same machine, but is not loopback, for which no proxy is used.
    let url = format!("http://0.0.0.0:{}/a", server.address.port());
    for scheme in ["socks5", "socks5h"] {
        get(&sandbox, &url, &[("all_proxy", &format!("{scheme}://ada:open%20sesame@{}", port.address))]).exits(0);
    }
    get(&sandbox, &url, &[("all_proxy", &format!("socks5://ada:wrong-word@{}", port.address))])
        .exits(1)
        .says(&format!("through the proxy socks5://{}", port.address))
        .never_says("wrong-word");
    assert_eq!(server.calls(), ["GET /a"; 2]);
}
