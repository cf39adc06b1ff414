//! `--alert`: one post to the project's webhook for each failed result.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use jaunt_check::Project;
use jaunt_eval::Text;
use jaunt_events::RunResult;
use jaunt_net::{NoAnswer, operator_client};
use jaunt_report::Alert;
use jaunt_report::terminal::print;
use jaunt_report::terminal::text::inert;
use jaunt_spec::Diagnostic;
use jaunt_suite::SelectedScenario;

const TIMEOUT: Duration = Duration::from_secs(15);
const AT_ONCE: usize = 8;

pub struct Alerts {
    by_scenario: HashMap<Text, Arc<Project>>,
    /// For results that belong to no scenario.
    first: Option<Arc<Project>>,
}

impl Alerts {
    /// Fails before anything is sent when a failure would have nowhere to go.
    pub fn of(selected: &[SelectedScenario]) -> Result<Self, Diagnostic> {
        if let Some(one) = selected.iter().find(|one| one.checked_env.project.alert.is_none()) {
            let mut problem = Diagnostic::new(format!("--alert needs `[alert]` in the jaunt.toml of `{}`", one.name));
            problem.hint("its `webhook_env` names the variable that holds the webhook's URL".to_owned());
            return Err(problem);
        }
        let by_scenario = selected.iter().map(|one| (one.name.clone(), one.checked_env.project.clone())).collect();
        Ok(Self { by_scenario, first: selected.first().map(|one| one.checked_env.project.clone()) })
    }

    pub async fn send(&self, results: &[RunResult]) {
        let posts = results.iter().filter(|result| !result.ok).filter_map(|result| {
            let project = self.by_scenario.get(result.scenario.as_str()).or(self.first.as_ref())?;
            project.alert.as_ref().map(|(variable, prefix)| post(result, variable, prefix))
        });
        futures_util::stream::iter(posts)
            .buffered(AT_ONCE)
            .for_each(async |line| print(&format!("{}\n", inert(&line))))
            .await;
    }
}

/// Says how it went, in words that hold no part of the URL.
async fn post(result: &RunResult, variable: &str, prefix: &str) -> String {
    let name = &result.name;
    let Some(given) = std::env::var(variable).ok().filter(|url| !url.trim().is_empty()) else {
        return format!("alert skipped for {name}: {variable} is not set");
    };
    let url = url::Url::parse(given.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let Some(url) = url else { return format!("alert failed for {name}: {variable} is not an http or https URL") };
    let (Ok(client), Ok(body)) = (operator_client(&url), serde_json::to_vec(&Alert::of(result, prefix))) else {
        return format!("alert failed for {name}: the proxy or certificate settings cannot be used");
    };
    match tokio::time::timeout(TIMEOUT, client.post(url).header("content-type", "application/json").body(body).send())
        .await
    {
        Ok(Ok(answer)) if answer.status().is_success() => format!("alert sent for {name}"),
        Ok(Ok(answer)) => format!("alert failed with HTTP {} for {name}", answer.status().as_u16()),
        Ok(Err(error)) => format!("alert failed for {name}: no answer ({})", NoAnswer::of_operator(error).kind.name()),
        Err(_) => format!("alert failed for {name}: no answer (timeout)"),
    }
}
