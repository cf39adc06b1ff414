//! The DevTools command for each input of the mouse and the keyboard.

use serde_json::{Value as Json, json};

use crate::driver::{Input, Key, Modifier, Point};

/// The method and its parameters.
pub fn command(input: &Input) -> (&'static str, Json) {
    match *input {
        Input::MouseMove(point) => mouse("mouseMoved", point, "none", 0),
        Input::MouseDown(point) => mouse("mousePressed", point, "left", 1),
        Input::MouseUp(point) => mouse("mouseReleased", point, "left", 1),
        Input::KeyDown(key) if key.text.is_empty() => keyboard("rawKeyDown", key, ""),
        Input::KeyDown(key) => keyboard("keyDown", key, &key.text),
        Input::KeyUp(key) => keyboard("keyUp", key, ""),
        Input::InsertText(text) => ("Input.insertText", json!({"text": text})),
    }
}

fn mouse(kind: &str, Point { x, y }: Point, button: &str, click_count: u32) -> (&'static str, Json) {
    ("Input.dispatchMouseEvent", json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": click_count}))
}

fn keyboard(kind: &str, key: &Key, text: &str) -> (&'static str, Json) {
    let modifiers = key.modifiers.iter().fold(0, |bits, modifier| bits | bit(*modifier));
    let params = json!({
        "type": kind,
        "key": key.key,
        "code": key.code,
        "windowsVirtualKeyCode": key.key_code,
        "modifiers": modifiers,
        "text": text,
    });
    ("Input.dispatchKeyEvent", params)
}

fn bit(modifier: Modifier) -> u32 {
    match modifier {
        Modifier::Alt => 1,
        Modifier::Control => 2,
        Modifier::Meta => 4,
        Modifier::Shift => 8,
    }
}
