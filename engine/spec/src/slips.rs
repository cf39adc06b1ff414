//! Turns a parser's complaint into one that names the usual slip and its fix.

use crate::{Diagnostic, Place};

pub fn in_yaml(place: Place, complaint: &str, about_tabs: bool) -> Diagnostic {
    let place = if about_tabs { tab_near(place) } else { place };
    let line = place.position().text;
    let indent = &line[..line.len() - line.trim_start().len()];
    if about_tabs || indent.contains('\t') {
        let mut error = Diagnostic::at(place, "this line is indented with a tab, which YAML does not allow");
        error.hint("indent with spaces".to_owned());
        return error;
    }
    let hint = pasted_hint(line).or_else(|| yaml_hint(line));
    // After `key:` a no-break space makes the line text, which the parser minds only on a later line.
    let before = &place.source.text[..place.source.text.floor_char_boundary(place.span.start as usize)];
    if let Some(at) = before.rfind(":\u{a0}").filter(|_| hint.is_none()) {
        return in_yaml(place.source.place((at..at + 1).into()), complaint, false);
    }
    let mut error = Diagnostic::at(place, format!("this is not valid YAML: {complaint}"));
    error.hint(hint);
    error
}

/// The scanner may point at the value that a tab-indented line continues.
fn tab_near(place: Place) -> Place {
    let from = place.source.text.floor_char_boundary(place.span.start as usize);
    match place.source.text[from..].find('\t') {
        Some(at) if !place.position().text.contains('\t') => place.source.place((from + at..from + at + 1).into()),
        _ => place,
    }
}

/// What copying from a page or a chat brings along.
fn pasted_hint(line: &str) -> Option<String> {
    match line {
        _ if line.starts_with("```") => Some("remove the ``` lines around the text".into()),
        _ if line.contains('\u{a0}') => Some("this line has a no-break space; type a plain one".into()),
        _ if line.trim_end().contains('\r') => Some("lines end in a bare CR; save the file with LF or CRLF".into()),
        _ => None,
    }
}

fn yaml_hint(line: &str) -> Option<String> {
    let unquoted = |at: &usize| ['"', '\''].iter().all(|quote| line[..*at].matches(*quote).count() % 2 == 0);
    let in_flow = |at: usize| line[..at].matches(['{', '[']).count() > line[..at].matches(['}', ']']).count();
    for at in line.match_indices("${{").map(|(at, _)| at).filter(unquoted) {
        let expression = line[at..].find("}}").map_or(&line[at..], |end| &line[at..at + end + 2]);
        if in_flow(at) || line.trim_end().ends_with(',') {
            return Some(format!("inside {{…}} or […], quote a value that holds an expression: \"{expression}\""));
        }
        if expression.contains(": ") {
            return Some("quote the whole value: YAML reads the `: ` in this expression as a key's end".into());
        }
    }
    for at in line.match_indices('$').map(|(at, _)| at).filter(unquoted).filter(|at| in_flow(*at)) {
        let path = line[at..].split([' ', '}']).next().unwrap_or_default().trim_end_matches([':', ',']);
        if path.contains('[') {
            return Some(format!("inside {{…}} or […], quote a path that holds brackets: \"{path}\""));
        }
    }
    if line.match_indices("{{").any(|(at, _)| unquoted(&at) && !line[..at].ends_with('$')) {
        return Some(BARE_BRACES.into());
    }
    if line.contains(['“', '”', '‘', '’']) {
        return Some("this line has curly quotes; YAML quotes are \" and '".into());
    }
    (line.matches(": ").count() > 1).then(|| "quote a value that holds `: `".into())
}

const BARE_BRACES: &str = "an expression starts with a dollar sign: ${{ … }}; quote `{{ … }}` to keep it as text";

pub fn map_as_key(place: Place) -> Diagnostic {
    let bare = place.position().text.contains("{{");
    let mut error = Diagnostic::at(place, "a key must be text, not a map or a list");
    error.hint(if bare { BARE_BRACES.to_owned() } else { "quote the key".to_owned() });
    error
}

pub fn in_toml(place: Place, complaint: &str) -> Diagnostic {
    let position = place.position();
    let (before, after) = position.text.split_at(position.marked.start);
    let word_start = before.rfind([' ', '{', ',', '=', '\t']).map_or(0, |at| at + 1);
    let word = position.text[word_start..].split([' ', '=']).next().unwrap_or_default();
    let is_key = after.contains('=') && !before[..word_start].trim_end().ends_with('=');
    let hint = if word.starts_with("${{") {
        Some("quote a value that holds an expression: \"${{ … }}\"".to_owned())
    } else if is_key && (word.starts_with('$') || word.contains('[') && !word.starts_with('[')) {
        Some(format!("quote a subject that is a path: \"{word}\" = …"))
    } else if word.starts_with('$') {
        Some(format!("quote a value that is a path: \"{}\"", word.trim_end_matches([',', '}'])))
    } else if position.text.contains("= {{") {
        Some(BARE_BRACES.to_owned())
    } else if complaint.contains("escape") {
        Some("text in single quotes keeps its backslashes".to_owned())
    } else {
        None
    };
    let mut error = Diagnostic::at(place.clone(), format!("this is not valid TOML: {complaint}"));
    error.hint(pasted_hint(position.text).or(hint));
    error
}
