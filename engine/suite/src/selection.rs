//! `--only`, `--tag` and `--skip-tag`.

use std::collections::BTreeSet;

use jaunt_check::plan::Scenario;
use jaunt_eval::Text;
use jaunt_spec::{Diagnostic, Problems, did_you_mean};

use crate::Files;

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
                    || scenario.may_lack_row(wanted)
                    || scenario.report_names(*row).any(|(report, _)| report == wanted)
            };
            (self.only.is_empty() || self.only.iter().any(is_named))
                && (self.tags.is_empty() || has_any(&self.tags))
                && !has_any(&self.skip_tags)
        });
        instances
    }

    /// A name in `--only` that selects nothing would let a run pass without it.
    pub fn check_names(&self, files: &Files, problems: &mut Problems) {
        if self.only.is_empty() {
            return;
        }
        let known = files.selectable_names();
        let may_be_a_row = |wanted: &str| files.scenarios().any(|(_, scenario)| scenario.may_lack_row(wanted));
        for wanted in self.only.iter().filter(|wanted| !known.contains(wanted.as_str()) && !may_be_a_row(wanted)) {
            let hint = did_you_mean(wanted, known.iter().map(Text::as_str))
                .unwrap_or_else(|| "`jaunt list` shows the names".into());
            problems
                .push(Diagnostic::new(format!("--only names `{wanted}`, and there is no such scenario")))
                .hint(hint);
        }
    }
}

impl Files {
    /// What `--only` may name: each scenario, each row of a matrix, and each report that is written out.
    pub fn selectable_names(&self) -> BTreeSet<Text> {
        let mut known = BTreeSet::new();
        for (_, scenario) in self.scenarios() {
            known.insert(scenario.name.clone());
            for (row, name) in scenario.instances() {
                known.extend(scenario.report_names(row).map(|(report, _)| report).chain([name]));
            }
        }
        known
    }
}

/// The names in comma-separated lists. A name may have commas of its own, so the longest known one is taken first.
pub fn split_names(lists: &[String], known: &BTreeSet<Text>) -> Vec<String> {
    let longest = known.iter().map(|name| name.len()).max().unwrap_or(0);
    let mut names = Vec::new();
    for list in lists {
        let mut rest = Some(list.as_str());
        while let Some(text) = rest.map(str::trim_start) {
            let ends = || text.match_indices(',').map(|(at, _)| at).chain([text.len()]);
            let name_to = |end: &usize| text[..*end].trim_end();
            let possible = ends().take_while(|end| name_to(end).len() <= longest);
            let known_end = possible.filter(|end| known.contains(name_to(end))).last();
            // An unknown row's name is kept whole for the error.
            let is_closed = |end: &usize| !name_to(end).contains('[') || name_to(end).ends_with(']');
            let end = known_end.or_else(|| ends().find(is_closed)).unwrap_or(text.len());
            names.push(name_to(&end).to_owned());
            rest = text.get(end + 1..);
        }
    }
    names
}
