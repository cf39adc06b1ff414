//! The operators that compare a subject with a value.

use std::sync::Arc;

use foldhash::HashMap;
use jaunt_spec::{Limits, Period, did_you_mean, quoted_list};

use super::includes::includes;
use super::snapshot::{self, Unequal};
use crate::schema::Schema;
use crate::syntax::Comparison;
use crate::time::instant;
use crate::values::arithmetic::Calculator;
use crate::values::operators::contains;
use crate::values::sort_key::Sorter;
use crate::values::work::check_work;
use crate::{Error, Library, Number, Result, Scope, Value, map};

pub enum Compared {
    Holds,
    /// With anything that the two values do not make plain.
    Differs(Option<String>),
    /// A whole sentence, where showing the values would not help or would tell a secret.
    DiffersWithMessage(String),
    DiffersFromSnapshot(Unequal),
}

impl From<bool> for Compared {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Differs(None) }
    }
}

pub struct Comparer<'a> {
    pub scope: &'a dyn Scope,
    /// Whether the subject is a status, which equals a class such as `2xx`.
    pub is_status: bool,
}

impl Comparer<'_> {
    pub fn compare(&self, comparison: &Comparison, actual: &Value, operand: &Value) -> Result<Compared> {
        let library = self.scope.library();
        Ok(match comparison {
            Comparison::Equals => self.equal(actual, operand).into(),
            Comparison::OneOf(options) => match operand {
                Value::List(list) if !self.is_status => options.0.holds(list, actual),
                _ => operand.list_for("one_of")?.iter().any(|option| self.equal(actual, option)),
            }
            .into(),
            Comparison::Contains => contains(actual, operand, "contains")?.into(),
            Comparison::Includes | Comparison::InOrder if operand.length() == Some(0) => {
                return Err(Error::wrong("the expected value is empty, so it would check nothing"));
            }
            Comparison::Includes if actual.as_map().is_none() && actual.as_list().is_none() => {
                return Err(actual.unfit("includes", "a map or a list"));
            }
            Comparison::Includes => includes(actual, operand).into(),
            Comparison::SameItems => {
                let (extra, lacking) = unmatched(actual.list_for("same_items")?, operand.list_for("same_items")?);
                (extra.is_empty() && lacking.is_empty()).into()
            }
            Comparison::InOrder => match first_out_of_order(actual, operand.list_for("in_order")?)? {
                Some(0) => Compared::Differs(Some("the first is not there".into())),
                Some(at) => Compared::Differs(Some(format!("item [{at}] does not follow those before it"))),
                None => Compared::Holds,
            },
            Comparison::StartsWith => match (actual, operand) {
                (Value::List(items), _) => {
                    items.starts_with(operand.as_list().unwrap_or(std::slice::from_ref(operand)))
                }
                _ => actual.str_for("starts_with")?.starts_with(operand.str_for("starts_with")?),
            }
            .into(),
            Comparison::EndsWith => match (actual, operand) {
                (Value::List(items), _) => items.ends_with(operand.as_list().unwrap_or(std::slice::from_ref(operand))),
                _ => actual.str_for("ends_with")?.ends_with(operand.str_for("ends_with")?),
            }
            .into(),
            Comparison::Matches => {
                library.regex(operand.str_for("matches")?)?.is_match(actual.str_for("matches")?).into()
            }
            Comparison::GreaterThan => actual.order(operand)?.is_gt().into(),
            Comparison::AtLeast => actual.order(operand)?.is_ge().into(),
            Comparison::LessThan => actual.order(operand)?.is_lt().into(),
            Comparison::AtMost => actual.order(operand)?.is_le().into(),
            Comparison::CloseTo => Tolerance::of(operand)?.admits(actual)?.into(),
            Comparison::Type => is_type(actual, operand)?.into(),
            Comparison::Format => {
                format(operand, library)?.complaints(&actual.str_for("format")?.into())?.is_empty().into()
            }
            Comparison::Schema(Some(compiled)) => validate(&compiled.0, actual)?,
            Comparison::Schema(None) => validate(&Schema::compile(operand, None)?, actual)?,
            Comparison::Leaks => {
                let bytes = actual.bytes().unwrap_or_else(|_| actual.to_json().into());
                let held = self.scope.secrets().held_in(&bytes);
                match (operand.read()?, held.is_empty()) {
                    (true, false) | (false, true) => Compared::Holds,
                    (true, true) => Compared::DiffersWithMessage("it holds none of the run's secrets".into()),
                    (false, false) => Compared::DiffersWithMessage(format!(
                        "it leaks {}",
                        quoted_list(held.iter().map(|(name, _)| &**name))
                    )),
                }
            }
            Comparison::Sorted => match first_unsorted(actual.list_for("sorted")?, is_descending(operand)?)? {
                Some(at) => {
                    let shown = |at: usize| {
                        actual.at(at as i128).map(|item| item.shown(self.scope.secrets(), 200)).unwrap_or_default()
                    };
                    Compared::Differs(Some(format!("item [{at}], {}, follows {}", shown(at), shown(at - 1))))
                }
                None => Compared::Holds,
            },
            Comparison::Snapshot => {
                let unequal = snapshot::Request::of(operand, library)?.compare(actual, self.scope)?;
                unequal.map_or(Compared::Holds, Compared::DiffersFromSnapshot)
            }
            Comparison::Plugin(name) => {
                let comparator = library.comparators.get(name);
                let comparator = comparator.ok_or_else(|| Error::wrong(format!("the library has no `{name}`")))?;
                comparator.compare(actual, operand)?.map_or(Compared::Holds, Compared::DiffersWithMessage)
            }
        })
    }

    fn equal(&self, actual: &Value, wanted: &Value) -> bool {
        match (actual.as_integer(), wanted.as_str().map(str::as_bytes)) {
            (Some(status), Some([class @ b'1'..=b'5', b'x' | b'X', b'x' | b'X'])) if self.is_status => {
                status / 100 == i128::from(class - b'0')
            }
            _ => actual == wanted,
        }
    }
}

/// The items of each list that the other has no equal for, counting repeats.
pub fn unmatched<'v>(actual: &'v [Value], wanted: &'v [Value]) -> (Vec<&'v Value>, Vec<&'v Value>) {
    let mut counts: HashMap<&Value, isize> = HashMap::default();
    actual.iter().for_each(|item| *counts.entry(item).or_default() += 1);
    wanted.iter().for_each(|item| *counts.entry(item).or_default() -= 1);
    counts.retain(|_, count| *count != 0);
    let mut surplus = |items: &'v [Value], sign: isize| {
        let take = |item: &&'v Value| {
            counts.get_mut(item).filter(|count| count.signum() == sign).map(|count| *count -= sign).is_some()
        };
        items.iter().filter(take).collect()
    };
    (surplus(actual, 1), surplus(wanted, -1))
}

/// Reads the operand of `sorted`.
pub fn is_descending(direction: &Value) -> Result<bool> {
    match direction.as_str() {
        Some("ascending") => Ok(false),
        Some("descending") => Ok(true),
        _ => Err(direction.unfit("sorted", "`ascending` or `descending`")),
    }
}

/// The index of the first item that should come before the one before it.
fn first_unsorted(items: &[Value], is_descending: bool) -> Result<Option<usize>> {
    if items.is_empty() {
        return Err(Error::wrong("the list is empty, so `sorted` would check nothing"));
    }
    let keys = Sorter { filter: "sorted", is_case_sensitive: false }.keys(&items.iter().collect::<Vec<_>>())?;
    let is_wrong = |pair: &[_]| if is_descending { pair[0] < pair[1] } else { pair[0] > pair[1] };
    Ok(keys.windows(2).position(is_wrong).map(|at| at + 1))
}

fn first_out_of_order(actual: &Value, wanted: &[Value]) -> Result<Option<usize>> {
    if let Value::Text(text) = actual {
        let mut rest = text.as_str();
        for (at, part) in wanted.iter().enumerate() {
            let Some((_, after)) = rest.split_once(part.str_for("in_order")?) else { return Ok(Some(at)) };
            rest = after;
        }
        return Ok(None);
    }
    let mut items = actual.list_for("in_order")?.iter();
    Ok(wanted.iter().position(|wanted| !items.any(|item| item == wanted)))
}

/// The operand of `close_to`. Times are measured in seconds.
pub struct Tolerance {
    least: Number,
    most: Number,
    is_time: bool,
}

impl Tolerance {
    pub fn of(operand: &Value) -> Result<Self> {
        let usage = || operand.unfit("close_to", "a number, or {value: 10, within: 0.5}");
        let (value, within) = match operand {
            Value::Number(_) => (operand, None),
            Value::Map(map) if map.keys().all(|key| key == "value" || key == "within") => {
                (map.get("value").ok_or_else(usage)?, map.get("within"))
            }
            _ => return Err(usage()),
        };
        let calculator = Calculator(&|units| check_work(units as u64, &Limits::default()));
        let is_time = value.as_number().is_none();
        let value = measure(value, is_time)?;
        let within = match within {
            None if is_time => return Err(Error::wrong("`close_to` a time needs `within`, such as 1m")),
            None => calculator.multiply(&calculator.abs(&value)?.max(1.into()), &Number::short(1, 9))?,
            Some(period) if is_time => seconds(period.read::<Period>()?.0.as_millis() as i128),
            Some(Value::Number(within)) => within.clone(),
            Some(within) => {
                let text = within.as_str().unwrap_or_default();
                let percent = text.strip_suffix('%');
                let number = Number::from_text(percent.unwrap_or(text).trim());
                let number = number.ok_or_else(|| within.unfit("within", "a number or a percentage"))?;
                match percent {
                    Some(_) => {
                        let one_percent = calculator.multiply(&calculator.abs(&value)?, &Number::short(1, 2))?;
                        calculator.multiply(&one_percent, &number)?
                    }
                    None => number,
                }
            }
        };
        Ok(Self { least: calculator.subtract(&value, &within)?, most: calculator.add(&value, &within)?, is_time })
    }

    fn admits(&self, actual: &Value) -> Result<bool> {
        let actual = measure(actual, self.is_time)?;
        Ok(self.least <= actual && actual <= self.most)
    }
}

fn measure(value: &Value, is_time: bool) -> Result<Number> {
    if is_time { Ok(seconds(instant(value)?.as_millis())) } else { value.number_for("close_to").cloned() }
}

fn seconds(milliseconds: i128) -> Number {
    Number::short(milliseconds.try_into().unwrap_or(i64::MAX), 3)
}

fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    let all = || format!("there are {}", quoted_list(known.iter().copied()));
    Error::wrong(format!("unknown {what} `{name}`"))
        .with_hint(did_you_mean(name, known.iter().copied()).unwrap_or_else(all))
}

pub fn is_type(actual: &Value, name: &Value) -> Result<bool> {
    if let Value::List(names) = name {
        return names.iter().try_fold(false, |any, name| Ok(is_type(actual, name)? || any));
    }
    Ok(match if name.is_null() { "null" } else { name.str_for("type")? } {
        "string" | "text" => actual.as_str().is_some(),
        "number" => actual.as_number().is_some(),
        "integer" => actual.as_number().is_some_and(Number::is_whole),
        "boolean" => actual.as_bool().is_some(),
        "null" => actual.is_null(),
        "list" | "array" => actual.as_list().is_some(),
        "map" | "object" => actual.as_map().is_some(),
        other => {
            return Err(unknown("type", other, &["string", "number", "integer", "boolean", "null", "list", "map"]));
        }
    })
}

pub fn format(name: &Value, library: &Library) -> Result<Arc<Schema>> {
    const FORMATS: [&str; 14] = [
        "uuid",
        "date-time",
        "date",
        "time",
        "duration",
        "email",
        "url",
        "uri",
        "uri-reference",
        "hostname",
        "ipv4",
        "ipv6",
        "json-pointer",
        "regex",
    ];
    let name = match name.str_for("format")? {
        "url" => "uri",
        "datetime" | "date_time" => "date-time",
        known if FORMATS.contains(&known) => known,
        other => return Err(unknown("format", other, &FORMATS)),
    };
    library.formats.get(name, || Schema::compile(&map! {"format" => name}, None))
}

fn validate(schema: &Schema, actual: &Value) -> Result<Compared> {
    Ok(match &schema.complaints(actual)?[..] {
        [] => Compared::Holds,
        complaints => Compared::DiffersWithMessage(format!("against the schema, {}", complaints.join("; "))),
    })
}
