//! From a written matcher to a checked one.

use std::sync::Arc;

use jaunt_spec::{Node, Place, Shape, Syntax, did_you_mean};

use super::{OPERATORS, compare, snapshot};
use crate::schema::Schema;
use crate::syntax::{Comparison, Form, Opaque, Test, TestKind};
use crate::{Compiler, Error, Matcher, Result, Template, Value};

impl Compiler<'_> {
    pub fn matcher(&mut self, node: &Node) -> Matcher {
        let written = self.written(node, &Shape::Any);
        self.matcher_from(written)
    }

    pub(crate) fn matcher_from(&mut self, written: Template) -> Matcher {
        let place = written.place.clone();
        match written.form {
            Form::Map(entries) => {
                if entries.is_empty() {
                    let hint = "to expect an empty map, write `equals: {}`".to_owned();
                    self.problems.error(place, "this matcher is empty, so it would check nothing").hint(hint);
                }
                Matcher(entries.into_iter().filter_map(|(name, operand)| self.test(&name, operand)).collect())
            }
            Form::Constant(Value::Null) if !place.text().is_empty() && !is_spelt_null(place.text()) => {
                let hint = "give it a value or operators; `null` expects null".to_owned();
                self.problems.error(place, "this matcher is empty, so it would check nothing").hint(hint);
                Matcher(Vec::new())
            }
            _ => Matcher(vec![Test { kind: TestKind::With(Comparison::Equals, written.folded()), place }]),
        }
    }

    /// The argument of `where`, which takes expectations without the `has` around them.
    pub(crate) fn item_matcher(&mut self, written: Template) -> Matcher {
        let is_operator = |key: &Template| {
            let name = key.as_constant().and_then(Value::as_str).unwrap_or_default();
            OPERATORS.iter().any(|operator| operator.name == name) || self.library.comparators.contains_key(name)
        };
        let matcher = match &written.form {
            Form::Map(entries) if !entries.iter().all(|(key, _)| is_operator(key)) => {
                let place = written.place.clone();
                Matcher(vec![Test { kind: TestKind::Has(self.expectations_from(written, true)), place }])
            }
            _ => self.matcher_from(written),
        };
        self.refuse_snapshots(matcher.snapshots());
        matcher
    }

    /// The items of a written list, which must have some.
    pub(crate) fn options(&mut self, written: Template, name: &str) -> Vec<Template> {
        match written.form {
            Form::List(items) if !items.is_empty() => items,
            _ => {
                self.problems.error(written.place, format!("`{name}` takes a list that is not empty"));
                Vec::new()
            }
        }
    }

    fn test(&mut self, key: &Template, operand: Template) -> Option<Test> {
        let name = key.as_constant().and_then(Value::as_str).unwrap_or_default();
        let is_group = matches!(operand.form, Form::Map(_) | Form::List(_));
        let place = if is_group { key.place.clone() } else { operand.place.clone() };
        let kind = match name {
            "not" => TestKind::Not(self.matcher_from(operand)),
            "length" => TestKind::Length(self.matcher_from(operand)),
            "each" => TestKind::Each(self.matcher_from(operand)),
            "some" => TestKind::Some(self.matcher_from(operand)),
            "none" => TestKind::None(self.matcher_from(operand)),
            "has" => TestKind::Has(self.expectations_from(operand, true)),
            "any_of" | "all_of" => {
                let matchers =
                    self.options(operand, name).into_iter().map(|option| self.matcher_from(option)).collect();
                if name == "any_of" { TestKind::AnyOf(matchers) } else { TestKind::AllOf(matchers) }
            }
            "exists" => {
                if let Some(Err(error)) = operand.as_constant().map(Value::read::<bool>) {
                    self.report(error.about("`exists`"), &operand.place);
                }
                TestKind::Exists(operand)
            }
            _ => {
                let mut comparison = self.comparison(name, key)?;
                if matches!(comparison, Comparison::Schema(_)) {
                    self.check_written_schema(&operand);
                }
                let operand = operand.folded();
                if let Some(Err(error)) =
                    operand.as_constant().map(|literal| self.prepare(&mut comparison, name, literal, &operand.place))
                {
                    self.report(error, &operand.place);
                }
                TestKind::With(comparison, operand)
            }
        };
        match &kind {
            TestKind::Not(inner) | TestKind::Each(inner) | TestKind::Some(inner) | TestKind::None(inner) => {
                self.refuse_snapshots(inner.snapshots());
            }
            TestKind::AnyOf(options) => self.refuse_snapshots(options.iter().flat_map(Matcher::snapshots).collect()),
            _ => {}
        }
        Some(Test { kind, place })
    }

    /// `--update` makes every snapshot hold, which has a meaning only where the snapshot must hold.
    pub(crate) fn refuse_snapshots(&mut self, operands: Vec<&Template>) {
        for operand in operands {
            let hint = "put it directly under its subject in `expect`".to_owned();
            self.problems
                .error(operand.place.clone(), "a `snapshot` cannot be a condition or an alternative")
                .hint(hint);
        }
    }

    fn comparison(&mut self, name: &str, key: &Template) -> Option<Comparison> {
        Some(match name {
            "equals" => Comparison::Equals,
            "one_of" => Comparison::OneOf(Opaque(Arc::default())),
            "contains" => Comparison::Contains,
            "includes" => Comparison::Includes,
            "same_items" => Comparison::SameItems,
            "in_order" => Comparison::InOrder,
            "starts_with" => Comparison::StartsWith,
            "ends_with" => Comparison::EndsWith,
            "matches" => Comparison::Matches,
            "greater_than" => Comparison::GreaterThan,
            "at_least" => Comparison::AtLeast,
            "less_than" => Comparison::LessThan,
            "at_most" => Comparison::AtMost,
            "close_to" => Comparison::CloseTo,
            "type" => Comparison::Type,
            "format" => Comparison::Format,
            "schema" => Comparison::Schema(None),
            "sorted" => Comparison::Sorted,
            "snapshot" => Comparison::Snapshot,
            "leaks" => Comparison::Leaks,
            _ if let Some((name, _)) = self.library.comparators.get_key_value(name) => Comparison::Plugin(name),
            _ => {
                let hint = self.unknown_operator_hint(name, key);
                self.problems.error(key.place.clone(), format!("unknown operator `{name}`")).hint(hint);
                return None;
            }
        })
    }

    fn unknown_operator_hint(&self, name: &str, key: &Template) -> String {
        let position = key.place.position();
        let before = &position.text[..position.marked.start];
        if Syntax::of(&self.source.path) == Some(Syntax::Toml) && before.ends_with('.') {
            let dotted = position.text[before.rfind([' ', '{', ',']).map_or(0, |at| at + 1)..].split([' ', '=']).next();
            let dotted = dotted.unwrap_or(name);
            let (table, subject) = dotted.split_at(dotted.find("expect.").map_or(0, |at| at + "expect.".len()));
            return format!("TOML reads a dot as nesting; quote the subject: {table}\"{subject}\" = …");
        }
        let spelt_otherwise = match name {
            "eq" | "is" => Some("equals"),
            "gt" => Some("greater_than"),
            "gte" | "ge" | "min" => Some("at_least"),
            "lt" => Some("less_than"),
            "lte" | "le" | "max" => Some("at_most"),
            "regex" | "pattern" => Some("matches"),
            "in" => Some("one_of"),
            "count" | "size" | "len" => Some("length"),
            "all" | "every" => Some("each"),
            _ => None,
        };
        did_you_mean(spelt_otherwise.unwrap_or(name), self.library.operators().iter().map(|about| about.name))
            .unwrap_or_else(|| {
                "a written map is operators; compare with a map through `equals`, `includes` or `has`".to_owned()
            })
    }

    /// Checks a literal operand, and compiles what can be compiled.
    fn prepare(&mut self, comparison: &mut Comparison, name: &str, literal: &Value, place: &Place) -> Result<()> {
        let vacuous = || Error::wrong(format!("this `{name}` is empty, so it would check nothing"));
        match comparison {
            Comparison::OneOf(_) | Comparison::InOrder if literal.list_for(name)?.is_empty() => return Err(vacuous()),
            Comparison::Includes if literal.length() == Some(0) => return Err(vacuous()),
            Comparison::SameItems => {
                literal.list_for(name)?;
            }
            Comparison::StartsWith | Comparison::EndsWith if literal.as_list().is_none() => {
                literal.str_for(name)?;
            }
            Comparison::Matches => {
                self.library.regex(literal.str_for(name)?)?;
            }
            Comparison::GreaterThan | Comparison::AtLeast | Comparison::LessThan | Comparison::AtMost => {
                let refusal = |error: Error| literal.unfit(name, "a number or a time").with_hint(error.hint());
                literal.order(literal).map_err(refusal)?;
            }
            Comparison::CloseTo => {
                compare::Tolerance::of(literal)?;
            }
            Comparison::Type => {
                compare::is_type(&Value::Null, literal)?;
            }
            Comparison::Format => {
                compare::format(literal, self.library)?;
            }
            Comparison::Sorted => {
                compare::is_descending(literal)?;
            }
            Comparison::Snapshot => {
                snapshot::Request::of(literal, self.library)?;
            }
            Comparison::Leaks => {
                literal.read::<bool>().map_err(|error| error.about("`leaks`"))?;
            }
            Comparison::Schema(compiled) => {
                let schema = match literal.as_str() {
                    Some(path) => {
                        let (schema, written) = Schema::from_file(self.source.dir(), path)?;
                        self.check_schema_file(&written, path, place);
                        schema
                    }
                    None => Schema::compile(literal, Some(&self.source.path))?,
                };
                *compiled = Some(Opaque(Arc::new(schema)));
            }
            _ => {}
        }
        Ok(())
    }
}

/// An empty YAML value is given its key's place, which tells it from a written null.
fn is_spelt_null(written: &str) -> bool {
    written == "~" || written.eq_ignore_ascii_case("null")
}
