//! What an author waits for: `jaunt lsp` after an edit, and `jaunt check` on a large project.

use std::fs;
use std::io::BufReader;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::fixture::WorkDir;
use super::measure::{Interrupt, median};
use crate::{cargo, process};

pub const NAME: &str = "editing";

const FILES: usize = 1_000;
const STEPS: usize = 10;

/// Gives the figures as Markdown.
pub fn run(jaunt: &Path, work_dir: &WorkDir, runs: NonZeroUsize, interrupt: &Interrupt) -> Result<String> {
    eprintln!("{NAME}: edits to the largest scenario, then a check of {FILES} files");
    let timed = |once: &mut dyn FnMut(usize) -> Result<Duration>| {
        let times = (0..=runs.get()).map(|round| interrupt.check().and_then(|()| once(round)));
        anyhow::Ok(median(times.collect::<Result<Vec<_>>>()?.into_iter().skip(1)).as_secs_f64() * 1e3)
    };
    let (path, text) = largest_scenario(&cargo::workspace().join("scenarios"))?.context("there is no scenario")?;
    let mut editor = Editor::open(jaunt, &path, &text)?;
    let edit = timed(&mut |round| editor.edit(&text, round))?;

    (0..FILES).try_for_each(|file| work_dir.write(&format!("{file}.yaml"), &scenario(file)))?;
    work_dir.write("jaunt.toml", "[vars]\napi = 'https://api.invalid'\n")?;
    let mut command = Command::new(jaunt);
    command.args(["check", "."]).current_dir(work_dir.folder);
    work_dir.write("commands.txt", &format!("# Run these from this folder.\n{}\n", process::describe(&command)))?;
    let check = timed(&mut |_| {
        let started = Instant::now();
        let output = command.output()?;
        let wall = started.elapsed();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace(',', "");
        ensure!(
            output.status.success() && said.contains(&format!("{FILES} files checked")),
            "jaunt check said: {said}"
        );
        Ok(wall)
    })?;
    let name = path.strip_prefix(cargo::workspace())?.display();
    Ok(format!(
        "\nWaiting while editing, median of {runs}.\n\n| Work | Time | Goal |\n|---|---|---|\n\
         | An edit to {name} ({} lines), until its diagnostics | {edit:.1} ms | under 20 ms |\n\
         | `jaunt check` on {FILES} files of {STEPS} steps | {check:.0} ms | under 300 ms |\n",
        text.lines().count()
    ))
}

fn scenario(file: usize) -> String {
    let step = |step: usize| {
        format!(
            "  - name: Step {step}\n    get: ${{{{ api }}}}/{file}/items/${{{{ id }}}}\n    expect:\n      status: 200\n      \
             headers.content-type: {{contains: json}}\n      $.items: {{length: {step}}}\n    capture:\n      id: $.next\n"
        )
    };
    format!("name: s{file}\nvars: {{id: 1}}\nsteps:\n{}", (0..STEPS).map(step).collect::<String>())
}

fn largest_scenario(path: &Path) -> Result<Option<(PathBuf, String)>> {
    if path.is_dir() {
        let found = path.read_dir()?.map(|entry| largest_scenario(&entry?.path())).collect::<Result<Vec<_>>>()?;
        return Ok(found.into_iter().flatten().max_by_key(|(_, text)| text.len()));
    }
    let text =
        path.extension().filter(|extension| *extension == "yaml").map(|_| fs::read_to_string(path)).transpose()?;
    Ok(text.filter(|text| text.contains("\nname:") && text.contains("\nsteps:\n")).map(|text| (path.into(), text)))
}

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn open(jaunt: &Path, path: &Path, text: &str) -> Result<Self> {
        let uri = url::Url::from_file_path(path).ok().context("the scenario's path is not absolute")?.into();
        let mut server = Command::new(jaunt).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;
        let mut editor = Self { server, input, output: BufReader::new(output), uri };
        Message::from(Request::new(1.into(), "initialize".into(), json!({"capabilities": {}})))
            .write(&mut editor.input)?;
        editor.tell("initialized", json!({}))?;
        let document = json!({"uri": editor.uri, "languageId": "yaml", "version": 0, "text": text});
        editor.tell("textDocument/didOpen", json!({"textDocument": document}))?;
        editor.diagnostics()?;
        Ok(editor)
    }

    /// Adds a step that reads an unset variable with a new name, so that no earlier answer would do.
    fn edit(&mut self, text: &str, round: usize) -> Result<Duration> {
        let name = format!("unset_{round}");
        let text = text.replacen("\nsteps:\n", &format!("\nsteps:\n  - get: ${{{{ {name} }}}}\n"), 1);
        let change =
            json!({"textDocument": {"uri": self.uri, "version": round + 1}, "contentChanges": [{"text": text}]});
        let started = Instant::now();
        self.tell("textDocument/didChange", change)?;
        let found = self.diagnostics()?;
        let wall = started.elapsed();
        ensure!(found.to_string().contains(&format!("`{name}`")), "the server missed the mistake: {found}");
        Ok(wall)
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.into(), params)).write(&mut self.input)?)
    }

    fn diagnostics(&mut self) -> Result<Value> {
        loop {
            if let Message::Notification(told) = Message::read(&mut self.output)?.context("the server has ended")? {
                return Ok(told.params);
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
