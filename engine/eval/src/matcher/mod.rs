//! Matchers: what a subject must be.

mod compare;
mod compile;
mod computed;
mod includes;
mod judge;
mod keywords;
mod miss;
mod options;
mod schema;

use std::sync::Arc;

use jaunt_spec::Place;

pub(crate) use judge::Judge;
pub use miss::Mismatch;
pub(crate) use miss::Miss;
pub(crate) use schema::Schema;

use crate::subject::Selection;
use crate::{About, Comparator, Expectations, Result, Scope, Template, Value};

pub const OPERATORS: [About; 27] = [
    About::new("equals", &["value"], "Is this value. `1` equals `1.0`, never `\"1\"`; maps are equal in any order."),
    About::new("not", &["matcher"], "Does not satisfy the matcher. A missing subject or a wrong type still fails."),
    About::new("one_of", &["values"], "Equals one of the values."),
    About::new("any_of", &["matchers"], "Satisfies at least one of the matchers."),
    About::new("all_of", &["matchers"], "Satisfies every one of the matchers."),
    About::new("contains", &["value"], "Text has this substring, a list this element, or a map this key."),
    About::new("includes", &["value"], "Holds at least these keys and items, at every depth."),
    About::new("same_items", &["values"], "Is a list of exactly these items, in any order."),
    About::new(
        "in_order",
        &["values"],
        "Holds these items, or these substrings, in this order, with any others between.",
    ),
    About::new("starts_with", &["value"], "Text or a list begins with this."),
    About::new("ends_with", &["value"], "Text or a list ends with this."),
    About::new("matches", &["regex"], "The regex is found in the text. Anchor it with `^` and `$` to match all of it."),
    About::new("greater_than", &["value"], "A number is greater, or a time later."),
    About::new("at_least", &["value"], "A number is this or greater, or a time this or later."),
    About::new("less_than", &["value"], "A number is smaller, or a time earlier."),
    About::new("at_most", &["value"], "A number is this or smaller, or a time this or earlier."),
    About::new(
        "close_to",
        &["value"],
        "Is near a number or a time: `{value: 10, within: 0.5}`; `within` may be `1%` or `1h`.",
    ),
    About::new("length", &["matcher"], "The number of characters, items or keys satisfies the matcher."),
    About::new("type", &["name"], "Is a `string`, `number`, `integer`, `boolean`, `null`, `list` or `map`."),
    About::new(
        "format",
        &["name"],
        "Is text in a JSON Schema format: `uuid`, `date-time`, `date`, `email`, `url`, `ipv4`…",
    ),
    About::new("exists", &["boolean"], "Is there, or with `false` is not. Null is there."),
    About::new("each", &["matcher"], "Every item satisfies the matcher. An empty list fails."),
    About::new("some", &["matcher"], "At least one item satisfies the matcher."),
    About::new("none", &["matcher"], "No item satisfies the matcher."),
    About::new("has", &["expectations"], "Expectations whose subjects start at this value."),
    About::new("schema", &["schema"], "Is valid against a JSON Schema, written here or in the file at this path."),
    About::new(
        "leaks",
        &["boolean"],
        "Holds one of the run's secrets, in any encoding. A failure names which, never its value.",
    ),
];

#[derive(Debug, Clone)]
pub struct Matcher(Vec<Test>);

#[derive(Debug, Clone)]
pub(crate) struct Test {
    operator: Operator,
    place: Place,
}

#[derive(Debug, Clone)]
enum Operator {
    /// Compares the subject with a value.
    With(Comparison, Template),
    Exists(Template),
    Not(Matcher),
    AnyOf(Vec<Matcher>),
    AllOf(Vec<Matcher>),
    Length(Matcher),
    Each(Matcher),
    Some(Matcher),
    None(Matcher),
    Has(Expectations),
}

#[derive(Debug, Clone)]
enum Comparison {
    Equals,
    OneOf(Opaque<options::Options>),
    Contains,
    Includes,
    SameItems,
    InOrder,
    StartsWith,
    EndsWith,
    Matches,
    GreaterThan,
    AtLeast,
    LessThan,
    AtMost,
    CloseTo,
    Type,
    Format,
    /// Compiled already when it is written out.
    Schema(Option<Opaque<Schema>>),
    Leaks,
    Plugin(Opaque<dyn Comparator>),
}

/// Something compiled, which the operand beside it describes.
struct Opaque<T: ?Sized>(Arc<T>);

impl<T: ?Sized> Clone for Opaque<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> std::fmt::Debug for Opaque<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("compiled")
    }
}

impl Matcher {
    /// How `value`, called `name`, falls short.
    pub fn check(&self, name: &str, value: &Value, scope: &dyn Scope) -> Vec<Mismatch> {
        let mut misses = self.misses(value, scope);
        misses.iter_mut().map(|miss| (miss.under(name, false), miss.explain(scope)).1).collect()
    }

    /// The items that `where` keeps.
    pub(crate) fn keep(&self, items: &[Value], scope: &dyn Scope) -> Result<Value> {
        let keep = |item| self.admits(item, scope).map(|kept| kept.then_some(item)).transpose();
        items.iter().filter_map(keep).collect()
    }

    /// An item that lacks a field is passed over; a wrong type is an error.
    pub fn admits(&self, item: &Value, scope: &dyn Scope) -> Result<bool> {
        let mut misses = self.misses(item, scope);
        misses.iter_mut().filter(|miss| miss.is_error()).for_each(|miss| miss.under("an item", false));
        Miss::verdict(&misses, scope)
    }

    fn misses(&self, value: &Value, scope: &dyn Scope) -> Vec<Miss<'_>> {
        let mut misses = Vec::new();
        Judge { scope, key: None }.judge(self, &Ok(Selection::Value(value.clone())), &mut misses);
        misses
    }

    /// Whether only values that it spells out satisfy it.
    pub(crate) fn lists_values(&self) -> bool {
        self.0.iter().any(|test| match &test.operator {
            Operator::With(comparison, _) => matches!(comparison, Comparison::Equals | Comparison::OneOf(_)),
            Operator::AnyOf(options) => options.iter().all(Self::lists_values),
            Operator::AllOf(parts) => parts.iter().any(Self::lists_values),
            _ => false,
        })
    }

    pub(crate) fn asks_if_it_exists(&self) -> bool {
        self.0.iter().any(|test| matches!(test.operator, Operator::Exists(_)))
    }
}
