//! `load(path)`: a data file, read by the reader that its name calls for.

use std::path::Path;
use std::sync::LazyLock;

use jaunt_eval::{About, Call, Error, Filter, Reader, Result, Value};
use jaunt_message::charset;
use jaunt_spec::usage::FileCache;
use jaunt_spec::{Source, display_path};

use super::{csv, documents, dotenv};

pub const LOAD: Filter = Filter(
    About::new(
        "load",
        &["path"],
        "A file's data: JSON, YAML, TOML, CSV (`.csv`, `.tsv`) or dotenv (`.env`) by its name, and anything else as text.",
    ),
    load,
);

/// A loop may load one file on every pass. The secrets in it are learnt once, which serves the whole process.
static LOADED: LazyLock<FileCache<Value>> = LazyLock::new(FileCache::default);

fn load(_: &Value, call: &Call) -> Result<Value> {
    let path = call.dir.join(call.argument("path")?.str_for("load")?);
    LOADED.get(&path, call.limits.file_size, || read(&path, call))
}

fn read(path: &Path, call: &Call) -> Result<Value> {
    let bytes = Source::read_bytes(path, call.limits.file_size)?;
    let text = charset::file_text(&bytes, path).map_err(|why| {
        let hint = "`load` is for text; for a binary file, use the action `read`, which gives its `bytes`";
        Error::wrong(format!("{}: {why}", display_path(path))).with_hint(hint.to_owned())
    })?;
    let text = Value::from(text);
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let reader = match name.rsplit('.').next().unwrap_or_default() {
        "json" => documents::JSON,
        "yaml" | "yml" => documents::YAML,
        "toml" => documents::TOML,
        "csv" | "tsv" => csv::CSV,
        extension if extension == "env" || name.starts_with(".env.") => dotenv::DOTENV,
        _ => return Ok(text),
    };
    let data = reader.read(&text, call).map_err(|error| error.about(&display_path(path)))?;
    data.notice_secrets("", call.secrets);
    Ok(data)
}
