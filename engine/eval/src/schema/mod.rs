//! JSON Schema, for `schema` and `format`.

mod dialect;
mod files;
mod numbers;
pub(super) mod vocabulary;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use boon::{CompileError, ErrorKind, SchemaIndex, Schemas, ValidationError};
use url::Url;

use self::dialect::{Dialect, is_description};
use self::files::{Loader, Replacer, Target};
use self::numbers::{Role, SchemaNumbers, Substitutes};
use crate::{Error, Number, Result, Value, map};

pub struct Schema {
    validator: Validator,
    numbers: SchemaNumbers,
    /// What it was compiled from, to compile it again with substitutes for its numbers.
    written: Value,
    home: Option<PathBuf>,
}

struct Validator(Schemas, SchemaIndex);

impl Schema {
    /// A schema that stands in the file at `home` may `$ref` files beside it. None reaches the network.
    pub fn compile(schema: &Value, home: Option<&Path>) -> Result<Self> {
        if schema.as_map().is_some() && !vocabulary::constrains(schema) {
            return Err(accepts_anything(schema));
        }
        let numbers = Rc::new(RefCell::new(SchemaNumbers::default()));
        let noted = numbers.clone();
        let note = move |role, number: &Number| {
            noted.borrow_mut().add(role, number);
            number.clone()
        };
        let validator = Validator::compile(schema, home, Rc::new(note))?;
        Ok(Self { validator, numbers: numbers.take(), written: schema.clone(), home: home.map(PathBuf::from) })
    }

    /// The schema at `FILE` or `FILE#/pointer`, and what is written there.
    pub fn from_file(dir: &Path, reference: &str) -> Result<(Self, Value)> {
        // A file or a folder may have a `#` in its name.
        let split = reference.rsplit_once('#').filter(|_| !dir.join(reference).exists());
        let (file, fragment) = split.unwrap_or((reference, ""));
        let path = dir.join(file);
        let mut url = file_url(&path)?;
        url.set_fragment(Some(fragment));
        let mut written = Value::Null;
        if files::is_pointer(fragment) {
            let target = Target::read(&url, fragment)?;
            written = target.value()?.clone();
            if !vocabulary::constrains(&written) {
                return Err(target.accepts_anything(&written));
            }
        }
        Ok((Self::compile(&map! {"$ref" => files::as_reference(&url)}, Some(&path))?, written))
    }

    /// The first few things that are wrong with `value`.
    pub fn complaints(&self, value: &Value) -> Result<Vec<String>> {
        if self.numbers.floats_suffice(value)? {
            let found = self.validator.complaints(value, &|kind| kind.to_string());
            if found.is_empty() || self.numbers.all_fit_floats(value) {
                return Ok(found);
            }
        }
        let substitutes = Rc::new(Substitutes::new(&self.numbers, value)?);
        let in_schema = substitutes.clone();
        let replace = Rc::new(move |role, number: &Number| in_schema.of(role, number));
        let validator = Validator::compile(&self.written, self.home.as_deref(), replace)?;
        let substituted = numbers::replace_in_data(value, &|number| substitutes.of(Role::Compared, number));
        Ok(validator.complaints(&substituted, &|kind| with_original_numbers(kind, &substitutes)))
    }
}

impl Validator {
    fn compile(schema: &Value, home: Option<&Path>, replace: Replacer) -> Result<Self> {
        let mut compiler = boon::Compiler::new();
        compiler.enable_format_assertions();
        compiler.register_format(boon::Format { name: "uri-template", func: check_uri_template });
        let location = match home {
            Some(home) => {
                compiler.use_loader(Box::new(Loader(replace.clone())));
                // The query tells the written schema from the file that it stands in.
                format!("{}?written", file_url(home)?)
            }
            None => {
                compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
                "urn:schema".to_owned()
            }
        };
        let base = Url::parse(&location).map_err(|error| error.to_string())?;
        compiler
            .add_resource(&location, files::prepare(schema, Dialect::of(schema), &base, &replace))
            .map_err(invalid)?;
        let mut schemas = Schemas::new();
        let index = compiler.compile(&location, &mut schemas).map_err(invalid)?;
        Ok(Self(schemas, index))
    }

    fn complaints(&self, value: &Value, word: &dyn Fn(&ErrorKind) -> String) -> Vec<String> {
        let json = value.to_serde_json();
        self.0.validate(&json, self.1).err().map(|error| complaints(&error, word)).unwrap_or_default()
    }
}

/// The validator's own message, but about the numbers that its substitutes stand for.
fn with_original_numbers(kind: &ErrorKind, substitutes: &Substitutes) -> String {
    let number = |substitute| substitutes.original(Role::Compared, substitute).to_json();
    let scalar = |json: &serde_json::Value| match json.as_number() {
        Some(substitute) => substitutes.original(Role::Compared, substitute).to_json(),
        None => json.to_string(),
    };
    let is_scalar = |json: &serde_json::Value| !json.is_array() && !json.is_object();
    let bound = |relation: &str, got, want| format!("must be {relation}{}, but got {}", number(want), number(got));
    match kind {
        ErrorKind::Minimum { got, want } => bound(">=", got, want),
        ErrorKind::Maximum { got, want } => bound("<=", got, want),
        ErrorKind::ExclusiveMinimum { got, want } => bound("> ", got, want),
        ErrorKind::ExclusiveMaximum { got, want } => bound("< ", got, want),
        ErrorKind::MultipleOf { got, want } => {
            format!("{} is not multipleOf {}", number(got), substitutes.original(Role::Divisor, want).to_json())
        }
        ErrorKind::Const { want } if is_scalar(want) => format!("value must be {}", scalar(want)),
        ErrorKind::Enum { want } if want.iter().all(is_scalar) => {
            format!("value must be one of {}", want.iter().map(scalar).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// The validator's own check refuses a `/` between braces, as in `/users/ada/gists{/id}`, which RFC 6570 allows.
fn check_uri_template(value: &serde_json::Value) -> Result<(), Box<dyn std::error::Error>> {
    let braces: String = value.as_str().unwrap_or_default().matches(['{', '}']).collect();
    if braces.replace("{}", "").is_empty() { Ok(()) } else { Err("its braces are nested or not in pairs".into()) }
}

fn file_url(path: &Path) -> Result<Url> {
    let url = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
    // Parsing resolves `..`, as the validator will.
    url.and_then(|url| Url::parse(url.as_str()).ok())
        .ok_or_else(|| Error::wrong(format!("{} is not the path of a file", path.display())))
}

fn accepts_anything(schema: &Value) -> Error {
    if is_description(schema) {
        let hint = "point at one schema, as in `schema: FILE#/components/schemas/NAME`".to_owned();
        return Error::wrong("this describes a whole API and is no schema, so it would check nothing").with_hint(hint);
    }
    Error::wrong("this `schema` has no keyword that a value could fail, so it would check nothing")
        .with_hint("fields go under `properties`; to compare with data, use `equals` or `includes`".to_owned())
}

fn invalid(error: CompileError) -> Error {
    let why = match &error {
        CompileError::LoadUrlError { src, .. } if let Some(own) = src.downcast_ref::<Error>() => return own.clone(),
        CompileError::ValidationError { src, .. } => complaints(src, &|kind| kind.to_string()).join("; "),
        other => format!("{other:#}").replace("?written", "").replace("?/", "#/"),
    };
    Error::wrong(format!("this is not a valid JSON Schema: {why}"))
}

fn complaints(error: &ValidationError, word: &dyn Fn(&ErrorKind) -> String) -> Vec<String> {
    match (&error.causes[..], error.instance_location.to_string()) {
        ([], path) if path.is_empty() => vec![word(&error.kind)],
        ([], path) => vec![format!("{path}: {}", word(&error.kind))],
        (causes, _) => causes.iter().flat_map(|cause| complaints(cause, word)).take(10).collect(),
    }
}
