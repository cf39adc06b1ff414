//! The filters that make numbers, or calculate with them.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};
use jaunt_spec::Number;

use crate::values::arithmetic::Calculator;
use crate::{About, Call, Error, Filter, Library, Result, Value};

pub fn register(library: &mut Library) {
    let filters = [
        Filter(About::new("int", &[], "The whole number that text spells, or a number without its fraction."), int),
        Filter(About::new("float", &[], "The number that text spells, with every digit."), float),
        Filter(About::new("abs", &[], "A number without its sign."), |input, call| {
            Ok(Calculator(&|units| call.spend(units)).abs(input.number_for("abs")?)?.into())
        }),
        Filter(
            About::new(
                "round",
                &["precision?", "method?"],
                "A number with at most `precision` decimals. A half goes to the even digit, unless `method` is `ceil` or `floor`.",
            ),
            round,
        ),
        Filter(About::new("sum", &["attribute?", "start?"], "The exact sum of a list of numbers."), sum),
        Filter(
            About::new(
                "percentile",
                &["p"],
                "The smallest number of a list that `p` percent of its numbers do not exceed: `percentile(95)`.",
            ),
            percentile,
        ),
    ];
    filters.into_iter().for_each(|filter| library.add_reader(filter));
}

fn spelt(input: &Value, user: &str) -> Result<Number> {
    match input {
        Value::Text(text) => Number::from_text(text.trim()).ok_or_else(|| input.unfit(user, "a number")),
        other => other.number_for(user).cloned(),
    }
}

fn int(input: &Value, call: &Call) -> Result<Value> {
    if let Value::Bool(value) = input {
        return Ok(u8::from(*value).into());
    }
    Ok(Calculator(&|units| call.spend(units)).truncate(&spelt(input, "int")?)?.into())
}

fn float(input: &Value, _: &Call) -> Result<Value> {
    Ok(with_point(spelt(input, "float")?).into())
}

fn with_point(number: Number) -> Number {
    let pointed = number.is_spelt_as_integer().then(|| Number::from_json(&format!("{number}.0")));
    pointed.flatten().unwrap_or(number)
}

fn round(input: &Value, call: &Call) -> Result<Value> {
    let mode = match call.read::<Option<String>>("method")?.as_deref() {
        None | Some("common") => RoundingMode::HalfEven,
        Some("ceil") => RoundingMode::Ceiling,
        Some("floor") => RoundingMode::Floor,
        Some(_) => return Err(Error::wrong("the `method` of `round` must be `common`, `ceil` or `floor`")),
    };
    let number = input.number_for("round")?;
    let decimals = call.read::<Option<i32>>("precision")?.unwrap_or(0);
    let rounded = Calculator(&|units| call.spend(units)).round(number, decimals, mode)?;
    Ok(if number.is_spelt_as_integer() { rounded } else { with_point(rounded) }.into())
}

/// By the nearest rank, so the result is always one of the numbers.
fn percentile(input: &Value, call: &Call) -> Result<Value> {
    let percent = Some(call.read::<f64>("p")?).filter(|percent| (0.0..=100.0).contains(percent));
    // In floats, 99.9 percent of 1,000 is more than 999.
    let percent = percent.and_then(|percent| percent.to_string().parse::<BigDecimal>().ok());
    let percent = percent.ok_or_else(|| Error::wrong("the `p` of `percentile` must be from 0 to 100"))?;
    let items = input.list_for("percentile")?;
    call.spend(items.len())?;
    let mut numbers = items.iter().map(|item| item.number_for("percentile")).collect::<Result<Vec<_>>>()?;
    if numbers.is_empty() {
        return Err(Error::missing("`percentile`: the list is empty"));
    }
    let rank = (percent * BigDecimal::new(numbers.len().into(), 2)).with_scale_round(0, RoundingMode::Ceiling);
    let index = rank.to_usize().unwrap_or_default().saturating_sub(1);
    Ok((*numbers.select_nth_unstable(index).1).clone().into())
}

fn sum(input: &Value, call: &Call) -> Result<Value> {
    let items = input.list_for("sum")?;
    call.spend(items.len())?;
    let attribute = call.read::<Option<String>>("attribute")?;
    let spend = |units| call.spend(units);
    let mut total = call.optional("start").cloned().unwrap_or_else(|| 0.into());
    for (at, item) in items.iter().enumerate() {
        match (&mut total, item.attribute(attribute.as_deref(), at, "sum")?) {
            (Value::List(all), term) => {
                let more = term.list_for("sum")?;
                call.spend(more.len())?;
                std::sync::Arc::make_mut(all).extend_from_slice(more);
            }
            (total, term) => {
                let term = term.as_bool().map_or_else(|| term.number_for("sum").cloned(), |on| Ok(u8::from(on).into()));
                *total = Calculator(&spend).add(total.number_for("sum")?, &term?)?.into();
            }
        }
    }
    Ok(total)
}
