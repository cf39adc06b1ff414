//! The filters that put a list in order.

use std::cmp::Ordering;

use jaunt_spec::Number;

use crate::time::Moment;
use crate::{About, Call, Error, Filter, Library, Result, Text, Value};

pub fn register(library: &mut Library) {
    let filters = [
        Filter(
            About::new(
                "sort",
                &["reverse?", "case_sensitive?", "attribute?"],
                "A list in order: numbers by value, times as instants, and other text by character.",
            ),
            sort,
        ),
        Filter(
            About::new("min", &["case_sensitive?", "attribute?"], "The item that `sort` puts first."),
            |input, call| extreme(input, call, Ordering::Less),
        ),
        Filter(
            About::new("max", &["case_sensitive?", "attribute?"], "The item that `sort` puts last."),
            |input, call| extreme(input, call, Ordering::Greater),
        ),
        Filter(
            About::new(
                "dictsort",
                &["case_sensitive?", "by?", "reverse?"],
                "A map as `[key, value]` pairs, in the order of its keys, or with `by='value'` of its values.",
            ),
            dictsort,
        ),
        Filter(
            About::new(
                "groupby",
                &["attribute", "default?", "case_sensitive?"],
                "A list as `[value, items]` pairs, one for each value of the attribute.",
            ),
            groupby,
        ),
    ];
    filters.into_iter().for_each(|filter| library.add_reader(filter));
}

/// What a value is sorted by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Null,
    Bool(bool),
    Number(Number),
    Time(jiff::SignedDuration),
    Text(Text),
    List(Vec<Key>),
}

/// Works out the keys of one call of a filter.
struct Sorter {
    filter: &'static str,
    is_case_sensitive: bool,
}

impl Sorter {
    fn of(call: &Call) -> Result<Self> {
        Ok(Self { filter: call.about.name, is_case_sensitive: flag(call, "case_sensitive")? })
    }

    /// A key for any value, for where the order matters less than which values are the same.
    fn plain_key(&self, value: &Value) -> Key {
        match value {
            Value::Null => Key::Null,
            Value::Bool(value) => Key::Bool(*value),
            Value::Number(number) => Key::Number(number.clone()),
            Value::Text(text) if self.is_case_sensitive => Key::Text(text.clone()),
            Value::Text(text) => Key::Text(text.to_lowercase().into()),
            Value::List(items) => Key::List(items.iter().map(|item| self.plain_key(item)).collect()),
            Value::Map(map) => {
                let entry = |(key, value): (&Text, _)| [Key::Text(key.clone()), self.plain_key(value)];
                Key::List(map.iter().flat_map(entry).collect())
            }
            Value::Bytes(bytes) => Key::Text(hex::encode(&**bytes).into()),
        }
    }

    /// The keys of values that must have a true order.
    fn keys(&self, values: &[&Value]) -> Result<Vec<Key>> {
        match values.iter().map(|value| value.as_str()).collect::<Option<Vec<_>>>() {
            Some(texts) if !texts.is_empty() && texts.iter().all(|text| Number::from_text(text.trim()).is_some()) => {
                let message = format!("`{}` would order these numbers as text, with \"10\" before \"9\"", self.filter);
                let hint = "make numbers of them first, with `| map('int')` or `| map('float')`".to_owned();
                return Err(Error::wrong(message).with_hint(hint));
            }
            Some(texts) => {
                let moments: Vec<_> = texts.into_iter().map(Moment::parse).collect();
                let zoned = moments.iter().position(|moment| matches!(moment, Some(Moment::Zoned(_))));
                if zoned.is_some() || moments.iter().all(Option::is_some) {
                    values.iter().try_for_each(|value| value.order(values[zoned.unwrap_or(0)]).map(drop))?;
                    return Ok(moments.iter().flatten().map(|moment| Key::Time(moment.offset())).collect());
                }
            }
            None if values.iter().all(|value| value.as_list().is_some() || value.as_map().is_some()) => {}
            None => values.windows(2).try_for_each(|pair| pair[0].order(pair[1]).map(drop))?,
        }
        Ok(values.iter().map(|value| self.plain_key(value)).collect())
    }
}

fn flag(call: &Call, name: &str) -> Result<bool> {
    Ok(call.read::<Option<bool>>(name)? == Some(true))
}

/// The items of a list, the keys of a map or the characters of a text, each with a key for each attribute.
fn keyed_items(input: &Value, call: &Call) -> Result<Vec<(Vec<Key>, Value)>> {
    let sorter = Sorter::of(call)?;
    let items: Vec<Value> = match input {
        Value::Map(map) => map.keys().cloned().map(Value::from).collect(),
        Value::Text(text) => text.chars().map(|c| c.to_string().into()).collect(),
        other => other.list_for(sorter.filter)?.to_vec(),
    };
    call.spend(items.len())?;
    let attributes = call.read::<Option<String>>("attribute")?;
    let paths: Vec<_> = attributes.as_deref().map_or(vec![None], |all| all.split(',').map(Some).collect());
    let mut rows: Vec<Vec<Key>> = items.iter().map(|_| Vec::with_capacity(paths.len())).collect();
    for path in paths {
        let values = items.iter().enumerate().map(|(at, item)| item.attribute(path, at, sorter.filter));
        let keys = sorter.keys(&values.collect::<Result<Vec<_>>>()?)?;
        rows.iter_mut().zip(keys).for_each(|(row, key)| row.push(key));
    }
    Ok(rows.into_iter().zip(items).collect())
}

/// Items with equal keys stay in their order, in reverse too.
fn in_order<K: Ord>(mut keyed: Vec<(K, Value)>, call: &Call) -> Result<Value> {
    let is_reversed = flag(call, "reverse")?;
    keyed.sort_by(|(a, _), (b, _)| if is_reversed { b.cmp(a) } else { a.cmp(b) });
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}

fn sort(input: &Value, call: &Call) -> Result<Value> {
    in_order(keyed_items(input, call)?, call)
}

fn extreme(input: &Value, call: &Call, wanted: Ordering) -> Result<Value> {
    let keyed = keyed_items(input, call)?.into_iter();
    let best = keyed.reduce(|best, next| if next.0.cmp(&best.0) == wanted { next } else { best });
    best.map(|(_, item)| item).ok_or_else(|| Error::missing(format!("`{}`: the list is empty", call.about.name)))
}

fn dictsort(input: &Value, call: &Call) -> Result<Value> {
    let sorter = Sorter::of(call)?;
    let map = input.as_map().ok_or_else(|| input.unfit("dictsort", "a map"))?;
    call.spend(map.len())?;
    let keys = match call.read::<Option<String>>("by")?.as_deref() {
        None | Some("key") => map.keys().map(|key| sorter.plain_key(&key.clone().into())).collect(),
        Some("value") => sorter.keys(&map.values().collect::<Vec<_>>())?,
        Some(_) => return Err(Error::wrong("the `by` of `dictsort` must be `key` or `value`")),
    };
    let pairs = map.iter().map(|(key, value)| Value::from(vec![key.clone().into(), value.clone()]));
    in_order(keys.into_iter().zip(pairs).collect(), call)
}

fn groupby(input: &Value, call: &Call) -> Result<Value> {
    let sorter = Sorter::of(call)?;
    let attribute = call.read::<String>("attribute")?;
    let items = input.list_for("groupby")?;
    call.spend(items.len())?;
    let mut groups = std::collections::BTreeMap::<Key, (&Value, Vec<Value>)>::new();
    for (at, item) in items.iter().enumerate() {
        let found = item.attribute(Some(&attribute), at, "groupby");
        let value = found.or_else(|error| call.optional("default").ok_or(error))?;
        let (_, members) = groups.entry(sorter.plain_key(value)).or_insert((value, Vec::new()));
        members.push(item.clone());
    }
    Ok(groups.into_values().map(|(value, items)| vec![value.clone(), items.into()]).collect())
}
