//! What in an old version became what in a new one.

use std::collections::{BTreeMap, BTreeSet};

use crate::outline::Step;

pub fn paired<'m, K: Ord, V>(
    old: &'m BTreeMap<K, V>,
    new: &'m BTreeMap<K, V>,
) -> impl Iterator<Item = (&'m K, Option<&'m V>, Option<&'m V>)> {
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().map(|key| (key, old.get(key), new.get(key)))
}

/// For each old step, the new one that it became: the most alike of those that are still free.
pub fn successors(old: &[&Step], new: &[&Step]) -> Vec<Option<usize>> {
    let likenesses: [fn(&Step) -> Option<String>; 4] = [
        |step| Some(format!("{} {} {:?} {:?}", step.label(), step.summary, step.checks, step.keys)),
        |step| Some(step.label()),
        |step| Some(format!("{} {}", step.is_cleanup, step.name.as_ref()?)),
        |step| Some(format!("{} {}", step.is_cleanup, step.summary)),
    ];
    let mut became = vec![None; old.len()];
    for likeness in likenesses {
        let taken: BTreeSet<_> = became.iter().flatten().copied().collect();
        let mut free: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, step) in new.iter().enumerate().rev().filter(|(at, _)| !taken.contains(at)) {
            if let Some(key) = likeness(step) {
                free.entry(key).or_default().push(at);
            }
        }
        for (successor, step) in became.iter_mut().zip(old).filter(|(successor, _)| successor.is_none()) {
            *successor = likeness(step).and_then(|key| free.get_mut(&key)?.pop());
        }
    }
    became
}
