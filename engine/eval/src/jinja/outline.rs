//! What a Jinja file reads and includes, as far as that can be told without rendering it.

use minijinja::machinery::{Token, tokenize};

use crate::Text;

#[derive(Default)]
pub struct JinjaOutline {
    /// Every dotted path that may start at a variable. Keywords and the template's own names are among them.
    pub paths: Vec<Vec<Text>>,
    /// The templates that it includes, extends or imports by name.
    pub includes: Vec<String>,
    /// It also includes a template that is computed, or that may be missing.
    pub includes_others: bool,
}

impl JinjaOutline {
    /// This reads tokens, because minijinja's own list of variables misses some, such as the `a` of `a[1:]`.
    pub fn of(source: &str) -> Self {
        let tokens = tokenize(source, false, Default::default());
        let tokens: Vec<_> = tokens.map_while(Result::ok).map(|(token, _)| token).collect();
        let mut outline = Self::default();
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [Token::BlockStart, Token::Ident("include" | "extends" | "import" | "from"), rest @ ..] => match rest {
                    [Token::Str(name), Token::BlockEnd | Token::Ident("as" | "import" | "with" | "without"), ..] => {
                        outline.includes.push((*name).to_owned());
                    }
                    _ => outline.includes_others = true,
                },
                [Token::Dot | Token::Pipe | Token::BlockStart, ..] => {}
                [_, Token::Ident(name), rest @ ..] => {
                    let keys = rest.chunks(2).map_while(|pair| match pair {
                        [Token::Dot, Token::Ident(key)] => Some(*key),
                        _ => None,
                    });
                    outline.paths.push(std::iter::once(*name).chain(keys).map(Text::from).collect());
                }
                _ => {}
            }
        }
        outline
    }
}
