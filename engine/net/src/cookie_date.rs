//! Reads a cookie's `Expires` by the algorithm of RFC 6265, section 5.1.1. The `cookie` crate knows only four formats.

use std::ops::RangeInclusive;

use cookie::time::{Date, Month, OffsetDateTime, Time};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub fn parse(text: &str) -> Option<OffsetDateTime> {
    let mut time = None;
    let mut day = None;
    let mut month = None;
    let mut year = None;
    for token in text.split(is_delimiter) {
        if time.is_none()
            && let Some(found) = time_of(token)
        {
            time = Some(found);
        } else if day.is_none()
            && let Some((found, _)) = leading_number(token, 1..=2)
        {
            day = Some(found as u8);
        } else if month.is_none()
            && let Some(found) = month_of(token)
        {
            month = Some(found);
        } else if year.is_none() {
            year = leading_number(token, 2..=4).map(|(found, _)| i32::from(found));
        }
    }
    let year = match year? {
        year @ 0..=69 => year + 2000,
        year @ 70..=99 => year + 1900,
        100..=1600 => return None,
        year => year,
    };
    let [hour, minute, second] = time?;
    let date = Date::from_calendar_date(year, month?, day?).ok()?;
    Some(date.with_time(Time::from_hms(hour, minute, second).ok()?).assume_utc())
}

fn is_delimiter(character: char) -> bool {
    matches!(character, '\t' | ' '..='/' | ';'..='@' | '['..='`' | '{'..='~')
}

/// The number at the start, if it has so many digits, and what follows it.
fn leading_number(token: &str, digits: RangeInclusive<usize>) -> Option<(u16, &str)> {
    let (number, rest) = token.split_at(token.bytes().take_while(u8::is_ascii_digit).count());
    Some((number.parse().ok().filter(|_| digits.contains(&number.len()))?, rest))
}

fn time_of(token: &str) -> Option<[u8; 3]> {
    let (hour, rest) = leading_number(token, 1..=2)?;
    let (minute, rest) = leading_number(rest.strip_prefix(':')?, 1..=2)?;
    let (second, _) = leading_number(rest.strip_prefix(':')?, 1..=2)?;
    Some([hour, minute, second].map(|number| number as u8))
}

fn month_of(token: &str) -> Option<Month> {
    let start = token.get(..3)?;
    let index = MONTHS.iter().position(|month| month.eq_ignore_ascii_case(start))?;
    Some(Month::January.nth_next(index as u8))
}
