//! Expectations (subject → matcher) and conditions.

use jaunt_spec::{Node, Place, Shape};

use crate::matcher::{Judge, Miss};
use crate::syntax::{Expectation, Form};
use crate::{Compiler, Condition, Error, Expectations, Matcher, Mismatch, Result, Scope, Subject, Template, Value};

impl Compiler<'_> {
    pub fn expectations(&mut self, node: &Node) -> Expectations {
        let written = self.written(node, &Shape::Any);
        self.expectations_from(written, false)
    }

    pub(crate) fn expectations_from(&mut self, written: Template, relative: bool) -> Expectations {
        let entries = match written.form {
            Form::Map(entries) if !entries.is_empty() => entries,
            form => {
                let message = match form {
                    Form::Map(_) | Form::Constant(Value::Null) => {
                        "these expectations are empty, so they would check nothing"
                    }
                    _ => "expectations are a map of subject to matcher, such as `status: 200`",
                };
                self.problems.error(written.place, message);
                return Expectations::default();
            }
        };
        let expectation = |(key, value): (Template, Template)| {
            if key.as_constant().and_then(Value::as_str) == Some("any_of") {
                let options = self.options(value, "any_of").into_iter();
                let options: Vec<_> = options.map(|option| self.expectations_from(option, relative)).collect();
                self.refuse_snapshots(options.iter().flat_map(Expectations::snapshots).collect());
                return Expectation::AnyOf(options, key.place);
            }
            let matcher = self.matcher_from(value);
            Expectation::That(self.subject_from(key, relative, matcher.asks_if_it_exists()), matcher)
        };
        Expectations(entries.into_iter().map(expectation).collect())
    }

    pub fn condition(&mut self, node: &Node) -> Condition {
        let place = self.place(node.span);
        match node.text() {
            Some(bare) if !node.is_computed() => {
                let form = self.expression(bare, &place).map_or(Form::Constant(false.into()), Form::Expression);
                Condition::Expression(Template { form, place })
            }
            Some(written) => {
                let template = self.text(&written.trim().into(), place.clone());
                if matches!(template.form, Form::Text(_)) {
                    let hint = "write all of it as one expression, without `${{ }}`".to_owned();
                    self.problems.error(place, "this condition is text with an expression in it").hint(hint);
                }
                Condition::Expression(template)
            }
            None => {
                let expectations = self.expectations(node);
                self.refuse_snapshots(expectations.snapshots());
                Condition::Expectations(expectations)
            }
        }
    }
}

impl Expectations {
    /// Checks all of them, and gives every miss.
    pub fn check(&self, scope: &dyn Scope) -> Vec<Mismatch> {
        self.misses(scope, None).iter().map(|miss| miss.explain(scope)).collect()
    }

    /// The misses of each of them, in the order in which they are written.
    pub fn check_each(&self, scope: &dyn Scope) -> Vec<Vec<Mismatch>> {
        let explained =
            |one| misses_of(std::slice::from_ref(one), scope, None).iter().map(|miss| miss.explain(scope)).collect();
        self.0.iter().map(explained).collect()
    }

    /// Whether the author has said what `field` must be, which lifts the action's own rule about it. Under
    /// `any_of` it must be said by an alternative that holds. `by_value` asks that the values be listed.
    pub fn speaks_of(&self, field: &str, by_value: bool, scope: &dyn Scope) -> bool {
        self.0.iter().any(|expectation| match expectation {
            Expectation::That(subject, matcher) => subject.starts_with(field) && (!by_value || matcher.lists_values()),
            Expectation::AnyOf(options, _) => options
                .iter()
                .any(|option| option.speaks_of(field, by_value, scope) && option.misses(scope, None).is_empty()),
        })
    }

    /// Its subjects; under `any_of`, those of the first alternative that holds.
    fn holding(&self, scope: &dyn Scope) -> Vec<&Subject> {
        let mut subjects = Vec::new();
        for expectation in &self.0 {
            match expectation {
                Expectation::That(subject, _) => subjects.push(subject),
                Expectation::AnyOf(options, _) => {
                    let holds = options.iter().find(|option| option.misses(scope, None).is_empty());
                    subjects.extend(holds.into_iter().flat_map(|option| option.holding(scope)));
                }
            }
        }
        subjects
    }

    /// In words, given the words for a matcher.
    pub(crate) fn describe(&self, words: &dyn Fn(&Matcher) -> String) -> String {
        let one = |expectation: &Expectation| match expectation {
            Expectation::That(subject, matcher) => {
                format!("{} {}", subject.written(), words(matcher).trim_start_matches("to be "))
            }
            Expectation::AnyOf(options, _) => {
                options.iter().map(|option| option.describe(words)).collect::<Vec<_>>().join(" or ")
            }
        };
        self.0.iter().map(one).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn misses<'m>(&'m self, scope: &dyn Scope, here: Option<&Value>) -> Vec<Miss<'m>> {
        misses_of(&self.0, scope, here)
    }
}

fn misses_of<'m>(expectations: &'m [Expectation], scope: &dyn Scope, here: Option<&Value>) -> Vec<Miss<'m>> {
    let mut misses = Vec::new();
    for expectation in expectations {
        match expectation {
            Expectation::That(subject, matcher) => match subject.stages(scope) {
                Ok(stages) => {
                    let found = stages.select(scope, here, &subject.place);
                    let first = misses.len();
                    Judge { scope, key: stages.last_key.as_ref() }.judge(matcher, &found, &mut misses);
                    misses[first..].iter_mut().for_each(|miss| miss.under(&stages.written, here.is_some()));
                }
                Err(error) => misses.push(Miss::error(error, &subject.place)),
            },
            Expectation::AnyOf(options, place) => {
                let failed =
                    options.iter().map(|option| Some(option.misses(scope, here)).filter(|misses| !misses.is_empty()));
                misses.extend(failed.collect::<Option<_>>().map(|all| Miss::none_of(all, place)));
            }
        }
    }
    misses
}

impl Condition {
    /// A missing subject makes expectations false. Anything else that cannot be judged is an error.
    pub fn holds(&self, scope: &dyn Scope) -> Result<bool> {
        match self {
            Self::Expression(template) => {
                let value = template.render(scope)?;
                value.read().map_err(|_| {
                    Error::wrong(format!("a condition must give true or false, not {}", value.brief()))
                        .with_hint("compare the value, or ask whether it `is defined`".to_owned())
                        .at(&template.place)
                })
            }
            Self::Expectations(expectations) => Miss::verdict(&expectations.misses(scope, None), scope),
        }
    }

    /// Where it is written and what makes it hold, for a poll that it aborts.
    pub fn evidence(&self, scope: &dyn Scope) -> (Option<Place>, String) {
        match self {
            Self::Expression(template) => (Some(template.place.clone()), template.place.text().trim().to_owned()),
            Self::Expectations(expectations) => {
                let subjects = expectations.holding(scope);
                let found = |subject: &&Subject| match subject.value(scope) {
                    Ok(value) => format!("{} is {}", subject.written(), value.shown(scope.secrets(), 2_000)),
                    Err(error) => error.to_string(),
                };
                (
                    subjects.first().map(|subject| subject.place.clone()),
                    subjects.iter().map(found).collect::<Vec<_>>().join(" and "),
                )
            }
        }
    }

    /// Why it does not hold, for a poll that gave up.
    pub fn shortfall(&self, scope: &dyn Scope) -> Vec<Mismatch> {
        match self {
            Self::Expectations(expectations) => expectations.check(scope),
            Self::Expression(template) => {
                let untrue =
                    || Error::wrong(format!("`{}` is false", template.place.text().trim())).at(&template.place);
                vec![self.holds(scope).err().unwrap_or_else(untrue).into()]
            }
        }
    }
}
