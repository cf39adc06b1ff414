//! Lays out YAML and TOML text. Other people's formatters do the work, and jaunt's own reader checks it.
//!
//! This crate reads and writes no file.

mod toml;
mod verbatim;
mod yaml;

use jaunt_spec::{Diagnostic, Document, Kind, Limits, Node, Source, Span, Syntax, display_path};

/// A moved comment can take a second pass to settle, and one more shows that it has.
const PASSES: usize = 4;

/// The document's text, laid out, with the line ending of its first line. It is an error if the result would differ
/// in a value or a comment, or if formatting it again would change it.
pub fn format(document: &Document, syntax: Syntax, limits: &Limits) -> Result<String, Diagnostic> {
    let written = &document.source.text;
    let plain = written.replace("\r\n", "\n");
    let refuse = |span: Span, why: &str| {
        let message = format!("cannot format {}, which is left as it is: {why}", display_path(&document.source.path));
        Diagnostic { place: (span != Span::default()).then(|| document.place(span)), ..Diagnostic::new(message) }
    };
    let mut text = settle(&plain, syntax).map_err(|why| refuse(Span::default(), why))?;
    if text != plain && comments(&plain, syntax) != comments(&text, syntax) {
        return Err(refuse(Span::default(), "a comment would be lost or moved past another"));
    }
    if written.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
        text = text.replace('\n', "\r\n");
    }
    if text == *written {
        return Ok(text);
    }
    let changed = match Document::parse(Source::new(&document.source.path, &text), syntax, limits) {
        Ok(after) => difference(&document.root, &after.root),
        Err(_) => Some(Span::default()),
    };
    changed.map_or(Ok(text), |span| Err(refuse(span, "its meaning would change")))
}

fn settle(text: &str, syntax: Syntax) -> Result<String, &'static str> {
    let mut text = text.to_owned();
    for _ in 0..PASSES {
        let next = match syntax {
            Syntax::Yaml => yaml::lay_out(&text),
            Syntax::Toml => toml::lay_out(&text),
        };
        match next.ok_or("it uses syntax that the formatter does not know")? {
            next if next == text => return Ok(text),
            next => text = next,
        }
    }
    Err("its layout does not settle")
}

fn comments(text: &str, syntax: Syntax) -> Vec<String> {
    match syntax {
        _ if !text.contains('#') => Vec::new(),
        Syntax::Yaml => yaml::comments(text),
        Syntax::Toml => toml::comments(text),
    }
}

/// Where `before` first differs from `after`. The order of keys and the spelling of numbers count.
fn difference(before: &Node, after: &Node) -> Option<Span> {
    match (&before.kind, &after.kind) {
        (Kind::Null, Kind::Null) => None,
        (Kind::Bool(a), Kind::Bool(b)) if a == b => None,
        (Kind::Number(_, a), Kind::Number(_, b)) | (Kind::Text(a), Kind::Text(b)) if a == b => None,
        (Kind::List(a), Kind::List(b)) if a.len() == b.len() => a.iter().zip(b).find_map(|(a, b)| difference(a, b)),
        (Kind::Map(a), Kind::Map(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .find_map(|(a, b)| if a.key == b.key { difference(&a.value, &b.value) } else { Some(a.key_span) }),
        _ => Some(before.span),
    }
}
