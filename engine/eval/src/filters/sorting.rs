//! The filters that put a list in order.

use std::cmp::Ordering;

use crate::values::sort_key::{Key, Sorter};
use crate::{About, Call, Error, Filter, Library, Result, Value};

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

fn sorter(call: &Call) -> Result<Sorter> {
    Ok(Sorter { filter: call.about.name, is_case_sensitive: flag(call, "case_sensitive")? })
}

fn flag(call: &Call, name: &str) -> Result<bool> {
    Ok(call.read::<Option<bool>>(name)? == Some(true))
}

/// The items of a list, the keys of a map or the characters of a text, each with a key for each attribute.
fn keyed_items(input: &Value, call: &Call) -> Result<Vec<(Vec<Key>, Value)>> {
    let sorter = sorter(call)?;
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
    let sorter = sorter(call)?;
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
    let sorter = sorter(call)?;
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
