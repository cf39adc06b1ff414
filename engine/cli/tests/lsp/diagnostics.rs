//! Mistakes, as they are typed.

use lsp_server::Message;
use serde_json::{Value, json};

use crate::editor::Editor;
use crate::{FLOW, PROJECT, SECRET, START};

#[track_caller]
fn assert_start(found: &[String], starts: &[&str]) {
    let all_match = found.iter().zip(starts).all(|(found, start)| found.starts_with(start));
    assert!(all_match && found.len() == starts.len(), "{found:#?}");
}

#[test]
fn diagnostics_follow_the_unsaved_text_in_utf16_columns() {
    let mut editor = Editor::start();
    let wrong = "name: a\r\nsteps:\r\n  - {name: 😀é, slep: 1s}\r\n";
    assert_eq!(editor.errors("a.yaml", wrong), ["2:16-20 unknown key `slep` in a step\ndid you mean `sleep`?"]);
    assert_start(&editor.errors("a.yaml", &wrong.replace("slep", "sleep")), &[]);
    assert_start(&editor.errors("b.toml", "name = 'b'\n[[steps]]\nget = '😀${{ apy }}'\n"), &["2:13-16 `apy` is used"]);
    assert_start(&editor.errors("compose.yaml", "services: {}\n"), &[]);

    assert_eq!(editor.errors("a.yaml", wrong).len(), 1);
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("a.yaml")}}));
    assert_start(&editor.published("a.yaml", |told| told["version"].is_null()), &[]);
}

#[test]
fn a_syntax_error_leaves_the_mistakes_of_earlier_steps_in_view() {
    let mut editor = Editor::start();
    assert_start(
        &editor.errors("a.yaml", "name: a\nsteps:\n  - slep: 1s\n  - get: {url: \"x"),
        &["2:4-8 unknown", "3:"],
    );
    assert_start(&editor.errors("a.yaml", "name: a\nsteps:\n  - get: {url: \"x"), &["2:"]);
    assert_start(
        &editor.errors("b.toml", "name = 'b'\n[[steps]]\nslep = '1s'\n[[steps]]\nget = "),
        &["2:0-4 unknown", "4:"],
    );
}

#[test]
fn an_edit_to_a_flow_or_the_project_reaches_the_files_that_use_it() {
    let mut editor = Editor::start();
    let scenario = "name: a\nsteps:\n  - use: login.yaml\n    with: {user: '${{ api }}'}\n";
    let has_some = |told: &Value| told["diagnostics"] != json!([]);
    assert_start(&editor.errors("a.yaml", scenario), &[]);
    editor.edit("login.yaml", &FLOW.replace("user", "who"));
    assert!(editor.published("a.yaml", has_some).concat().contains("the flow `login` has no input `user`"));
    editor.edit("login.yaml", &FLOW.replace("set:", "sett:"));
    assert!(editor.errors("a.yaml", scenario)[0].starts_with("0:0-0 login.yaml:4: unknown key `sett`"));
    editor.edit("login.yaml", FLOW);
    editor.edit("jaunt.toml", &PROJECT.replace("api =", "base ="));
    assert_start(&editor.errors("a.yaml", scenario), &["3:22-25 `api` is used before"]);

    editor.edit("jaunt.toml", PROJECT);
    assert_start(&editor.errors("a.yaml", scenario), &[]);
}

#[test]
fn a_mock_is_known_by_the_name_that_it_has_now() {
    let mut editor = Editor::start();
    let scenario = "name: a\nsteps:\n  - get: ${{ mocks.shop.url }}\n";
    assert_start(&editor.errors("a.yaml", scenario), &[]);
    editor.sandbox.write("shop.yaml", "mock: shoe\nroutes: [{route: GET /, respond: 200}]\n");
    assert_start(&editor.errors("a.yaml", scenario), &["2:19-23 there is no mock `shop`"]);
    let found = editor.errors("shop.yaml", "mock: shop\nroutes: [{route: GET /, respnd: 200}]\n");
    assert!(found.concat().contains("1:24-30 unknown key `respnd`"), "{found:?}");
    assert_start(&editor.errors("a.yaml", scenario), &[]);
    assert!(editor.errors("jaunt.toml", PROJECT).concat().contains("shop.yaml:2: unknown key `respnd`"));
    editor.edit("shop.yaml", "mock: [");
    assert!(editor.errors("a.yaml", scenario).concat().contains("0:0-0 shop.yaml:"));
}

#[test]
fn likely_mistakes_are_warnings() {
    let mut editor = Editor::start();
    editor.edit("a.yaml", START);
    let Message::Notification(told) = editor.next() else { panic!("an edit is answered with diagnostics") };
    let unread = &told.params["diagnostics"][0];
    assert_eq!((&unread["severity"], &unread["range"]["start"]), (&json!(2), &json!({"line": 5, "character": 6})));
}

#[test]
fn diagnostics_are_redacted() {
    let found = Editor::start().errors("a.yaml", &format!("name: a\nsteps:\n  - {SECRET}: 1\n"));
    assert_start(&found, &["2:4-19 unknown key `***` in a step"]);
}
