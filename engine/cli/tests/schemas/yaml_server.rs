//! yaml-language-server, driven over stdio as an editor drives it.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};
use url::Url;

use crate::support::tool;

pub struct YamlServer {
    child: Child,
    messages: Receiver<Value>,
}

impl YamlServer {
    pub fn start() -> Self {
        let mut command = Command::new(tool("yaml-language-server/bin/yaml-language-server"));
        let mut child = command.arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|one| sender.send(json!(one)))
        });
        let mut server = Self { child, messages };
        let capabilities = json!({"workspace": {"configuration": true}});
        server
            .send(json!({"id": 1, "method": "initialize", "params": {"rootUri": null, "capabilities": capabilities}}));
        while server.next().get("result").is_none() {}
        server.send(json!({"method": "initialized", "params": {}}));
        while server.next()["method"] != "workspace/configuration" {}
        server
    }

    fn send(&mut self, message: Value) {
        let message: Message = serde_json::from_value(message).unwrap();
        message.write(self.child.stdin.as_mut().unwrap()).unwrap();
    }

    /// The next message, which has been answered if it is a request.
    fn next(&mut self) -> Value {
        let message = self.messages.recv_timeout(Duration::from_secs(180)).expect("yaml-language-server answers");
        if message.get("id").is_some() && message.get("method").is_some() {
            // Left on, the stores would be fetched from the internet.
            let yaml =
                json!({"validate": true, "schemaStore": {"enable": false}, "kubernetesCRDStore": {"enable": false}});
            let setting = |item: &Value| if item["section"] == "yaml" { yaml.clone() } else { json!({}) };
            let settings =
                message["params"]["items"].as_array().map(|items| items.iter().map(setting).collect::<Value>());
            self.send(json!({"id": message["id"], "result": settings}));
        }
        message
    }

    /// Opens the files, and gives the line (from 0) and the message of each one's diagnostics.
    pub fn diagnose(&mut self, files: &[PathBuf]) -> Vec<Vec<(usize, String)>> {
        let uris: Vec<_> = files.iter().map(|path| Url::from_file_path(path).unwrap().to_string()).collect();
        for (path, uri) in files.iter().zip(&uris) {
            let text = std::fs::read_to_string(path).unwrap();
            let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
            self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
        }
        let mut found = HashMap::new();
        while found.len() < files.len() {
            let message = self.next();
            if let Some(diagnostics) = message["params"]["diagnostics"].as_array() {
                let brief = |one: &Value| {
                    (one["range"]["start"]["line"].as_u64().unwrap() as usize, one["message"].as_str().unwrap().into())
                };
                let uri = message["params"]["uri"].as_str().unwrap().to_owned();
                found.insert(uri, diagnostics.iter().map(brief).collect());
            }
        }
        uris.iter().map(|uri| found.remove(uri).unwrap()).collect()
    }
}

impl Drop for YamlServer {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
