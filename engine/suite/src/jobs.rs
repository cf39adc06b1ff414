//! From loaded files to what runs.

use std::collections::HashMap;
use std::sync::Arc;

use jaunt_action::Run;
use jaunt_check::plan::Scenario;
use jaunt_eval::Text;
use jaunt_events::Identity;
use jaunt_runner::Job;
use jaunt_spec::{Diagnostic, Problems, quoted_list};

use crate::checking::{check_envs, check_unique};
use crate::{Files, Selection, Site, Sites};

/// A scenario, or one row of its matrix, that is to run.
#[derive(Clone)]
pub struct Chosen {
    pub scenario: Arc<Scenario>,
    pub row: Option<usize>,
    pub name: Text,
    pub site: Arc<Site>,
}

impl Files {
    /// Selects the scenarios to run and checks them. With any error, nothing may be sent.
    pub fn choose(
        &self,
        selection: &Selection,
        env: Option<&str>,
        sites: &mut Sites,
        problems: &mut Problems,
    ) -> Vec<Chosen> {
        problems.append(self.problems.clone());
        let (mut chosen, mut elsewhere) = (Vec::new(), Vec::new());
        for (file, scenario) in self.scenarios() {
            let instances = selection.instances(scenario);
            let Some(site) = instances.first().and_then(|_| sites.named(&file.project, env, problems)) else {
                problems.append(if instances.is_empty() { Problems::default() } else { file.problems.clone() });
                continue;
            };
            check_envs(scenario, &file.project, problems);
            if !scenario.runs_in(&site.environment.name) {
                let envs = quoted_list(scenario.envs.iter().map(|(name, _)| name.as_str()));
                let why = format!("`{}` runs only in {envs}, not in `{}`", scenario.name, site.environment.name);
                elsewhere.push(Diagnostic::at(scenario.envs[0].1.clone(), why));
                continue;
            }
            problems.append(file.problems.clone());
            scenario.settle(&site.provided, problems);
            chosen.extend(instances.into_iter().map(|(row, name)| Chosen {
                scenario: scenario.clone(),
                row,
                name,
                site: site.clone(),
            }));
        }
        check_unique(chosen.iter().map(|one| (&*one.scenario, one.row)), problems);
        if self.problems.is_empty() {
            selection.check_names(self.scenarios().map(|(_, scenario)| &**scenario), problems);
        }
        let has_nothing = chosen.iter().all(|one| one.scenario.skip.is_some());
        if has_nothing || !selection.only.is_empty() {
            elsewhere.into_iter().for_each(|refusal| _ = problems.push(refusal));
        }
        if has_nothing && problems.errors() == 0 {
            problems.push(self.nothing_to_run(&chosen));
        }
        chosen
    }

    fn nothing_to_run(&self, chosen: &[Chosen]) -> Diagnostic {
        let (found, reasons) = (
            self.scenarios().count(),
            chosen.iter().filter_map(|one| Some(format!("`{}`: {}", one.name, one.scenario.skip.as_ref()?))),
        );
        Diagnostic::new(match (found, chosen.len()) {
            (0, _) => format!("nothing to run: there is no scenario in {}", self.paths),
            (_, 0) => format!(
                "nothing to run: --only, --tag and --skip-tag leave none of the {found} scenario(s) in {}",
                self.paths
            ),
            _ => format!(
                "nothing to run: every selected scenario is skipped ({})",
                reasons.take(5).collect::<Vec<_>>().join("; ")
            ),
        })
    }
}

impl Chosen {
    pub fn identity(&self) -> Identity {
        Identity::new(&self.name, &self.site.environment.name)
    }

    /// Readies each site once, and gives the jobs in order.
    pub fn into_jobs(chosen: Vec<Self>, run: &Arc<Run>) -> Result<Vec<Job>, Diagnostic> {
        let mut ready = HashMap::new();
        let job = |Self { scenario, row, name, site }| {
            let (setting, stage) = match ready.entry(Arc::as_ptr(&site)) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => {
                    let setting = site.setting(run);
                    new.insert((setting.clone(), site.stage(&setting)?))
                }
            };
            Ok(Job { scenario, row, round: None, name, setting: setting.clone(), stage: stage.clone() })
        };
        chosen.into_iter().map(job).collect()
    }
}
