//! Applies a matcher to what a subject found.

use super::compare::{Compared, Comparer};
use super::miss::{Miss, MissKind};
use crate::subject::Selection;
use crate::syntax::{Comparison, Test, TestKind};
use crate::{Error, Matcher, Mismatch, Result, Scope, Text, Value};

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub scope: &'a dyn Scope,
    /// The key that the value stands under: `status` takes classes, and a secret's name hides the value.
    pub key: Option<&'a Text>,
}

impl Judge<'_> {
    pub fn judge<'m>(&self, matcher: &'m Matcher, found: &Result<Selection>, misses: &mut Vec<Miss<'m>>) {
        let first = misses.len();
        for test in &matcher.0 {
            if let Err(kind) = self.test(test, found, misses) {
                misses.push(Miss::new(kind, &test.place, self.key));
            }
            // One miss says it all when there is no value.
            if found.is_err() && misses.len() > first {
                break;
            }
        }
    }

    fn misses<'m>(&self, matcher: &'m Matcher, found: &Result<Selection>) -> Vec<Miss<'m>> {
        let mut misses = Vec::new();
        self.judge(matcher, found, &mut misses);
        misses
    }

    fn item_misses<'m>(&self, matcher: &'m Matcher, at: usize, item: &Value) -> Vec<Miss<'m>> {
        let mut misses = self.misses(matcher, &Ok(Selection::Value(item.clone())));
        misses.iter_mut().for_each(|miss| miss.at_index(at));
        misses
    }

    /// Misses of nested matchers go to `misses`; the test's own is returned.
    fn test<'m>(
        &self,
        test: &'m Test,
        found: &Result<Selection>,
        misses: &mut Vec<Miss<'m>>,
    ) -> Result<(), MissKind<'m>> {
        let no_items = || Value::from(Vec::new());
        // What the test looks at, where a selection of nothing is an empty list to a few tests and missing to the rest.
        let value = |empty_will_do: bool| match found {
            Ok(Selection::Value(value)) => Ok(value.clone()),
            Ok(Selection::Nothing) if empty_will_do => Ok(no_items()),
            Ok(Selection::Nothing) => Err(MissKind::Missing(Error::missing("nothing is selected"))),
            Err(error) if error.is_absence() => Err(MissKind::Missing(error.clone())),
            Err(error) => Err(MissKind::Error(error.clone())),
        };
        let unmet = |actual, operand, note| Err(MissKind::Unmet { test, actual, operand, note });
        match &test.kind {
            TestKind::With(comparison, written) => {
                let operand =
                    written.render(self.scope).map_err(|error| MissKind::Error(error.about("the expected value")))?;
                let expects_no_items = matches!(comparison, Comparison::Equals | Comparison::SameItems)
                    && operand.as_list().is_some_and(<[_]>::is_empty);
                let actual = value(expects_no_items)?;
                let comparer = Comparer { scope: self.scope, is_status: self.key.is_some_and(|key| key == "status") };
                match comparer.compare(comparison, &actual, &operand).map_err(MissKind::Error)? {
                    Compared::Holds => Ok(()),
                    Compared::Differs(note) => unmet(actual, Some(operand), note),
                    Compared::DiffersWithMessage(sentence) => Err(MissKind::Message(sentence)),
                    Compared::DiffersFromSnapshot(unequal) => Err(MissKind::Snapshot(Box::new(unequal))),
                }
            }
            TestKind::Exists(wanted) => {
                match (wanted.read("exists", self.scope).map_err(MissKind::Error)?, value(false)) {
                    (true, found) => found.map(drop),
                    (false, Ok(actual)) => unmet(actual, Some(false.into()), None),
                    (false, Err(MissKind::Missing(_))) => Ok(()),
                    (false, Err(error)) => Err(error),
                }
            }
            TestKind::Not(matcher) => {
                let mut inner = self.misses(matcher, found);
                if inner.is_empty() {
                    return unmet(value(true)?, None, None);
                }
                inner.retain(|miss| !miss.is_false());
                misses.append(&mut inner);
                Ok(())
            }
            TestKind::AllOf(matchers) => {
                matchers.iter().for_each(|matcher| self.judge(matcher, found, misses));
                Ok(())
            }
            TestKind::AnyOf(matchers) => {
                let failed =
                    matchers.iter().map(|matcher| Some(self.misses(matcher, found)).filter(|inner| !inner.is_empty()));
                let Some(all) = failed.collect::<Option<Vec<_>>>() else { return Ok(()) };
                let actual = value(false)?;
                if all.iter().flatten().all(Miss::is_false) {
                    unmet(actual, None, None)
                } else {
                    Err(MissKind::NoneOf(all))
                }
            }
            TestKind::Length(matcher) => {
                let actual = value(true)?;
                let length =
                    actual.length().ok_or_else(|| MissKind::Error(actual.unfit("length", "text, a list or a map")))?;
                let mut inner = Judge { key: None, ..*self }.misses(matcher, &Ok(Selection::Value(length.into())));
                inner.iter_mut().for_each(|miss| miss.under(" | length", false));
                misses.append(&mut inner);
                Ok(())
            }
            TestKind::Each(matcher) => {
                let actual = value(false)?;
                let items = actual.list_for("each").map_err(MissKind::Error)?;
                if items.is_empty() {
                    return Err(MissKind::Missing(Error::missing("the list is empty, so `each` would check nothing")));
                }
                let mut inner = items.iter().enumerate().flat_map(|(at, item)| self.item_misses(matcher, at, item));
                misses.extend(inner.by_ref().take(MOST_SHOWN));
                let rest: Vec<_> = inner.map(|miss| miss.is_false()).collect();
                let more = format!("{} more misses follow", rest.len());
                match rest.iter().all(|is_false| *is_false) {
                    _ if rest.is_empty() => Ok(()),
                    true => Err(MissKind::Message(more)),
                    false => Err(MissKind::Error(Error::wrong(more))),
                }
            }
            TestKind::Some(matcher) | TestKind::None(matcher) => {
                let wanted = matches!(test.kind, TestKind::Some(_));
                let actual = value(!wanted)?;
                let mut undecided = None;
                for (at, item) in
                    actual.list_for(if wanted { "some" } else { "none" }).map_err(MissKind::Error)?.iter().enumerate()
                {
                    let mut inner = self.misses(matcher, &Ok(Selection::Value(item.clone())));
                    match inner.is_empty() {
                        true if wanted => return Ok(()),
                        true => return unmet(actual.clone(), None, Some(format!("item [{at}] does"))),
                        false if undecided.is_none() && !inner.iter().any(Miss::is_false) => {
                            inner.iter_mut().for_each(|miss| miss.at_index(at));
                            undecided = Some(inner);
                        }
                        false => {}
                    }
                }
                // An item that could not be judged may be the one that `none` is there to find.
                misses.extend(undecided.into_iter().flatten());
                if wanted { unmet(actual, None, None) } else { Ok(()) }
            }
            TestKind::Has(expectations) => {
                misses.extend(expectations.misses(self.scope, Some(&value(false)?)));
                Ok(())
            }
        }
    }
}

/// How many items' misses `each` reports one by one.
const MOST_SHOWN: usize = 20;

impl Matcher {
    /// How `value`, called `name`, falls short.
    pub fn check(&self, name: &str, value: &Value, scope: &dyn Scope) -> Vec<Mismatch> {
        let mut misses = self.misses(value, scope);
        misses.iter_mut().for_each(|miss| miss.under(name, false));
        misses.iter().map(|miss| miss.explain(scope)).collect()
    }

    /// The items that `where` keeps.
    pub(crate) fn keep(&self, items: &[Value], scope: &dyn Scope) -> Result<Value> {
        let keep = |item| self.admits(item, scope).map(|kept| kept.then_some(item)).transpose();
        items.iter().filter_map(keep).collect()
    }

    /// An item that lacks a field is passed over; a wrong type is an error.
    pub fn admits(&self, item: &Value, scope: &dyn Scope) -> Result<bool> {
        let mut misses = self.misses(item, scope);
        misses.iter_mut().filter(|miss| miss.is_error()).for_each(|miss| miss.under("an item", false));
        Miss::verdict(&misses, scope)
    }

    fn misses(&self, value: &Value, scope: &dyn Scope) -> Vec<Miss<'_>> {
        let mut misses = Vec::new();
        Judge { scope, key: None }.judge(self, &Ok(Selection::Value(value.clone())), &mut misses);
        misses
    }

    /// Whether only values that it spells out satisfy it.
    pub(crate) fn lists_values(&self) -> bool {
        self.0.iter().any(|test| match &test.kind {
            TestKind::With(comparison, _) => matches!(comparison, Comparison::Equals | Comparison::OneOf(_)),
            TestKind::AnyOf(options) => options.iter().all(Self::lists_values),
            TestKind::AllOf(parts) => parts.iter().any(Self::lists_values),
            _ => false,
        })
    }

    pub(crate) fn asks_if_it_exists(&self) -> bool {
        self.0.iter().any(|test| matches!(test.kind, TestKind::Exists(_)))
    }
}
