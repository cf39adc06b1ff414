//! Arithmetic and comparison.

use crate::values::arithmetic::Calculator;
use crate::{Error, Number, Result, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Concatenate,
}

impl Operator {
    /// Whether it can join two texts.
    pub fn joins(self) -> bool {
        matches!(self, Self::Concatenate | Self::Add)
    }

    pub fn apply(self, left: &Value, right: &Value, spend: &dyn Fn(usize) -> Result<()>) -> Result<Value> {
        Ok(match (self, left, right) {
            (Self::Equal, ..) => (left == right).into(),
            (Self::Unequal, ..) => (left != right).into(),
            (Self::Less, ..) => left.order(right)?.is_lt().into(),
            (Self::AtMost, ..) => left.order(right)?.is_le().into(),
            (Self::Greater, ..) => left.order(right)?.is_gt().into(),
            (Self::AtLeast, ..) => left.order(right)?.is_ge().into(),
            (Self::In, ..) => contains(right, left, "in")?.into(),
            (Self::Concatenate, ..) | (Self::Add, Value::Text(_), Value::Text(_)) => {
                let left = left.text()?;
                let right = right.text()?;
                spend((left.len() + right.len()) / 16)?;
                [left, right].concat().into()
            }
            (Self::Add, Value::List(left), Value::List(right)) => {
                spend(left.len() + right.len())?;
                left.iter().chain(right.iter()).collect()
            }
            (Self::Multiply, Value::Text(text), times @ Value::Number(_))
            | (Self::Multiply, times @ Value::Number(_), Value::Text(text)) => {
                let times: usize = times.read()?;
                spend(text.len().saturating_mul(times) / 16)?;
                text.repeat(times).into()
            }
            (Self::Multiply, Value::List(items), times @ Value::Number(_)) => {
                let length = items.len().saturating_mul(times.read()?);
                spend(length.saturating_mul(2))?;
                items.iter().cycle().take(length).collect()
            }
            (_, Value::Number(left), Value::Number(right)) => self.calculate(left, right, Calculator(spend))?.into(),
            _ => {
                let hint =
                    "`| int` or `| float` makes a number of text, `~` joins text, and `| plus('1h')` moves a time";
                let message = format!("cannot calculate with {} and {}", left.brief(), right.brief());
                return Err(Error::wrong(message).with_hint(hint.to_owned()));
            }
        })
    }

    fn calculate(self, left: &Number, right: &Number, calculator: Calculator) -> Result<Number> {
        match self {
            Self::Add => calculator.add(left, right),
            Self::Subtract => calculator.subtract(left, right),
            Self::Multiply => calculator.multiply(left, right),
            Self::Divide => calculator.divide(left, right),
            Self::FloorDivide => calculator.floor_divide(left, right),
            Self::Remainder => calculator.remainder(left, right),
            _ => calculator.power(left, right),
        }
    }
}

/// A substring of text, an element of a list, or a key of a map.
pub fn contains(container: &Value, part: &Value, user: &str) -> Result<bool> {
    match container {
        Value::Text(text) => Ok(text.contains(part.str_for(user)?)),
        Value::List(items) => Ok(items.contains(part)),
        Value::Map(map) => {
            Ok(map.get(&part.text().map_err(|_| part.unfit(user, "a key to look for in a map"))?).is_some())
        }
        other => Err(other.unfit(user, "text, a list or a map")),
    }
}
