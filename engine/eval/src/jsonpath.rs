//! RFC 9535 queries over our values.
//!
//! jsonpath-rust parses them. Its evaluator is not used: it accepts ill-typed functions, misorders unions,
//! confuses integers above 2^53 and builds a path string for every node it visits.

use std::borrow::Cow;
use std::cell::Cell;

use jaunt_spec::Limits;
use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, Segment, Selector, SingularQuery, SingularQuerySegment,
    Test, TestFunction,
};
use jsonpath_rust::parser::parse_json_path;

use crate::values::record::member;
use crate::values::work::spend;
use crate::{Binding, Error, Number, Regexes, Result, Value, literals};

#[derive(Debug)]
pub struct JsonPath {
    segments: Vec<Segment>,
    /// The numbers in its comparisons, where the segments hold only their indices.
    numbers: Vec<Number>,
    /// The leading segments that pick one node each: the key, and how the path up to it is written.
    prefix: Vec<(Value, String)>,
    written_prefix: String,
}

impl JsonPath {
    pub fn parse(query: &str) -> Result<Self> {
        let invalid = |why: &str| Error::wrong(format!("`{query}` is not a valid JSONPath{why}"));
        let (numbers, indexed) = literals::taken_from_query(query);
        let segments = parse_json_path(&indexed).map_err(|_| invalid("").with_hint(hint(query)))?.segments;
        check_segments(&segments).map_err(|why| invalid(&format!(": {why}")))?;
        let mut written = String::from("$");
        let prefix = segments.iter().map_while(|segment| {
            let (key, spelling) = match segment {
                Segment::Selector(Selector::Name(name)) => (name.into(), format!(".{name}")),
                Segment::Selector(Selector::Index(index)) => ((*index).into(), format!("[{index}]")),
                _ => return None,
            };
            let base = format!("`{written}`");
            written.push_str(&spelling);
            Some((key, base))
        });
        Ok(Self { prefix: prefix.collect(), written_prefix: format!("`{written}`"), segments, numbers })
    }

    pub fn is_singular(&self) -> bool {
        self.prefix.len() == self.segments.len()
    }

    /// One value for a singular query, else a list, or nothing when it selects no node. It is an error when the
    /// singular prefix leads nowhere. `name` is what to call the root then.
    pub fn select(&self, root: &Value, name: &str, regexes: &Regexes, limits: &Limits) -> Result<Option<Value>> {
        self.select_below(self.start(root, name)?, root, regexes, limits)
    }

    /// The same, but it is also an error when the prefix leads to what has no items to select, such as null.
    /// Else that would pass for an empty list.
    pub(crate) fn select_for_subject(
        &self,
        root: &Value,
        name: &str,
        regexes: &Regexes,
        limits: &Limits,
    ) -> Result<Option<Value>> {
        let start = self.start(root, name)?;
        let wanted = match (self.segments.get(self.prefix.len()), start) {
            (Some(Segment::Selector(Selector::Slice(..))), Value::Map(_)) => "a list",
            (None, _) | (_, Value::List(_) | Value::Map(_)) => return self.select_below(start, root, regexes, limits),
            _ => "a list or a map",
        };
        let base = if self.prefix.is_empty() { name } else { &self.written_prefix };
        Err(Error::missing(format!("{base} is {}, not {wanted}", start.brief())))
    }

    /// The nodes themselves, as RFC 9535 selects them.
    pub(crate) fn nodes<'v>(
        &'v self,
        root: &'v Value,
        regexes: &'v Regexes,
        limits: &'v Limits,
    ) -> Result<Vec<&'v Value>> {
        Query { root, numbers: &self.numbers, regexes, limits, work: Cell::new(0) }.run(&self.segments, root)
    }

    /// The node that the singular prefix leads to.
    fn start<'v>(&self, root: &'v Value, name: &str) -> Result<&'v Value> {
        let mut node = root;
        for (at, (key, base)) in self.prefix.iter().enumerate() {
            let next = key.as_str().map_or_else(|| node.at(key.as_integer()?), |key| node.get(key));
            node = next.ok_or_else(|| {
                let base = if at == 0 { name } else { base };
                let why = member(Binding::Value(node.clone()), key, base).err();
                why.unwrap_or_else(|| Error::missing(format!("{base} is {}", node.brief())))
            })?;
        }
        Ok(node)
    }

    fn select_below(&self, node: &Value, root: &Value, regexes: &Regexes, limits: &Limits) -> Result<Option<Value>> {
        if self.is_singular() {
            return Ok(Some(node.clone()));
        }
        let query = Query { root, numbers: &self.numbers, regexes, limits, work: Cell::new(0) };
        let nodes = query.run(&self.segments[self.prefix.len()..], node)?;
        Ok((!nodes.is_empty()).then(|| nodes.into_iter().collect()))
    }
}

fn hint(query: &str) -> Option<String> {
    let mistake = query.split(['.', '[']).find(|name| name.contains('-') && name.starts_with(char::is_alphabetic));
    match mistake {
        _ if query.ends_with(".length()") => Some("count with `| length`, or the `length` matcher".into()),
        Some(name) => Some(format!("a name with a hyphen goes in brackets: ['{name}']")),
        None => None,
    }
}

/// The indices of a slice, by the rule that RFC 9535 and Python share.
pub fn slice_indices(
    length: usize,
    start: Option<i64>,
    end: Option<i64>,
    step: Option<i64>,
) -> impl Iterator<Item = usize> {
    let length = length as i128;
    let step = i128::from(step.unwrap_or(1));
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let bound = |at: i64| (i128::from(at) + if at < 0 { length } else { 0 }).clamp(lowest, highest);
    let (first, limit) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let first = start.map_or(first, bound);
    let limit = end.map_or(limit, bound);
    std::iter::successors(Some(first), move |at| Some(at + step))
        .take_while(move |at| if step < 0 { *at > limit } else { step > 0 && *at < limit })
        .map(|at| at as usize)
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node.as_list().unwrap_or_default().iter().chain(node.as_map().into_iter().flat_map(|map| map.values()))
}

struct Query<'v> {
    root: &'v Value,
    numbers: &'v [Number],
    regexes: &'v Regexes,
    limits: &'v Limits,
    work: Cell<u64>,
}

impl<'v> Query<'v> {
    fn run(&self, segments: &[Segment], start: &'v Value) -> Result<Vec<&'v Value>> {
        let mut nodes = vec![start];
        for segment in segments {
            let mut next = Vec::new();
            nodes.into_iter().try_for_each(|node| self.segment(segment, node, &mut next))?;
            nodes = next;
        }
        Ok(nodes)
    }

    fn segment(&self, segment: &Segment, node: &'v Value, out: &mut Vec<&'v Value>) -> Result<()> {
        let before = out.len();
        match segment {
            Segment::Selector(selector) => self.selector(selector, node, out)?,
            Segment::Selectors(all) => all.iter().try_for_each(|selector| self.selector(selector, node, out))?,
            Segment::Descendant(inner) => {
                self.segment(inner, node, out)?;
                return children(node).try_for_each(|child| self.segment(segment, child, out));
            }
        }
        spend(&self.work, (out.len() - before).max(1), self.limits)
    }

    fn selector(&self, selector: &Selector, node: &'v Value, out: &mut Vec<&'v Value>) -> Result<()> {
        match selector {
            Selector::Name(name) => out.extend(node.get(name)),
            Selector::Index(index) => out.extend(node.at((*index).into())),
            Selector::Wildcard => out.extend(children(node)),
            Selector::Slice(start, end, step) => {
                let items = node.as_list().unwrap_or_default();
                out.extend(slice_indices(items.len(), *start, *end, *step).map(|at| &items[at]));
            }
            Selector::Filter(filter) => {
                for child in children(node) {
                    out.extend(self.holds(filter, child)?.then_some(child));
                }
            }
        }
        Ok(())
    }

    fn holds(&self, filter: &Filter, node: &'v Value) -> Result<bool> {
        match filter {
            Filter::Or(all) => all.iter().try_fold(false, |found, one| Ok(found || self.holds(one, node)?)),
            Filter::And(all) => all.iter().try_fold(true, |so_far, one| Ok(so_far && self.holds(one, node)?)),
            Filter::Atom(FilterAtom::Filter { expr, not }) => Ok(self.holds(expr, node)? != *not),
            Filter::Atom(FilterAtom::Test { expr, not }) => Ok(self.passes(expr, node)? != *not),
            Filter::Atom(FilterAtom::Comparison(comparison)) => {
                let (left, right) = sides(comparison);
                let left = self.comparable(left, node)?;
                let right = self.comparable(right, node)?;
                let less = |a: &Option<Cow<Value>>, b: &Option<Cow<Value>>| match (a.as_deref(), b.as_deref()) {
                    (Some(Value::Text(a)), Some(Value::Text(b))) => a < b,
                    (Some(Value::Number(a)), Some(Value::Number(b))) => a < b,
                    _ => false,
                };
                Ok(match **comparison {
                    Comparison::Eq(..) => left == right,
                    Comparison::Ne(..) => left != right,
                    Comparison::Lt(..) => less(&left, &right),
                    Comparison::Lte(..) => less(&left, &right) || left == right,
                    Comparison::Gt(..) => less(&right, &left),
                    Comparison::Gte(..) => less(&right, &left) || left == right,
                })
            }
        }
    }

    fn passes(&self, test: &Test, node: &'v Value) -> Result<bool> {
        let Test::Function(function) = test else { return Ok(!self.nodes(test, node)?.is_empty()) };
        let (TestFunction::Match(text, pattern) | TestFunction::Search(text, pattern)) = &**function else {
            return Ok(false);
        };
        let text = self.argument(text, node)?;
        let pattern = self.argument(pattern, node)?;
        let (Some(Value::Text(text)), Some(Value::Text(pattern))) = (text.as_deref(), pattern.as_deref()) else {
            return Ok(false);
        };
        let pattern = translate(pattern, matches!(**function, TestFunction::Match(..)));
        Ok(self.regexes.get(&pattern).is_ok_and(|regex| regex.is_match(text)))
    }

    fn nodes(&self, test: &Test, node: &'v Value) -> Result<Vec<&'v Value>> {
        match test {
            Test::RelQuery(segments) => self.run(segments, node),
            Test::AbsQuery(query) => self.run(&query.segments, self.root),
            Test::Function(_) => Ok(Vec::new()),
        }
    }

    fn comparable(&self, comparable: &Comparable, node: &'v Value) -> Result<Option<Cow<'v, Value>>> {
        let (start, segments) = match comparable {
            Comparable::Literal(Literal::Int(index)) => {
                return Ok(self.numbers.get(*index as usize).map(|number| Cow::Owned(number.clone().into())));
            }
            Comparable::Literal(written) => return Ok(Some(Cow::Owned(literal(written)))),
            Comparable::Function(function) => return self.function(function, node),
            Comparable::SingularQuery(SingularQuery::Current(segments)) => (node, segments),
            Comparable::SingularQuery(SingularQuery::Root(segments)) => (self.root, segments),
        };
        let found = segments.iter().try_fold(start, |node, segment| match segment {
            SingularQuerySegment::Name(name) => node.get(name),
            SingularQuerySegment::Index(index) => node.at((*index).into()),
        });
        Ok(found.map(Cow::Borrowed))
    }

    fn function(&self, function: &TestFunction, node: &'v Value) -> Result<Option<Cow<'v, Value>>> {
        let number = |count: usize| Cow::Owned(count.into());
        Ok(match function {
            TestFunction::Length(of) => self.argument(of, node)?.and_then(|value| value.length()).map(number),
            TestFunction::Count(FnArg::Test(of)) => Some(number(self.nodes(of, node)?.len())),
            TestFunction::Value(of) => self.argument(of, node)?,
            _ => None,
        })
    }

    fn argument(&self, argument: &FnArg, node: &'v Value) -> Result<Option<Cow<'v, Value>>> {
        match argument {
            FnArg::Literal(written) => Ok(Some(Cow::Owned(literal(written)))),
            FnArg::Filter(_) => Ok(None),
            FnArg::Test(test) => match (&**test, &self.nodes(test, node)?[..]) {
                (Test::Function(function), _) => self.function(function, node),
                (_, [only]) => Ok(Some(Cow::Borrowed(only))),
                _ => Ok(None),
            },
        }
    }
}

fn sides(comparison: &Comparison) -> (&Comparable, &Comparable) {
    use Comparison::{Eq, Gt, Gte, Lt, Lte, Ne};
    let (Eq(left, right) | Ne(left, right) | Lt(left, right) | Lte(left, right) | Gt(left, right) | Gte(left, right)) =
        comparison;
    (left, right)
}

fn literal(written: &Literal) -> Value {
    match written {
        Literal::Int(number) => (*number).into(),
        Literal::Float(number) => (*number).into(),
        Literal::String(text) => text.into(),
        Literal::Bool(value) => (*value).into(),
        Literal::Null => Value::Null,
    }
}

/// I-Regexp (RFC 9485) as the regex crate reads it: its dot stops at both line breaks.
fn translate(pattern: &str, whole: bool) -> String {
    if whole { format!(r"(?R)\A(?:{pattern})\z") } else { format!("(?R){pattern}") }
}

/// The typing rules of RFC 9535, section 2.4.3.
fn check_segments(segments: &[Segment]) -> Result<(), &'static str> {
    let check =
        |selector: &Selector| if let Selector::Filter(filter) = selector { check_filter(filter) } else { Ok(()) };
    segments.iter().try_for_each(|segment| match segment {
        Segment::Descendant(inner) => check_segments(std::slice::from_ref(inner)),
        Segment::Selector(selector) => check(selector),
        Segment::Selectors(selectors) => selectors.iter().try_for_each(check),
    })
}

fn check_filter(filter: &Filter) -> Result<(), &'static str> {
    match filter {
        Filter::Or(all) | Filter::And(all) => all.iter().try_for_each(check_filter),
        Filter::Atom(FilterAtom::Filter { expr, .. }) => check_filter(expr),
        Filter::Atom(FilterAtom::Test { expr, .. }) => match &**expr {
            Test::Function(function) => match &**function {
                TestFunction::Match(text, pattern) | TestFunction::Search(text, pattern) => {
                    check_value(text).and(check_value(pattern))
                }
                TestFunction::Custom(..) => Err("its functions are length, count, value, match and search"),
                _ => Err("the result of length, count or value must be compared"),
            },
            query => check_segments(segments_of(query)?),
        },
        Filter::Atom(FilterAtom::Comparison(comparison)) => {
            <[_; 2]>::from(sides(comparison)).into_iter().try_for_each(|side| {
                if let Comparable::Function(function) = side { check_value_function(function) } else { Ok(()) }
            })
        }
    }
}

fn segments_of(test: &Test) -> Result<&[Segment], &'static str> {
    match test {
        Test::RelQuery(segments) => Ok(segments),
        Test::AbsQuery(query) => Ok(&query.segments),
        Test::Function(_) => Err("count and value take a query"),
    }
}

fn check_value_function(function: &TestFunction) -> Result<(), &'static str> {
    match function {
        TestFunction::Length(of) => check_value(of),
        TestFunction::Count(FnArg::Test(of)) | TestFunction::Value(FnArg::Test(of)) => check_segments(segments_of(of)?),
        TestFunction::Count(_) | TestFunction::Value(_) => Err("count and value take a query"),
        _ => Err("only length, count and value give something to compare"),
    }
}

fn check_value(argument: &FnArg) -> Result<(), &'static str> {
    let picks_one = |segment: &Segment| matches!(segment, Segment::Selector(Selector::Name(_) | Selector::Index(_)));
    match argument {
        FnArg::Literal(_) => Ok(()),
        FnArg::Test(test) => match &**test {
            Test::Function(function) => check_value_function(function),
            query if segments_of(query)?.iter().all(picks_one) => Ok(()),
            _ => Err("this function takes a query that selects at most one node"),
        },
        FnArg::Filter(_) => Err("this function takes a value, not a condition"),
    }
}
