//! What can be shown of .github without GitHub: the files' rules, and their scripts in bash.

#[path = "../support/mod.rs"]
mod support;

mod action;
mod alert;
mod lanes;
mod password;

use std::process::Command;

use jaunt_spec::{Document, Limits, Source, Syntax};
use serde_json::Value;

use support::{Sandbox, repository, repository_text};

fn yaml(text: &str) -> Result<Value, String> {
    let document = Document::parse(Source::new("workflow.yml", text), Syntax::Yaml, &Limits::default());
    document.map(|document| document.root.to_json()).map_err(|error| format!("unreadable YAML: {error:?}"))
}

fn workflow(name: &str) -> Value {
    yaml(&repository_text(&format!(".github/workflows/{name}.yml"))).unwrap()
}

/// Each workflow's name and text.
fn workflows() -> Vec<(String, String)> {
    let files = repository().join(".github/workflows").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> = files
        .map(|file| (file.file_stem().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(&file).unwrap()))
        .collect();
    all.sort();
    all
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[track_caller]
fn step<'a>(job: &'a Value, id: &str) -> &'a Value {
    items(&job["steps"]).find(|step| step["id"] == id).unwrap_or_else(|| panic!("no step {id}"))
}

/// A job on a runner: a workspace, and steps that hand on `PATH` and outputs through files.
struct Runner(Sandbox);

impl Runner {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("temp/path", "").write("temp/output", "").write("temp/env", "");
        Self(sandbox)
    }

    /// As the runner starts a `shell: bash` step.
    fn bash(&self, script: &str) -> Command {
        let added = self.0.read("temp/path");
        let own = std::env::var("PATH").unwrap();
        let path: Vec<_> = added.lines().chain([own.as_str()]).collect();
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]).current_dir(self.0.path(""));
        bash.env_clear().env("PATH", path.join(":")).env("RUNNER_TEMP", self.0.path("temp"));
        for (name, file) in [("GITHUB_PATH", "temp/path"), ("GITHUB_OUTPUT", "temp/output"), ("GITHUB_ENV", "temp/env")]
        {
            bash.env(name, self.0.path(file));
        }
        bash.envs([("GITHUB_SERVER_URL", "https://git.test"), ("GITHUB_REPOSITORY", "o/r"), ("GITHUB_RUN_ID", "7")]);
        bash
    }

    /// A step's script. Each value of its `env` is one name of a context, which `context` looks up.
    fn step(&self, step: &Value, context: impl Fn(&str) -> String) -> Command {
        let mut bash = self.bash(step["run"].as_str().unwrap());
        for (name, value) in entries(&step["env"]) {
            bash.env(name, context(value.as_str().unwrap().trim_matches(['$', '{', '}', ' '])));
        }
        bash
    }
}
