//! Keys as DevTools wants them pressed.

use jaunt_spec::did_you_mean;
use serde_json::{Value, json};

/// Each key's name, its Windows code, and what it types.
const NAMED: [(&str, u32, &str); 16] = [
    ("Enter", 13, "\r"),
    ("Tab", 9, ""),
    ("Escape", 27, ""),
    ("Backspace", 8, ""),
    ("Delete", 46, ""),
    ("Insert", 45, ""),
    ("Space", 32, " "),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("ContextMenu", 93, ""),
];

const SHIFT: u32 = 8;
const MODIFIERS: [(&str, u32); 6] =
    [("Alt", 1), ("Control", 2), ("Ctrl", 2), ("Meta", 4), ("Cmd", 4), ("Shift", SHIFT)];

/// The events of pressing and releasing `Enter`, `a` or `Control+Shift+Tab`.
pub fn events(written: &str) -> Result<[Value; 2], String> {
    let (held, name) = match written.rsplit_once('+') {
        Some((held, "")) => (held.trim_end_matches('+'), "+"),
        other => other.unwrap_or(("", written)),
    };
    let unknown = |name: &str| {
        let hint = did_you_mean(name, NAMED.iter().map(|key| key.0).chain(MODIFIERS.map(|key| key.0)));
        format!("`{name}` is not a key; {}", hint.unwrap_or_else(|| "`fill` types text".into()))
    };
    let bit = |name: &str| {
        MODIFIERS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|found| found.1)
            .ok_or_else(|| unknown(name))
    };
    let modifiers =
        held.split('+').filter(|name| !name.is_empty()).try_fold(0, |all, name| bit(name).map(|bit| all | bit))?;
    let function =
        name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok()).filter(|number| (1..=12).contains(number));
    let (key, code, number, text) = match (
        NAMED.iter().find(|key| key.0.eq_ignore_ascii_case(name)),
        function,
        &name.chars().collect::<Vec<_>>()[..],
    ) {
        (Some((name, number, text)), ..) => {
            (if *text == " " { " " } else { name }.to_owned(), (*name).to_owned(), *number, (*text).to_owned())
        }
        (_, Some(number), _) => (name.to_owned(), name.to_owned(), 111 + number, String::new()),
        (.., [c]) => {
            let typed = if modifiers & SHIFT > 0 { c.to_uppercase().to_string() } else { c.to_string() };
            let capital = c.to_ascii_uppercase();
            let code = if c.is_ascii_alphabetic() {
                format!("Key{capital}")
            } else if c.is_ascii_digit() {
                format!("Digit{c}")
            } else {
                String::new()
            };
            (typed.clone(), code, if c.is_ascii_alphanumeric() { capital.into() } else { 0 }, typed)
        }
        _ => return Err(unknown(name)),
    };
    let text = if modifiers & !SHIFT == 0 { text } else { String::new() };
    let event = |kind: &str, text: &str| json!({"type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers, "text": text});
    Ok([event(if text.is_empty() { "rawKeyDown" } else { "keyDown" }, &text), event("keyUp", "")])
}
