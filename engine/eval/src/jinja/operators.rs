//! Exact numbers in templates.
//!
//! minijinja calculates in floats, and its operators cannot be replaced. So a template is rewritten as it is loaded:
//! `a + b` becomes `a|__operate('+', b)`, and `1.50` becomes `('1.50'|__number)`. Every line keeps its number.

use std::ops::Range;

use jaunt_spec::Limits;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, Expr, Stmt, UnaryOpKind};
use minijinja::value::Rest;
use minijinja::{AutoEscape, Environment, State, Value as Jinja};

use super::values::{from_jinja, number_of, to_jinja, to_jinja_error};
use crate::values::operators::Operator;
use crate::values::work::check_work;
use crate::{Result, Value, literals};

/// Longer spellings come before those that they start with.
const OPERATORS: [(&str, Operator); 15] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("in", Operator::In),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("**", Operator::Power),
    ("*", Operator::Multiply),
    ("//", Operator::FloorDivide),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("~", Operator::Concatenate),
];

pub fn register(environment: &mut Environment, limits: Limits) {
    environment.add_filter("__number", |literal: &str| to_jinja(&Value::from(literals::in_expression(literal))));
    // The arguments are an operator and an operand, or several of each for a chain such as `1 < a < 3`.
    environment.add_filter("__operate", move |state: &mut State, first: Jinja, links: Rest<Jinja>| {
        let mut left = &first;
        let mut result = Jinja::from(true);
        for [symbol, right] in links.as_chunks().0 {
            if result.is_true() {
                result = operate(state, left, symbol.as_str().unwrap_or_default(), right, &limits)?;
            }
            left = right;
        }
        Ok::<_, minijinja::Error>(result)
    });
}

/// Numbers and orders follow our rules. Everything else is left to minijinja.
fn operate(
    state: &mut State,
    left: &Jinja,
    symbol: &str,
    right: &Jinja,
    limits: &Limits,
) -> Result<Jinja, minijinja::Error> {
    if symbol == "not in" {
        return operate(state, left, "in", right, limits).map(|found| (!found.is_true()).into());
    }
    let is_ours = |operator: &Operator| match operator {
        Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast => true,
        Operator::Equal | Operator::Unequal => true,
        Operator::In => number_of(left).is_some() && right.as_str().is_none(),
        _ => number_of(left).is_some() && number_of(right).is_some(),
    };
    let operator = OPERATORS.iter().find(|(known, _)| *known == symbol).map(|(_, operator)| *operator);
    if let Some(operator) = operator.filter(is_ours)
        && let (Ok(left), Ok(right)) = (from_jinja(left), from_jinja(right))
    {
        let result = operator.apply(&left, &right, &|units| check_work(units as u64, limits));
        return result.map(|result| to_jinja(&result)).map_err(to_jinja_error);
    }
    // Where one side is markup already, Jinja escapes the other before it joins them.
    let joins_text = symbol == "~" || (symbol == "+" && left.as_str().is_some() && right.as_str().is_some());
    let joins_markup = joins_text && left.is_safe() != right.is_safe() && *state.auto_escape() != AutoEscape::None;
    let mut operand = |value: &Jinja| {
        if joins_markup && !value.is_undefined() { minijinja::filters::escape(state, value) } else { Ok(value.clone()) }
    };
    let operands = minijinja::context! { left => operand(left)?, right => operand(right)? };
    let result = state.env().compile_expression_owned(format!("left {symbol} right"))?.eval(operands);
    // A new error gets the template's name and line, instead of that expression's.
    result.map_err(|error| match error.detail() {
        Some(detail) => minijinja::Error::new(error.kind(), detail.to_owned()),
        None => error.kind().into(),
    })
}

/// The template with its operators as filters. One that does not parse is left for minijinja to report.
pub fn as_filters(page: &str) -> String {
    let mut rewriter = Rewriter { page, edits: Vec::new() };
    if let Ok(tree) = minijinja::machinery::parse(page, "", Default::default()) {
        rewriter.statement(&tree);
    }
    rewriter.edits.sort_by_key(|(replaced, _)| replaced.start);
    let mut rewritten = String::new();
    let mut copied = 0;
    for (replaced, text) in rewriter.edits {
        rewritten.extend([&page[copied..replaced.start], &text]);
        copied = replaced.end;
    }
    rewritten + &page[copied..]
}

struct Rewriter<'p> {
    page: &'p str,
    edits: Vec<(Range<usize>, String)>,
}

fn range_of(expression: &Expr) -> Range<usize> {
    let span = expression.span();
    span.start_offset as usize..span.end_offset as usize
}

impl Rewriter<'_> {
    fn parts<'t, 's: 't>(&mut self, expressions: impl IntoIterator<Item = &'t Expr<'s>>, body: &[Stmt]) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Template(template) => self.parts([], &template.children),
            Stmt::EmitExpr(emit) => self.expression(&emit.expr),
            Stmt::ForLoop(each) => {
                self.parts([&each.iter], &each.body);
                self.parts(&each.filter_expr, &each.else_body);
            }
            Stmt::IfCond(choice) => {
                self.parts([&choice.expr], &choice.true_body);
                self.parts([], &choice.false_body);
            }
            Stmt::WithBlock(with) => self.parts(with.assignments.iter().map(|(_, value)| value), &with.body),
            Stmt::Set(set) => self.expression(&set.expr),
            Stmt::SetBlock(set) => self.parts(&set.filter, &set.body),
            Stmt::AutoEscape(block) => self.parts([&block.enabled], &block.body),
            Stmt::FilterBlock(block) => self.parts([&block.filter], &block.body),
            Stmt::Block(block) => self.parts([], &block.body),
            Stmt::Extends(extends) => self.expression(&extends.name),
            Stmt::Include(include) => self.expression(&include.name),
            Stmt::Import(import) => self.expression(&import.expr),
            Stmt::FromImport(import) => self.expression(&import.expr),
            Stmt::Macro(declared) => self.parts(&declared.defaults, &declared.body),
            Stmt::CallBlock(block) => {
                self.call(&block.call);
                self.parts(&block.macro_decl.defaults, &block.macro_decl.body);
            }
            Stmt::Do(statement) => self.call(&statement.call),
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => {}
        }
    }

    fn expression(&mut self, expression: &Expr) {
        let range = range_of(expression);
        match expression {
            Expr::Const(constant) if constant.value.is_number() && !constant.value.is_integer() => {
                self.edits.push((range.clone(), format!("('{}'|__number)", &self.page[range])));
            }
            Expr::Const(_) | Expr::Var(_) => {}
            Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Neg) => {
                self.edits.push((range.start..range.start + 1, "(0|__operate('-', ".into()));
                self.expression(&unary.expr);
                self.edits.push((range.end..range.end, "))".into()));
            }
            Expr::UnaryOp(unary) => self.expression(&unary.expr),
            Expr::BinOp(binary) if matches!(binary.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                self.parts([&binary.left, &binary.right], &[]);
            }
            Expr::BinOp(binary) => self.operation(&binary.left, [&binary.right], range.end),
            Expr::Compare(chain) => self.operation(&chain.expr, chain.ops.iter().map(|link| &link.expr), range.end),
            Expr::Slice(slice) => {
                self.expression(&slice.expr);
                self.parts([&slice.start, &slice.stop, &slice.step].into_iter().flatten(), &[]);
            }
            Expr::IfExpr(choice) => {
                self.parts([&choice.true_expr, &choice.test_expr].into_iter().chain(&choice.false_expr), &[]);
            }
            Expr::Filter(filter) => {
                self.parts(&filter.expr, &[]);
                self.arguments(&filter.args);
            }
            Expr::Test(test) => {
                self.expression(&test.expr);
                self.arguments(&test.args);
            }
            Expr::GetAttr(member) => self.expression(&member.expr),
            Expr::GetItem(member) => self.parts([&member.expr, &member.subscript_expr], &[]),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.parts(&list.items, &[]),
            Expr::Tuple(tuple) => self.parts(&tuple.items, &[]),
            Expr::Map(map) => self.parts(map.keys.iter().chain(&map.values), &[]),
        }
    }

    fn call(&mut self, call: &ast::Call) {
        self.expression(&call.expr);
        self.arguments(&call.args);
    }

    fn arguments(&mut self, arguments: &[CallArg]) {
        use CallArg::{Kwarg, KwargSplat, Pos, PosSplat};
        for Pos(value) | Kwarg(_, value) | PosSplat(value) | KwargSplat(value) in arguments {
            self.expression(value);
        }
    }

    /// A filter binds tighter than any operator. The left operand needs no brackets, as its operators are filters too.
    fn operation<'t, 's: 't>(&mut self, first: &'t Expr<'s>, rest: impl IntoIterator<Item = &'t Expr<'s>>, end: usize) {
        self.expression(first);
        let mut left = first;
        let mut opening = "|__operate(";
        for right in rest {
            let operator = self.operator_after(range_of(left).end);
            let symbol = self.page[operator.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
            self.edits.push((operator, format!("{opening}'{symbol}', ")));
            self.expression(right);
            left = right;
            opening = ", ";
        }
        self.edits.push((end..end, ")".into()));
    }

    /// Only the brackets that close an operand stand between it and its operator.
    fn operator_after(&self, operand_end: usize) -> Range<usize> {
        let from_operator =
            self.page[operand_end..].trim_start_matches(|c: char| c.is_whitespace() || "),".contains(c));
        let from_symbol = from_operator.strip_prefix("not").unwrap_or(from_operator).trim_start();
        let after = OPERATORS.iter().find_map(|(symbol, _)| from_symbol.strip_prefix(symbol)).unwrap_or(from_symbol);
        self.page.len() - from_operator.len()..self.page.len() - after.len()
    }
}
