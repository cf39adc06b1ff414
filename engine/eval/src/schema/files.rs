//! Reads the files that schemas are in, and hands them to the validator.
//!
//! The validator takes a whole file for one schema. That would make it judge all of a large description for each
//! step, and accept a part that is no schema. So a `$ref` to such a part is rewritten with its pointer as the URL's
//! query. The validator then asks for the part as if it were a file of its own.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use jaunt_spec::usage::FileCache;
use jaunt_spec::{Document, Limits, Source, display_path};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value as Json;
use url::Url;

use super::dialect::{Dialect, is_description};
use super::numbers::{Role, replace_in_schema};
use super::vocabulary::{OF_NAMED_SCHEMAS, constrains, is_in, is_no_schema};
use crate::{Error, Number, Result, Value};

static DOCUMENTS: LazyLock<FileCache<Value>> = LazyLock::new(FileCache::default);

/// Gives the number to use in the place of one in a schema.
pub type Replacer = Rc<dyn Fn(Role, &Number) -> Number>;

pub struct Loader(pub Replacer);

impl boon::UrlLoader for Loader {
    fn load(&self, url: &str) -> Result<Json, Box<dyn std::error::Error>> {
        let url = Url::parse(url)?;
        let target = Target::read(&url, url.query().unwrap_or_default())?;
        let schema = target.value()?;
        if url.query().is_some() && is_no_schema(schema) {
            return Err(target.accepts_anything(schema).into());
        }
        let mut file = url.clone();
        file.set_query(None);
        Ok(prepare(schema, Dialect::of(&target.document), &file, &self.0))
    }
}

/// A place in a JSON, YAML or TOML file.
pub struct Target {
    path: PathBuf,
    document: Value,
    pointer: String,
}

impl Target {
    /// `pointer` is written as in a URL.
    pub fn read(file: &Url, pointer: &str) -> Result<Self> {
        let path = file.to_file_path().map_err(|()| format!("{file} is not a file, and schemas are never fetched"))?;
        let limits = Limits::default();
        let document = DOCUMENTS.get(&path, limits.file_size, || {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                let source = Source::read(&path, limits.file_size)?;
                return Value::from_json(&source.text).map_err(|error| error.about(&display_path(&path)));
            }
            let document = Document::read(&path, &limits).map_err(|problem| match problem.place {
                Some(place) => format!("{place}: {}", problem.message),
                None => problem.message,
            })?;
            Ok(Value::from(&document.root))
        })?;
        Ok(Self { path, document, pointer: percent_decode_str(pointer).decode_utf8_lossy().into_owned() })
    }

    pub fn value(&self) -> Result<&Value> {
        self.pointer.split('/').skip(1).try_fold(&self.document, |holder, token| {
            let key = token.replace("~1", "/").replace("~0", "~");
            let found = holder.get(&key).or_else(|| holder.as_list()?.get(key.parse::<usize>().ok()?));
            found.ok_or_else(|| Error::wrong(format!("{self} is not there: no `{key}`")).searched(holder, &key))
        })
    }

    /// The error for a `value` here that would let everything pass.
    pub fn accepts_anything(&self, value: &Value) -> Error {
        let message = if self.pointer.is_empty() && is_description(value) {
            format!("{self} describes a whole API and is no schema, so it would check nothing")
        } else {
            format!("{self} has no JSON Schema keyword that a value could fail, so it would check nothing")
        };
        let hint = match first_schema_in(value) {
            Some(inner) => {
                format!("point at one schema, as in {}#{}{inner}", display_path(&self.path), self.pointer)
            }
            None => "point at one schema with FILE#/pointer; to compare with data, use `equals` and `load`".to_owned(),
        };
        Error::wrong(message).with_hint(hint)
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let separator = if self.pointer.is_empty() { "" } else { "#" };
        write!(f, "{}{separator}{}", display_path(&self.path), self.pointer)
    }
}

/// The pointer of a schema inside `value`. Those with a name of their own come first.
fn first_schema_in(value: &Value) -> Option<String> {
    let map = value.as_map()?;
    let usual = ["components", "schemas", "definitions", "$defs", "responses", "content", "schema"];
    let usual = usual.into_iter().filter_map(|key| Some((key, map.get(key)?)));
    let (key, inner) = usual.chain(map.iter().map(|(key, inner)| (key.as_str(), inner))).next()?;
    let rest = if constrains(inner) { String::new() } else { first_schema_in(inner)? };
    Some(format!("/{}{rest}", key.replace('~', "~0").replace('/', "~1")))
}

/// A schema as the validator needs it. Its references start from `base`.
pub fn prepare(schema: &Value, dialect: Dialect, base: &Url, replace: &Replacer) -> Json {
    let mut json = replace_in_schema(schema, &**replace).to_serde_json();
    rewrite(&mut json, dialect, base);
    json
}

/// A file may keep schemas under any key, so every map is taken for one unless a keyword says otherwise.
fn rewrite(json: &mut Json, dialect: Dialect, base: &Url) {
    let schema = match json {
        Json::Array(items) => return items.iter_mut().for_each(|item| rewrite(item, dialect, base)),
        Json::Object(schema) => schema,
        _ => return,
    };
    let own_base = schema.get("$id").and_then(|id| base.join(id.as_str()?).ok());
    let base = own_base.as_ref().unwrap_or(base);
    for (key, value) in schema.iter_mut() {
        match (key.as_str(), value) {
            ("const" | "enum", _) => {}
            ("$ref", Json::String(reference)) => {
                if let Some(part) = as_own_file(reference, base) {
                    *reference = as_reference(&part);
                }
            }
            (key, Json::Object(named)) if is_in(OF_NAMED_SCHEMAS, key) => {
                named.values_mut().for_each(|inner| rewrite(inner, dialect, base));
            }
            (_, other) => rewrite(other, dialect, base),
        }
    }
    dialect.translate(schema);
}

/// The URL by which a reference's target is loaded alone. Nothing where the validator can follow it by itself.
fn as_own_file(reference: &str, base: &Url) -> Option<Url> {
    let mut url = base.join(reference).ok().filter(|url| url.scheme() == "file" && url.query().is_none())?;
    let pointer = url.fragment().unwrap_or_default().to_owned();
    if !is_pointer(&pointer) {
        return None;
    }
    let target = Target::read(&url, &pointer).ok()?;
    if !is_description(&target.document) && !target.value().is_ok_and(is_no_schema) {
        return None;
    }
    url.set_fragment(None);
    url.set_query(Some(&pointer));
    Some(url)
}

/// A `$ref` must be a URI, which has fewer characters than a URL: no braces, as in `/pets/{id}`.
pub fn as_reference(url: &Url) -> String {
    const NOT_IN_URIS: &AsciiSet =
        &CONTROLS.add(b'{').add(b'}').add(b'[').add(b']').add(b'|').add(b'^').add(b'`').add(b'\\');
    utf8_percent_encode(url.as_str(), NOT_IN_URIS).to_string()
}

/// Any other fragment is the name of an `$anchor`.
pub fn is_pointer(fragment: &str) -> bool {
    fragment.is_empty() || fragment.starts_with('/')
}
