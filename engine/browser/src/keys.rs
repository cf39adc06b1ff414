//! Reads a key as a step writes it: `Enter`, `a` or `Control+Shift+Tab`.

use std::fmt;

use jaunt_spec::did_you_mean;

use crate::driver::{Input, Key, Modifier};

/// Each key's name, its `keyCode`, and what it types.
const NAMED_KEYS: [(&str, u32, &str); 16] = [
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

const MODIFIERS: [(&str, Modifier); 6] = [
    ("Alt", Modifier::Alt),
    ("Control", Modifier::Control),
    ("Ctrl", Modifier::Control),
    ("Meta", Modifier::Meta),
    ("Cmd", Modifier::Meta),
    ("Shift", Modifier::Shift),
];

const F1_KEY_CODE: u32 = 112;

#[derive(Debug)]
pub struct UnknownKey(String);

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = NAMED_KEYS.iter().map(|(name, ..)| *name).chain(MODIFIERS.map(|(name, _)| name));
        let hint = did_you_mean(&self.0, names).unwrap_or_else(|| "`fill` types text".into());
        write!(f, "`{}` is not a key; {hint}", self.0)
    }
}

pub fn parse(written: &str) -> Result<Key, UnknownKey> {
    let (held, name) = match written.rsplit_once('+') {
        Some((held, "")) => (held, "+"),
        Some(parts) => parts,
        None => ("", written),
    };
    let modifiers = held.split('+').filter(|name| !name.is_empty()).map(modifier).collect::<Result<Vec<_>, _>>()?;
    let is_shifted = modifiers.contains(&Modifier::Shift);
    let key = named_key(name).or_else(|| function_key(name)).or_else(|| character_key(name, is_shifted));
    let mut key = key.ok_or_else(|| UnknownKey(name.to_owned()))?;
    let is_shortcut = modifiers.iter().any(|modifier| *modifier != Modifier::Shift);
    if is_shortcut {
        key.text.clear();
    }
    Ok(Key { modifiers, ..key })
}

/// The inputs of pressing and releasing a key.
pub fn press(key: &Key) -> [Input<'_>; 2] {
    [Input::KeyDown(key), Input::KeyUp(key)]
}

fn modifier(name: &str) -> Result<Modifier, UnknownKey> {
    let found = MODIFIERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, modifier)| *modifier).ok_or_else(|| UnknownKey(name.to_owned()))
}

fn named_key(name: &str) -> Option<Key> {
    let (name, key_code, text) = NAMED_KEYS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
    let key = if name == "Space" { " " } else { name };
    Some(Key { key: key.into(), code: name.into(), key_code, text: text.into(), modifiers: Vec::new() })
}

fn function_key(name: &str) -> Option<Key> {
    let number = name.strip_prefix('F')?.parse::<u32>().ok().filter(|number| (1..=12).contains(number))?;
    let key_code = F1_KEY_CODE + number - 1;
    Some(Key { key: name.into(), code: name.into(), key_code, text: String::new(), modifiers: Vec::new() })
}

fn character_key(name: &str, is_shifted: bool) -> Option<Key> {
    let character: char = name.parse().ok()?;
    let text = if is_shifted { name.to_uppercase() } else { name.to_owned() };
    let capital = character.to_ascii_uppercase();
    let (code, key_code) = match capital {
        'A'..='Z' => (format!("Key{capital}"), capital.into()),
        '0'..='9' => (format!("Digit{capital}"), capital.into()),
        _ => (String::new(), 0),
    };
    Some(Key { key: text.clone(), code, key_code, text, modifiers: Vec::new() })
}
