//! The published schemas, as two validators that others wrote read them.

#[path = "../support/mod.rs"]
mod support;

mod yaml_server;

use std::path::{Path, PathBuf};
use std::process::Command;

use jaunt_spec::{Document, FileKind, Limits, Problems, Syntax};
use serde_json::Value;

use support::{Completed, Sandbox, repository, tool};
use yaml_server::YamlServer;

const KINDS: [&str; 5] = ["scenario", "flow", "mock", "drills", "project"];

/// The schema, a file whose wrong line ends in `#!`, the path that check-jsonschema names, and the editor's words.
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    ("scenario", "name: a\ntag: smoke #!\nsteps: [{get: /}]", "$", "tag is not allowed"),
    ("scenario", "steps: [{get: /}] #!", "$", "Missing property \"name\""),
    ("scenario", "name: a\nsteps: [] #!", "$.steps", "too few items"),
    ("scenario", "name: a\nsteps:\n  get: / #!", "$.steps", "Incorrect type"),
    (
        "scenario",
        "name: a\ndefaults:\n  http:\n    header: {a: b} #!\nsteps: [{get: /}]",
        "$.defaults.http",
        "header is not",
    ),
    ("step", "- get / #!", "$.steps[1]", "Incorrect type"),
    ("step", "- name: a\n  gett: / #!", "$.steps[1]", "gett is not allowed"),
    ("step", "- get: /\n  post: / #!", "$.steps[1]", "A step has one action"),
    ("step", "- get: /\n  headers: {a: b} #!", "$.steps[1]", "headers is not allowed"),
    ("step", "- post:\n    url: /\n    jsn: {} #!", "$.steps[1].post", "jsn is not allowed"),
    ("step", "- get:\n    url: /\n    follow: yes please #!", "$.steps[1].get.follow", "true or false"),
    ("step", "- get: /\n  expect:\n    status: {equal: 200} #!", "$.steps[1].expect.status", "equal is not allowed"),
    ("step", "- get: /\n  expect:\n    - status: 200 #!", "$.steps[1].expect", "Incorrect type"),
    ("step", "- get: /\n  expect:\n    status: {one_of: 200} #!", "$.steps[1].expect.status.one_of", "Incorrect type"),
    ("step", "- get: /\n  timeout: 5 seconds #!", "$.steps[1].timeout", "a duration with its unit"),
    ("step", "- sleep: 5 #!", "$.steps[1].sleep", "Incorrect type"),
    ("step", "- get: /\n  poll:\n    for: 1m\n    interval: 1s #!", "$.steps[1].poll", "interval is not allowed"),
    ("step", "- get: /\n  on_fail: skip #!", "$.steps[1].on_fail", "\"continue\""),
    ("step", "- get: /\n  repeat: 0 #!", "$.steps[1].repeat", "minimum of 1"),
    ("step", "- get: /\n  cleanup:\n    - delete: /\n    - delet: / #!", "$.steps[1].cleanup[1]", "delet is not"),
    ("step", "- click:\n    role: button\n    nam: Save #!", "$.steps[1].click", "nam is not allowed"),
    ("step", "- click:\n    text: a\n    within:\n      rol: row #!", "$.steps[1].click.within", "rol is not allowed"),
    ("flow", "flow: a\nsteps: [{get: /}]\noutput: {a: 1} #!", "$", "output is not allowed"),
    (
        "mock",
        "mock: a\nroutes:\n  - route: GET /\n    respond:\n      code: 200 #!",
        "$.routes[0].respond",
        "code is not",
    ),
    ("drills", "drills:\n  - {name: a, scenario: b} #!", "$.drills[0]", "Missing property \"fails_at\""),
    ("project", "[env.test]\nmock = ['a.yaml'] #!", "$.env.test", "mock"),
    ("project", "[env.test]\ntime_scale = 'fast' #!", "$.env.test.time_scale", "fast"),
];

fn schema_file(kind: &str) -> PathBuf {
    repository().join(format!("schemas/{kind}.schema.json"))
}

/// Each of jaunt's own files in the repository, with its kind.
fn own_files() -> Vec<(PathBuf, &'static str)> {
    fn walk(folder: &Path, found: &mut Vec<(PathBuf, &'static str)>) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_str().unwrap();
            // A benchmark's workload is only the end of a file.
            if name.starts_with('.') || matches!(name, "target" | "results" | "node_modules" | "workloads") {
            } else if path.is_dir() {
                walk(&path, found);
            } else if name == "jaunt.toml" {
                found.push((path, "project"));
            } else if Syntax::of(&path).is_some() {
                let document = Document::read(&path, &Limits::default()).unwrap();
                match document.classify(&mut Problems::default()) {
                    FileKind::Scenario => found.push((path, "scenario")),
                    FileKind::Flow => found.push((path, "flow")),
                    FileKind::Mock => found.push((path, "mock")),
                    FileKind::Drills => found.push((path, "drills")),
                    FileKind::Data => {}
                }
            }
        }
    }
    let mut found = Vec::new();
    walk(&repository(), &mut found);
    assert!(KINDS.iter().all(|kind| found.iter().any(|(_, of)| of == kind)));
    found
}

/// Writes each mistake as a file, and gives its path, its schema and the number of its wrong line, from 0.
fn write_mistakes(sandbox: &Sandbox) -> Vec<(PathBuf, &'static str, usize)> {
    let write = |(index, (kind, text, ..)): (usize, &(&'static str, &str, &str, &str))| {
        let (kind, text) = match *kind {
            "step" => ("scenario", format!("name: a\nsteps:\n- get: /\n{text}")),
            kind => (kind, text.to_string()),
        };
        let name = format!("{index}.{}", if kind == "project" { "toml" } else { "yaml" });
        let text = format!("# yaml-language-server: $schema={}\n{text}\n", schema_file(kind).display());
        sandbox.write(&name, &text);
        (sandbox.path(&name), kind, text.lines().position(|line| line.ends_with("#!")).unwrap())
    };
    MISTAKES.iter().enumerate().map(write).collect()
}

fn check_jsonschema<'p>(kind: &str, files: impl Iterator<Item = &'p PathBuf>) -> Completed {
    let mut command = Command::new(tool("venv/bin/check-jsonschema"));
    command.args(["--output-format", "json", "--schemafile"]).arg(schema_file(kind)).args(files);
    command.output().unwrap().into()
}

#[test]
fn every_key_has_a_description_and_those_with_a_syntax_of_their_own_an_example() {
    const WITH_EXAMPLES: [&str; 8] = ["expect", "capture", "collect", "poll", "cleanup", "for_each", "use", "abort_on"];
    fn visit(schema: &Value, at: &str, keys: &mut usize) {
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].as_str().is_some_and(|text| !text.is_empty()), "{at}: {key}");
            assert!(!WITH_EXAMPLES.contains(&key.as_str()) || property["examples"].is_array(), "{at}: {key}");
            *keys += 1;
        }
        schema.as_array().into_iter().flatten().for_each(|inner| visit(inner, at, keys));
        for (key, inner) in schema.as_object().into_iter().flatten() {
            visit(inner, &format!("{at}/{key}"), keys);
        }
    }
    for kind in KINDS {
        let printed = Sandbox::new().jaunt(&["schema", kind]);
        let mut keys = 0;
        visit(&serde_json::from_str(&printed.exits(0).stdout).unwrap(), kind, &mut keys);
        assert!(keys > 20, "{kind} has {keys} keys");
    }
}

#[test]
fn every_file_names_its_schema_in_its_first_line() {
    for (path, kind) in own_files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let start =
            if Syntax::of(&path) == Some(Syntax::Toml) { "#:schema " } else { "# yaml-language-server: $schema=" };
        let named = text.lines().next().unwrap().strip_prefix(start);
        let target = named.and_then(|named| path.with_file_name(named).canonicalize().ok());
        assert_eq!(target, Some(schema_file(kind)), "{}", path.display());
    }
}

#[test]
fn check_jsonschema_accepts_every_file() {
    let files = own_files();
    for kind in KINDS {
        check_jsonschema(kind, files.iter().filter(|(_, of)| *of == kind).map(|(path, _)| path)).exits(0);
    }
}

#[test]
fn check_jsonschema_gives_one_error_for_each_mistake() {
    let sandbox = Sandbox::new();
    let written = write_mistakes(&sandbox);
    let mut errors = Vec::new();
    for kind in KINDS {
        let ran = check_jsonschema(kind, written.iter().filter(|(_, of, _)| *of == kind).map(|(path, ..)| path));
        let report: Value = serde_json::from_str(&ran.exits(1).stdout).unwrap();
        errors.extend(report["errors"].as_array().unwrap().clone());
    }
    for ((path, ..), (_, text, at, _)) in written.iter().zip(MISTAKES) {
        let own = errors.iter().filter(|error| error["filename"] == path.to_str().unwrap());
        let found: Vec<_> =
            own.map(|error| (error["path"].as_str().unwrap(), error["has_sub_errors"] == true)).collect();
        assert_eq!(found, [(*at, false)], "{text}");
    }
}

#[test]
fn yaml_language_server_accepts_every_file() {
    let mut server = YamlServer::start();
    let files = own_files().into_iter().map(|(path, _)| path).filter(|path| Syntax::of(path) == Some(Syntax::Yaml));
    let files: Vec<_> = files.collect();
    let refused: Vec<_> = files.iter().zip(server.diagnose(&files)).filter(|(_, found)| !found.is_empty()).collect();
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn yaml_language_server_gives_one_error_at_the_line_of_each_mistake() {
    let sandbox = Sandbox::new();
    let mut server = YamlServer::start();
    let written = write_mistakes(&sandbox);
    let cases: Vec<_> = written.iter().zip(MISTAKES).filter(|((_, kind, _), _)| *kind != "project").collect();
    let found = server.diagnose(&cases.iter().map(|((path, ..), _)| path.clone()).collect::<Vec<_>>());
    let wrong = cases.iter().zip(found).filter(|(((.., line), (.., words)), found)| {
        !matches!(&found[..], [(at, message)] if at == line && message.contains(words))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
