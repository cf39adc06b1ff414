//! `xml`: elements as maps.

use jaunt_eval::{About, Call, Error, Filter, Map, Result, Value, map};
use roxmltree::{Document, Node, ParsingOptions};

pub const XML: Filter = Filter(
    About::new(
        "xml",
        &["lists?"],
        "Parses XML into maps by element name. An element with only text is that text; else attributes are `@name` and its \
         text is `#text`. A repeated name gives a list, as do the names in `lists` always.",
    ),
    read,
);

fn read(input: &Value, call: &Call) -> Result<Value> {
    let (text, lists) = (super::text(input, "xml")?, call.read::<Option<Vec<String>>>("lists")?.unwrap_or_default());
    if depth(text) > call.scope.limits().nesting() {
        return Err(Error::wrong(call.scope.limits().too_deep()));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text.trim_start(), options).map_err(|error| format!("not XML: {error}"))?;
    let root = document.root_element();
    Ok(map! {root.tag_name().name() => element(root, &lists)})
}

/// The parser recurses, so the depth is bounded before it starts.
fn depth(text: &str) -> usize {
    let mut open = 0usize;
    let depths = text.split('<').skip(1).map(|tag| {
        match tag.as_bytes().first() {
            Some(b'/') => open = open.saturating_sub(1),
            Some(b'!' | b'?') => {}
            _ => open += usize::from(!tag.trim_end().split('>').next().unwrap_or_default().ends_with('/')),
        }
        open
    });
    depths.max().unwrap_or(0)
}

fn element(node: Node, lists: &[String]) -> Value {
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    let mut fields: Map =
        node.attributes().map(|attribute| (format!("@{}", attribute.name()), attribute.value())).collect();
    for child in node.children().filter(Node::is_element) {
        let name = child.tag_name().name();
        if lists.iter().any(|listed| listed == name) && !fields.contains_key(name) {
            fields.set(name, Vec::new());
        }
        fields.add(name, element(child, lists));
    }
    if fields.is_empty() {
        return text.trim().into();
    }
    if !text.trim().is_empty() {
        fields.set("#text", text.trim());
    }
    fields.into()
}
