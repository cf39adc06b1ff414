//! Values to and from JSON text.
//!
//! serde's data model has no number longer than a float, and no spelling. So jiter, which hands over a number's text,
//! reads JSON, and serde_json writes everything but the numbers.

use std::io::{self, Write};

use jaunt_spec::Number;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use crate::{Error, Map, Result, Text, Value};

/// Reading, writing and dropping a value all recurse.
const DEEPEST: usize = 127;

/// Where JSON text has white space.
#[derive(Clone, Copy)]
pub enum Layout {
    Compact,
    /// A space after each comma and colon.
    Spaced,
    /// An item on each line, indented by this many spaces for each level.
    Indented(usize),
}

impl Value {
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let parsed = parse(text).or_else(|error| parse(&without_lone_surrogates(text).ok_or(error)?));
        parsed.map_err(|error| Error::wrong(format!("not JSON: {}", error.description(&Jiter::new(text.as_bytes())))))
    }

    pub fn from_json_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_json(str::from_utf8(bytes).map_err(|error| Error::wrong(format!("not JSON: {error}")))?)
    }

    pub fn to_json(&self) -> String {
        self.to_json_in(Layout::Compact)
    }

    pub fn to_json_in(&self, layout: Layout) -> String {
        let mut json = Vec::with_capacity(128);
        self.write_json(&mut json, layout).ok().and_then(|()| String::from_utf8(json).ok()).unwrap_or_default()
    }

    /// Lists that share their items can be far larger as text than in memory, so `check` may refuse a length.
    pub(crate) fn to_json_within(&self, layout: Layout, check: &dyn Fn(usize) -> Result<()>) -> Result<String> {
        let mut out = LimitedWriter { json: Vec::new(), check };
        self.write_json(&mut out, layout).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(out.json).unwrap_or_default())
    }

    pub(crate) fn write_json(&self, out: &mut impl Write, layout: Layout) -> io::Result<()> {
        Writer { out, layout, depth: 0 }.value(self)
    }
}

fn parse(text: &str) -> Result<Value, JiterError> {
    let mut parser = Parser { tokens: Jiter::new(text.as_bytes()), entries: Vec::new() };
    let first = parser.tokens.peek()?;
    let value = parser.value(first, text, 0)?;
    parser.tokens.finish()?;
    Ok(value)
}

struct Parser<'t> {
    tokens: Jiter<'t>,
    /// The entries of all open maps, so that each map is allocated once at its exact size.
    entries: Vec<(Text, Value)>,
}

impl Parser<'_> {
    fn value(&mut self, first: Peek, text: &str, depth: usize) -> Result<Value, JiterError> {
        let start = self.tokens.current_index();
        let refusal = |why| JiterError { error_type: JiterErrorType::JsonError(why), index: start };
        Ok(match first {
            Peek::Null => self.tokens.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => self.tokens.known_bool(first)?.into(),
            Peek::String => self.tokens.known_str()?.into(),
            Peek::Array | Peek::Object if depth == DEEPEST => {
                return Err(refusal(JsonErrorType::RecursionLimitExceeded));
            }
            Peek::Array => {
                let mut items = Vec::new();
                let mut next = self.tokens.known_array()?;
                while let Some(first) = next {
                    items.push(self.value(first, text, depth + 1)?);
                    next = self.tokens.array_step()?;
                }
                items.into()
            }
            Peek::Object => {
                let earlier = self.entries.len();
                let mut next = self.tokens.known_object()?.map(Text::from);
                while let Some(key) = next {
                    let first = self.tokens.peek()?;
                    let value = self.value(first, text, depth + 1)?;
                    self.entries.push((key, value));
                    next = self.tokens.next_key()?.map(Text::from);
                }
                self.entries.drain(earlier..).collect::<Map>().into()
            }
            _ if text.as_bytes().get(start).is_some_and(|byte| matches!(byte, b'-' | b'0'..=b'9')) => {
                let length = self.tokens.known_number_bytes(first)?.len();
                let number = text.get(start..start + length).and_then(Number::from_json);
                number.ok_or_else(|| refusal(JsonErrorType::NumberOutOfRange))?.into()
            }
            _ => return Err(refusal(JsonErrorType::ExpectedSomeValue)),
        })
    }
}

/// JSON text with U+FFFD for each escape that is half of a surrogate pair, or nothing if it has none.
/// JavaScript writes one when it cuts an emoji in two, and UTF-8 cannot hold it.
pub fn without_lone_surrogates(json: &str) -> Option<String> {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let mut repaired: Option<String> = None;
    let mut at = 0;
    while let Some(offset) = json.as_bytes().iter().skip(at).position(|byte| *byte == b'\\') {
        at += offset;
        at += match (unit(at), unit(at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE,
            (Some(0xd800..0xe000), _) => {
                repaired.get_or_insert_with(|| json.to_owned()).replace_range(at..at + ESCAPE, r"\ufffd");
                ESCAPE
            }
            // The escaped character may be another backslash.
            _ => 2,
        };
    }
    repaired
}

struct LimitedWriter<'c> {
    json: Vec<u8>,
    check: &'c dyn Fn(usize) -> Result<()>,
}

impl Write for LimitedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.check)(self.json.len() + bytes.len()).map_err(io::Error::other)?;
        self.json.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Writer<'o, W> {
    out: &'o mut W,
    layout: Layout,
    depth: usize,
}

impl<W: Write> Writer<'_, W> {
    fn value(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::Number(number) => write!(self.out, "{number}"),
            Value::List(items) => self.group(*b"[]", items.iter().map(|item| (None, item))),
            Value::Map(map) => self.group(*b"{}", map.iter().map(|(key, value)| (Some(key), value))),
            scalar => Ok(serde_json::to_writer(&mut *self.out, scalar)?),
        }
    }

    fn group<'v>(
        &mut self,
        [open, close]: [u8; 2],
        members: impl Iterator<Item = (Option<&'v Text>, &'v Value)>,
    ) -> io::Result<()> {
        let (comma, colon): (&[u8], &[u8]) = match self.layout {
            Layout::Compact => (b",", b":"),
            Layout::Spaced => (b", ", b": "),
            Layout::Indented(_) => (b",", b": "),
        };
        self.out.write_all(&[open])?;
        self.depth += 1;
        let mut is_empty = true;
        for (key, value) in members {
            if !is_empty {
                self.out.write_all(comma)?;
            }
            is_empty = false;
            self.line_break()?;
            if let Some(key) = key {
                serde_json::to_writer(&mut *self.out, key.as_str())?;
                self.out.write_all(colon)?;
            }
            self.value(value)?;
        }
        self.depth -= 1;
        if !is_empty {
            self.line_break()?;
        }
        self.out.write_all(&[close])
    }

    fn line_break(&mut self) -> io::Result<()> {
        match self.layout {
            Layout::Indented(width) => write!(self.out, "\n{}", " ".repeat(width * self.depth)),
            _ => Ok(()),
        }
    }
}
