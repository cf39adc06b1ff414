//! Times are RFC 3339 text, so they travel in JSON unchanged; these filters calculate with them.

use jaunt_spec::Period;
use jiff::Timestamp;

use crate::{About, Call, Error, Filter, Library, Result, Value};

pub fn register(library: &mut Library) {
    library.add_function(Filter(About::new("now", &[], "The time, as RFC 3339 text in UTC."), |_, _| {
        Ok(spell(Timestamp::now()))
    }));
    let filters = [
        Filter(About::new("plus", &["duration"], "A time moved later: `now() | plus('7d')`."), |input, call| {
            shift(input, call, 1)
        }),
        Filter(About::new("minus", &["duration"], "A time moved earlier."), |input, call| shift(input, call, -1)),
        Filter(About::new("epoch", &[], "A time as whole seconds since 1970."), |input, _| {
            Ok(instant(input)?.as_second().into())
        }),
        Filter(About::new("from_epoch", &[], "Seconds since 1970 as a time."), |input, _| {
            Timestamp::from_millisecond((input.read::<f64>()? * 1e3) as i64).map(spell).map_err(out_of_range)
        }),
        Filter(
            About::new("seconds_since", &["time?"], "The seconds from `time` to this time, or from this time to now."),
            seconds_since,
        ),
        Filter(
            About::new("format_time", &["format"], "A time in UTC, in a strftime format: `format_time('%Y-%m-%d')`."),
            |input, call| {
                jiff::fmt::strtime::format(call.read::<String>("format")?, instant(input)?)
                    .map(Value::from)
                    .map_err(out_of_range)
            },
        ),
    ];
    filters.into_iter().for_each(|filter| library.add_reader(filter));
}

fn spell(time: Timestamp) -> Value {
    format!("{time:.3}").into()
}

fn out_of_range(error: jiff::Error) -> Error {
    Error::wrong(error.to_string())
}

/// Reads RFC 3339, or the date of an HTTP header.
pub fn parse(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
}

pub fn instant(value: &Value) -> Result<Timestamp> {
    value.as_str().and_then(parse).ok_or_else(|| no_time(value))
}

/// Midnight in UTC of a date such as 2027-01-31, so that a time can be ordered against it.
pub(crate) fn start_of_day(date: &str) -> Result<Timestamp> {
    format!("{date}T00:00:00Z").parse().map_err(|_| no_time(&date.into()))
}

fn no_time(value: &Value) -> Error {
    Error::wrong(format!("{} is not a time such as 2027-01-31T12:00:00Z", value.brief()))
}

fn shift(input: &Value, call: &Call, direction: i32) -> Result<Value> {
    let by = jiff::SignedDuration::try_from(call.read::<Period>("duration")?.0).map_err(out_of_range)?;
    instant(input)?.checked_add(by * direction).map(spell).map_err(out_of_range)
}

fn seconds_since(input: &Value, call: &Call) -> Result<Value> {
    let (from, to) = match call.optional("time") {
        Some(earlier) => (instant(earlier)?, instant(input)?),
        None => (instant(input)?, Timestamp::now()),
    };
    Ok(((to.as_millisecond() - from.as_millisecond()) as f64 / 1e3).into())
}
