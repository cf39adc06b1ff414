//! Finds the keys of a JSON Schema that are no keywords. A validator ignores them, so a mistake would check nothing.

use jaunt_spec::{Place, did_you_mean};

use crate::schema::vocabulary::{ANNOTATIONS, OF_DATA, OF_NAMED_SCHEMAS, OF_SCHEMAS, OPENAPI_ANNOTATIONS, is_in};
use crate::syntax::Form;
use crate::{Compiler, Template, Text, Value};

/// A key that is no keyword, and the keyword that it may stand for.
struct UnknownKeyword<'t> {
    key: &'t str,
    place: &'t Place,
    hint: Option<String>,
}

impl Compiler<'_> {
    pub(super) fn check_written_schema(&mut self, schema: &Template) {
        for UnknownKeyword { key, place, hint } in unknown_keywords(schema) {
            let message = format!("`{key}` is not a JSON Schema keyword, so it checks nothing");
            match hint {
                Some(hint) => self.problems.error(place.clone(), message).hint(hint),
                None => {
                    let hint = "fields go under `properties`; a key of your own starts with `x-`".to_owned();
                    self.problems.warn(place.clone(), message).hint(hint)
                }
            };
        }
    }

    /// A file may be somebody else's, with keywords for other tools, so a near miss there is only a warning.
    pub(super) fn check_schema_file(&mut self, schema: &Value, path: &str, place: &Place) {
        let schema = as_written(schema, place);
        for UnknownKeyword { key, hint, .. } in
            unknown_keywords(&schema).into_iter().filter(|unknown| unknown.hint.is_some())
        {
            let message = format!("`{key}` in {path} is not a JSON Schema keyword, so it checks nothing");
            self.problems.warn(place.clone(), message).hint(hint);
        }
    }
}

fn as_written(value: &Value, place: &Place) -> Template {
    let key = |key: &Text| Template::constant(key.clone().into(), place.clone());
    let form = match value {
        Value::List(items) => Form::List(items.iter().map(|item| as_written(item, place)).collect()),
        Value::Map(map) => Form::Map(map.iter().map(|(name, value)| (key(name), as_written(value, place))).collect()),
        other => Form::Constant(other.clone()),
    };
    Template { form, place: place.clone() }
}

fn unknown_keywords(schema: &Template) -> Vec<UnknownKeyword<'_>> {
    let entries = match &schema.form {
        Form::List(schemas) => return schemas.iter().flat_map(unknown_keywords).collect(),
        Form::Map(entries) => entries,
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    for (written, value) in entries {
        let Some(key) = written.as_constant().and_then(Value::as_str) else { continue };
        let is_in = |keywords: &str| is_in(keywords, key);
        match &value.form {
            _ if is_in(OF_SCHEMAS) => found.extend(unknown_keywords(value)),
            Form::Map(named) if is_in(OF_NAMED_SCHEMAS) => {
                found.extend(named.iter().flat_map(|(_, it)| unknown_keywords(it)))
            }
            _ if is_in(OF_NAMED_SCHEMAS) || is_in(OF_DATA) || is_in(ANNOTATIONS) => {}
            _ if is_in(OPENAPI_ANNOTATIONS) || key.starts_with("x-") => {}
            // Draft 4's spelling of `$id`.
            Form::Constant(Value::Text(_)) if key == "id" => {}
            _ => {
                let keywords =
                    [OF_SCHEMAS, OF_NAMED_SCHEMAS, OF_DATA, ANNOTATIONS].into_iter().flat_map(|all| all.split(' '));
                let hint = did_you_mean(key, keywords).filter(|_| key != "id");
                found.push(UnknownKeyword { key, place: &written.place, hint });
            }
        }
    }
    found
}
