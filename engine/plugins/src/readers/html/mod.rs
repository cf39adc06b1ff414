//! `html(css)`: the elements that a selector picks.

mod parse;

use jaunt_eval::{About, Call, Error, Library, Map, Reader, Result, Value, map};
use scraper::{ElementRef, Selector};

pub struct Html;

impl Reader for Html {
    fn about(&self) -> About {
        About::new(
            "html",
            &["css"],
            "The elements that a CSS selector picks, as a list of `{text, attributes}`. Whitespace in the text is collapsed.",
        )
    }

    fn read(&self, input: &Value, call: &Call) -> Result<Value> {
        let selector = selector(call.argument("css")?)?;
        let page = parse::parse(super::text(input, "html")?, call)?;
        let describe = |element: ElementRef| {
            let text = text_of(element);
            call.spend(1 + text.len() / 16)?;
            Ok(map! {"text" => text, "attributes" => attributes(element)})
        };
        page.select(&selector).map(describe).collect()
    }

    fn check(&self, _: &str, literal: &Value, _: &Library) -> Result<()> {
        selector(literal).map(drop)
    }

    fn selects(&self) -> bool {
        true
    }
}

/// By local name, but `xlink:href` keeps its prefix beside an `href`.
fn attributes(element: ElementRef) -> Map {
    let element = element.value();
    let entry = |(name, value): (&html5ever::QualName, &str)| match &name.prefix {
        Some(prefix) if element.attr(&name.local).is_some() => (format!("{prefix}:{}", name.local), Value::from(value)),
        _ => (name.local.to_string(), Value::from(value)),
    };
    element.attrs.iter().map(|(name, value)| entry((name, value))).collect()
}

fn selector(css: &Value) -> Result<Selector> {
    let css = css.str_for("html")?;
    Selector::parse(css).map_err(|_| Error::wrong(format!("`{css}` is not a valid CSS selector")))
}

/// As a person reads it: without the scripts and styles inside, unless the element is one itself.
fn text_of(element: ElementRef) -> String {
    let mut text = String::new();
    for node in element.descendants() {
        let holder = node.parent().filter(|parent| *parent != *element).and_then(|parent| parent.value().as_element());
        match node.value() {
            scraper::Node::Text(part) if holder.is_none_or(|holder| !matches!(holder.name(), "script" | "style")) => {
                text.push_str(part)
            }
            scraper::Node::Element(inner) if inner.name() == "br" => text.push(' '),
            _ => {}
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
