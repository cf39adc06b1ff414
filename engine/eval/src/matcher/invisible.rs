//! Shows the characters that a reader cannot see, or cannot tell from others.

use std::fmt::Write;

/// The text with each character that has no visible shape of its own written as an escape. A plain space stays.
pub fn made_visible(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    for character in text.chars() {
        if !character.is_ascii() && is_invisible(character) {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(visible, "\\u{unit:04x}"));
        } else {
            visible.push(character);
        }
    }
    visible
}

/// Names the first character at which the texts differ, if that is hard to see.
pub fn character_note(actual: &str, wanted: &str) -> Option<String> {
    let same = actual.chars().zip(wanted.chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let found = actual.chars().nth(same);
    let expected = wanted.chars().nth(same);
    let is_hard_to_see = |character: Option<char>| character.is_some_and(|it| it != ' ' && is_invisible(it));
    let is_trailing_space = |character: Option<char>, other: Option<char>| character == Some(' ') && other.is_none();
    // A letter of another alphabet, or one whose accent is a character of its own, can look just like a plain one.
    let may_look_alike = found.zip(expected).is_some_and(|(ours, theirs)| ours.is_ascii() != theirs.is_ascii());
    let is_worth_it = is_hard_to_see(found)
        || is_hard_to_see(expected)
        || is_trailing_space(found, expected)
        || is_trailing_space(expected, found)
        || may_look_alike;
    is_worth_it.then(|| format!("character {} is {}, not {}", same + 1, named(found), named(expected)))
}

fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
}

fn named(character: Option<char>) -> String {
    let Some(character) = character else { return "the end of the text".into() };
    let name = match character {
        ' ' => "a space",
        '\t' => "a tab",
        '\n' => "a line feed",
        '\r' => "a carriage return",
        '\u{a0}' => "a no-break space",
        '\u{202f}' => "a narrow no-break space",
        '\u{ad}' => "a soft hyphen",
        '\u{200b}' => "a zero-width space",
        '\u{feff}' => "a byte order mark",
        other if is_invisible(other) => "an invisible character",
        other => return format!("{other} U+{:04X}", u32::from(other)),
    };
    format!("{name} U+{:04X}", u32::from(character))
}
