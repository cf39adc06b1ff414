//! `includes`: a deep subset, in which each wanted item of a list needs an item of its own.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::Value;

/// Up to this many wanted items, trying every item is quicker than indexing them.
const FEW: usize = 16;

pub fn includes(actual: &Value, part: &Value) -> bool {
    match (actual, part) {
        (Value::Map(map), Value::Map(part)) => {
            part.iter().all(|(key, part)| map.get(key).is_some_and(|value| includes(value, part)))
        }
        (Value::List(items), Value::List(parts)) => {
            parts.len() <= items.len() && Search::new(items, parts).gives_each_an_item()
        }
        _ => actual == part,
    }
}

/// The first of `parts` that no item includes.
pub fn first_absent<'v>(items: &'v [Value], parts: &'v [Value]) -> Option<&'v Value> {
    let search = Search::new(items, parts);
    let is_absent = |part: &&Value| !search.candidates(part).iter().any(|at| includes(&items[*at], part));
    search.parts.iter().map(|(part, _)| *part).find(is_absent)
}

struct Search<'v> {
    items: &'v [Value],
    /// Each different part, and how often it is wanted.
    parts: Vec<(&'v Value, usize)>,
    /// The items that hold each of the parts' leaves. An item can include a part only if it holds all of them.
    holders: HashMap<u64, Vec<usize>>,
    every_item: Vec<usize>,
}

impl<'v> Search<'v> {
    fn new(items: &'v [Value], wanted: &'v [Value]) -> Self {
        let mut parts = Vec::new();
        let mut places = HashMap::default();
        for part in wanted {
            let at = *places.entry(part).or_insert(parts.len());
            match parts.get_mut(at) {
                Some((_, count)) => *count += 1,
                None => parts.push((part, 1)),
            }
        }
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
        if parts.len() > FEW {
            for (part, _) in &parts {
                each_leaf(part, 0, &mut |leaf| {
                    holders.entry(leaf).or_default();
                });
            }
            for (at, item) in items.iter().enumerate() {
                each_leaf(item, 0, &mut |leaf| {
                    if let Some(holders) = holders.get_mut(&leaf).filter(|holders| holders.last() != Some(&at)) {
                        holders.push(at);
                    }
                });
            }
        }
        Self { items, parts, holders, every_item: (0..items.len()).collect() }
    }

    /// The items that hold the part's rarest leaf.
    fn candidates(&self, part: &Value) -> &[usize] {
        let mut fewest = &self.every_item;
        each_leaf(part, 0, &mut |leaf| {
            fewest = self.holders.get(&leaf).filter(|holders| holders.len() < fewest.len()).unwrap_or(fewest);
        });
        fewest
    }

    /// A bipartite matching: a part that finds no free item takes one from a part that can move to another.
    fn gives_each_an_item(&self) -> bool {
        let candidates: Vec<_> = self.parts.iter().map(|(part, _)| self.candidates(part)).collect();
        let fits = |part: usize, item: usize| includes(&self.items[item], self.parts[part].0);
        let mut owners: Vec<Option<usize>> = vec![None; self.items.len()];
        // An item that has an owner always keeps one, so no part looks twice for a free item in one place.
        let mut unseen: Vec<_> = candidates.iter().map(|items| items.iter().copied()).collect();
        let mut seat = |first: usize| {
            // Each part that could move, with the item that it would leave and the part that would take it.
            let mut has_remainder = HashMap::<usize, (usize, usize)>::default();
            let mut waiting = VecDeque::new();
            let mut next = Some(first);
            while let Some(part) = next {
                if let Some(free) = unseen[part].find(|item| owners[*item].is_none() && fits(part, *item)) {
                    let moves = std::iter::successors(Some((free, part)), |(_, part)| has_remainder.get(part).copied());
                    moves.for_each(|(item, part)| owners[item] = Some(part));
                    return true;
                }
                for &item in candidates[part] {
                    let other = owners[item].filter(|owner| *owner != first && !has_remainder.contains_key(owner));
                    if let Some(owner) = other.filter(|_| fits(part, item)) {
                        has_remainder.insert(owner, (item, part));
                        waiting.push_back(owner);
                    }
                }
                next = waiting.pop_front();
            }
            false
        };
        self.parts.iter().enumerate().all(|(part, (_, count))| (0..*count).all(|_| seat(part)))
    }
}

/// Visits a hash of each scalar with the keys that lead to it. Their case is left out, as headers ignore it.
fn each_leaf(value: &Value, path: u64, visit: &mut impl FnMut(u64)) {
    match value {
        Value::List(items) => items.iter().for_each(|item| each_leaf(item, path, visit)),
        Value::Map(map) => {
            for (key, value) in map.iter() {
                let mut longer = FixedState::with_seed(path).build_hasher();
                key.bytes().for_each(|byte| longer.write_u8(byte.to_ascii_lowercase()));
                each_leaf(value, longer.finish(), visit);
            }
        }
        scalar => visit(FixedState::with_seed(path).hash_one(scalar)),
    }
}
