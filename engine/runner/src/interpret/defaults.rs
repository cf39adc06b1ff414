//! The `defaults` of a flow and of a scenario, under a step's own arguments.

use std::sync::Arc;

use jaunt_action::RegisteredAction;
use jaunt_check::plan::Assignments;
use jaunt_eval::{Error, ErrorKind, Map, Result, Template, Value};

use super::view::View;
use super::{Frame, StepContext};

/// One file's `defaults`, with the variables that they read.
pub struct Layer<'a> {
    families: &'a Assignments,
    view: View<'a>,
}

impl<'a> Layer<'a> {
    /// Those of the flow that the steps are written in, if it has any.
    pub fn of_flow(frame: &'a Frame, context: StepContext<'a>) -> Option<Self> {
        Some(Self { families: &frame.defaults.as_ref()?.families, view: context.view(frame) })
    }

    pub fn of_scenario(frame: &'a Frame, context: StepContext<'a>) -> Self {
        Self { families: &context.state.defaults, view: context.view(frame.scenario.as_deref().unwrap_or(frame)) }
    }

    /// Every layer that applies to a step, the strongest first.
    pub fn all(frame: &'a Frame, context: StepContext<'a>) -> impl Iterator<Item = Self> {
        Self::of_flow(frame, context).into_iter().chain([Self::of_scenario(frame, context)])
    }

    pub fn family(&self, family: &str) -> Result<Option<Value>> {
        let found = self.families.iter().find(|(name, _)| name == family);
        found.map(|(_, arguments)| self.render(arguments)).transpose()
    }

    /// A map of the families that can be worked out now.
    pub fn to_value(&self) -> Value {
        let rendered = self.families.iter().filter_map(|(name, all)| Some((name.clone(), self.render(all).ok()?)));
        rendered.collect::<Map>().into()
    }

    /// A default that reads a variable which a later step sets is left out until then.
    fn render(&self, arguments: &Template) -> Result<Value> {
        let is_set_later = |error: &Error| matches!(error.kind(), ErrorKind::Unset(_));
        arguments.render_except(&self.view, &is_set_later)
    }
}

/// The step's own arguments win. Maps of text, such as headers, are joined name by name in any case.
pub fn over_defaults(own: &Value, defaults: &Map, action: &RegisteredAction) -> Value {
    let rivals =
        |key: &str| action.description.exclusive.iter().find(|group| group.contains(&key)).copied().unwrap_or_default();
    let mut all = own.as_map().cloned().unwrap_or_default();
    for (key, default) in defaults.iter().filter(|(key, _)| action.shape().keys().any(|known| known == *key)) {
        match (all.get_mut(key), default) {
            (None, _) if rivals(key).iter().all(|rival| own.get(rival).is_none()) => all.set(key.clone(), default),
            (Some(Value::Map(given)), Value::Map(default)) if rivals(key).is_empty() => {
                let absent: Vec<_> = default
                    .iter()
                    .filter(|(name, _)| given.keys().all(|own| !own.eq_ignore_ascii_case(name)))
                    .collect();
                Arc::make_mut(given).extend(absent.into_iter().map(|(name, value)| (name.clone(), value.clone())));
            }
            _ => {}
        }
    }
    all.into()
}
