//! What the project's services and defaults add to a step, as far as that can be told without running it.

use jaunt_action::{SERVICE_FAMILY, ServiceUrl};
use serde_json::Value as Json;

use crate::display::shown;
use crate::variables::Variables;

/// The services and defaults of the environment that a scenario is explained in.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// A map of `services` and `defaults`, as they are written.
    pub arguments: &'a Json,
    /// The variables of the flows and the scenario that lead to the step, innermost last.
    pub callers: &'a [Variables],
}

impl Project<'_> {
    pub fn defaults(&self, family: &str) -> &Json {
        &self.arguments["defaults"][family]
    }

    /// The variables that a service reads, for a step that has `own`.
    pub fn variables(&self, own: &Variables, globals: &Variables) -> Variables {
        self.callers.iter().chain([own]).fold(globals.clone(), |outer, inner| inner.over(outer, globals))
    }

    /// `url` as a whole, and the service that it lies under. `defaults` are the files', by family.
    pub fn locate(&self, url: &str, named: Option<&Json>, defaults: &Json, variables: &Variables) -> (String, &Json) {
        let named = named.or(defaults[SERVICE_FAMILY].get("service")).or(self.defaults(SERVICE_FAMILY).get("service"));
        let named = named.map(|name| shown(&variables.resolved(name)));
        let all = self.arguments["services"].as_object().into_iter().flatten();
        let bases: Vec<_> = all
            .map(|(name, service)| {
                let base = service.get("url").map(|url| shown(&variables.resolved(url))).unwrap_or_default();
                (Some(name) == named.as_ref(), base.trim_end_matches('/').to_owned(), service)
            })
            .collect();
        let chosen = bases.iter().find(|(is_named, ..)| *is_named || bases.len() == 1);
        let url = match chosen.filter(|_| url.starts_with('/')) {
            Some((_, base, _)) => format!("{base}{url}"),
            None => url.to_owned(),
        };
        let above = bases.iter().filter(|(_, base, _)| covers(base, &url));
        let longest = above.max_by_key(|(is_named, base, _)| (base.len(), *is_named));
        (url, longest.map_or(&Json::Null, |(.., service)| service))
    }
}

/// A URL that holds an expression can only be compared as text.
fn covers(base: &str, url: &str) -> bool {
    match (ServiceUrl::parse(base), url.parse()) {
        (Ok(base), Ok(url)) => base.covers(&url),
        _ => !base.is_empty() && url.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}
