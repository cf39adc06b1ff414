//! How close together a five-field cron schedule can fire.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::{Date, date};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// Dates and weekdays line up again after 28 years.
const CALENDAR_DAYS: usize = 28 * 366;

/// The fewest minutes between two firings on one day or across one midnight, if there are two such.
pub fn shortest_gap(schedule: &str) -> Result<Option<i32>, String> {
    let [minute, hour, day, month, weekday] = schedule.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err("it does not have five fields".into());
    };
    let minutes = field(minute, 0, 59, &[])?;
    let hours = field(hour, 0, 23, &[])?;
    let days = field(day, 1, 31, &[])?;
    let months = field(month, 1, 12, &MONTHS)?;
    let weekdays: BTreeSet<_> = field(weekday, 0, 7, &WEEKDAYS)?.iter().map(|day| day % 7).collect();
    // When both day fields are restricted, cron fires on a day that matches either.
    let either_will_do = [day, weekday].iter().all(|field| !matches!(*field, "*" | "?" | "*/1"));
    let fires_on = |date: Date| {
        let by_day = days.contains(&date.day().into());
        let by_weekday = weekdays.contains(&date.weekday().to_sunday_zero_offset().into());
        months.contains(&date.month().into())
            && if either_will_do { by_day || by_weekday } else { by_day && by_weekday }
    };
    let calendar = || date(2001, 1, 1).series(1.day()).take(CALENDAR_DAYS).map(fires_on);
    if !calendar().any(|fires| fires) {
        return Ok(None);
    }

    let mut times: Vec<_> =
        hours.iter().flat_map(|hour| minutes.iter().map(move |minute| hour * 60 + minute)).collect();
    if calendar().zip(calendar().skip(1)).any(|pair| pair == (true, true)) {
        times.extend(times.first().map(|first| first + 24 * 60));
    }
    Ok(times.windows(2).map(|pair| pair[1] - pair[0]).min())
}

fn field(text: &str, least: i32, most: i32, names: &[&str]) -> Result<BTreeSet<i32>, String> {
    let number = |word: &str| {
        let named = names.iter().zip(least..).find(|(name, _)| name.eq_ignore_ascii_case(word));
        named.map(|(_, number)| number).or(word.parse().ok()).filter(|number| (least..=most).contains(number))
    };
    let values = |part: &str| {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let (from, to) = match range.split_once('-') {
            _ if matches!(range, "*" | "?") => (least, most),
            Some((from, to)) => (number(from)?, number(to)?),
            None => (number(range)?, if step.is_some() { most } else { number(range)? }),
        };
        let step = step.map_or(Some(1), |step| step.parse::<usize>().ok()).filter(|step| *step > 0)?;
        (from <= to).then(|| (from..=to).step_by(step))
    };
    let parts: Option<Vec<_>> = text.split(',').map(values).collect();
    let parts = parts.ok_or_else(|| format!("`{text}` is not a field of values from {least} to {most}"))?;
    Ok(parts.into_iter().flatten().collect())
}
