//! `--only`, `--tag` and `--skip-tag`.

use jaunt_check::plan::Scenario;
use jaunt_eval::Text;
use jaunt_spec::{Diagnostic, Problems, did_you_mean};

#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
}

impl Selection {
    /// The scenario's instances that are selected. A `report` is selected by running its scenario.
    pub fn instances(&self, scenario: &Scenario) -> Vec<(Option<usize>, Text)> {
        let has_any = |tags: &[String]| tags.iter().any(|tag| scenario.tags.iter().any(|own| own == tag));
        let mut instances = scenario.instances();
        instances.retain(|(row, name)| {
            let is_named = |wanted: &String| {
                scenario.name == wanted
                    || name == wanted
                    || scenario.report_names(*row).any(|(report, _)| report == wanted)
            };
            (self.only.is_empty() || self.only.iter().any(is_named))
                && (self.tags.is_empty() || has_any(&self.tags))
                && !has_any(&self.skip_tags)
        });
        instances
    }

    /// A name in `--only` that selects nothing would let a run pass without it.
    pub fn check_names<'s>(&self, scenarios: impl Iterator<Item = &'s Scenario>, problems: &mut Problems) {
        if self.only.is_empty() {
            return;
        }
        let mut known = Vec::new();
        for scenario in scenarios {
            known.push(scenario.name.clone());
            for (row, name) in scenario.instances() {
                known.extend(scenario.report_names(row).map(|(report, _)| report).chain([name]));
            }
        }
        for wanted in self.only.iter().filter(|wanted| known.iter().all(|name| name != *wanted)) {
            let hint = did_you_mean(wanted, known.iter().map(Text::as_str))
                .unwrap_or_else(|| "`jaunt list` shows the names".into());
            problems
                .push(Diagnostic::new(format!("--only names `{wanted}`, and there is no such scenario")))
                .hint(hint);
        }
    }
}
