//! The language's own filters and functions, and the library that starts with them.

mod digests;
mod general;
mod numbers;
mod sorting;
mod time;

use crate::{About, Library, OPERATORS, jinja};

/// Filters that need more than their arguments' values.
const SPECIAL_FILTERS: [About; 3] = [
    About::new(
        "default",
        &["value", "if_empty?"],
        "The value to use when any part of the path before it is undefined.",
    ),
    About::new(
        "where",
        &["matcher"],
        "The items of a list that satisfy a matcher or expectations: `where({state: 'ok'})`.",
    ),
    About::new(
        "map",
        &["filter?", "attribute?"],
        "Applies a filter to each item, or picks `attribute='a.b'` from each.",
    ),
];

impl Default for Library {
    fn default() -> Self {
        let mut library = Self::empty();
        general::register(&mut library);
        digests::register(&mut library);
        numbers::register(&mut library);
        sorting::register(&mut library);
        time::register(&mut library);
        library
    }
}

impl Library {
    /// Every filter: the readers, those the compiler handles itself, and minijinja's.
    pub fn filters(&self) -> Vec<About> {
        let readers = self.readers.values().map(|reader| reader.about());
        SPECIAL_FILTERS.into_iter().chain(readers).chain(jinja::filters()).collect()
    }

    pub fn functions(&self) -> Vec<About> {
        self.functions.values().map(|function| function.about()).collect()
    }

    /// Every operator of a matcher, comparators included.
    pub fn operators(&self) -> Vec<About> {
        OPERATORS.into_iter().chain(self.comparators.values().map(|comparator| comparator.about())).collect()
    }
}
