//! YAML, by pretty_yaml.

use pretty_yaml::config::{FormatOptions, LanguageOptions, LayoutOptions};
use rowan::ast::AstNode;
use yaml_parser::ast::Root;
use yaml_parser::{SyntaxKind, SyntaxNode, SyntaxToken};

use crate::verbatim::{self, tokens};

pub fn lay_out(text: &str) -> Option<String> {
    let options = FormatOptions {
        // A long step in braces reads worse with a line for each bracket, so the author chooses where lines break.
        layout: LayoutOptions { print_width: usize::MAX / 2, ..Default::default() },
        language: LanguageOptions { brace_spacing: false, ..Default::default() },
    };
    let tree = yaml_parser::parse(text).ok()?;
    let (rest, pieces) = verbatim::take_out(text, &tree);
    // Parsing is most of the work, so text that has not changed keeps its tree.
    let before = if rest == text { tree } else { yaml_parser::parse(&rest).ok()? };
    let printed = pretty_yaml::print_tree(&Root::cast(before.clone())?, &options);
    let after = if printed == rest { before.clone() } else { yaml_parser::parse(&printed).ok()? };
    pieces.put_back(touch_up(&before, &after))
}

/// Undoes two things that pretty_yaml has no setting for.
fn touch_up(before: &SyntaxNode, after: &SyntaxNode) -> String {
    let is_quoted = |token: &SyntaxToken| {
        matches!(token.kind(), SyntaxKind::SINGLE_QUOTED_SCALAR | SyntaxKind::DOUBLE_QUOTED_SCALAR)
    };
    let mut quoted = tokens(before).filter(is_quoted);
    let mut text = String::new();
    let mut follows_colon = false;
    for token in tokens(after) {
        // Some readers take the colon of `{a:, b:}` for part of the key.
        if follows_colon && matches!(token.text(), "," | "}" | "]") {
            text.push(' ');
        }
        follows_colon = token.kind() == SyntaxKind::COLON;
        // A regex stays in single quotes, where a backslash that is added later is safe.
        let written = is_quoted(&token).then(|| quoted.next()).flatten();
        text += written.filter(|written| !written.text().contains('\n')).unwrap_or(token).text();
    }
    text
}

pub fn comments(text: &str) -> Vec<String> {
    let all = yaml_parser::parse(text).into_iter().flat_map(|root| tokens(&root));
    all.filter(|token| token.kind() == SyntaxKind::COMMENT).map(|token| token.text().trim_end().into()).collect()
}
