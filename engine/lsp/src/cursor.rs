//! Where in a file's tree the cursor is, also when the file does not parse.
//!
//! A marker is typed at the cursor and the line is finished in a few likely ways, until the ordinary parser takes
//! one. So there is no second grammar for YAML or TOML. Lines keep their numbers throughout.

use std::ops::Range;

use jaunt_spec::syntax::{File, Part, Step};
use jaunt_spec::{Diagnostic, Document, Entry, Kind, Limits, Node, Source, Syntax};

use crate::positions::{line_end, line_start};

const MARKER: &str = "jauntCursor7f3a";

/// The most broken lines above the cursor that are passed over.
const MOST_BLANKED: usize = 8;

pub struct Cursor {
    pub document: Document,
    /// From the root: the index of each entry or item that leads here.
    pub path: Vec<usize>,
    /// It is in the last entry's key, and not in its value.
    pub in_key: bool,
    /// The key or the scalar, up to the cursor.
    pub before: String,
}

impl Cursor {
    pub fn at(source: &Source, offset: usize, limits: &Limits) -> Option<Self> {
        let text = &source.text;
        let syntax = Syntax::of(&source.path)?;
        let start = line_start(text, offset);
        let end = line_end(text, offset);
        let lines = endings(&text[start..offset], &text[offset..end], syntax);
        let parse = |text: String| Document::parse(Source::new(&source.path, text), syntax, limits);
        let mut head = text[..start].to_owned();
        for _ in 0..=MOST_BLANKED {
            let mut first_fault: Option<Diagnostic> = None;
            for (tail, line) in [&text[end..], ""].iter().flat_map(|tail| lines.iter().map(move |line| (tail, line))) {
                match parse(format!("{head}{line}{tail}")) {
                    Ok(document) => return Self::find(document),
                    Err(fault) => _ = first_fault.get_or_insert(fault),
                }
            }
            let broken = head.floor_char_boundary(first_fault?.place?.span.start as usize);
            // A line that was left open is noticed only on a later one.
            let blamed = head[..line_end(&head, broken)].trim_end().len();
            head.replace_range(line_start(&head, blamed)..blamed, "");
        }
        None
    }

    fn find(mut document: Document) -> Option<Self> {
        let mut path = Vec::new();
        let (in_key, before) = unmark(&mut document.root, &mut path)?;
        Some(Self { document, path, in_key, before })
    }

    /// Whether the way from the root to the cursor leads through `wanted`.
    pub fn is_in(&self, wanted: &Node) -> bool {
        self.depth_below(wanted).is_some()
    }

    /// Whether it is in the entry's key or in its value.
    pub fn is_in_entry(&self, entry: &Entry) -> bool {
        self.is_in(&entry.value)
    }

    /// How many levels it is below `wanted`, if it is in it.
    pub fn depth_below(&self, wanted: &Node) -> Option<usize> {
        let mut node = &self.document.root;
        for (depth, &index) in self.path.iter().enumerate() {
            node = node.entries().get(index).map(|entry| &entry.value).or(node.items().get(index))?;
            if std::ptr::eq(node, wanted) {
                return Some(self.path.len() - 1 - depth);
            }
        }
        None
    }

    /// The part of `step` that it is in. Under `poll`, that is the inner key.
    pub fn part_of<'s, 'n>(&self, step: &'s Step<'n>) -> Option<&'s Part<'n>> {
        let around = step.parts.iter().filter(|part| self.is_in_entry(part.entry));
        around.min_by_key(|part| self.depth_below(part.value()))
    }

    /// The innermost step that it is in, with its part of that step.
    pub fn step_in<'s, 'n>(&self, file: &'s File<'n>) -> Option<(&'s Step<'n>, &'s Part<'n>)> {
        let mut part = file.parts.iter().find(|part| self.is_in_entry(part.entry))?;
        let mut innermost = None;
        while let Some(step) = part.steps.iter().find(|step| self.is_in(step.node))
            && let Some(inner) = self.part_of(step)
        {
            innermost = Some((step, inner));
            part = inner;
        }
        innermost
    }
}

/// Takes the marker out, and tells whether it was in a key, and what stood before it.
fn unmark(node: &mut Node, path: &mut Vec<usize>) -> Option<(bool, String)> {
    let split =
        |text: &str| text.split_once(MARKER).map(|(before, after)| (before.to_owned(), [before, after].concat()));
    match &mut node.kind {
        Kind::Text(text) => {
            let (before, whole) = split(text)?;
            *text = whole.into();
            Some((false, before))
        }
        Kind::List(items) => {
            items.iter_mut().enumerate().find_map(|(at, item)| unmark(item, path).inspect(|_| path.insert(0, at)))
        }
        Kind::Map(entries) => entries.iter_mut().enumerate().find_map(|(at, entry)| {
            let found = match split(&entry.key) {
                Some((before, whole)) => {
                    entry.key = whole.into();
                    Some((true, before))
                }
                None => unmark(&mut entry.value, path),
            };
            found.inspect(|_| path.insert(0, at))
        }),
        _ => None,
    }
}

/// The cursor's line with the marker, finished in each way, the likeliest first.
fn endings(before: &str, after: &str, syntax: Syntax) -> Vec<String> {
    let marked = format!("{before}{MARKER}");
    let closing_marks = closing_marks(before);
    let (quote, brackets) = closing_marks.split_at(usize::from(closing_marks.starts_with(['"', '\''])));
    let value = if syntax == Syntax::Yaml { ": 0" } else { " = 0" };
    let mut lines = vec![
        format!("{marked}{after}"),
        format!("{marked}{value}{after}"),
        format!("{marked}{closing_marks}"),
        format!("{marked}{quote}{value}{brackets}"),
        format!("{before}\"{MARKER}\"{closing_marks}"),
    ];
    if syntax == Syntax::Toml {
        let word = word(before, before.len()).start;
        lines.push(format!("{}\"{}{MARKER}\"{closing_marks}", &before[..word], &before[word..]));
    } else if !before.contains(": ") && !before.contains(['{', '[', '"', '\'']) && !after.contains(':') {
        // YAML would take a lone word for a value, where it is nearly always a key in the making.
        lines.insert(0, format!("{marked}{after}{value}"));
    }
    lines
}

/// What closes the quote and the brackets that are open at the end of `line`.
fn closing_marks(line: &str) -> String {
    let mut open = Vec::new();
    for c in line.chars() {
        match c {
            _ if open.last() == Some(&c) => _ = open.pop(),
            _ if matches!(open.last(), Some('"' | '\'')) => {}
            '"' | '\'' => open.push(c),
            '{' => open.push('}'),
            '[' => open.push(']'),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The word around `offset`, which may be empty.
pub fn word(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end_matches(is_in_word).len()..text.len() - text[offset..].trim_start_matches(is_in_word).len()
}
