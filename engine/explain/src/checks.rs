//! Expectations and conditions, in words.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::display::{exact, tidy};
use crate::variables::Variables;

pub fn condition(written: &Json, variables: &Variables) -> String {
    match written.as_str() {
        Some(text) => {
            let bare = text.trim().strip_prefix("${{").and_then(|rest| rest.strip_suffix("}}")).unwrap_or(text);
            tidy(bare) + &variables.given(&as_expression(bare))
        }
        None if written.is_object() => {
            let all: BTreeSet<_> =
                checks("", written, variables).iter().map(|(subject, is)| format!("{subject} {is}")).collect();
            all.into_iter().collect::<Vec<_>>().join(" and ")
        }
        None => exact(written),
    }
}

/// In brackets, so that even a bare variable is not written out in place.
fn as_expression(text: &str) -> Json {
    format!("${{{{ ({text}) }}}}").into()
}

pub fn checks(prefix: &str, written: &Json, variables: &Variables) -> Vec<(String, String)> {
    let Json::Object(expectations) = written else {
        return vec![(format!("{prefix}this holds"), condition(written, variables))];
    };
    let matcher = |written: &Json| match (written.as_object(), variables.resolved(written)) {
        (Some(_), Json::Object(mut operators)) => {
            operators.sort_keys();
            operators
                .iter()
                .map(|(name, operand)| format!("{} {}", name.replace('_', " "), exact(operand)))
                .collect::<Vec<_>>()
                .join(" and ")
        }
        (_, value) => format!("equals {}", exact(&value)),
    };
    let check = |(subject, written): (&String, &Json)| {
        let given = variables.given(&json!([as_expression(subject), written]));
        (format!("{prefix}{}", tidy(subject)), matcher(written) + &given)
    };
    expectations.iter().map(check).collect()
}
