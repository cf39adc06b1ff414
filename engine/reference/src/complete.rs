//! JSON Schemas for jaunt's files, from the same types that the checker reads.

use jaunt_action::Actions;
use jaunt_eval::Library;
use serde_json::{Map, Value, json};

use crate::definitions::definitions;
use crate::widen::widen;

/// Completes a file's own schema with the definitions that it refers to. `fault` is the schema of a drill's fault.
pub fn complete(mut root: Value, fault: &Value, actions: &Actions, library: &Library) -> Value {
    let mut all = definitions(actions, library);
    all.insert("fault".into(), fault.clone());
    // A type that holds itself brings definitions of its own.
    let mut nested = Map::new();
    all.values_mut().chain([&mut root]).for_each(|schema| widen(schema, &mut nested));
    all.extend(nested);
    // Steps are compiled before the run, so no expression can stand for one.
    for (name, kind) in [("step", "object"), ("steps", "array")] {
        all[name]["type"] = kind.into();
        all[name]
            .as_object_mut()
            .into_iter()
            .for_each(|keywords| keywords.retain(|key, _| !key.starts_with("pattern")));
    }
    let mut used = Map::new();
    gather(&root, &all, &mut used);
    let mut schema = Map::from_iter([("$schema".to_owned(), json!("http://json-schema.org/draft-07/schema#"))]);
    schema.extend(root.as_object().cloned().unwrap_or_default());
    schema.extend((!used.is_empty()).then(|| ("definitions".to_owned(), used.into())));
    schema.into()
}

/// Copies the definitions that `schema` leads to.
fn gather(schema: &Value, all: &Map<String, Value>, used: &mut Map<String, Value>) {
    let name = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/definitions/"));
    if let Some((name, definition)) =
        name.filter(|name| !used.contains_key(*name)).and_then(|name| all.get_key_value(name))
    {
        used.insert(name.clone(), definition.clone());
        gather(definition, all, used);
    }
    let inner = schema.as_array().into_iter().flatten().chain(schema.as_object().into_iter().flat_map(Map::values));
    inner.for_each(|inner| gather(inner, all, used));
}
