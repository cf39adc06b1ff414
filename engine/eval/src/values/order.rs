//! Which of two values comes first.
//!
//! By character, `"10"` comes before `"9"`, and `1.10.0` before `1.9.0`. So a comparison takes only numbers and times.

use std::cmp::Ordering;

use super::time::Moment;
use crate::{Error, Result, Value};

impl Value {
    /// Orders two numbers or two times. Anything else is an error.
    pub fn order(&self, other: &Self) -> Result<Ordering> {
        let refusal = || Error::wrong(format!("{} cannot be ordered against {}", self.brief(), other.brief()));
        let moment = |value: &Self| value.as_str().and_then(Moment::parse);
        if let (Self::Number(a), Self::Number(b)) = (self, other) {
            return Ok(a.cmp(b));
        }
        match (moment(self), moment(other)) {
            (Some(a), Some(b)) => a.order(&b).ok_or_else(|| refusal().with_hint(UNLIKE_TIMES.to_owned())),
            _ => Err(refusal().with_hint(self.as_str().or(other.as_str()).map(|_| HOW_TO_CONVERT.to_owned()))),
        }
    }
}

const HOW_TO_CONVERT: &str = "only numbers and times have an order; `| int` or `| float` makes a number of text, \
    after `| regex('[0-9.]+')` has taken it out of a price; compare a version part by part, with `| split('.')`";

const UNLIKE_TIMES: &str =
    "both need a date or neither, and both a zone or neither; `~ 'Z'` says that a time is in UTC";
