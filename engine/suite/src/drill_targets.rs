//! Finds each drill's scenario and mocks, and checks the drill against them.

use std::sync::Arc;

use jaunt_check::BUILT_IN;
use jaunt_check::plan::Scenario;
use jaunt_eval::{Library, Template, Text};
use jaunt_mock::Fault;
use jaunt_spec::{Problems, did_you_mean, display_path, quoted_list};

use crate::{CheckedEnvironment, CheckedEnvironments, Content, Drill, File, Files, SelectedScenario};

/// A drill with the scenario that it names.
pub struct TargetedDrill {
    pub drill: Arc<Drill>,
    pub target: SelectedScenario,
}

impl Files {
    /// Checks each drill against its scenario and that scenario's mocks. A scenario that is not among these
    /// files is looked for in the drill's project.
    pub fn resolve_drills(
        &self,
        env: Option<&str>,
        checked_envs: &mut CheckedEnvironments,
        problems: &mut Problems,
    ) -> Vec<TargetedDrill> {
        let mut targeted = Vec::<TargetedDrill>::new();
        let mut checked = Vec::new();
        let engine = checked_envs.engine;
        let mut around: Vec<(&std::path::Path, Files)> = Vec::new();
        for file in &self.files {
            let Content::Drills(drills) = &file.content else { continue };
            problems.append(file.problems.clone());
            let home = if file.project.source.is_some() {
                &file.project.dir
            } else {
                file.path.parent().unwrap_or(&file.path)
            };
            for drill in drills {
                if self.find(drill, file).is_none() && around.iter().all(|(loaded, _)| *loaded != home) {
                    around.push((home, engine.load(&[home.into()])));
                }
                let all = || {
                    std::iter::once(self)
                        .chain(around.iter().filter(|(loaded, _)| *loaded == home).map(|(_, files)| files))
                };
                let Some((owner, scenario, row)) = all().find_map(|files| files.find(drill, file)) else {
                    let known = all().flat_map(Files::scenarios).map(|(_, scenario)| scenario.name.as_str());
                    let message = format!("there is no scenario `{}` in {}", drill.scenario.0, display_path(home));
                    problems.error(drill.scenario.1.clone(), message).hint(did_you_mean(&drill.scenario.0, known));
                    continue;
                };
                let Some(checked_env) = stand_in_site(drill, owner, scenario, env, checked_envs, problems) else {
                    continue;
                };
                if !checked.contains(&Arc::as_ptr(scenario)) {
                    checked.push(Arc::as_ptr(scenario));
                    problems.append(owner.problems.clone());
                    let mut outer_scope = checked_env.outer_scope.clone();
                    outer_scope.variables.extend(drill.vars.iter().flat_map(Template::keys));
                    scenario.check_against(&outer_scope, problems);
                }
                if let Some(first) = targeted.iter().find(|earlier| earlier.drill.name.0 == drill.name.0) {
                    let message = format!("two drills are named `{}`", drill.name.0);
                    problems
                        .error(drill.name.1.clone(), message)
                        .hint(format!("the other is at {}", first.drill.name.1));
                }
                drill.check(scenario, row, &checked_env, &engine.checker.library, problems);
                targeted.push(TargetedDrill {
                    drill: drill.clone(),
                    target: SelectedScenario {
                        scenario: scenario.clone(),
                        row,
                        name: drill.scenario.0.clone(),
                        checked_env,
                    },
                });
            }
        }
        targeted
    }

    fn find(&self, drill: &Drill, beside: &File) -> Option<(&File, &Arc<Scenario>, Option<usize>)> {
        let instances = self.scenarios().flat_map(|(file, scenario)| {
            scenario.instances().into_iter().map(move |(row, name)| (file, scenario, row, name))
        });
        let named = instances
            .filter(|(.., name)| *name == drill.scenario.0)
            .map(|(file, scenario, row, _)| (file, scenario, row));
        named.min_by_key(|(file, ..)| !Arc::ptr_eq(&file.project, &beside.project))
    }
}

/// A drill breaks things on purpose, so it runs only beside mocks.
fn stand_in_site(
    drill: &Drill,
    owner: &File,
    scenario: &Scenario,
    env: Option<&str>,
    checked_envs: &mut CheckedEnvironments,
    problems: &mut Problems,
) -> Option<Arc<CheckedEnvironment>> {
    let will_do = |environment: &&Arc<jaunt_check::Environment>| {
        !environment.mocks.is_empty() && scenario.runs_in(&environment.name)
    };
    let others = owner.project.environments.values().filter(|_| env.is_none());
    if let Some(environment) = owner.project.environment(env).into_iter().chain(others).find(will_do) {
        return Some(checked_envs.of(&owner.project, environment, problems));
    }
    let checked_env = checked_envs.named(&owner.project, env, problems)?;
    let message = format!(
        "a drill needs an environment with mocks that `{}` runs in, and `{}` is not one",
        scenario.name, checked_env.environment.name
    );
    problems.error(drill.scenario.1.clone(), message);
    None
}

impl Drill {
    fn check(
        &self,
        scenario: &Scenario,
        row: Option<usize>,
        checked_env: &CheckedEnvironment,
        library: &Library,
        problems: &mut Problems,
    ) {
        let is_known = |name: &Text| {
            checked_env.outer_scope.variables.contains(name) || BUILT_IN.iter().any(|(built_in, _)| built_in == name)
        };
        for used in self.uses.iter().filter(|used| !used.read.guarded && !is_known(used.read.root())) {
            problems.error(
                used.place.narrowed(used.read.root()),
                format!("`{}` is not one of the project's variables", used.read.root()),
            );
        }
        let reports: Vec<_> = scenario.report_names(row).map(|(name, _)| name).collect();
        if let Some((name, place)) = self
            .report
            .as_ref()
            .filter(|(name, _)| !reports.contains(name) && reports.len() == scenario.requirements.reports.len())
        {
            problems
                .error(place.clone(), format!("`{}` has no report `{name}`", scenario.name))
                .hint(did_you_mean(name, reports.iter().map(Text::as_str)));
        }
        for written in &self.faults {
            let Some(fault) = written.as_constant().map(|value| Fault::read(value, None, library)) else { continue };
            if let Err(error) = fault.and_then(|fault| checked_env.check_fault(&fault)) {
                problems.push(error.at(&written.place).into());
            }
        }
    }
}

impl CheckedEnvironment {
    /// A fault that could never strike would make its drill fail for no reason that shows.
    pub fn check_fault(&self, fault: &Fault) -> jaunt_eval::Result<()> {
        let names = || self.mocks.iter().map(|mock| mock.name.as_str());
        let listing = || format!("there is {}", quoted_list(names()));
        let wrong = |message: String, hint| Err(jaunt_eval::Error::wrong(message).with_hint(hint));
        match fault.mock.as_ref().map(|name| (name, self.mocks.iter().find(|mock| mock.name == *name))) {
            None => wrong("a drill's fault names its `mock`".into(), Some(listing())),
            Some((name, None)) => {
                wrong(format!("there is no mock `{name}`"), did_you_mean(name, names()).or_else(|| Some(listing())))
            }
            Some((name, Some(mock))) if !mock.has_route(&fault.route) => {
                wrong(format!("the mock `{name}` has no route for `{}`", fault.route), None)
            }
            Some(_) => Ok(()),
        }
    }
}
