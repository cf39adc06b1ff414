//! From loaded files to what `jaunt serve` serves.

use std::sync::Arc;

use jaunt_check::Environment;
use jaunt_spec::{Diagnostic, Problems};

use crate::{CheckedEnvironment, CheckedEnvironments, Content, Files};

impl Files {
    /// A site whose mocks are these files, for `jaunt serve`. Its variables are those of `env`, or else of the
    /// first environment that lists the mocks, so that by default a mock never runs with production's `allow`.
    pub fn serving(
        &self,
        env: Option<&str>,
        checked_envs: &mut CheckedEnvironments,
        problems: &mut Problems,
    ) -> Option<Arc<CheckedEnvironment>> {
        problems.append(self.problems.clone());
        let mocks = self
            .files
            .iter()
            .filter_map(|file| if let Content::Mock(mock) = &file.content { Some((file, mock)) } else { None });
        let Some((first, _)) = mocks.clone().next() else {
            if problems.is_empty() {
                problems.push(Diagnostic::new(format!("nothing to serve: there is no mock in {}", self.paths)));
            }
            return None;
        };
        let lists_it = |environment: &&Arc<Environment>| environment.mocks.iter().any(|(path, _)| *path == first.path);
        let base = match env {
            Some(_) => Some(first.project.environment(env).map_err(|problem| _ = problems.push(problem)).ok()?),
            None => {
                first.project.environment(None).into_iter().chain(first.project.environments.values()).find(lists_it)
            }
        };
        let mut environment = base.map(|base| (**base).clone()).unwrap_or_default();
        environment.mocks = mocks.map(|(file, mock)| (file.path.clone(), mock.place.clone())).collect();
        environment.setup = None;
        environment.teardown = None;
        Some(checked_envs.of(&first.project, &environment.into(), problems))
    }
}
