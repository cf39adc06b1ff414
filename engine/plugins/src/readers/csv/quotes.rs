//! Where quoted cells start and end. The parser forgives a stray quote by joining rows or dropping characters.

use jaunt_eval::{Error, Result};

/// Refuses a quoted cell that does not end where a cell ends.
pub fn check(text: &str, delimiter: u8) -> Result<()> {
    let bytes = text.as_bytes();
    let is_separator = |byte: &u8| [delimiter, b'\n', b'\r'].contains(byte);
    let mut from = 0;
    while let Some(found) = text[from..].find('"') {
        let opening = from + found;
        from = opening + 1;
        // Only a quote at the start of a cell opens anything; one inside it, as in `5" nail`, is text.
        if !bytes[..opening].last().is_none_or(is_separator) {
            continue;
        }
        let Some(closing) = closing_quote(text, from) else {
            return Err(unbalanced(text, opening, "is never closed"));
        };
        from = closing + 1;
        let next = bytes[from..].iter().find(|byte| **byte != b' ' || is_separator(byte));
        if !next.is_none_or(is_separator) {
            let fault = format!("is closed in the middle of a cell, on line {}", line_at(text, closing));
            return Err(unbalanced(text, opening, &fault));
        }
    }
    Ok(())
}

/// Takes away the spaces at the start of each cell, so that a quote after them opens it.
pub fn without_leading_spaces(text: &str, delimiter: u8) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        rest = rest.trim_start_matches(' ');
        let quoted = if rest.starts_with('"') { closing_quote(rest, 1).unwrap_or(rest.len()) } else { 0 };
        let separator = rest[quoted..].find([char::from(delimiter), '\n', '\r']);
        let (cell, after) = rest.split_at(separator.map_or(rest.len(), |at| quoted + at + 1));
        kept.push_str(cell);
        rest = after;
    }
    kept
}

/// The next quote that is not doubled.
fn closing_quote(text: &str, mut from: usize) -> Option<usize> {
    loop {
        let quote = from + text[from..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

fn unbalanced(text: &str, opening: usize, fault: &str) -> Error {
    let hint = r#"put the whole cell in quotes, and double each quote inside it: "the ""best"" tea""#.to_owned();
    Error::wrong(format!("line {}: the quote that opens a cell {fault}", line_at(text, opening))).with_hint(hint)
}

/// The number of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    let before = &text[..offset];
    before.matches('\n').count().max(before.matches('\r').count()) + 1
}
