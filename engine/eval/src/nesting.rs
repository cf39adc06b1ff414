//! Quotes and brackets, in subjects and expressions that are not yet parsed.

/// What is open at some point of a text.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    pub quote: Option<char>,
    is_escaped: bool,
    brackets: usize,
    /// Counted apart, so that a `(` left open does not hide the end of its expression.
    braces: usize,
}

impl Nesting {
    pub fn at_end_of(text: &str) -> Self {
        text.chars().fold(Self::default(), Self::after)
    }

    pub fn is_in_brackets(self) -> bool {
        self.brackets + self.braces > 0
    }

    fn after(mut self, c: char) -> Self {
        match (self.quote, c) {
            (Some(open), _) if c == open && !self.is_escaped => self.quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => self.quote = Some(c),
            (None, '(' | '[') => self.brackets += 1,
            (None, ')' | ']') => self.brackets = self.brackets.saturating_sub(1),
            (None, '{') => self.braces += 1,
            (None, '}') => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        Self { is_escaped: !self.is_escaped && c == '\\', ..self }
    }
}

/// Each character that is not quoted: its place, itself, and what is open before it.
pub fn unquoted(text: &str) -> impl Iterator<Item = (usize, char, Nesting)> {
    let advance = |open: &mut Nesting, (at, c)| Some((at, c, std::mem::replace(open, open.after(c))));
    text.char_indices().scan(Nesting::default(), advance).filter(|(.., open)| open.quote.is_none())
}

/// Where `mark` stands outside quotes and brackets, or closes the outermost bracket.
pub fn outermost(text: &str, mark: char) -> impl Iterator<Item = usize> {
    unquoted(text).filter(move |(_, c, open)| *c == mark && !open.after(mark).is_in_brackets()).map(|(at, ..)| at)
}

/// Where the `}}` is that closes an expression, past those in its strings and maps.
pub fn expression_end(text: &str) -> Option<usize> {
    unquoted(text).find(|(at, _, open)| open.braces == 0 && text[*at..].starts_with("}}")).map(|(at, ..)| at)
}
