//! From the schema of a Rust type to what a file may say, in a form that editors report well.

use jaunt_spec::Shape;
use serde_json::{Map, Value, json};

/// Lets every value be an expression, text be written as a number, and drops what only Rust cares about.
pub fn widen(schema: &mut Value, nested: &mut Map<String, Value>) {
    const EXPRESSION: &str = r"\$\{\{";
    let Some(keywords) = schema.as_object_mut() else { return };
    for (name, mut definition) in
        keywords.shift_remove("definitions").and_then(|all| all.as_object().cloned()).unwrap_or_default()
    {
        widen(&mut definition, nested);
        nested.insert(name, definition);
    }
    keywords.retain(|keyword, value| {
        !matches!(keyword.as_str(), "title" | "format" | "x-format") && (keyword != "default" || !value.is_null())
    });
    // Draft 7 ignores whatever stands beside a `$ref`, and editors then lose the description.
    if let Some(target) = keywords.get("$ref").cloned().filter(|_| keywords.len() > 1) {
        keywords.shift_remove("$ref");
        keywords.insert("allOf".into(), json!([{"$ref": target}]));
    }
    choose_by_type(keywords);
    for (keyword, inner) in keywords.iter_mut() {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(named)) => named.values_mut().for_each(|inner| widen(inner, nested)),
            ("anyOf", Value::Array(options)) => options.iter_mut().for_each(|inner| widen(inner, nested)),
            ("items" | "additionalProperties" | "then" | "else", inner) => widen(inner, nested),
            _ => {}
        }
    }
    let mut types: Vec<Value> = match keywords.get("type") {
        Some(Value::Array(types)) => types.clone(),
        Some(one) => vec![one.clone()],
        None => return,
    };
    let is_choice = keywords.contains_key("const") || keywords.contains_key("enum");
    match (types.contains(&json!("string")), keywords.get("pattern").and_then(Value::as_str)) {
        _ if types == ["null"] || is_choice => return,
        (true, Some(pattern)) => {
            let is_duration = Shape::schema_of::<jaunt_spec::Period>()["pattern"] == pattern;
            keywords.insert("pattern".into(), format!("{pattern}|{EXPRESSION}").into());
            let message = "Expected a duration with its unit, such as 250ms, 5s or 3m.";
            keywords.extend(is_duration.then(|| ("patternErrorMessage".to_owned(), message.into())));
        }
        (true, None) => types.extend(
            [json!("number"), json!("boolean")].into_iter().filter(|more| !types.contains(more)).collect::<Vec<_>>(),
        ),
        (false, _) => {
            let noun = match types.iter().filter_map(Value::as_str).find(|kind| *kind != "null") {
                Some("object") => "a map",
                Some("array") => "a list",
                Some("boolean") => "true or false",
                _ => "a number",
            };
            keywords
                .insert("patternErrorMessage".into(), format!("Expected {noun}, or a ${{{{ }}}} expression.").into());
            types.push(json!("string"));
            keywords.insert("pattern".into(), EXPRESSION.into());
        }
    }
    keywords.insert("type".into(), types.into());
}

/// Turns alternatives into a choice by the value's type, or into one `enum`. A validator then reports what is wrong
/// inside the alternative that was meant, and not that each of them failed.
fn choose_by_type(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(options)) = keywords.shift_remove("anyOf").or_else(|| keywords.shift_remove("oneOf")) else {
        return;
    };
    if options.iter().all(|option| option.get("const").is_some()) {
        keywords.insert("enum".into(), options.iter().map(|option| option["const"].clone()).collect());
        let descriptions = options.iter().map(|option| option["description"].as_str().unwrap_or_default());
        keywords.insert("enumDescriptions".into(), descriptions.collect());
        return;
    }
    let position = |kind: &str| options.iter().position(|option| option["type"] == kind);
    let Some(at) = ["null", "array", "object"].into_iter().find_map(position) else {
        keywords.insert("anyOf".into(), options.into());
        return;
    };
    let mut rest = options;
    let chosen = rest.remove(at);
    keywords.insert("if".into(), json!({"type": chosen["type"]}));
    keywords.insert("then".into(), chosen);
    keywords.insert("else".into(), if rest.len() == 1 { rest.remove(0) } else { json!({"anyOf": rest}) });
}
