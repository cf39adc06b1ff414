//! What mocks cost: `jaunt serve` under wrk beside a plain Node server, and a scenario's fresh mocks.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::contender::JAUNT;
use super::fixture::WorkDir;
use super::measure::{self, Entry, Interrupt, median};
use crate::process;

pub const NAME: &str = "mocks";

const LOAD: [&str; 3] = ["--threads=1", "--connections=32", "--duration=2s"];
const SCENARIOS: u32 = 500;
const PATIENCE: Duration = Duration::from_secs(10);

const MOCK: &str = r#"mock: api
hosts: [api.invalid]
state: {counts: {}}
routes:
  - route: GET /static
    respond: {json: {ok: true}}
  - route: GET /count/{name}
    steps:
      - set: {count: "${{ (state.counts[request.params.name] | default(0)) + 1 }}"}
      - store: {at: [counts, "${{ request.params.name }}"], value: "${{ count }}"}
      - respond: {json: {count: "${{ count }}"}}
"#;

const NODE: &str = r"const counts = new Map();
const server = require('node:http').createServer((request, response) => {
  const answer = (status, json) => {
    response.statusCode = status;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(json));
  };
  if (request.url === '/static') return answer(200, { ok: true });
  const name = /^\/count\/([^/]+)$/.exec(request.url)?.[1];
  if (!name) return answer(501, { error: 'no_route' });
  counts.set(name, (counts.get(name) ?? 0) + 1);
  answer(200, { count: counts.get(name) });
});
server.listen(0, '127.0.0.1', () => console.log(`serving on http://127.0.0.1:${server.address().port}`));
";

/// Gives the figures as Markdown.
pub fn run(jaunt: &Path, work_dir: &WorkDir, runs: NonZeroUsize, interrupt: &Interrupt) -> Result<String> {
    eprintln!("{NAME}: a static and a stateful route under wrk, then {SCENARIOS} scenarios with fresh mocks");
    work_dir.write("api.yaml", MOCK)?;
    work_dir.write("server.js", NODE)?;
    work_dir.write("jaunt.toml", "[env.standin]\nmocks = ['api.yaml']\n")?;
    let mut ours = Command::new(jaunt);
    let mut theirs = Command::new(work_dir.toolbox.provide("node")?);
    // Node's server prints no line for a request either.
    ours.args(["serve", "api.yaml", "--port=0", "--quiet"]);
    theirs.arg("server.js");
    let commands =
        format!("{}\n{}\nwrk {} URL\n", process::describe(&ours), process::describe(&theirs), LOAD.join(" "));
    work_dir.write("commands.txt", &format!("# Run these from this folder.\n{commands}"))?;
    let servers = [Server::start(ours, "jaunt", work_dir.folder)?, Server::start(theirs, "node", work_dir.folder)?];

    let wrk = work_dir.toolbox.provide("wrk")?;
    let mut report = format!("\nRequests a second under `wrk {}`, median of {runs}.\n\n", LOAD.join(" "));
    report += "| Route    | jaunt serve | Node    | Ratio |\n| -------- | ----------- | ------- | ----- |\n";
    for (route, counts) in [("static", false), ("stateful", true)] {
        let mut samples = [Vec::new(), Vec::new()];
        for round in 0..=runs.get() {
            let path = if counts { format!("/count/round-{round}") } else { "/static".into() };
            for (server, samples) in servers.iter().zip(&mut samples) {
                let load = server.load(&wrk, &path);
                interrupt.check()?;
                let (requests, rate) = load?;
                ensure!(!counts || server.count(&path)? > requests, "{} lost some increments", server.name);
                samples.push(rate);
            }
        }
        // The first round was the warm-up.
        let [ours, theirs] = samples.map(|rates| median(rates.into_iter().skip(1)));
        report += &format!("| {route:8} | {ours:<11} | {theirs:<7} | {:.2}× |\n", ours as f64 / theirs as f64);
    }
    drop(servers);
    let each = fresh(jaunt, work_dir, runs, interrupt)?.as_secs_f64() * 1e3;
    Ok(format!("{report}\nA scenario with fresh mocks, one https request to them and its result file: {each:.2} ms.\n"))
}

/// Each scenario passes only if it is the first to count.
fn fresh(jaunt: &Path, work_dir: &WorkDir, runs: NonZeroUsize, interrupt: &Interrupt) -> Result<Duration> {
    for index in 0..SCENARIOS {
        let steps = "steps:\n  - get: https://api.invalid/count/a\n    expect: {$.count: 1}\n";
        work_dir.write(&format!("fresh/{index}.yaml"), &format!("name: fresh-{index}\n{steps}"))?;
    }
    let entry = Entry::new(&JAUNT, jaunt, &["run", "fresh", "--jobs=1"], work_dir.folder);
    Ok(measure::compare(&mut [entry], &mut (), runs, interrupt)?[0].1.wall / SCENARIOS)
}

/// A server that prints where it listens, stopped when dropped.
struct Server {
    name: &'static str,
    address: String,
    child: Child,
}

impl Server {
    fn start(mut command: Command, name: &'static str, folder: &Path) -> Result<Self> {
        let log = folder.join(format!("{name}-server.log"));
        let child = command.current_dir(folder).stdin(Stdio::null()).stdout(File::create(&log)?).spawn()?;
        let mut server = Self { name, address: String::new(), child };
        server.address = address(&mut server.child, &log).context(name)?;
        Ok(server)
    }

    fn load(&self, wrk: &Path, path: &str) -> Result<(u64, u64)> {
        let printed = process::probe(Command::new(wrk).args(LOAD).arg(format!("http://{}{path}", self.address)));
        let printed = printed.context("wrk failed")?;
        figures(&printed).with_context(|| format!("{} did not answer every request:\n{printed}", self.name))
    }

    fn count(&self, path: &str) -> Result<u64> {
        let mut stream = TcpStream::connect(&self.address)?;
        let mut answer = String::new();
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut answer)?;
        let body: serde_json::Value = serde_json::from_str(answer.rsplit("\r\n").next().unwrap_or_default())?;
        body["count"].as_u64().with_context(|| format!("there is no count in {answer:?}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Waits until a server has printed to `log` where it listens.
pub fn address(server: &mut Child, log: &Path) -> Result<String> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let printed = fs::read_to_string(log)?;
        if let Some((address, _)) = printed.split_once("http://").and_then(|(_, rest)| rest.split_once('\n')) {
            return Ok(address.into());
        }
        ensure!(server.try_wait()?.is_none() && Instant::now() < deadline, "the server is not listening");
        thread::sleep(Duration::from_millis(5));
    }
}

/// How many requests wrk made, and how many a second, unless some failed.
fn figures(printed: &str) -> Option<(u64, u64)> {
    let requests = printed.split_once(" requests in ")?.0.split_whitespace().last()?.parse().ok()?;
    let rate = printed.split_once("Requests/sec:")?.1.trim_start().split('.').next()?.parse().ok()?;
    (!printed.contains("Non-2xx") && !printed.contains("Socket errors")).then_some((requests, rate))
}

#[cfg(test)]
mod tests {
    use super::figures;

    #[test]
    fn a_load_with_failed_requests_gives_no_figure() {
        let printed = |errors: &str| format!("  9000 requests in 2.00s, 1MB read\n{errors}Requests/sec:   4500.25\n");
        assert_eq!(figures(&printed("")), Some((9000, 4500)));
        assert_eq!(figures(&printed("  Non-2xx or 3xx responses: 3\n")), None);
    }
}
