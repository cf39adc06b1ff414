//! Puts a value into a GraphQL document so that it stays one value.

use crate::{Error, Result, Value};

#[derive(PartialEq)]
enum Position {
    /// Where fields and fragments go, which a scenario may keep in variables.
    Structure,
    Arguments,
    String,
    BlockString,
    Comment,
}

pub fn put(document: &mut String, value: &str) -> Result<()> {
    let is_word = || value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c));
    let is_safe = match position_at_end(document) {
        Position::String => {
            let quoted = Value::from(value).to_json();
            document.push_str(&quoted[1..quoted.len() - 1]);
            return Ok(());
        }
        Position::Structure => true,
        // `tojson` gives a whole string or list, which GraphQL writes as JSON does.
        Position::Arguments => is_word() || Value::from_json(value).is_ok(),
        Position::BlockString => !value.contains(['"', '\\']),
        Position::Comment => !value.contains(['\n', '\r']),
    };
    if !is_safe {
        let message = format!("{} would change the GraphQL query around it", Value::from(value).brief());
        return Err(Error::wrong(message).with_hint("pass it under `variables`".to_owned()));
    }
    document.push_str(value);
    Ok(())
}

fn position_at_end(document: &str) -> Position {
    let mut inside = Position::Structure;
    let mut open_brackets = 0_usize;
    let mut rest = document.as_bytes();
    while !rest.is_empty() {
        let length;
        (inside, length) = match (inside, rest) {
            (Position::Structure, [b'"', b'"', b'"', ..]) => (Position::BlockString, 3),
            (Position::Structure, [b'"', ..]) => (Position::String, 1),
            (Position::Structure, [b'#', ..]) => (Position::Comment, 1),
            (Position::Structure, [b'(', ..]) => {
                open_brackets += 1;
                (Position::Structure, 1)
            }
            (Position::Structure, [b')', ..]) => {
                open_brackets = open_brackets.saturating_sub(1);
                (Position::Structure, 1)
            }
            (Position::String, [b'\\', _, ..]) => (Position::String, 2),
            (Position::BlockString, [b'\\', b'"', b'"', b'"', ..]) => (Position::BlockString, 4),
            (Position::BlockString, [b'"', b'"', b'"', ..]) => (Position::Structure, 3),
            (Position::String, [b'"', ..]) | (Position::Comment, [b'\n' | b'\r', ..]) => (Position::Structure, 1),
            (same, _) => (same, 1),
        };
        rest = &rest[length..];
    }
    if inside == Position::Structure && open_brackets > 0 { Position::Arguments } else { inside }
}
