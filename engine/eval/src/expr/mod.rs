//! Expressions: minijinja's syntax and filters, under stricter rules.
//!
//! minijinja's own evaluator lets an undefined value travel, orders text against numbers and takes `true`
//! for `1`, each of which could pass a check by accident. So its parser's tree is lowered to [`Expr`] and
//! evaluated here, and its filters and tests are called through [`crate::jinja`].

mod eval;
mod growth;
mod joined;
mod lower;
mod operators;

use std::sync::Arc;

use jaunt_spec::{Place, Shape};

pub use eval::member;
pub use growth::Growable;
pub use joined::Joined;
pub use lower::compile;
pub use operators::{Operator, contains};

use crate::{About, Compiler, Matcher, Read, Reader, Text, Value};

/// Filters that need more than their arguments' values.
pub const SPECIAL_FILTERS: [About; 3] = [
    About::new(
        "default",
        &["value", "if_empty?"],
        "The value to use when any part of the path before it is undefined.",
    ),
    About::new(
        "where",
        &["matcher"],
        "The items of a list that satisfy a matcher or expectations: `where({state: 'ok'})`.",
    ),
    About::new(
        "map",
        &["filter?", "attribute?"],
        "Applies a filter to each item, or picks `attribute='a.b'` from each.",
    ),
];

#[derive(Debug)]
pub struct Expression {
    pub source: Text,
    root: Expr,
    pub reads: Vec<Arc<Read>>,
    /// The files that it loads by a literal path.
    files: Vec<Text>,
    /// Whether it ends in a filter that picks items.
    pub selects: bool,
}

#[derive(Debug)]
enum Expr {
    Constant(Value),
    Variable(Text),
    /// What a subject, or `map`, hands to a filter.
    Input,
    /// A key or an index, with how the base is written for messages.
    Member(Box<Expr>, Box<Expr>, Text),
    Slice(Box<Expr>, [Option<Box<Expr>>; 3]),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Chain(Box<Expr>, Vec<(Operator, bool, Expr)>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Defined(Box<Expr>),
    Default(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Where(Box<Expr>, Box<Matcher>),
    WhereComputed(Box<Expr>, Box<Expr>),
    Each(Box<Expr>, Box<Expr>),
    Read(Named, Option<Box<Expr>>, Vec<Option<Expr>>),
    JinjaFilter(&'static str, Box<Expr>, Vec<(Option<Text>, Expr)>),
    JinjaTest(&'static str, Box<Expr>, Vec<(Option<Text>, Expr)>),
}

struct Named(Arc<dyn Reader>);

impl std::fmt::Debug for Named {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.about().name)
    }
}

impl Expression {
    /// The name that stands for a filter's input in the source of a subject's stage.
    pub const INPUT: &str = "__input";

    fn of(root: Expr) -> Self {
        Self { source: "this value".into(), root, reads: Vec::new(), files: Vec::new(), selects: false }
    }

    /// Whether it gives its input another value when that is missing.
    pub fn is_default(&self) -> bool {
        matches!(self.root, Expr::Default(..))
    }

    pub fn is_length(&self) -> bool {
        matches!(&self.root, Expr::Read(reader, ..) if matches!(reader.0.about().name, "length" | "count"))
    }
}

impl Compiler<'_> {
    pub(crate) fn expression(&mut self, source: &str, place: &Place) -> Option<Arc<Expression>> {
        let source = source.trim();
        match self.library.expressions.get(source, || lower::compile(source, self.library)) {
            Ok(expression) => {
                self.note_expression(&expression, place);
                Some(expression)
            }
            Err(error) => {
                self.report(error, &place.narrowed(source));
                None
            }
        }
    }

    pub(crate) fn note_expression(&mut self, expression: &Expression, place: &Place) {
        self.note_reads(&expression.reads, place);
        for file in &expression.files {
            Shape::check_file(file, place.narrowed(file), &mut self.problems);
        }
    }
}
