//! `--shard I/N`: every machine works out the same division, and keeps its own part.

use std::collections::HashMap;
use std::str::FromStr;

use jaunt_events::RunResult;
use jaunt_suite::SelectedScenario;
use sha2::{Digest, Sha256};

const MOST_SHARDS: usize = 10_000;

#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub of: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, of)| Some((index.trim().parse().ok()?, of.trim().parse().ok()?)));
        match numbers.ok_or("write it as I/N, such as 2/4")? {
            (_, of) if of > MOST_SHARDS => Err(format!("there can be {MOST_SHARDS} shards at most")),
            (index, of) if (1..=of).contains(&index) => Ok(Self { index, of }),
            _ => Err("shards count from 1 to N; add 1 to an index that starts at 0".into()),
        }
    }
}

impl Shard {
    /// Keeps this shard's scenarios, and gives a digest of the whole division. `earlier` results balance it by time.
    pub fn keep(self, selected: &mut Vec<SelectedScenario>, earlier: &[RunResult]) -> String {
        let mut times: HashMap<String, u64> = HashMap::new();
        for result in earlier {
            times.entry(result.identity().scenario).and_modify(|ms| *ms = result.ms().max(*ms)).or_insert(result.ms());
        }
        let usual = times.values().sum::<u64>().checked_div(times.len() as u64).unwrap_or(0);
        // One is added so that scenarios that take no time are spread too.
        let weight = |group: &[&SelectedScenario]| {
            group.iter().map(|one| times.get(&one.identity().scenario).unwrap_or(&usual) + 1).sum::<u64>()
        };
        let mut groups = by_locks(selected);
        groups.sort_by_cached_key(|group| (std::cmp::Reverse(weight(group)), group[0].name.clone()));
        let mut loads = vec![0; self.of];
        let mut digest = Sha256::new();
        let mut own = std::collections::HashSet::new();
        for group in &groups {
            let lightest = (0..self.of).min_by_key(|shard| loads[*shard]).unwrap_or(0);
            loads[lightest] += weight(group);
            for one in group {
                digest.update(format!("{lightest} {} {}\n", one.checked_env.environment.name, one.name));
                own.extend((lightest + 1 == self.index).then(|| one.name.clone()));
            }
        }
        selected.retain(|one| own.contains(&one.name));
        hex::encode(&digest.finalize()[..8])
    }
}

/// A lock holds on one machine only, so scenarios that share one, even through a third, stay together.
fn by_locks(selected: &[SelectedScenario]) -> Vec<Vec<&SelectedScenario>> {
    let (locking, free): (Vec<_>, Vec<_>) = selected.iter().partition(|one| !one.scenario.locks.is_empty());
    let mut groups: Vec<Vec<&SelectedScenario>> = Vec::new();
    for one in locking {
        let shares =
            |other: &&SelectedScenario| other.scenario.locks.iter().any(|lock| one.scenario.locks.contains(lock));
        let joined = groups.extract_if(.., |group| group.iter().any(shares)).flatten().chain([one]).collect();
        groups.push(joined);
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|one| &one.name));
    groups.extend(free.into_iter().map(|one| vec![one]));
    groups
}
