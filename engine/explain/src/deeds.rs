//! What a step's action does, in words, and what it reaches.

use std::collections::BTreeSet;
use std::path::Path;

use jaunt_action::Description;
use serde_json::{Value as Json, json};

use crate::known::{Known, exact, origin, shown};
use crate::outline::{Step, one_or_many};
use crate::walk::{Spot, Walk};

const LOCATOR: [&str; 9] = ["role", "name", "label", "text", "placeholder", "alt", "testid", "css", "xpath"];

impl Walk<'_> {
    pub fn deed(&self, step: &Json, known: &Known) -> String {
        let say = |(key, value): (&String, &Json)| {
            let text = shown(&known.resolved(value));
            Some(match (key.as_str(), self.reader.checker.actions.get(key)) {
                (_, Some(action)) => deed(&action.description, &known.resolved(&arguments(&action.description, value))),
                ("use", _) => format!("use the flow {}", Path::new(&text).with_extension("").display()),
                ("steps", _) => "do these steps".into(),
                ("set", _) => format!("set {text}"),
                ("sleep", _) => format!("wait {text}"),
                ("fail", _) => format!("fail: {}", text.trim_end()),
                ("skip", _) => format!("skip the rest: {}", text.trim_end()),
                _ => return None,
            })
        };
        step.as_object().into_iter().flatten().find_map(say).unwrap_or_else(|| "check".into())
    }

    pub fn act(&mut self, action: &Description, written: &Json, step: &mut Step, known: &Known, spot: &Spot) {
        let own = arguments(action, written);
        let defaults = action.family.map_or(&Json::Null, |family| &self.defaults[family]);
        let all = known.resolved(&own);
        let in_deed =
            |key: &str| key == action.main || key == "method" || action.main == "text" && LOCATOR.contains(&key);
        step.keys.extend(
            all.as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !in_deed(key))
                // Behind the word `session`, a jar's name would be masked.
                .map(|(key, value)| (if key == "session" { "cookie jar" } else { key }.into(), shown(value))),
        );
        let hosts = own.get("url").or(defaults.get("url")).map(|url| hosts(url, known)).unwrap_or_default();
        self.outline.hosts.extend(hosts.iter().cloned());
        let mut places: Vec<_> = hosts.into_iter().collect();
        match (action.name, action.family) {
            ("open", _) => self.page = places.first().cloned(),
            ("exec" | "start", _) => {
                self.outline.programs.insert(command(&all));
                places.push(format!(
                    "the program {}",
                    one_or_many(&all["command"]).first().map(shown).unwrap_or_default()
                ));
            }
            ("write", _) => places.push(format!("the file {}", shown(&all["path"]))),
            (_, Some("browser")) => {
                places.push(format!("the browser's page, after opening {}", self.page.as_deref().unwrap_or("nothing")))
            }
            _ => {}
        }
        for secret in known.traces(&json!([own, defaults])).secrets {
            self.outline.secrets.extend(places.iter().map(|place| (secret.clone(), place.clone())));
        }
        let verb = step.deed.split(' ').next().unwrap_or_default();
        let may_write = matches!(action.name, "write" | "grpc")
            || action.family == Some("http") && !matches!(verb, "GET" | "HEAD" | "OPTIONS");
        if !spot.cleans && (may_write || spot.undo.is_some() && action.name != "see" && verb != "GET") {
            self.outline.writes.insert((step.deed.clone(), spot.undo.clone()));
        }
    }
}

fn arguments(action: &Description, written: &Json) -> Json {
    if written.is_object() { written.clone() } else { json!({action.main: written}) }
}

fn command(arguments: &Json) -> String {
    one_or_many(&arguments["command"]).iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn deed(action: &Description, arguments: &Json) -> String {
    let text = |key: &str| arguments.get(key).map(shown).unwrap_or_default();
    let locator = || {
        let part = |key: &&str| {
            Some(if *key == "role" {
                shown(arguments.get(key)?)
            } else {
                format!("{key} {}", exact(arguments.get(key)?))
            })
        };
        LOCATOR.iter().filter_map(part).collect::<Vec<_>>().join(" with ")
    };
    let words = match (action.name, action.family) {
        ("request", _) => format!("{} {}", arguments["method"].as_str().unwrap_or("GET").to_uppercase(), text("url")),
        (verb, Some("http")) => format!("{} {}", verb.to_uppercase(), text("url")),
        ("grpc", _) => format!("call {} {}", text("method"), text("url")),
        ("exec", _) => format!("run {}", command(arguments)),
        ("start", _) => format!("start {}", command(arguments)),
        ("page", _) => format!("read the page {}", text(action.main)),
        (name, _) if action.main == "text" => format!("{name} {}", locator()),
        (name, _) => format!("{name} {}", text(action.main)),
    };
    words.trim_end().to_owned()
}

/// A URL that is known only in a run is named by its expression, beside the origins that it may be made from.
fn hosts(url: &Json, known: &Known) -> BTreeSet<String> {
    let resolved = shown(&known.resolved(url));
    origin(&resolved).map(|origin| [origin].into()).unwrap_or_else(|| {
        let start = resolved.find("}}").map_or(&*resolved, |end| &resolved[..end + 2]);
        known.traces(url).origins.into_iter().chain([format!("wherever {start} leads")]).collect()
    })
}
