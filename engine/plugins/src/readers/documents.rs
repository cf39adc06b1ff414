//! `json`, `yaml` and `toml`.

use jaunt_eval::{About, Call, Error, Filter, Result, Value};
use jaunt_spec::{Document, Source, Syntax};

pub const JSON: Filter =
    Filter(About::new("json", &[], "Parses JSON text."), |input, _| Value::from_json(super::text(input, "json")?));

pub const YAML: Filter =
    Filter(About::new("yaml", &[], "Parses YAML text. Several documents give a list."), |input, call| {
        parse(super::text(input, "yaml")?, Syntax::Yaml, call)
    });

pub const TOML: Filter = Filter(About::new("toml", &[], "Parses TOML text."), |input, call| {
    parse(super::text(input, "toml")?, Syntax::Toml, call)
});

fn parse(text: &str, syntax: Syntax, call: &Call) -> Result<Value> {
    let document = Document::parse(Source::new("", text), syntax, call.limits).map_err(|problem| {
        let line = problem.place.map_or(1, |place| place.position().line);
        Error::wrong(format!("line {line}: {}", problem.message))
    })?;
    Ok(Value::from(&document.root))
}
