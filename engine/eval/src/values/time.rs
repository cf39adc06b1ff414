//! Times are RFC 3339 text, so they travel in JSON unchanged.

use std::cmp::Ordering;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::{Error, Result, Value};

/// Instants are kept as the time since this one, in UTC. jiff's `Timestamp` ends a day short of
/// 9999-12-31T23:59:59Z, which many systems write for "never".
pub(crate) const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// What headers and cookies write between the weekday and the zone. The last is C's `asctime`.
const HEADER_FORMATS: [&str; 5] =
    ["%d-%b-%y %H:%M:%S", "%d-%b-%Y %H:%M:%S", "%d %b %y %H:%M:%S", "%d %b %Y %H:%M:%S", "%b %e %H:%M:%S %Y"];

/// A time as some text gives it. Each holds the time since the start of 1970, but the last since midnight.
pub(crate) enum Moment {
    Zoned(SignedDuration),
    /// A date and a time without a zone.
    Local(SignedDuration),
    /// The start of a day.
    Date(SignedDuration),
    TimeOfDay(SignedDuration),
}

impl Moment {
    /// Reads RFC 3339 with or without its zone and its time, a time of day, or the date of a header or a cookie.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_iso(text).or_else(|| header_date(text).map(Self::Zoned))
    }

    fn from_iso(text: &str) -> Option<Self> {
        if text.as_bytes().get(2) == Some(&b':') && !text.contains(['+', '-']) {
            let time: civil::Time = text.parse().ok()?;
            return Some(Self::TimeOfDay(time.duration_since(civil::Time::midnight())));
        }
        let pieces = Pieces::parse(text).ok()?;
        let on_the_clock = pieces.date().to_datetime(pieces.time().unwrap_or_default()).duration_since(EPOCH);
        match (pieces.time(), pieces.to_numeric_offset()) {
            (Some(_), Some(offset)) => Some(Self::Zoned(on_the_clock - offset.duration_since(Offset::UTC))),
            _ if pieces.time_zone_annotation().is_some() => None,
            (Some(_), None) => Some(Self::Local(on_the_clock)),
            // ISO 8601 allows 20270131, but that is more likely a number.
            (None, _) => text.contains('-').then_some(Self::Date(on_the_clock)),
        }
    }

    pub fn offset(&self) -> SignedDuration {
        let (Self::Zoned(offset) | Self::Local(offset) | Self::Date(offset) | Self::TimeOfDay(offset)) = self;
        *offset
    }

    /// Nothing where the order depends on a zone or a date that one of the two lacks. A date counts as midnight in UTC.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        use Moment::{Date, Local, TimeOfDay, Zoned};
        let is_alike = matches!(
            (self, other),
            (Zoned(_) | Date(_), Zoned(_) | Date(_))
                | (Local(_) | Date(_), Local(_) | Date(_))
                | (TimeOfDay(_), TimeOfDay(_))
        );
        is_alike.then(|| self.offset().cmp(&other.offset()))
    }
}

fn header_date(text: &str) -> Option<SignedDuration> {
    // Every such date has a time, and most text does not, which spares `sort` the attempts below.
    text.find(':')?;
    if let Ok(time) = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text) {
        return Some(time.as_duration());
    }
    let (weekday, rest) = text.trim().split_once([',', ' '])?;
    strtime::parse("%a", weekday.get(..3)?).ok()?;
    let in_utc = ["GMT", "UTC", "+0000"].iter().find_map(|zone| rest.strip_suffix(zone));
    let formats = if in_utc.is_some() { &HEADER_FORMATS[..] } else { &HEADER_FORMATS[HEADER_FORMATS.len() - 1..] };
    let time = formats.iter().find_map(|format| DateTime::strptime(format, in_utc.unwrap_or(rest).trim()).ok())?;
    Some(time.duration_since(EPOCH))
}

/// The time since the start of 1970, of a text that names one instant.
pub fn instant(value: &Value) -> Result<SignedDuration> {
    match value.as_str().and_then(Moment::parse) {
        Some(Moment::Zoned(instant)) => Ok(instant),
        _ => Err(Error::wrong(format!("{} is not a time such as 2027-01-31T12:00:00Z", value.brief()))),
    }
}
