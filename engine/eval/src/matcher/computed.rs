//! Matchers that are known only in a run: a `where` with a variable, or a locator's text.

use jaunt_spec::{Place, Source, Span};

use crate::syntax::Form;
use crate::{Compiler, Error, Library, Matcher, Result, Template, Text, Value};

impl Matcher {
    pub fn of_value(value: &Value, library: &Library) -> Result<Self> {
        Self::for_items(library, |place| Template::spelt_out(value, place))
    }

    /// `write` gives the argument of `where` as if it stood at the place.
    pub(crate) fn for_items(library: &Library, write: impl FnOnce(&Place) -> Result<Template>) -> Result<Self> {
        let mut compiler = Compiler::new(library, Source::new("", ""));
        let written = write(&compiler.place(Span::default()))?;
        let matcher = compiler.item_matcher(written);
        match compiler.problems.into_sorted().into_iter().next() {
            Some(problem) => Err(Error::wrong(problem.message).with_hint(problem.hint)),
            None => Ok(matcher),
        }
    }
}

impl Template {
    /// A value as if it were written out, so that its maps are operators and expectations.
    pub(crate) fn spelt_out(value: &Value, place: &Place) -> Result<Self> {
        let form = match value {
            Value::List(items) => {
                Form::List(items.iter().map(|item| Self::spelt_out(item, place)).collect::<Result<_>>()?)
            }
            Value::Map(map) => {
                let entry = |(key, value): (&Text, &Value)| {
                    // The map may come from a request or an answer, which must not run a filter or read a file.
                    if key.contains('|') || key.as_str() == "schema" {
                        return Err(Error::wrong(format!(
                            "a matcher in a variable or a locator cannot have the key `{key}`"
                        ))
                        .with_hint("write a matcher with filters or `schema` out in the `where`".to_owned()));
                    }
                    Ok((Self::constant(key.clone().into(), place.clone()), Self::spelt_out(value, place)?))
                };
                Form::Map(map.iter().map(entry).collect::<Result<_>>()?)
            }
            other => Form::Constant(other.clone()),
        };
        Ok(Self { form, place: place.clone() })
    }
}
