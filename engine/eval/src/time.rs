//! Times are RFC 3339 text, so they travel in JSON unchanged; these filters calculate with them.

use std::cmp::Ordering;

use jaunt_spec::Period;
use jiff::civil::{self, DateTime};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::{About, Call, Error, Filter, Library, Result, Value};

/// Instants are kept as the time since this one, in UTC. jiff's `Timestamp` ends a day short of
/// 9999-12-31T23:59:59Z, which many systems write for "never".
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// What headers and cookies write between the weekday and the zone. The last is C's `asctime`.
const HEADER_FORMATS: [&str; 5] =
    ["%d-%b-%y %H:%M:%S", "%d-%b-%Y %H:%M:%S", "%d %b %y %H:%M:%S", "%d %b %Y %H:%M:%S", "%b %e %H:%M:%S %Y"];

pub fn register(library: &mut Library) {
    library.add_function(Filter(About::new("now", &[], "The time, as RFC 3339 text in UTC."), |_, _| spell(now())));
    let filters = [
        Filter(About::new("plus", &["duration"], "A time moved later: `now() | plus('7d')`."), |input, call| {
            shift(input, call, 1)
        }),
        Filter(About::new("minus", &["duration"], "A time moved earlier."), |input, call| shift(input, call, -1)),
        Filter(About::new("epoch", &[], "A time as whole seconds since 1970."), |input, _| {
            Ok(instant(input)?.as_secs().into())
        }),
        Filter(About::new("from_epoch", &[], "Seconds since 1970 as a time."), |input, _| {
            // Rounding to microseconds first undoes the error of the binary float.
            let microseconds = (input.read::<f64>()? * 1e6).round() as i64;
            spell(SignedDuration::from_micros(microseconds))
        }),
        Filter(
            About::new("seconds_since", &["time?"], "The seconds from `time` to this time, or from this time to now."),
            seconds_since,
        ),
        Filter(
            About::new("format_time", &["format"], "A time in UTC, in a strftime format: `format_time('%Y-%m-%d')`."),
            format_time,
        ),
    ];
    filters.into_iter().for_each(|filter| library.add_reader(filter));
}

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

fn now() -> SignedDuration {
    Timestamp::now().as_duration()
}

fn in_utc(instant: SignedDuration) -> Result<DateTime> {
    EPOCH.checked_add(instant).map_err(|_| out_of_range())
}

fn spell(instant: SignedDuration) -> Result<Value> {
    Ok(format!("{:.3}Z", in_utc(instant)?).into())
}

fn out_of_range() -> Error {
    Error::wrong("the time is out of range: a year has at most four digits")
}

fn shift(input: &Value, call: &Call, direction: i32) -> Result<Value> {
    let by = SignedDuration::try_from(call.read::<Period>("duration")?.0).map_err(|_| out_of_range())?;
    spell(instant(input)?.checked_add(by * direction).ok_or_else(out_of_range)?)
}

fn seconds_since(input: &Value, call: &Call) -> Result<Value> {
    let (from, to) = match call.optional("time") {
        Some(earlier) => (instant(earlier)?, instant(input)?),
        None => (instant(input)?, now()),
    };
    Ok(((to.as_millis() - from.as_millis()) as f64 / 1e3).into())
}

fn format_time(input: &Value, call: &Call) -> Result<Value> {
    let instant = instant(input)?;
    let mut time = BrokenDownTime::from(in_utc(instant)?);
    time.set_offset(Some(Offset::UTC));
    time.set_timestamp(Timestamp::from_duration(instant).ok());
    let text = time.to_string(call.read::<String>("format")?);
    text.map(Value::from).map_err(|error| Error::wrong(error.to_string()))
}
