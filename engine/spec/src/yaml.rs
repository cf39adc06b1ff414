//! YAML 1.2 into the located tree.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput, Tag};

use crate::{Diagnostic, Entry, Kind, Limits, Node, Number, Problems, Source, Span, slips};

/// Reads every document of the file, and gives its duplicate keys too.
/// `doubts` gets what is fine in data but not in jaunt's own files.
pub fn parse(
    source: &Arc<Source>,
    limits: &Limits,
    doubts: &mut Problems,
) -> Result<(Vec<Node>, Vec<Diagnostic>), Diagnostic> {
    let mut reader = TreeBuilder {
        parser: Parser::new_from_str(&source.text),
        source,
        limits,
        doubts,
        duplicates: Vec::new(),
        anchors: HashMap::new(),
        nodes: 0,
        copied: 0,
        deepest: 0,
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok((documents, reader.duplicates)),
            (event, span) if event.is_node() => documents.push(reader.node(event, span, 0)?),
            _ => {}
        }
    }
}

struct Anchored {
    node: Node,
    nodes: u64,
    height: usize,
}

struct TreeBuilder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a Arc<Source>,
    limits: &'a Limits,
    doubts: &'a mut Problems,
    duplicates: Vec<Diagnostic>,
    anchors: HashMap<usize, Anchored>,
    nodes: u64,
    /// Nodes that aliases have copied.
    copied: u64,
    deepest: usize,
}

impl<'a> TreeBuilder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Diagnostic> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or_default().into())),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(self.source.text.len());
                let place = self.source.place((at..at + 1).into());
                let tab = matches!(
                    error.kind(),
                    ErrorKind::TabNotAllowed
                        | ErrorKind::TabInBlockIndentation
                        | ErrorKind::TabAtBlockScalarStart
                        | ErrorKind::TabInIndentation
                        | ErrorKind::TabInPlainScalar
                );
                Err(slips::in_yaml(place, &error.info(), tab))
            }
            None => Err(self.error(Span::default(), "the file ends too soon")),
        }
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.source.place(span), message)
    }

    fn descend(&mut self, depth: usize, span: Span) -> Result<(), Diagnostic> {
        self.deepest = self.deepest.max(depth);
        if depth > self.limits.nesting() {
            return Err(self.error(span, self.limits.too_deep()));
        }
        Ok(())
    }

    fn node(&mut self, event: Event<'a>, mut span: Span, depth: usize) -> Result<Node, Diagnostic> {
        let first = self.nodes;
        let outer_deepest = std::mem::take(&mut self.deepest);
        self.descend(depth, span)?;
        self.nodes += 1;
        let anchor = event.anchor_id();
        if let Some(tag) = event.tag().filter(|tag| tag.is_custom()) {
            let message = format!("`{}` is a YAML tag, which jaunt does not read", tag.original());
            self.doubts.error(self.source.place(span), message).hint("quote text that starts with `!`".to_owned());
        }
        let kind = match event {
            Event::Scalar { value, style, tag, .. } => scalar(&value, style, tag.as_deref()),
            Event::Alias { anchor_id, .. } => {
                let node = self.alias(anchor_id, span, depth)?;
                span = node.span;
                node.kind
            }
            Event::SequenceStart { .. } => Kind::List(self.list(&mut span, depth)?),
            Event::MappingStart { .. } => Kind::Map(self.map(&mut span, depth)?),
            _ => return Err(self.error(span, "expected a value here")),
        };
        let node = Node { span, kind };
        if let Some(anchor) = anchor.filter(|id| *id != 0) {
            let anchored = Anchored { node: node.clone(), nodes: self.nodes - first, height: self.deepest - depth };
            self.anchors.insert(anchor, anchored);
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(node)
    }

    fn alias(&mut self, id: usize, span: Span, depth: usize) -> Result<Node, Diagnostic> {
        let Some(&Anchored { nodes, height, .. }) = self.anchors.get(&id) else {
            return Err(self.error(span, "this alias refers to the value that holds it"));
        };
        self.descend(depth + height, span)?;
        self.nodes += nodes;
        self.copied += nodes;
        if self.copied > self.limits.alias_expansion {
            let limit = self.limits.alias_expansion;
            return Err(
                self.error(span, format!("aliases expand to more than {limit} values (limits.alias_expansion)"))
            );
        }
        Ok(self.anchors[&id].node.clone())
    }

    fn list(&mut self, span: &mut Span, depth: usize) -> Result<Vec<Node>, Diagnostic> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, end) => {
                    span.end = end.end.max(span.start);
                    return Ok(items);
                }
                (event, at) => items.push(self.node(event, at, depth + 1)?),
            }
        }
    }

    fn map(&mut self, span: &mut Span, depth: usize) -> Result<Vec<Entry>, Diagnostic> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        loop {
            let (event, key_span) = self.next()?;
            let merges = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = match event {
                Event::MappingEnd { .. } => {
                    span.end = key_span.end.max(span.start);
                    break;
                }
                Event::Scalar { value, anchor_id: 0, .. } => value.as_ref().into(),
                event => {
                    let key = self.node(event, key_span, depth + 1)?;
                    key.text().ok_or_else(|| slips::map_as_key(self.source.place(key.span)))?.into()
                }
            };
            let (event, value_span) = self.next()?;
            let mut value = self.node(event, value_span, depth + 1)?;
            if value.span.start >= value.span.end {
                value.span = key_span;
            }
            if merges {
                self.merge(value, &mut merged)?;
            } else {
                entries.push(Entry { key, key_span, value });
            }
        }
        self.duplicates.extend(self.duplicate(&entries));
        if !merged.is_empty() {
            let mut seen: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
            merged.retain(|entry| seen.insert(entry.key.clone()));
            entries.splice(..0, merged);
        }
        Ok(entries)
    }

    fn merge(&self, value: Node, into: &mut Vec<Entry>) -> Result<(), Diagnostic> {
        match value.kind {
            Kind::Map(entries) => into.extend(entries),
            Kind::List(maps) => return maps.into_iter().try_for_each(|map| self.merge(map, into)),
            _ => return Err(self.error(value.span, "`<<` takes a map or a list of maps")),
        }
        Ok(())
    }

    fn duplicate(&self, entries: &[Entry]) -> Option<Diagnostic> {
        let mut seen = HashSet::new();
        let repeated = entries.iter().enumerate().find(|(at, entry)| match entries.len() {
            ..16 => entries[..*at].iter().any(|earlier| earlier.key == entry.key),
            _ => !seen.insert(&entry.key),
        });
        let (_, again) = repeated?;
        let first = entries.iter().find(|entry| entry.key == again.key).unwrap_or(again);
        let mut error = self.error(again.key_span, format!("duplicate key `{}`", again.key));
        error.hint(format!("it is first given at line {}", self.source.place(first.key_span).position().line));
        Some(error)
    }
}

/// YAML 1.2's core schema, except that `007` stays text, as does a hexadecimal number past 64 bits, such as a hash.
fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Kind {
    if !matches!(style, ScalarStyle::Plain { .. }) || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str")) {
        return Kind::Text(text.into());
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "true" | "True" | "TRUE" => Kind::Bool(true),
        "false" | "False" | "FALSE" => Kind::Bool(false),
        _ => number(text).map_or_else(|| Kind::Text(text.into()), |number| Kind::Number(number, text.into())),
    }
}

fn number(text: &str) -> Option<Number> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    match digits.as_bytes() {
        [b'0', b'x', ..] if digits == text => u64::from_str_radix(&text[2..], 16).ok().map(Number::from),
        [b'0', b'o', ..] if digits == text => u64::from_str_radix(&text[2..], 8).ok().map(Number::from),
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'.', ..] => Number::from_text(text),
        _ => None,
    }
}
