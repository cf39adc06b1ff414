//! JSON Schema, for `schema` and `format`.

mod dialect;
mod files;
pub(super) mod vocabulary;

use std::path::Path;

use boon::{CompileError, SchemaIndex, Schemas, ValidationError};
use url::Url;

use self::dialect::{Dialect, is_description};
use self::files::{Loader, Target};
use crate::{Error, Result, Value, map};

pub struct Schema(Schemas, SchemaIndex);

impl Schema {
    /// A schema that stands in the file at `home` may `$ref` files beside it. None reaches the network.
    pub fn compile(schema: &Value, home: Option<&Path>) -> Result<Self> {
        if schema.as_map().is_some() && !vocabulary::constrains(schema) {
            return Err(accepts_anything(schema));
        }
        let mut compiler = boon::Compiler::new();
        compiler.enable_format_assertions();
        compiler.register_format(boon::Format { name: "uri-template", func: check_uri_template });
        let location = match home {
            Some(home) => {
                compiler.use_loader(Box::new(Loader));
                // The query tells the written schema from the file that it stands in.
                format!("{}?written", file_url(home)?)
            }
            None => {
                compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
                "urn:schema".to_owned()
            }
        };
        let base = Url::parse(&location).map_err(|error| error.to_string())?;
        compiler.add_resource(&location, files::prepare(schema, Dialect::of(schema), &base)).map_err(invalid)?;
        let mut schemas = Schemas::new();
        let index = compiler.compile(&location, &mut schemas).map_err(invalid)?;
        Ok(Self(schemas, index))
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
    pub fn complaints(&self, value: &Value) -> Vec<String> {
        self.0.validate(&value.to_serde_json(), self.1).err().as_ref().map(complaints).unwrap_or_default()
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
        CompileError::ValidationError { src, .. } => complaints(src).join("; "),
        other => format!("{other:#}").replace("?written", "").replace("?/", "#/"),
    };
    Error::wrong(format!("this is not a valid JSON Schema: {why}"))
}

fn complaints(error: &ValidationError) -> Vec<String> {
    match (&error.causes[..], error.instance_location.to_string()) {
        ([], path) if path.is_empty() => vec![error.kind.to_string()],
        ([], path) => vec![format!("{path}: {}", error.kind)],
        (causes, _) => causes.iter().flat_map(complaints).take(10).collect(),
    }
}
