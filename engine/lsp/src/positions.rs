//! Byte offsets as the protocol's UTF-16 positions.

use jaunt_spec::Place;
use lsp_types::{Location, Position, Range};

use crate::uri;

pub fn location(place: &Place) -> Option<Location> {
    Some(Location::new(uri::from_path(&place.source.path)?, Lines::of(&place.source.text).range(place)))
}

/// Where a text's lines start, worked out once for all of its places.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str) -> Self {
        Self { text, starts: line_starts(text).collect() }
    }

    /// The first line of a place, as the terminal marks it.
    pub fn range(&self, place: &Place) -> Range {
        let start = self.text.floor_char_boundary(place.span.start as usize);
        let end = self.text.floor_char_boundary(place.span.end as usize).clamp(start, line_end(self.text, start));
        Range::new(self.position(start), self.position(end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }
}

/// A position beyond its line is the line's end, and one inside a character is that character's start.
pub fn offset(text: &str, position: Position) -> usize {
    let Some(start) = line_starts(text).nth(position.line as usize) else { return text.len() };
    let line = &text[start..line_end(text, start)];
    let mut units = 0;
    let beyond = line.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > position.character as usize
    });
    start + beyond.map_or(line.len(), |(at, _)| at)
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

pub fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(at, _)| at + 1))
}
