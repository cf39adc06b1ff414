//! The results of a scenario's `report` steps.

use std::sync::{Arc, Mutex};

use jaunt_action::locked;
use jaunt_eval::{Template, Value};
use jaunt_events::Status;

use super::{ResultBuilder, StepRow};

#[derive(Default)]
pub struct Reports {
    /// The name of every `report` that the scenario can reach, as it is written.
    pub written: Vec<Arc<Template>>,
    /// Those that have begun, each with its written name.
    pub opened: Mutex<Vec<(Arc<Template>, Arc<ResultBuilder>)>>,
}

impl Reports {
    pub fn any_failed(&self) -> bool {
        locked(&self.opened).iter().any(|(_, result_builder)| locked(&result_builder.rows).iter().any(|row| !row.ok))
    }

    /// As `run.reports` gives them. One that has not begun is listed only if its name is written out.
    pub fn to_value(&self) -> Value {
        let (mut listed, mut rows): (Vec<_>, Vec<_>) = locked(&self.opened)
            .iter()
            .map(|(written, result_builder)| (written.clone(), summary(result_builder)))
            .unzip();
        for written in &self.written {
            if let Some(name) = written.as_constant().and_then(Value::as_str)
                && !listed.iter().any(|other| Arc::ptr_eq(other, written))
            {
                listed.push(written.clone());
                rows.push(StepRow { name: name.into(), status: Status::NotReached, ..StepRow::default() });
            }
        }
        rows.iter().map(StepRow::to_value).collect()
    }
}

fn summary(result_builder: &ResultBuilder) -> StepRow {
    let skipped = locked(&result_builder.details).skipped.clone();
    let rows = locked(&result_builder.rows);
    let (status, detail) = match (rows.iter().find(|row| !row.ok), skipped) {
        (Some(failed), _) => (failed.status, failed.detail.clone()),
        (None, Some(reason)) => (Status::Skipped, reason.to_string()),
        (None, None) if rows.iter().any(|row| row.has_run) => (Status::Pass, String::new()),
        (None, None) => (Status::NotReached, String::new()),
    };
    StepRow {
        name: result_builder.name.clone(),
        status,
        detail,
        ms: rows.iter().map(|row| row.ms).sum(),
        ..StepRow::default()
    }
}
