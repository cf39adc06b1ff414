//! What can stand at the cursor. Completion lists it; hover and go-to pick the one that does stand there.

use std::collections::HashSet;
use std::sync::Arc;

use jaunt_check::plan::Flow;
use jaunt_eval::About;
use jaunt_spec::{Place, Source, quoted_list};
use jaunt_suite::Engine;
use lsp_types::CompletionItemKind as Sort;

use crate::cursor::{Cursor, is_in_word};
use crate::schema::{Expected, Level, Schemas};
use crate::scope::Scope;

pub struct Offer {
    pub name: String,
    pub sort: Sort,
    /// Markdown.
    pub doc: String,
    /// Where it is defined.
    pub place: Option<Place>,
    /// It is a key that its map has already.
    pub is_taken: bool,
}

#[derive(Default)]
pub struct Offers {
    pub words: Vec<Offer>,
    /// The flow whose path the cursor is in.
    pub file: Option<Offer>,
}

impl Offer {
    pub fn new(name: impl Into<String>, sort: Sort, doc: impl Into<String>) -> Self {
        Self { name: name.into(), sort, doc: doc.into(), place: None, is_taken: false }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    fn callable(about: &About) -> Self {
        Self::new(about.name, Sort::FUNCTION, format!("`{}`\n\n{}", about.signature(), about.doc))
    }

    fn flow(flow: &Flow) -> Self {
        let listed = |what: &str, names: String| if names.is_empty() { names } else { format!(" {what}: {names}.") };
        let inputs = listed("Inputs", quoted_list(flow.inputs.iter().map(|(name, _)| name.as_str())));
        let outputs = listed("Outputs", quoted_list(flow.outputs.iter().map(|(name, _)| name.as_str())));
        Self::new(&*flow.name, Sort::FILE, format!("The flow `{}`.{inputs}{outputs}", flow.name)).at(flow.place.clone())
    }
}

pub fn at(source: &Arc<Source>, offset: usize, engine: &Engine, schemas: &Schemas) -> Option<Offers> {
    let project = engine.projects.of(source.dir(), &engine.checker);
    let cursor = Cursor::at(source, offset, &project.limits)?;
    let (levels, expected) = schemas.follow(&cursor)?;
    let last = levels.last()?;
    let mut scope = Scope::new(engine, &project, &cursor.document);
    let step = levels.iter().rposition(|level| level.expected.is("step"));
    // The step's key that the cursor is under, and how many levels further down it is.
    let under = step.map(|at| (levels[at].key, levels.len() - 1 - at));
    let is_subject = match cursor.in_key {
        true => last.expected.is("expectations"),
        false => matches!(under, Some(("capture" | "collect", 1))),
    };
    let mut offers = Offers::default();
    if let Some(code) = open_expression(&cursor.before) {
        scope.descend(&levels, false);
        offers.words = names(code, scope, engine);
    } else if is_subject {
        scope.descend(&levels, true);
        offers.words = names(&cursor.before, scope, engine);
        offers.words.retain(|offer| offer.sort != Sort::FUNCTION || cursor.before.contains('|'));
        if cursor.in_key && cursor.before.chars().all(is_in_word) {
            offers.words.extend(keys(last));
        }
    } else if cursor.in_key {
        offers.words = keys(last).collect();
        if let Some(at) = step.filter(|_| under == Some(("with", 1))) {
            offers.words.extend(levels[at].node.get("use").and_then(|path| scope.flow(path)).iter().flat_map(inputs));
        }
    } else if expected.is("condition") {
        scope.descend(&levels, false);
        offers.words = names(&cursor.before, scope, engine);
    } else if matches!(under, Some(("needs", _))) {
        scope.descend(&levels, false);
        offers.words = members("steps.", scope.names);
    } else if under == Some(("use", 0)) || step.is_none() && last.key == "setup" {
        offers.file = last.node.get(last.key).and_then(|path| scope.flow(path)).map(|flow| Offer::flow(&flow));
    } else {
        offers.words = words(&expected);
    }
    let mut seen = HashSet::new();
    offers.words.retain(|offer| seen.insert(offer.name.clone()));
    Some(offers)
}

/// What has been written of a `${{ }}` that is still open at the end of `text`.
fn open_expression(text: &str) -> Option<&str> {
    let (outside, code) = text.rsplit_once("${{")?;
    (!outside.ends_with('$') && !code.contains("}}")).then_some(code)
}

fn keys<'a>(map: &'a Level) -> impl Iterator<Item = Offer> + 'a {
    map.expected.keys().map(|(key, doc)| Offer {
        is_taken: key != map.key && map.node.get(key).is_some(),
        ..Offer::new(key, Sort::PROPERTY, doc)
    })
}

fn words(expected: &Expected) -> Vec<Offer> {
    expected.words().into_iter().map(|(word, doc)| Offer::new(word, Sort::ENUM_MEMBER, doc)).collect()
}

fn inputs(flow: &Arc<Flow>) -> impl Iterator<Item = Offer> {
    flow.inputs.iter().map(|(name, default)| {
        let doc = format!(
            "{} input of the flow `{}`.",
            if default.is_some() { "An optional" } else { "A required" },
            flow.name
        );
        Offer::new(&**name, Sort::PROPERTY, doc).at(flow.place.clone())
    })
}

/// What can come next in an expression or a subject that is written as far as `code`.
fn names(code: &str, mut scope: Scope, engine: &Engine) -> Vec<Offer> {
    let library = &engine.checker.library;
    let done = code.trim_end_matches(is_in_word);
    if done.trim_end().ends_with('|') {
        return library.filters().iter().map(Offer::callable).collect();
    }
    let owner = &done[done.trim_end_matches(|c| is_in_word(c) || c == '.').len()..];
    if owner.starts_with("mocks.") {
        scope.add_mocks();
    }
    let mut offers = members(owner, scope.names);
    if owner.is_empty() {
        offers.extend(library.functions().iter().map(Offer::callable));
    }
    offers
}

/// The names directly under `owner`, the latest first.
fn members(owner: &str, names: Vec<Offer>) -> Vec<Offer> {
    let mut direct = Vec::new();
    let mut implied = Vec::new();
    for offer in names.into_iter().rev() {
        let Some(rest) = offer.name.strip_prefix(owner) else { continue };
        match rest.split_once('.') {
            Some((first, _)) => implied.push(Offer::new(first, Sort::FIELD, "")),
            None => direct.push(Offer { name: rest.to_owned(), ..offer }),
        }
    }
    direct.into_iter().chain(implied).collect()
}
