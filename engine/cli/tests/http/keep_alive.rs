//! Real servers that close or retire connections just as a request is on its way.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::time::{Instant, sleep_until};

use crate::nginx::Nginx;
use crate::scenario;
use crate::support::{Completed, Daemon, Port, Sandbox, tool, wait_until};

const ONE_WAY: Duration = Duration::from_millis(20);
const POLLERS: usize = 50;

/// Passes on bytes, and their end, `ONE_WAY` later.
async fn delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
    let (sender, mut on_the_way) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        loop {
            let mut bytes = Vec::with_capacity(1 << 14);
            let length = from.read_buf(&mut bytes).await.unwrap_or(0);
            if sender.send((Instant::now() + ONE_WAY, bytes)).is_err() || length == 0 {
                return;
            }
        }
    });
    while let Some((due, bytes)) = on_the_way.recv().await {
        sleep_until(due).await;
        if to.write_all(&bytes).await.is_err() {
            return;
        }
    }
}

/// The URL of a new slow link to `server`.
fn slow_link(runtime: &Runtime, server: SocketAddr) -> String {
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let server = TcpStream::connect(server).await.unwrap();
            let [(from_client, to_client), (from_server, to_server)] = [client, server].map(|stream| {
                stream.set_nodelay(true).unwrap();
                stream.into_split()
            });
            tokio::spawn(delay(from_client, to_server));
            tokio::spawn(delay(from_server, to_client));
        }
    });
    url
}

/// Sends 250 requests to a server that closes a connection after a second of idleness. Each poller has a link, and so
/// a connection, of its own, and the pauses cover the time in which the close and the request cross.
fn poll(server: &Port, version: &str) -> Completed {
    let runtime = Runtime::new().unwrap();
    let poller = |number: usize| {
        let url = slow_link(&runtime, server.address);
        format!("{{url: '{url}/{number}', pause: {}ms}}", 940 + number * 60 / POLLERS)
    };
    let pollers = (0..POLLERS).map(poller).collect::<Vec<_>>().join(", ");
    let request =
        |(round, method)| format!("{{{method}: {{url: '${{{{ item.url }}}}/{round}', version: '{version}'}}}}");
    let requests: Vec<_> = ["get", "get", "post", "get", "post"].into_iter().enumerate().map(request).collect();
    let steps = requests.join(", {sleep: '${{ item.pause }}'}, ");
    let steps = format!("- {{for_each: [{pollers}], parallel: {POLLERS}, steps: [{steps}]}}");
    Sandbox::new().run(&scenario(&steps), &["-v"])
}

#[track_caller]
fn assert_each_post_came_once(server_folder: &Sandbox, count: usize) {
    let posts = || -> Vec<String> {
        server_folder.read("access.log").lines().filter(|line| line.starts_with("POST")).map(str::to_owned).collect()
    };
    wait_until("the server has logged every POST", || posts().len() >= count);
    assert_eq!((posts().len(), HashSet::<String>::from_iter(posts()).len()), (count, count));
}

#[track_caller]
fn assert_polls_pass(server: &Port, version: &str, server_folder: &Sandbox) {
    let polled = poll(server, version);
    polled.exits(0);
    println!("{} lines tell of a request that was sent again", polled.output().matches("sent again").count());
    assert_each_post_came_once(server_folder, 2 * POLLERS);
}

#[test]
fn polls_at_the_keep_alive_timeout_of_nginx() {
    let nginx = Nginx::start("keepalive_timeout 1s; server { listen ADDRESS; return 200 ok; }");
    assert_polls_pass(&nginx.port, "1.1", &nginx.folder);
}

#[test]
fn polls_at_the_keep_alive_timeout_of_nginx_in_http_2() {
    let nginx = Nginx::start("keepalive_timeout 1s; server { listen ADDRESS http2; return 200 ok; }");
    assert_polls_pass(&nginx.port, "2", &nginx.folder);
}

fn assert_polls_pass_against(command: &mut Command, file: &str, source: &str) {
    let folder = Sandbox::new();
    let port = Port::reserve();
    folder.write(file, source).write("access.log", "");
    let mut daemon =
        Daemon::start(command.arg(port.address.port().to_string()).current_dir(folder.path("")), Signal::KILL);
    daemon.wait_for_port(&port);
    assert_polls_pass(&port, "1.1", &folder);
}

#[test]
fn polls_at_the_keep_alive_timeout_of_uvicorn() {
    let app = r#"
async def app(scope, receive, send):
    with open("access.log", "a") as log:
        print(scope["method"], scope["path"], file=log)
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"ok"})
"#;
    let mut uvicorn = Command::new(tool("venv/bin/uvicorn"));
    uvicorn.args(["app:app", "--lifespan", "off", "--timeout-keep-alive", "1", "--port"]);
    assert_polls_pass_against(&mut uvicorn, "app.py", app);
}

#[test]
fn polls_at_the_keep_alive_timeout_of_node() {
    // Node waits a second longer than it announces, so this makes a second in all.
    let server = r#"
const server = require("http").createServer((request, response) => {
  require("fs").appendFileSync("access.log", `${request.method} ${request.url}\n`);
  response.end("ok");
});
server.keepAliveTimeout = 1;
server.listen(process.argv[2], "127.0.0.1");
"#;
    assert_polls_pass_against(Command::new("node").arg("server.js"), "server.js", server);
}

#[test]
fn nginx_may_retire_http_2_connections_under_parallel_load() {
    let nginx = Nginx::start("keepalive_requests 20; server { listen ADDRESS http2; return 200 ok; }");
    let url = nginx.port.url();
    let steps = format!(
        "- for_each: ${{{{ range(500) }}}}
  parallel: 200
  steps:
    - post: {{url: '{url}/empty/${{{{ item }}}}', version: '2'}}
    - post: {{url: '{url}/json/${{{{ item }}}}', version: '2', json: [1]}}
    - get: {{url: '{url}', version: '2'}}"
    );
    Sandbox::new().run(&scenario(&steps), &[]).exits(0);
    assert_each_post_came_once(&nginx.folder, 1_000);
}
