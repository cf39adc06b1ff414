//! `load(path)`: a data file, read by the reader that its name calls for.

use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use jaunt_eval::{About, Call, Error, Filter, Library, Reader, Result, Value};
use jaunt_message::charset;
use jaunt_spec::usage::FileCache;
use jaunt_spec::{Source, display_path};

use super::{csv, documents, dotenv};

pub struct Load;

/// A loop may load one file on every pass. The secrets in it are learnt once, which serves the whole process.
static LOADED: LazyLock<FileCache<(Option<&Encoding>, Value)>> = LazyLock::new(FileCache::default);

impl Reader for Load {
    fn about(&self) -> About {
        let doc = "A file's data: JSON, YAML, TOML, CSV (`.csv`, `.tsv`) or dotenv (`.env`) by its name, and anything else as text. `encoding`, such as `windows-1252`, is for a file that is not UTF-8.";
        About::new("load", &["path", "encoding?"], doc)
    }

    fn read(&self, _: &Value, call: &Call) -> Result<Value> {
        let path = call.dir.join(call.argument("path")?.str_for("load")?);
        let encoding = call.read::<Option<String>>("encoding")?.as_deref().map(encoding_named).transpose()?;
        let read = || read(&path, encoding, call);
        let (kept_encoding, kept) = LOADED.get(&path, call.limits.file_size, || read().map(|data| (encoding, data)))?;
        if kept_encoding == encoding { Ok(kept) } else { read() }
    }

    fn check(&self, parameter: &str, literal: &Value, _: &Library) -> Result<()> {
        if parameter == "encoding" { encoding_named(&literal.text()?).map(drop) } else { Ok(()) }
    }
}

fn read(path: &Path, encoding: Option<&'static Encoding>, call: &Call) -> Result<Value> {
    let bytes = Source::read_bytes(path, call.limits.file_size)?;
    let text = decode(&bytes, path, encoding).map_err(|error| {
        let hint = "name its encoding, as in `load(path, 'windows-1252')`; for a binary file, use the action `read`, which gives its `bytes`";
        error.about(&display_path(path)).with_hint(hint.to_owned())
    })?;
    let text = Value::from(text);
    let Some(reader) = reader_of(path) else { return Ok(text) };
    let data = reader.read(&text, call).map_err(|error| error.about(&display_path(path)))?;
    data.notice_secrets("", call.secrets);
    Ok(data)
}

/// The web's names for encodings, which lack the `latin-1` that Python users write.
pub fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let known = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    known(name).or_else(|| known(&name.replace('-', ""))).ok_or_else(|| {
        let hint = "common ones are `windows-1252`, `iso-8859-2`, `macintosh`, `shift_jis`, `gbk` and `utf-16le`";
        Error::wrong(format!("unknown encoding `{name}`")).with_hint(hint.to_owned())
    })
}

pub fn decode(bytes: &[u8], path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    let Some(encoding) = encoding else { return Ok(charset::file_text(bytes, path)?) };
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, used, true) => Err(Error::wrong(format!("it is not valid {}", used.name()))),
    }
}

/// Nothing for a file that is plain text by its name.
pub fn reader_of(path: &Path) -> Option<Filter> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.rsplit('.').next().unwrap_or_default() {
        "json" => Some(documents::JSON),
        "yaml" | "yml" => Some(documents::YAML),
        "toml" => Some(documents::TOML),
        "csv" | "tsv" => Some(csv::CSV),
        extension if extension == "env" || name.starts_with(".env.") => Some(dotenv::DOTENV),
        _ => None,
    }
}
