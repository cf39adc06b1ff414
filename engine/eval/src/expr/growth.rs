//! Recognises an expression that adds to the end of a variable, such as `seen + [item]`.
//!
//! Evaluating one in the usual way copies the variable, which in a loop takes quadratic time. So only what it adds is
//! worked out, and the variable's owner adds that in place.

use crate::syntax::{Expr, Expression};
use crate::values::operators::Operator;
use crate::{Map, Value};

/// What a variable holds, with its length in items or bytes.
#[derive(Debug, Clone, Copy)]
pub enum Growable {
    List(usize),
    Map,
    Text(usize),
}

impl Growable {
    pub(super) fn empty(self) -> Value {
        match self {
            Self::List(_) => Vec::new().into(),
            Self::Map => Map::default().into(),
            Self::Text(_) => "".into(),
        }
    }

    /// The work that making the whole value would count as. It keeps a value that doubles from filling the memory.
    pub(crate) fn work_with(self, addition: &Value) -> usize {
        match self {
            Self::List(items) => items + addition.as_list().map_or(0, <[_]>::len),
            Self::Map => 0,
            Self::Text(bytes) => (bytes + addition.as_str().map_or(0, str::len)) / 16,
        }
    }
}

impl Expression {
    /// Whether it gives the variable `name` with something, or nothing, added to it.
    pub fn adds_to(&self, name: &str, held: Growable) -> bool {
        adds_to(&self.root, name, held)
    }
}

fn adds_to(expr: &Expr, name: &str, held: Growable) -> bool {
    match (expr, held) {
        (Expr::Binary(Operator::Add, start, _), Growable::List(_) | Growable::Text(_))
        | (Expr::Binary(Operator::Concatenate, start, _), Growable::Text(_)) => adds_to(start, name, held),
        // Two merges cannot be worked out as one, so the input must be the variable itself.
        (Expr::Read("merge", Some(start), _), Growable::Map) => is(start, name),
        (Expr::If(_, then, Some(otherwise)), _) => adds_to(then, name, held) && adds_to(otherwise, name, held),
        _ => is(expr, name),
    }
}

/// The variable has a value, so a `default` behind it does nothing.
fn is(expr: &Expr, name: &str) -> bool {
    match expr {
        Expr::Variable(variable) => variable == name,
        Expr::Default(operand, _, None) => is(operand, name),
        _ => false,
    }
}
