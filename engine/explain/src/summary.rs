//! What a step's action does, in a few words.

use std::path::Path;

use jaunt_action::{Actions, Description, Target, Writes};
use jaunt_spec::Node;
use jaunt_spec::syntax::{Key, Part, Step};
use serde_json::{Value as Json, json};

use crate::display::{exact, one_or_many, shown};
use crate::variables::Variables;

pub const OF_GROUP: &str = "do these steps";
pub const WITHOUT_ACTION: &str = "check";

/// An action as one step calls it.
pub struct Call<'a> {
    pub action: &'a Description,
    /// The step's own arguments as they are written, as a map.
    pub written: Json,
    /// The same, with the variables that are known written out.
    pub resolved: Json,
    /// The scenario's defaults for the action's family, as they are written.
    pub defaults: Json,
}

impl<'a> Call<'a> {
    /// `defaults` are by family.
    pub fn new(action: &'a Description, value: &Node, defaults: &Json, variables: &Variables) -> Self {
        let written = if value.is_map() { value.to_json() } else { json!({action.main: value.to_json()}) };
        let defaults = action.family.map_or(Json::Null, |family| defaults[family].clone());
        Self { action, resolved: variables.resolved(&written), written, defaults }
    }

    /// An argument as it is written in the step, or else in the defaults. `a.b` is a key of the argument `a`.
    pub fn argument(&self, path: &str) -> Option<&Json> {
        let mut names = path.split('.');
        let name = names.next()?;
        let argument = self.written.get(name).or(self.defaults.get(name))?;
        names.try_fold(argument, |map, key| map.get(key))
    }

    pub fn text(&self, argument: &str) -> String {
        self.resolved.get(argument).map(shown).unwrap_or_default()
    }

    pub fn command(&self, argument: &str) -> Vec<String> {
        one_or_many(&self.resolved[argument]).iter().map(shown).collect()
    }

    pub fn method(&self, argument: &str) -> String {
        let method = self.resolved.get(argument).or(self.defaults.get(argument));
        method.and_then(Json::as_str).unwrap_or("GET").to_uppercase()
    }

    /// The arguments that find an element of a page. Empty for an action that reaches none.
    pub fn locator(&self) -> &'static [&'static str] {
        let locator = self.action.effects.reaches.iter().find_map(|target| match target {
            Target::Element(arguments) => Some(*arguments),
            _ => None,
        });
        locator.unwrap_or_default()
    }

    /// The arguments that its summary leaves out, in words.
    pub fn other_arguments(&self) -> impl Iterator<Item = (String, String)> {
        let is_in_summary = |name: &str| {
            let is_method = matches!(self.action.effects.writes, Writes::ByMethod(method) if method == name);
            is_method || name == self.action.main || self.locator().contains(&name)
        };
        let others = self.resolved.as_object().into_iter().flatten().filter(move |(name, _)| !is_in_summary(name));
        // Behind the word `session`, a jar's name would be masked.
        others.map(|(name, value)| (if name == "session" { "cookie jar" } else { name }.into(), shown(value)))
    }

    fn element(&self) -> String {
        let words = |name: &&str| {
            let value = self.resolved.get(name)?;
            Some(if *name == "role" { shown(value) } else { format!("{name} {}", exact(value)) })
        };
        self.locator().iter().filter_map(words).collect::<Vec<_>>().join(" with ")
    }

    fn summary(&self) -> String {
        let Description { name, main, family, effects, .. } = *self.action;
        let verb = match (name, effects.writes) {
            (_, Writes::ByMethod(argument)) => self.method(argument),
            _ if family == Some("http") => name.to_uppercase(),
            ("grpc", _) => "call".into(),
            ("exec", _) => "run".into(),
            ("page", _) => "read the page".into(),
            _ => name.into(),
        };
        let object = match effects.reaches.first() {
            Some(Target::Element(_)) => self.element(),
            Some(Target::Program(command)) => self.command(command).join(" "),
            Some(Target::Url(url)) if *url != main => format!("{} {}", self.text(main), self.text(url)),
            _ => self.text(main),
        };
        format!("{verb} {object}").trim_end().to_owned()
    }
}

pub fn of_step(step: &Step, actions: &Actions, defaults: &Json, variables: &Variables) -> String {
    let of_part = |part: &Part| match actions.get(&part.entry.key) {
        Some(action) => Some(Call::new(&action.description, part.value(), defaults, variables).summary()),
        None => part.key.is_control_action().then(|| of_control_action(part, variables)),
    };
    step.parts.iter().find_map(of_part).unwrap_or_else(|| WITHOUT_ACTION.into())
}

fn of_control_action(part: &Part, variables: &Variables) -> String {
    let text = || shown(&variables.resolved(&part.value().to_json()));
    match part.key {
        Key::Steps => OF_GROUP.into(),
        Key::Use => format!("use the flow {}", Path::new(&text()).with_extension("").display()),
        Key::Sleep => format!("wait {}", text()),
        Key::Fail => format!("fail: {}", text().trim_end()),
        Key::Skip => format!("skip the rest: {}", text().trim_end()),
        other => format!("{} {}", other.name(), text()),
    }
}
