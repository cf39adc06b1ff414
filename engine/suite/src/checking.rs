//! Checks loaded files against their environments, and against each other.

use std::collections::HashMap;
use std::sync::Arc;

use jaunt_check::plan::Scenario;
use jaunt_check::{OuterScope, Project};
use jaunt_eval::Text;
use jaunt_spec::{Diagnostic, Place, Problems, did_you_mean, quoted_list};

use crate::{CheckedEnvironment, CheckedEnvironments, Content, File, Files};

impl Files {
    /// Checks every file, used or not. Without `env`, every environment is checked, and a scenario in the default
    /// one, or else in each that it runs in.
    pub fn check(&self, env: Option<&str>, checked_envs: &mut CheckedEnvironments, problems: &mut Problems) {
        problems.append(self.problems.clone());
        for file in &self.files {
            problems.append(file.problems.clone());
            let all: Vec<_> = match env {
                Some(_) => checked_envs.named(&file.project, env, problems).into_iter().collect(),
                None => file
                    .project
                    .environments
                    .values()
                    .map(|environment| checked_envs.of(&file.project, environment, problems))
                    .collect(),
            };
            check_file(file, &all, env, problems);
        }
        self.resolve_drills(None, checked_envs, problems);
        let in_default = |(file, scenario): &(&File, &Arc<Scenario>)| {
            scenario.envs.is_empty()
                || file.project.environment(env).is_ok_and(|selected| scenario.runs_in(&selected.name))
        };
        let together = self.scenarios().filter(in_default);
        check_unique(
            together.flat_map(|(_, scenario)| scenario.instances().into_iter().map(|(row, _)| (&**scenario, row))),
            problems,
        );
        if problems.is_empty() && self.files.iter().all(|file| matches!(file.content, Content::Data)) {
            problems.push(Diagnostic::new(format!(
                "nothing to check: there is no scenario, flow, mock or drill in {}",
                self.paths
            )));
        }
    }
}

fn check_file(file: &File, checked_envs: &[Arc<CheckedEnvironment>], env: Option<&str>, problems: &mut Problems) {
    // A flow or a mock on its own may be meant for any one of the environments.
    let anywhere = || {
        let mut outer_scope = OuterScope::default();
        for checked_env in checked_envs {
            outer_scope.variables.extend(checked_env.outer_scope.variables.iter().cloned());
            outer_scope.secrets.extend(checked_env.outer_scope.secrets.iter().cloned());
            outer_scope.services.extend(checked_env.outer_scope.services.iter().cloned());
            outer_scope.mocks.extend(checked_env.outer_scope.mocks.iter().cloned());
        }
        // One that lies outside any project gets its variables from the projects that use it, and is checked with them.
        OuterScope { is_open: file.project.source.is_none(), ..outer_scope }
    };
    match &file.content {
        Content::Scenario(scenario) => {
            check_envs(scenario, &file.project, problems);
            let default = file.project.environment(env).ok().filter(|default| scenario.runs_in(&default.name));
            let is_meant = |checked_env: &&Arc<CheckedEnvironment>| {
                default.map_or(scenario.runs_in(&checked_env.environment.name), |default| {
                    Arc::ptr_eq(default, &checked_env.environment)
                })
            };
            checked_envs
                .iter()
                .filter(is_meant)
                .for_each(|checked_env| scenario.check_against(&checked_env.outer_scope, problems));
        }
        Content::Flow(flow) => {
            problems.append(flow.problems.clone());
            let mut outer_scope = anywhere();
            outer_scope.variables.extend(jaunt_mock::GIVEN.map(Text::from));
            flow.requirements.check_against(&outer_scope, problems);
        }
        Content::Mock(mock) => mock.check_against(&anywhere(), problems),
        Content::Drills(_) | Content::Project | Content::Data => {}
    }
}

/// A slip in `envs` would keep the scenario from ever running.
pub fn check_envs(scenario: &Scenario, project: &Project, problems: &mut Problems) {
    let known = || project.environments.keys().map(Text::as_str);
    for (name, place) in
        scenario.envs.iter().filter(|(name, _)| project.problems.is_empty() && !project.environments.contains_key(name))
    {
        let hint = did_you_mean(name, known()).unwrap_or_else(|| format!("there is {}", quoted_list(known())));
        problems.error(place.clone(), format!("the project has no environment `{name}`")).hint(hint);
    }
}

pub fn check_unique<'s>(instances: impl Iterator<Item = (&'s Scenario, Option<usize>)>, problems: &mut Problems) {
    let mut first: HashMap<Text, &Place> = HashMap::new();
    for (scenario, row) in instances.filter(|(scenario, _)| !scenario.name.is_empty()) {
        for (name, place) in
            [(scenario.in_row(&scenario.name, row), &scenario.place)].into_iter().chain(scenario.report_names(row))
        {
            if let Some(other) = first.insert(name.clone(), place) {
                let hint = match other.to_string() == place.to_string() {
                    true => "two scenarios use this flow; let an input give the name".to_owned(),
                    false => format!("the other is at {other}"),
                };
                problems
                    .error(place.clone(), format!("two results are named `{name}`, and one would replace the other"))
                    .hint(hint);
            }
        }
    }
}
