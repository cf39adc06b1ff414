//! `xml`: elements as maps.

use std::collections::{HashMap, HashSet};

use jaunt_eval::{About, Call, Error, Filter, Map, Result, Value, map};
use quick_xml::events::Event;
use roxmltree::{Document, NS_XML_URI, Node, ParsingOptions};

pub const XML: Filter = Filter(
    About::new(
        "xml",
        &["lists?"],
        "Parses XML into maps by element name. An element with only text is that text; else attributes are `@name` and its \
         text is `#text`. A repeated name gives a list, as do the names in `lists` always. A name keeps its prefix only \
         beside the same name of another namespace.",
    ),
    read,
);

fn read(input: &Value, call: &Call) -> Result<Value> {
    let text = super::text(input, "xml")?;
    let lists = call.read::<Option<Vec<String>>>("lists")?.unwrap_or_default();
    if depth(text) > call.limits.nesting() {
        return Err(Error::wrong(call.limits.too_deep()));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text.trim_start(), options).map_err(|error| format!("not XML: {error}"))?;
    let root = document.root_element();
    Ok(map! {root.tag_name().name() => element(root, &lists, false)})
}

/// The parser recurses, so the depth is bounded before it starts. What is wrong with the text is left for it to say.
fn depth(text: &str) -> usize {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().check_end_names = false;
    let mut open = 0usize;
    let mut deepest = 0;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => open += 1,
            Ok(Event::End(_)) => open = open.saturating_sub(1),
            // An entity may hold elements, which are then nested wherever it is used.
            Ok(Event::DocType(declarations)) => open += start_tags(&declarations),
            Ok(Event::Eof) => return deepest,
            Ok(_) => {}
            Err(_) => return deepest,
        }
        deepest = deepest.max(open);
    }
}

fn start_tags(markup: &[u8]) -> usize {
    markup.windows(2).filter(|pair| pair[0] == b'<' && !matches!(pair[1], b'!' | b'?' | b'/')).count()
}

/// A namespace and a local name.
type Name<'d> = (Option<&'d str>, &'d str);

fn name_of<'d>(element: Node<'d, '_>) -> Name<'d> {
    (element.tag_name().namespace(), element.tag_name().name())
}

/// The keys of those names that share their local name with another. Each is spelt as the document spells it,
/// or as `{namespace}name` where that does not tell them apart. Every other name's key is its local name.
fn qualified_keys<'d>(names: impl Iterator<Item = (Name<'d>, Node<'d, 'd>)> + Clone, own: Option<&str>) -> Keys<'d> {
    let mut first_namespaces = HashMap::new();
    let mut shared = HashSet::new();
    for ((namespace, local), _) in names.clone() {
        if *first_namespaces.entry(local).or_insert(namespace) != namespace {
            shared.insert(local);
        }
    }
    let mut keys = Keys::new();
    let mut taken = HashSet::new();
    for (name @ (namespace, local), holder) in names.filter(|((_, local), _)| shared.contains(local)) {
        keys.entry(name).or_insert_with(|| {
            let is_plain = namespace.is_none() || (namespace == own && holder.default_namespace() == own);
            let spelt = match namespace.and_then(|namespace| prefix_of(namespace, holder)) {
                _ if is_plain => Some(local.to_owned()),
                prefix => prefix.map(|prefix| format!("{prefix}:{local}")),
            };
            let unique = spelt.filter(|key| taken.insert(key.clone()));
            unique.unwrap_or_else(|| format!("{{{}}}{local}", namespace.unwrap_or_default()))
        });
    }
    keys
}

type Keys<'d> = HashMap<Name<'d>, String>;

fn prefix_of<'d>(namespace: &str, holder: Node<'d, 'd>) -> Option<&'d str> {
    if namespace == NS_XML_URI {
        return Some("xml");
    }
    holder.namespaces().filter(|declared| declared.uri() == namespace).find_map(|declared| declared.name())
}

fn attributes(node: Node) -> Map {
    let names = node.attributes().map(|attribute| ((attribute.namespace(), attribute.name()), node));
    let keys = qualified_keys(names, None);
    let entry = |attribute: roxmltree::Attribute| {
        let key = keys.get(&(attribute.namespace(), attribute.name())).map_or(attribute.name(), String::as_str);
        (format!("@{key}"), Value::from(attribute.value()))
    };
    node.attributes().map(entry).collect()
}

/// `keeps_space` is what the nearest `xml:space` around the element says.
fn element(node: Node, lists: &[String], keeps_space: bool) -> Value {
    let keeps_space = node.attribute((NS_XML_URI, "space")).map_or(keeps_space, |space| space == "preserve");
    let mut fields = attributes(node);
    let children = node.children().filter(Node::is_element);
    let keys = qualified_keys(children.clone().map(|child| (name_of(child), child)), name_of(node).0);
    for child in children {
        let local = child.tag_name().name();
        let key = keys.get(&name_of(child)).map_or(local, String::as_str);
        if lists.iter().any(|listed| listed == key || listed == local) && !fields.contains_key(key) {
            fields.set(key, Vec::new());
        }
        fields.add(key, element(child, lists, keeps_space));
    }

    let has_children = node.first_element_child().is_some();
    let text = text_of(node.children(), keeps_space);
    if fields.is_empty() {
        return text.into();
    }
    if has_children && !text.trim().is_empty() {
        fields.set("#text", text);
        // The map alone would lose where in a sentence its elements stand.
        fields.set("#full_text", text_of(node.descendants(), keeps_space));
    } else if !has_children && !text.is_empty() {
        fields.set("#text", text);
    }
    fields.into()
}

fn text_of<'d>(nodes: impl Iterator<Item = Node<'d, 'd>>, keeps_space: bool) -> String {
    let text: String = nodes.filter(Node::is_text).filter_map(|node| node.text()).collect();
    if keeps_space { text } else { text.trim().to_owned() }
}
