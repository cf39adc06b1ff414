//! `--last-failed`: which scenarios to run again, and the failures that still stand afterwards.

use std::collections::HashSet;
use std::path::Path;

use jaunt_check::{SETUP, TEARDOWN};
use jaunt_events::Identity;
use jaunt_report::stored::{self, OwnResult};
use jaunt_spec::Diagnostic;
use jaunt_suite::SelectedScenario;

/// A message names this many failures at most.
const MOST_NAMED: usize = 10;

/// Keeps the scenarios that have a failure in their present environment.
pub fn narrow(selected: &mut Vec<SelectedScenario>, dir: &Path) -> Result<(), Diagnostic> {
    let failures = stored::failures(dir).map_err(|error| Diagnostic::new(error.to_string()))?;
    let of_environments = [SETUP, TEARDOWN].map(Identity::digest);
    // A failure is filed under its scenario's digest, and that of any `setup`, or any `teardown`, under one digest.
    let owner = |identity: &Identity| {
        identity.matrix.clone().filter(|name| of_environments.contains(name)).unwrap_or(identity.scenario.clone())
    };
    // No scenario runs after a failed `setup`, and a `teardown` may have failed over any of them.
    let owners = |one: &SelectedScenario| {
        let own = owner(&one.identity());
        std::iter::once(own)
            .chain(one.checked_env.environment.flows().map(|(key, _)| Identity::digest(key)))
            .collect::<Vec<_>>()
    };
    let selected_owners: HashSet<_> = selected.iter().flat_map(owners).collect();
    let identities = failures.iter().map(|own| own.result.identity());
    let failed: HashSet<_> = identities.map(|identity| (owner(&identity), identity.env)).collect();
    selected.retain(|one| owners(one).into_iter().any(|owner| failed.contains(&(owner, one.identity().env))));
    if !selected.is_empty() {
        return Ok(());
    }
    Err(match failures.iter().find(|own| selected_owners.contains(&owner(&own.result.identity()))) {
        Some(OwnResult { result, .. }) => Diagnostic {
            hint: Some(format!("run it again with `--env {}`", result.env)),
            ..Diagnostic::new(format!(
                "`{}` failed in the environment `{}`, and --last-failed reruns it in no other",
                result.name, result.env
            ))
        },
        None => Diagnostic {
            hint: (!failures.is_empty()).then(|| format!("other failures stand: {}", listed(&failures, dir))),
            ..Diagnostic::new(format!("nothing to run: no selected scenario has a failed result in {}", dir.display()))
        },
    })
}

/// Fails while the folder holds a failure, such as one that was not selected or is another environment's.
pub fn check_none_stands(dir: &Path) -> Result<(), Diagnostic> {
    let failures = stored::failures(dir).map_err(|error| Diagnostic::new(error.to_string()))?;
    if failures.is_empty() {
        return Ok(());
    }
    Err(Diagnostic {
        hint: Some("run each again in its environment, or delete its file if its scenario is gone".into()),
        ..Diagnostic::new(format!("what ran has passed, but other failures stand: {}", listed(&failures, dir)))
    })
}

fn listed(failures: &[OwnResult], dir: &Path) -> String {
    let describe = |OwnResult { file, result }: &OwnResult| {
        format!("`{}` in `{}` ({})", result.name, result.env, dir.join(file).display())
    };
    let mut named: Vec<_> = failures.iter().take(MOST_NAMED).map(describe).collect();
    if failures.len() > MOST_NAMED {
        named.push(format!("and {} more", failures.len() - MOST_NAMED));
    }
    named.join(", ")
}
