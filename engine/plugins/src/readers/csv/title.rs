//! Tells a title from a header when both have as many cells.
//!
//! No rule can be sure, so a suspected title is never skipped. It is an error that asks for the header's line.

use std::collections::HashSet;

use csv::StringRecord;

/// Words that stand in a column of numbers for one that is missing.
const PLACEHOLDERS: [&str; 9] = ["n/a", "na", "nan", "nil", "none", "null", "tbd", "unknown", "missing"];

/// Whether `second` looks more like the header of `rest` than `first` does.
/// `is_set_apart` says that an empty line follows `first`, and none follows `second`.
pub fn is_title(first: &StringRecord, second: &StringRecord, rest: &[StringRecord], is_set_apart: bool) -> bool {
    if rest.is_empty() || first.iter().all(is_identifier) || !could_be_header(second) {
        return false;
    }
    let has = |row: &StringRecord, sign: fn(&str) -> bool| row.iter().any(sign);
    let only_first_has = |sign| has(first, sign) && !has(second, sign);
    let named_number_columns = (0..second.len()).filter(|column| is_column_of_numbers(rest, *column)).count();
    // Each sign is found in some real headers too, so it takes several.
    let signs = [
        (2, named_number_columns > 0),
        (1, named_number_columns > 1 && rest.len() > 1),
        (2, first.iter().filter(|cell| holds_date(cell)).count() == 1),
        (1, has(first, |cell| cell.contains(':') || cell.starts_with('#') || holds_year(cell))),
        (1, is_set_apart),
        (1, only_first_has(|cell| cell.starts_with(' '))),
        (1, only_first_has(|cell| cell.trim().contains(' ')) || only_first_has(starts_with_capital)),
    ];
    signs.iter().filter(|(_, is_found)| *is_found).map(|(weight, _)| weight).sum::<u32>() >= 3
}

fn is_identifier(cell: &str) -> bool {
    let cell = cell.trim();
    cell.starts_with(char::is_lowercase) && cell.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

fn starts_with_capital(cell: &str) -> bool {
    cell.trim().starts_with(char::is_uppercase)
}

fn could_be_header(row: &StringRecord) -> bool {
    let mut seen = HashSet::new();
    row.iter().map(str::trim).all(|cell| {
        let is_data = cell.contains('@') || cell.contains("://") || PLACEHOLDERS.contains(&&*cell.to_lowercase());
        cell.starts_with(|c: char| c.is_alphabetic() || "_#".contains(c)) && !is_data && seen.insert(cell)
    })
}

/// Amounts, dates and times count as numbers.
fn is_column_of_numbers(rows: &[StringRecord], column: usize) -> bool {
    let is_number = |cell: &str| {
        cell.contains(|c: char| c.is_ascii_digit()) && (holds_date(cell) || !cell.contains(char::is_alphabetic))
    };
    let mut cells = rows.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.trim().is_empty()).peekable();
    cells.peek().is_some() && cells.all(is_number)
}

fn holds_year(cell: &str) -> bool {
    cell.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4)
}

/// Such as `2031-02-03` or `3.2.2031`.
fn holds_date(cell: &str) -> bool {
    let mut words = cell.split(|c: char| !c.is_ascii_digit() && !"-/.".contains(c));
    words.any(|word| holds_year(word) && word.split(['-', '/', '.']).filter(|part| !part.is_empty()).count() == 3)
}
