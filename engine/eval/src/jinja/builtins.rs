//! The filters and tests that expressions borrow from minijinja.

use std::sync::LazyLock;

use jaunt_spec::Limits;
use minijinja::value::{Kwargs, Rest, ValueOrKwargs};
use minijinja::{Environment, State, UndefinedBehavior, Value as Jinja};

use super::values::{explain, from_jinja, number_of, to_jinja, to_jinja_error};
use crate::values::arithmetic::Calculator;
use crate::values::operators::Operator;
use crate::values::work::check_work;
use crate::{About, Number, Result, Value};

const TEXT_FILTERS: [&str; 11] =
    ["lower", "upper", "title", "capitalize", "replace", "trim", "split", "lines", "indent", "escape", "format"];

const OTHER_FILTERS: [&str; 14] = [
    "attr",
    "batch",
    "chain",
    "first",
    "items",
    "last",
    "list",
    "reject",
    "rejectattr",
    "reverse",
    "select",
    "selectattr",
    "slice",
    "zip",
];

pub const TESTS: [&str; 29] = [
    "none",
    "boolean",
    "odd",
    "even",
    "divisibleby",
    "number",
    "integer",
    "int",
    "float",
    "string",
    "sequence",
    "iterable",
    "mapping",
    "startingwith",
    "endingwith",
    "lower",
    "upper",
    "eq",
    "equalto",
    "ne",
    "lt",
    "lessthan",
    "le",
    "gt",
    "greaterthan",
    "ge",
    "in",
    "true",
    "false",
];

pub fn filters() -> impl Iterator<Item = About> {
    TEXT_FILTERS.into_iter().chain(OTHER_FILTERS).map(|name| About::new(name, &[], "A filter of minijinja."))
}

/// minijinja's builtins, with its tests of order and of numbers (which `select` and `selectattr` call) held to our rules.
pub static BUILTINS: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(Limits::default().expression_work));
    let comparisons: [(&[&str], _); 7] = [
        (&["eq", "equalto", "=="], Operator::Equal),
        (&["ne", "!="], Operator::Unequal),
        (&["lt", "lessthan", "<"], Operator::Less),
        (&["le", "<="], Operator::AtMost),
        (&["gt", "greaterthan", ">"], Operator::Greater),
        (&["ge", ">="], Operator::AtLeast),
        (&["in"], Operator::In),
    ];
    for (names, operator) in comparisons {
        for name in names {
            environment.add_test(*name, move |left: &Jinja, right: &Jinja| {
                let verdict = || operator.apply(&from_jinja(left)?, &from_jinja(right)?, &|_| Ok(()));
                verdict().map(|holds| holds.is_truthy()).map_err(to_jinja_error)
            });
        }
    }
    environment.add_test("number", |value: &Jinja| number_of(value).is_some());
    environment.add_test("float", |value: &Jinja| number_of(value).is_some_and(|it| !it.is_spelt_as_integer()));
    for name in ["integer", "int"] {
        environment.add_test(name, |value: &Jinja| number_of(value).is_some_and(|it| it.is_spelt_as_integer()));
    }
    environment.add_test("even", |value: &Jinja| has_remainder(value, &2.into(), 0));
    environment.add_test("odd", |value: &Jinja| has_remainder(value, &2.into(), 1));
    environment.add_test("divisibleby", |value: &Jinja, divisor: &Jinja| has_remainder(value, divisor, 0));
    environment.add_filter("format", format);
    environment
});

/// Whether `value` is a number that leaves this remainder.
fn has_remainder(value: &Jinja, divisor: &Jinja, remainder: u8) -> Result<bool, minijinja::Error> {
    let (Some(value), Some(divisor)) = (number_of(value), number_of(divisor)) else { return Ok(false) };
    let left = Calculator(&|units| check_work(units as u64, &Limits::default())).remainder(&value, &divisor);
    Ok(left.map_err(to_jinja_error)? == Number::from(remainder))
}

/// minijinja's `format`. `%s` prints a decimal as it is spelt, but `%.2f` and its like need a float.
fn format(state: &mut State, pattern: &Jinja, arguments: Rest<ValueOrKwargs>) -> Result<Jinja, minijinja::Error> {
    let fields = pattern.to_string().replace("%%", "");
    let mut conversions = fields.split('%').skip(1).map(|field| field.chars().find(char::is_ascii_alphabetic));
    let convert = |argument: ValueOrKwargs| match (conversions.next().flatten(), number_of(&argument)) {
        (Some('s'), _) | (_, None) => argument,
        _ if argument.is_integer() => argument,
        (Some('d' | 'i'), Some(number)) if !number.fits_f64() => argument,
        (_, Some(number)) => Jinja::from(number.to_f64()).into(),
    };
    minijinja::filters::format(state, pattern, Rest(arguments.0.into_iter().map(convert).collect()))
}

pub fn apply_filter(
    name: &str,
    input: &Value,
    arguments: &[(Option<&str>, Value)],
    spend: &dyn Fn(usize) -> Result<()>,
) -> Result<Value> {
    let input = match input {
        _ if TEXT_FILTERS.contains(&name) => input.text().map_err(|_| input.unfit(name, "text"))?.into(),
        Value::Null => return Err(input.unfit(name, "a value")),
        _ => input.clone(),
    };
    let printed = matches!(name, "replace" | "format").then(|| as_printed(name, arguments)).transpose()?;
    let arguments = printed.as_deref().unwrap_or(arguments);
    check_attribute(name, &input, arguments)?;
    let numbers = || arguments.iter().filter_map(|(_, argument)| argument.as_f64()).map(|number| number as usize);
    match (name, &input, arguments) {
        ("replace", Value::Text(text), [(_, Value::Text(from)), (_, Value::Text(to)), ..]) => {
            spend(text.matches(from.as_str()).count().saturating_mul(to.len()) / 16)?;
        }
        ("indent", Value::Text(text), _) => {
            numbers().try_for_each(|width| spend(width.saturating_mul(text.lines().count()) / 16))?
        }
        ("batch" | "slice", ..) => numbers().try_for_each(|count| spend(count.saturating_mul(2)))?,
        _ => {}
    }
    let output = BUILTINS
        .empty_state()
        .apply_filter(name, &with_input(&input, arguments))
        .map_err(|error| explain(name, &error))?;
    let output = from_jinja(&output).map_err(|error| error.about(&format!("`{name}`")))?;
    spend(output.as_list().map_or(0, <[_]>::len))?;
    Ok(output)
}

/// Arguments that end up inside text follow our rules for that: minijinja would print `None` and `True`.
fn as_printed<'k>(name: &str, arguments: &[(Option<&'k str>, Value)]) -> Result<Vec<(Option<&'k str>, Value)>> {
    let printed = |value: &Value| match value {
        Value::Number(number) if name == "format" || number.as_short().is_some_and(|(_, decimals)| decimals == 0) => {
            Ok(value.clone())
        }
        _ => value.text().map(Value::from).map_err(|_| value.unfit(name, "text")),
    };
    arguments.iter().map(|(keyword, value)| Ok((*keyword, printed(value)?))).collect()
}

/// minijinja passes over items that lack the attribute, so a mistake in its name would go unnoticed.
fn check_attribute(name: &str, input: &Value, arguments: &[(Option<&str>, Value)]) -> Result<()> {
    let asks_if_defined = matches!(arguments.get(1).and_then(|test| test.1.as_str()), Some("defined" | "undefined"));
    if !matches!(name, "selectattr" | "rejectattr") || asks_if_defined {
        return Ok(());
    }
    let path = arguments.first().and_then(|(_, path)| path.as_str());
    let mut items = input.as_list().unwrap_or_default().iter().enumerate();
    items.try_for_each(|(at, item)| item.attribute(path, at, name).map(drop))
}

pub fn perform_test(name: &str, input: &Value, arguments: &[(Option<&str>, Value)]) -> Result<bool> {
    if matches!(name, "startingwith" | "endingwith") {
        input.str_for(name)?;
    }
    BUILTINS.empty_state().perform_test(name, &with_input(input, arguments)).map_err(|error| explain(name, &error))
}

fn with_input(input: &Value, arguments: &[(Option<&str>, Value)]) -> Vec<Jinja> {
    let positional = arguments.iter().filter(|(keyword, _)| keyword.is_none()).map(|(_, value)| value);
    let mut all: Vec<_> = std::iter::once(input).chain(positional).map(to_jinja).collect();
    if all.len() <= arguments.len() {
        let named = arguments.iter().filter_map(|(keyword, value)| Some(((*keyword)?, to_jinja(value))));
        all.push(named.collect::<Kwargs>().into());
    }
    all
}
