//! Where the values stand in a text that an expression put together, so that a URL can be held to its rules.

use std::ops::Range;

use crate::syntax::Expr;
use crate::{Result, Text, Value};

/// Unicode keeps this code point for a program's own use.
const MARK: char = '\u{fdd0}';

/// Text that an expression joined.
pub struct Joined {
    pub text: Text,
    /// Its parts that were not written out.
    pub values: Vec<Range<usize>>,
}

impl Joined {
    /// What `join` made of a list that is written out.
    pub(super) fn of_list(written: &[Expr], items: &Value, joined: &Value) -> Option<Self> {
        let (Value::Text(text), items) = (joined, items.as_list()?) else { return None };
        let lengths: Vec<_> = items.iter().map(|item| item.text().map_or(0, |item| item.len())).collect();
        let separator = (text.len() - lengths.iter().sum::<usize>()).checked_div(items.len().checked_sub(1)?)?;
        let mut start = 0;
        let mut values = Vec::new();
        for (item, length) in written.iter().zip(lengths) {
            values.extend((!matches!(item, Expr::Constant(_))).then_some(start..start + length));
            start += length + separator;
        }
        Some(Self { text: text.clone(), values })
    }

    /// What `format` or `replace` made. `fill` applies the filter to other arguments, whose marks show where each went.
    pub(super) fn of_pattern<'k>(
        written: &[(Option<Text>, Expr)],
        arguments: &[(Option<&'k str>, Value)],
        filled: &Value,
        fill: impl FnOnce(&[(Option<&'k str>, Value)]) -> Result<Value>,
    ) -> Option<Self> {
        let mark = |((_, written), (keyword, value)): (&(_, Expr), &(Option<&'k str>, Value))| match (written, value) {
            (Expr::Constant(_), _) | (_, Value::Number(_)) => Some((*keyword, value.clone())),
            _ => Some((*keyword, format!("{MARK}{}{MARK}", value.text().ok()?).into())),
        };
        let marked = fill(&written.iter().zip(arguments).map(mark).collect::<Option<Vec<_>>>()?).ok()?;
        let mut text = String::new();
        let mut values = Vec::new();
        for (at, piece) in marked.as_str()?.split(MARK).enumerate() {
            values.extend((at % 2 == 1).then_some(text.len()..text.len() + piece.len()));
            text.push_str(piece);
        }
        (filled.as_str() == Some(&text)).then(|| Self { text: text.into(), values })
    }
}
