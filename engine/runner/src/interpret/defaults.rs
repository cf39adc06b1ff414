//! A scenario's `defaults`, under a step's own arguments.

use std::sync::Arc;

use jaunt_action::RegisteredAction;
use jaunt_eval::{Error, ErrorKind, Map, Result, Value};

use super::{Frame, StepContext};

/// The scenario's defaults for a family. One that reads a variable which a later step sets is left out until then.
pub fn defaults(family: &str, frame: &Frame, context: StepContext) -> Result<Option<Value>> {
    let Some((_, defaults)) = context.state.defaults.iter().find(|(name, _)| name == family) else { return Ok(None) };
    let is_set_later = |error: &Error| matches!(error.kind(), ErrorKind::Unset(_));
    defaults.render_except(&context.view(frame.scenario.as_deref().unwrap_or(frame)), &is_set_later).map(Some)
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
