//! Whose earlier results a run replaces.

use std::collections::HashSet;

use jaunt_events::Identity;

/// Scenarios, each in an environment. A matrix's bare name stands for all of its rows, those that it has lost too.
#[derive(Default)]
pub struct Scope {
    scenarios: HashSet<String>,
    /// The digests of each scenario and its environment.
    in_envs: HashSet<(String, String)>,
}

impl Scope {
    pub fn add(&mut self, scenario: &str, env: &str) {
        let scenario = Identity::digest(scenario);
        self.in_envs.insert((scenario.clone(), Identity::digest(env)));
        self.scenarios.insert(scenario);
    }

    pub fn has(&self, identity: &Identity) -> bool {
        names(identity).any(|name| self.in_envs.contains(&(name.clone(), identity.env.clone())))
    }

    pub fn has_in_any_env(&self, identity: &Identity) -> bool {
        names(identity).any(|name| self.scenarios.contains(name))
    }
}

fn names(identity: &Identity) -> impl Iterator<Item = &String> {
    std::iter::once(&identity.scenario).chain(&identity.matrix)
}
