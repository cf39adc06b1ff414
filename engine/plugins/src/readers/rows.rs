//! The file of a matrix: what `load` reads, as rows that know their lines.

use std::path::Path;

use jaunt_eval::{About, Call, Error, FileRow, Reader, Result, RowReader, Value};
use jaunt_spec::{Document, Source, Syntax, display_path};

use super::{csv, load};

pub const ROWS: RowReader =
    RowReader(About::new("matrix", &["file", "encoding?", "delimiter?", "header?"], "The rows of a file."), read);

const WORKBOOKS: [&str; 8] = ["xlsx", "xlsm", "xlsb", "xls", "ods", "fods", "numbers", "gnumeric"];

fn read(call: &Call) -> Result<Vec<FileRow>> {
    let path = call.dir.join(&*call.argument("file")?.text()?);
    refuse_workbook(&path)?;
    let encoding = call.read::<Option<String>>("encoding")?.as_deref().map(load::encoding_named).transpose()?;
    let bytes = Source::read_bytes(&path, call.limits.file_size)?;
    let text = load::decode(&bytes, &path, encoding).map_err(|error| {
        let hint = "for a CSV file from Excel on Windows, add `encoding: windows-1252` beside `file`";
        error.about(&display_path(&path)).with_hint(hint.to_owned())
    })?;
    rows(&text, &path, call).map_err(|error| error.about(&display_path(&path)))
}

fn refuse_workbook(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if !WORKBOOKS.iter().any(|workbook| extension.eq_ignore_ascii_case(workbook)) {
        return Ok(());
    }
    let hint = "export the sheet with File > Save As, choosing \"CSV UTF-8\" in Excel or \"Text CSV\" in LibreOffice";
    let message = format!("{} is a spreadsheet's own format, and jaunt reads only its CSV export", display_path(path));
    Err(Error::wrong(message).with_hint(hint.to_owned()))
}

fn rows(text: &str, path: &Path, call: &Call) -> Result<Vec<FileRow>> {
    // Excel saves a sheet with tabs as `.txt`, so a file of no other format is CSV too.
    let reader = load::reader_of(path).unwrap_or(csv::CSV);
    let syntax = match reader.about().name {
        "csv" => return csv_rows(text, call),
        "dotenv" => return Ok(vec![FileRow { value: reader.read(&text.into(), call)?, line: 1 }]),
        "toml" => Syntax::Toml,
        _ => Syntax::Yaml,
    };
    let data = reader.read(&text.into(), call)?;
    let values = list_in(&data).ok_or_else(|| {
        let hint = "for a list inside it, write `rows: ${{ load('FILE').KEY }}` in place of `file`".to_owned();
        Error::wrong("it must hold a list of rows, alone or under its only key").with_hint(hint)
    })?;
    let lines = lines_of_items(text, syntax, call).unwrap_or_default();
    let row =
        |(at, value): (usize, &Value)| FileRow { value: value.clone(), line: lines.get(at).copied().unwrap_or(1) };
    Ok(values.iter().enumerate().map(row).collect())
}

fn csv_rows(text: &str, call: &Call) -> Result<Vec<FileRow>> {
    // No sheet has this character. Without the check it would end up inside the columns' names.
    if text.contains('\0') {
        let hint = "if it is UTF-16 without a byte order mark, add `encoding: utf-16le` beside `file`".to_owned();
        return Err(Error::wrong("it holds zero bytes, so it is not UTF-8 text").with_hint(hint));
    }
    csv::rows(text.trim_start_matches('\u{feff}'), call)
}

/// A TOML file cannot be a list, so its rows stand under a key.
fn list_in(data: &Value) -> Option<&[Value]> {
    let only_value = data.as_map().filter(|map| map.len() == 1).and_then(|map| map.values().next());
    only_value.unwrap_or(data).as_list()
}

/// A value does not know its place, so the lines come from the located tree. JSON is read as the YAML that it also is.
fn lines_of_items(text: &str, syntax: Syntax, call: &Call) -> Option<Vec<usize>> {
    let document = Document::parse(Source::new("", text), syntax, call.limits).ok()?;
    let list = document.root.entries().first().map_or(&document.root, |entry| &entry.value);
    let mut counted_to = 0;
    let mut line = 1;
    let line_of = |item: &jaunt_spec::Node| {
        let start = (item.span.start as usize).max(counted_to);
        line += text.get(counted_to..start).unwrap_or_default().matches('\n').count();
        counted_to = start;
        line
    };
    Some(list.items().iter().map(line_of).collect())
}
