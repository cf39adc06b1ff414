//! Number literals in expressions and queries, whose parsers would round or refuse a long one.

use std::borrow::Cow;
use std::ops::Range;

use crate::Number;
use crate::nesting::unquoted;

/// minijinja's lexer refuses an integer past 128 bits, which has at least this many digits.
const TOO_MANY_DIGITS: usize = 39;

/// Where words that start with a digit or a minus sign stand outside quotes.
fn words(source: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    let mut end = 0;
    unquoted(source).filter_map(move |(start, first, _)| {
        if start < end || !(first.is_ascii_digit() || first == '-') || source[..start].ends_with(is_in_word) {
            return None;
        }
        let is_exponent_sign = |at: usize, c| matches!(c, '+' | '-') && source[..at].ends_with(['e', 'E']);
        let mut rest = source[start..].char_indices().skip(1).map(|(at, c)| (start + at, c));
        end = rest.find(|(at, c)| !is_in_word(*c) && !is_exponent_sign(*at, *c)).map_or(source.len(), |(at, _)| at);
        Some(start..end)
    })
}

/// An expression that minijinja can parse: each very long integer becomes a float of the same length.
/// The literal's value is then read from the same place in the original, with [`in_expression`].
pub fn with_long_integers_hidden(source: &str) -> Cow<'_, str> {
    let mut parsable = Cow::Borrowed(source);
    for word in words(source).filter(|word| word.len() >= TOO_MANY_DIGITS) {
        if source[word.start + 1..word.end].bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') {
            parsable.to_mut().replace_range(word.end - 2..word.end, ".0");
        }
    }
    parsable
}

/// The number that a decimal literal of minijinja's spells.
pub fn in_expression(literal: &str) -> Option<Number> {
    Number::from_text(&literal.replace('_', ""))
}

/// The numbers that a JSONPath query compares with, and the query with each one's index in its place.
pub fn taken_from_query(query: &str) -> (Vec<Number>, String) {
    let mut numbers = Vec::new();
    let mut indexed = String::new();
    let mut copied = 0;
    for word in words(query) {
        let is_compared = query[..word.start].trim_end().ends_with(['=', '<', '>'])
            || query[word.end..].trim_start().starts_with(['=', '!', '<', '>']);
        if let Some(number) = Number::from_json(&query[word.clone()]).filter(|_| is_compared) {
            indexed += &format!("{}{}", &query[copied..word.start], numbers.len());
            numbers.push(number);
            copied = word.end;
        }
    }
    (numbers, indexed + &query[copied..])
}
