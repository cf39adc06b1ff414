//! `csv`: rows as maps, keyed by the header. Cells stay text, so `007` and `1.10` are not changed.

mod quotes;
mod title;

use std::borrow::Cow;
use std::num::NonZeroUsize;

use csv::{ReaderBuilder, StringRecord};
use jaunt_eval::{About, Call, Error, FileRow, Filter, Map, Result, Text, Value};

pub const CSV: Filter = Filter(
    About::new(
        "csv",
        &["delimiter?", "header?"],
        "Parses CSV with a header into a list of maps of text. It finds `,`, `;` or a tab, and skips blank rows. \
         `header` is the header's line, from 1, for a file with a title above it.",
    ),
    read,
);

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

fn read(input: &Value, call: &Call) -> Result<Value> {
    Ok(rows(super::text(input, "csv")?, call)?.into_iter().map(|row| row.value).collect())
}

/// The call may give `delimiter` and `header`.
pub fn rows(text: &str, call: &Call) -> Result<Vec<FileRow>> {
    // Excel reads a first line such as `sep=;` as the delimiter's name.
    let named = text.lines().next().and_then(|line| line.strip_prefix("sep=")).filter(|delimiter| delimiter.len() == 1);
    let given = call.read::<Option<String>>("delimiter")?;
    let header_line = call.read::<Option<NonZeroUsize>>("header")?;
    let text = &*from_line(text, header_line.map_or(1 + usize::from(named.is_some()), NonZeroUsize::get))?;
    let delimiter = match given.as_deref().or(named).map(str::as_bytes) {
        Some([delimiter]) => *delimiter,
        Some(_) => return Err(Error::wrong("the `delimiter` of `csv` is one character")),
        None => find_delimiter(text),
    };
    let Some(first) = records(text, delimiter).next().transpose()? else { return Ok(Vec::new()) };
    if header_line.is_none() {
        refuse_title(&first, text, delimiter)?;
    }
    // A header such as `id, name` shows that the author types a space after each delimiter.
    let is_spaced = first.len() > 1 && first.iter().skip(1).all(|name| name.starts_with(' '));
    let text = &*if is_spaced { quotes::without_leading_spaces(text, delimiter).into() } else { Cow::from(text) };
    quotes::check(text, delimiter)?;
    let mut rows = records(text, delimiter);
    let Some(first) = rows.next().transpose()? else { return Ok(Vec::new()) };
    let header = Header::of(&first, text)?;
    // Each row's line is counted on from the last one's, which keeps the time linear.
    let mut counted_to = 0;
    let mut line = 1;
    let numbered = |record: Result<StringRecord>| {
        let record = record?;
        let start = start_of(&record, text);
        line += quotes::line_at(&text[counted_to..], start - counted_to) - 1;
        counted_to = start;
        Ok(FileRow { value: header.row(&record, text)?, line })
    };
    rows.map(numbered).collect()
}

/// The text with the lines before this one emptied, so that the others keep their numbers.
fn from_line(text: &str, line: usize) -> Result<Cow<'_, str>> {
    let Some(last_emptied) = line.checked_sub(2) else { return Ok(text.into()) };
    let line_end = if text.contains('\n') { "\n" } else { "\r" };
    match text.match_indices(line_end).nth(last_emptied) {
        Some((at, _)) => Ok((line_end.repeat(line - 1) + &text[at + 1..]).into()),
        None => Err(Error::wrong(format!("there is no line {line} to take the header from"))),
    }
}

fn refuse_title(first: &StringRecord, text: &str, delimiter: u8) -> Result<()> {
    let next: Vec<_> = records(text, delimiter).skip(1).take(20).flatten().collect();
    let own = line(first, text);
    let hint = |header: usize| {
        format!(
            "remove the title, or name the header's line: `header: {header}` in a matrix, or else \
             `body | csv(header={header})`, after a `read` for a file. If line {own} is the header, write `header={own}`, and quote cells that hold the delimiter"
        )
    };
    if let Some(wider) = next.iter().take(5).find(|row| filled(row) > 1).filter(|_| filled(first) == 1) {
        let other = line(wider, text);
        let cells = filled(wider);
        let message = format!(
            "line {own} has one cell where line {other} has {cells}, so it looks like a title above the header"
        );
        return Err(Error::wrong(message).with_hint(hint(other)));
    }
    let [second, rest @ ..] = &next[..] else { return Ok(()) };
    let other = line(second, text);
    let is_set_apart = other > own + 1 && rest.first().is_some_and(|third| line(third, text) == other + 1);
    if title::is_title(first, second, rest, is_set_apart) {
        let message = format!("line {own} looks like a title, and line {other} like the header");
        return Err(Error::wrong(message).with_hint(hint(other)));
    }
    Ok(())
}

/// The rows that hold anything.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord>> {
    let reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let records = reader.into_records().map(|record| record.map_err(|error| Error::wrong(error.to_string())));
    records.filter(|record| record.as_ref().map_or(true, |record| filled(record) > 0))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The delimiter that splits the header. Failing that, one that splits the next rows alike, which shows that
/// the first line is no header.
fn find_delimiter(text: &str) -> u8 {
    let score = |delimiter: &u8| {
        let widths: Vec<_> = records(text, *delimiter).take(20).flatten().map(|record| record.len()).collect();
        let agreeing =
            |width: usize| if width > 1 { widths.iter().filter(|other| **other == width).count() } else { 0 };
        let first = widths.first().copied().unwrap_or(0);
        let last = widths.last().copied().unwrap_or(0);
        let of_last = Some(agreeing(last)).filter(|rows| *rows > 1).unwrap_or(0);
        // A table may have a line of text both above and below it.
        let of_most = widths.iter().map(|width| agreeing(*width)).find(|rows| 2 * rows > widths.len()).unwrap_or(0);
        (agreeing(first).max(of_last).max(of_most), first)
    };
    DELIMITERS.into_iter().rev().max_by_key(score).unwrap_or(b',')
}

fn line(record: &StringRecord, text: &str) -> usize {
    quotes::line_at(text, start_of(record, text))
}

/// Where a record's first cell is, past the blank lines that the parser counts as its start.
fn start_of(record: &StringRecord, text: &str) -> usize {
    let from = text.floor_char_boundary(record.position().map_or(0, |position| position.byte() as usize));
    text.len() - text[from..].trim_start_matches(['\r', '\n']).len()
}

struct Header {
    /// Empty for a column without a name, which must hold nothing.
    names: Vec<Text>,
    line: usize,
}

impl Header {
    fn of(first: &StringRecord, text: &str) -> Result<Self> {
        let header = Self { names: first.iter().map(|name| name.trim().into()).collect(), line: line(first, text) };
        let mut seen = std::collections::HashSet::new();
        match header.names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            Some(name) => Err(Error::wrong(format!("line {}: the header has the column `{name}` twice", header.line))),
            None => Ok(header),
        }
    }

    fn row(&self, record: &StringRecord, text: &str) -> Result<Value> {
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let is_stray = |(at, cell): (usize, &str)| {
            !cell.trim().is_empty() && self.names.get(at).is_none_or(|name| name.is_empty())
        };
        if record.len() < named || record.iter().enumerate().any(is_stray) {
            let columns = self.names.iter().filter(|name| !name.is_empty()).count();
            let message = format!(
                "line {} has {} cells, but the header on line {} names {columns}",
                line(record, text),
                record.len(),
                self.line
            );
            return Err(Error::wrong(message).with_hint(
                "if a title stands above the header, name the header's line with `csv(header=N)`, or a matrix's `header`; quote cells that hold the delimiter"
                    .to_owned(),
            ));
        }
        // A line break inside a cell is the same whichever system saved the file.
        let cells = record.iter().map(|cell| cell.replace("\r\n", "\n"));
        Ok(self.names.iter().cloned().zip(cells).filter(|(name, _)| !name.is_empty()).collect::<Map>().into())
    }
}
