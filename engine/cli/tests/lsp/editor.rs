//! The editor's side of the conversation.

use std::io::BufReader;
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{FLOW, PROJECT, SECRET};

pub struct Editor {
    pub sandbox: Sandbox,
    pub server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    /// Of the latest edit or request.
    number: i32,
    open: Vec<String>,
}

impl Editor {
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("jaunt.toml", PROJECT).write("my flows/log[in].yaml", FLOW).write("login.yaml", FLOW);
        sandbox.write("shop.yaml", "mock: shop\nroutes: [{route: GET /, respond: 200}]\n");
        let mut command = sandbox.command(&["lsp", "--stdio"]);
        command.env("API_TOKEN", SECRET).stdin(std::process::Stdio::piped()).stderr(std::process::Stdio::inherit());
        let mut server = command.spawn().unwrap();
        let input = server.stdin.take().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|message| sender.send(message).ok())
        });
        let mut editor = Self { sandbox, server, input, messages, number: 0, open: Vec::new() };
        let offered = editor.request("initialize", json!({"capabilities": {}})).unwrap();
        assert_eq!(offered["capabilities"]["definitionProvider"], true);
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        url::Url::from_file_path(self.sandbox.path("").canonicalize().unwrap().join(file)).unwrap().into()
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn next(&self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(60)).expect("the server answers")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.number += 1;
        Message::from(Request::new(self.number.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.next() {
                return response.response_result;
            }
        }
    }

    /// Types `text` without saving it.
    pub fn edit(&mut self, file: &str, text: &str) {
        self.number += 1;
        let uri = self.uri(file);
        let version = self.number;
        if self.open.contains(&uri) {
            let document = json!({"uri": uri, "version": version});
            self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        } else {
            let document = json!({"uri": uri, "version": version, "languageId": "yaml", "text": text});
            self.tell("textDocument/didOpen", json!({"textDocument": document}));
            self.open.push(uri);
        }
    }

    /// The next diagnostics of `file` for which `is_wanted` holds, as `line:start-end message`.
    pub fn published(&self, file: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let show = |found: &Value| {
            let start = &found["range"]["start"];
            let end = &found["range"]["end"];
            format!(
                "{}:{}-{} {}",
                start["line"],
                start["character"],
                end["character"],
                found["message"].as_str().unwrap()
            )
        };
        loop {
            match self.next() {
                Message::Notification(told) if told.params["uri"] == self.uri(file) && is_wanted(&told.params) => {
                    let all = told.params["diagnostics"].as_array().unwrap();
                    return all.iter().filter(|found| found["severity"] != 2).map(show).collect();
                }
                _ => {}
            }
        }
    }

    pub fn errors(&mut self, file: &str, text: &str) -> Vec<String> {
        self.edit(file, text);
        self.published(file, |told| told["version"] == self.number)
    }

    pub fn ask_at(&mut self, what: &str, file: &str, line: usize, character: usize) -> Value {
        let at = json!({"textDocument": {"uri": self.uri(file)}, "position": {"line": line, "character": character}});
        let answer = self.request(&format!("textDocument/{what}"), at);
        answer.unwrap_or_else(|error| panic!("{what} at {file}:{line}:{character}: {}", error.message))
    }

    pub fn ask(&mut self, what: &str, file: &str, text: &str) -> Value {
        let (before, after) = text.split_once('‸').unwrap();
        self.edit(file, &[before, after].concat());
        self.ask_at(
            what,
            file,
            before.matches('\n').count(),
            before.rsplit('\n').next().unwrap().encode_utf16().count(),
        )
    }

    /// Each row is the rest of the file, and names that are offered or, after `!`, not offered.
    pub fn completes(&mut self, file: &str, start: &str, table: &[(&str, &str)]) {
        let mut wrong = Vec::new();
        for (rest, names) in table {
            let items = self.ask("completion", file, &format!("{start}{rest}"));
            let labels: Vec<_> =
                items.as_array().into_iter().flatten().filter_map(|item| item["label"].as_str()).collect();
            let is_wrong = |name: &&str| labels.contains(&name.trim_start_matches('!')) == name.starts_with('!');
            wrong.extend(names.split(' ').find(is_wrong).map(|name| format!("{rest:?}: {name} in {labels:?}")));
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
