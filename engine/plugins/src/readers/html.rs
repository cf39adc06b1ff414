//! `html(css)`: the elements that a selector picks.

use html5ever::tendril::TendrilSink;
use jaunt_eval::{About, Call, Error, Library, Map, Reader, Result, Value, map};
use scraper::{ElementRef, HtmlTreeSink, Selector};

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
        let page = parse(super::text(input, "html")?, call)?;
        let describe = |element: ElementRef| {
            let text = text_of(element);
            call.spend(1 + text.len() / 16)?;
            Ok(map! {"text" => text, "attributes" => element.value().attrs().collect::<Map>()})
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

/// The parser may look at every open element for each tag, so tags that nest very deep count as that much work.
fn parse(text: &str, call: &Call) -> Result<scraper::Html> {
    const PART: usize = 4096;
    let text = text.replace('\0', "");
    let mut options = html5ever::ParseOpts::default();
    // Or one would be dropped from the start of every part.
    options.tokenizer.discard_bom = false;
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(scraper::Html::new_document()), options);
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART));
        parser.process(part.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        let depth = page.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count());
        call.spend(depth.saturating_sub(call.scope.limits().nesting()) * part.matches('<').count())?;
        rest = after;
    }
    Ok(parser.finish())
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
