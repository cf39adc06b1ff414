//! The parts of a YAML file that are only indented, never laid out: blocks of text, whose spaces pretty_yaml would
//! change, and brackets that were wrapped by hand, which it would join. A word stands in for each meanwhile.

use std::ops::Range;

use yaml_parser::{SyntaxKind, SyntaxNode, SyntaxToken};

pub struct Pieces<'a> {
    /// With a piece's number after it, the word that stands in. The file holds it nowhere else.
    mark: String,
    pieces: Vec<Piece<'a>>,
}

struct Piece<'a> {
    text: &'a str,
    /// The spaces to take from each line after the first.
    margin: usize,
    /// How much further in than their key or dash those lines then start.
    inset: usize,
}

pub fn take_out<'a>(text: &'a str, root: &SyntaxNode) -> (String, Pieces<'a>) {
    let mut mark = "verbatim".to_owned();
    while text.contains(&mark) {
        mark.push('x');
    }
    let mut rest = String::new();
    let mut pieces = Vec::new();
    let mut done = 0;
    for node in root.descendants() {
        let range = Range::<usize>::from(node.text_range());
        let piece = match node.kind() {
            _ if range.start < done => continue,
            SyntaxKind::BLOCK_SCALAR => block(text, &node),
            SyntaxKind::FLOW_MAP | SyntaxKind::FLOW_SEQ if is_wrapped_by_hand(&text[range.clone()]) => {
                Piece { text: &text[range.clone()], margin: owner_column(text, &node), inset: 0 }
            }
            _ => continue,
        };
        rest += &format!("{}{mark}{}", &text[done..range.start], pieces.len());
        done = range.start + piece.text.len();
        pieces.push(piece);
    }
    (rest + &text[done..], Pieces { mark, pieces })
}

impl Pieces<'_> {
    pub fn put_back(&self, text: String) -> Option<String> {
        if self.pieces.is_empty() {
            return Some(text);
        }
        let mut whole = String::new();
        let mut done = 0;
        for token in tokens(&yaml_parser::parse(&text).ok()?) {
            let number = token.text().strip_prefix(&self.mark).and_then(|number| number.parse::<usize>().ok());
            let Some((piece, node)) = number.and_then(|number| self.pieces.get(number)).zip(token.parent()) else {
                continue;
            };
            let range = Range::<usize>::from(token.text_range());
            let mut lines = piece.text.split('\n');
            whole += &text[done..range.start];
            whole += lines.next().unwrap_or_default().trim_end();
            let indent = " ".repeat(owner_column(&text, &node) + piece.inset);
            for line in lines {
                let line = &line[spaces(line).min(piece.margin)..];
                whole.extend(["\n", if line.is_empty() { "" } else { &indent }, line]);
            }
            done = range.end;
        }
        Some(whole + &text[done..])
    }
}

fn block<'a>(text: &'a str, node: &SyntaxNode) -> Piece<'a> {
    let has = |kind| node.descendants_with_tokens().any(|element| element.kind() == kind);
    let start = usize::from(node.text_range().start());
    let owner = owner_column(text, node);
    let mut lines = text[start..].split_terminator('\n');
    let header = lines.next().unwrap_or_default();
    let is_blank = |line: &str| spaces(line) == line.len();
    let stated = header.chars().take(3).take_while(|c| !c.is_whitespace()).find_map(|c| c.to_digit(10));
    let (margin, inset) = match stated {
        Some(inset) => (owner + inset as usize, inset as usize),
        None => (lines.clone().find(|line| !is_blank(line)).map_or(0, spaces).max(owner + 1), 2),
    };
    let keeps_blank_lines = has(SyntaxKind::PLUS);
    let mut at = start + header.len();
    let mut end = start + header.len();
    for line in lines.take_while(|line| is_blank(line) || spaces(line) >= margin) {
        at += 1 + line.len();
        if (keeps_blank_lines && at < text.len()) || line.len() > margin {
            end = at;
        }
    }
    Piece { text: &text[start..end], margin, inset }
}

/// Whether it spans lines and has an item on its first.
fn is_wrapped_by_hand(brackets: &str) -> bool {
    let first_line = brackets[1..].split_once('\n').map(|(first, _)| first.trim());
    first_line.is_some_and(|first| !first.is_empty() && !first.starts_with('#'))
}

/// The column of the key or dash that the node belongs to.
fn owner_column(text: &str, node: &SyntaxNode) -> usize {
    let is_entry = |node: &SyntaxNode| matches!(node.kind(), SyntaxKind::BLOCK_MAP_ENTRY | SyntaxKind::BLOCK_SEQ_ENTRY);
    let start = node.ancestors().find(is_entry).map_or(0, |entry| entry.text_range().start().into());
    start - text[..start].rfind('\n').map_or(0, |at| at + 1)
}

pub fn tokens(root: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    root.descendants_with_tokens().filter_map(|element| element.into_token())
}

fn spaces(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
