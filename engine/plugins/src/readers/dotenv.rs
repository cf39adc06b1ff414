//! `dotenv`: `NAME=value` lines.
//!
//! dotenvy is not used because it expands `$NAME` from the process's environment, which would evaluate what a
//! server answered.

use jaunt_eval::{About, Call, Error, Filter, Map, Result, Value};

pub const DOTENV: Filter = Filter(
    About::new("dotenv", &[], "Parses `NAME=value` lines into a map of text, in order. Nothing is expanded."),
    read,
);

fn read(input: &Value, _: &Call) -> Result<Value> {
    let text = super::text(input, "dotenv")?.replace("\r\n", "\n").replace('\r', "\n");
    let mut variables = Map::default();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        // An error never quotes the line, which may be a credential.
        let at = text.len() - rest.len();
        let wrong = |what: &str| Error::wrong(format!("line {} {what}", text[..at].matches('\n').count() + 1));
        let line = rest.lines().next().unwrap_or_default();
        rest = if line.starts_with('#') {
            &rest[line.len()..]
        } else {
            let (written, _) = line.split_once('=').ok_or_else(|| wrong("is not NAME=value"))?;
            let name = written.strip_prefix("export ").unwrap_or(written).trim();
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')) {
                return Err(wrong("is not NAME=value"));
            }
            let (value, after) = value(&rest[written.len() + 1..])
                .ok_or_else(|| wrong("has a quote that is not closed at the value's end"))?;
            variables.set(name, value);
            after
        }
        .trim_start();
    }
    Ok(variables.into())
}

/// The value at the start of `text`, and the lines after it.
fn value(text: &str) -> Option<(String, &str)> {
    let line = text.lines().next().unwrap_or_default();
    let Some(quote) = line.trim_start().chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        return Some((line.split(" #").next()?.trim().to_owned(), &text[line.len()..]));
    };
    let mut value = String::new();
    let mut characters = text.trim_start()[1..].chars();
    loop {
        match characters.next()? {
            c if c == quote => break,
            '\\' if quote == '"' => match characters.next()? {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                plain @ ('"' | '\\' | '$') => value.push(plain),
                other => value.extend(['\\', other]),
            },
            c => value.push(c),
        }
    }
    let trailing = characters.as_str().lines().next().unwrap_or_default();
    (trailing.trim().is_empty() || trailing.trim().starts_with('#'))
        .then(|| (value, &characters.as_str()[trailing.len()..]))
}
