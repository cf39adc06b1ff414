//! Text from a file, made safe and short for a pull request.

pub const LONGEST: usize = 300;

/// How much of what two long values share is shown on each side of what differs.
const CONTEXT: usize = 40;

/// In a code span, where Markdown leaves it as it is.
pub fn span(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A long text without most of the start and the end that it shares with `other`. What differs is never cut.
pub fn differing_part(text: &str, other: &str) -> String {
    let shared = |pairs: &mut dyn Iterator<Item = (u8, u8)>| pairs.take_while(|(ours, theirs)| ours == theirs).count();
    let start = shared(&mut text.bytes().zip(other.bytes()));
    let end = text.len() - shared(&mut text.bytes().skip(start).rev().zip(other.bytes().skip(start).rev()));
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT));
    let to = text.ceil_char_boundary(end + CONTEXT);
    let head = if from > 2 * CONTEXT {
        format!("{}…", &text[..text.floor_char_boundary(CONTEXT)])
    } else {
        text[..from].into()
    };
    match text.len().max(other.len()) > LONGEST {
        true => format!("{head}{}{}", &text[from..to], if to < text.len() { "…" } else { "" }),
        false => text.into(),
    }
}
