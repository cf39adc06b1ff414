//! `regex(pattern)`: what a pattern finds.

use jaunt_eval::{About, Call, Error, Library, Map, Reader, Result, Value};
use regex::Captures;

pub struct Regex;

impl Reader for Regex {
    fn about(&self) -> About {
        About::new(
            "regex",
            &["pattern", "all?"],
            "The first match: its one group, a list of several, a map of named ones, or all of it without any. With \
             `all=true`, a list of every match. No match is missing.",
        )
    }

    fn read(&self, input: &Value, call: &Call) -> Result<Value> {
        let regex = call.library.regex(call.argument("pattern")?.str_for("regex")?)?;
        let describe = |found: Captures| {
            let group = |at: usize| Value::from(found.get(at).map(|group| group.as_str()));
            let named: Map =
                regex.capture_names().enumerate().filter_map(|(at, name)| Some((name?, group(at)))).collect();
            match found.len() {
                _ if !named.is_empty() => named.into(),
                groups @ (1 | 2) => group(groups - 1),
                groups => (1..groups).map(group).collect(),
            }
        };
        let text = input.str_for("regex")?;
        if call.read::<Option<bool>>("all")? == Some(true) {
            return regex.captures_iter(text).map(|found| call.spend(2).map(|()| describe(found))).collect();
        }
        regex.captures(text).map(describe).ok_or_else(|| Error::missing(format!("/{}/ finds no match", regex.as_str())))
    }

    fn check(&self, parameter: &str, literal: &Value, library: &Library) -> Result<()> {
        if parameter == "pattern" { library.regex(literal.str_for("regex")?).map(drop) } else { Ok(()) }
    }

    fn selects(&self) -> bool {
        true
    }
}
