//! Parses a page, or a piece of one, so that a selector can reach all that it holds.

use std::cell::Cell;

use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeSink};
use html5ever::{Attribute, LocalName, QualName, TokenizerResult, local_name, ns};
use jaunt_eval::{Call, Result};
use scraper::{Html, HtmlTreeSink};

/// The elements that HTML drops when they stand outside a table or a template.
const TABLE_PARTS: [&str; 9] = ["caption", "col", "colgroup", "tbody", "td", "tfoot", "th", "thead", "tr"];

/// Marks a template that was not in the text. No written attribute has a space in its name.
const ADDED: &str = "added template";

type NodeId = <HtmlTreeSink as TreeSink>::Handle;

/// The parser may look at every open element for each tag, so tags that nest very deep count as that much work.
pub fn parse(text: &str, call: &Call) -> Result<Html> {
    const PART: usize = 4096;
    let text = text.replace('\0', "");
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), Default::default());
    // Or a byte order mark would be dropped from the start of every part.
    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(KeepTableParts::new(builder), options);
    let input = BufferQueue::default();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART));
        input.push_back(part.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        let page = tokenizer.sink.builder.sink.0.borrow();
        let depth = page.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count());
        call.spend(depth.saturating_sub(call.limits.nesting()) * part.matches('<').count())?;
        rest = after;
    }
    tokenizer.end();
    let mut page = tokenizer.sink.builder.sink.finish();
    open_templates(&mut page);
    Ok(page)
}

/// Puts a `<template>` around rows and cells that have no table, as a server sends them to update a page.
struct KeepTableParts {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    /// How many of the text's own tables and templates are open.
    holders: Cell<usize>,
    place: Cell<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// No added template is open.
    Outside,
    /// Inside a part of this name, which stands directly in the added template.
    InPart(&'static str),
    /// After such a part, where another may follow.
    BetweenParts,
}

impl KeepTableParts {
    fn new(builder: TreeBuilder<NodeId, HtmlTreeSink>) -> Self {
        Self { builder, holders: Cell::new(0), place: Cell::new(Place::Outside) }
    }

    fn add_tag(&self, kind: TagKind, name: LocalName, attrs: Vec<Attribute>, line: u64) {
        let tag = Tag { kind, name, self_closing: false, attrs, had_duplicate_attributes: false };
        // Neither `body` nor `template` asks anything of the tokenizer.
        _ = self.builder.process_token(Token::TagToken(tag), line);
    }

    fn start_template(&self, line: u64) {
        // A template at the start of the text would go into the head. A second `<body>` does nothing.
        self.add_tag(TagKind::StartTag, local_name!("body"), Vec::new(), line);
        let mark = Attribute { name: QualName::new(None, ns!(), ADDED.into()), value: "".into() };
        self.add_tag(TagKind::StartTag, local_name!("template"), vec![mark], line);
    }

    fn before(&self, tag: &Tag, line: u64) {
        let is_start = tag.kind == TagKind::StartTag;
        let part = TABLE_PARTS.into_iter().find(|part| *part == &*tag.name);
        if self.holders.get() == 0 {
            match (self.place.get(), part) {
                (Place::Outside, Some(part)) if is_start => {
                    self.start_template(line);
                    self.place.set(Place::InPart(part));
                }
                (Place::BetweenParts, Some(part)) if is_start => self.place.set(Place::InPart(part)),
                (Place::BetweenParts, None) => {
                    self.add_tag(TagKind::EndTag, local_name!("template"), Vec::new(), line);
                    self.place.set(Place::Outside);
                }
                (Place::InPart(open), Some(part)) if open == part && !is_start => self.place.set(Place::BetweenParts),
                _ => {}
            }
        }
        if matches!(&*tag.name, "table" | "template") {
            self.holders.update(|open| if is_start { open + 1 } else { open.saturating_sub(1) });
        }
    }
}

impl TokenSink for KeepTableParts {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag) = &token {
            self.before(tag, line);
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Makes each template's contents its children, so that `turbo-stream td` matches, and takes the added ones away.
fn open_templates(page: &mut Html) {
    let contents = page.tree.nodes().filter(|node| node.value().is_fragment());
    let mut wrappers: Vec<NodeId> = contents.map(|node| node.id()).collect();
    let is_added = |node: &scraper::Node| {
        node.as_element().is_some_and(|it| it.name() == "template" && it.attrs().any(|(name, _)| name == ADDED))
    };
    wrappers.extend(page.tree.nodes().filter(|node| is_added(node.value())).map(|node| node.id()));
    for wrapper in wrappers {
        let Some(node) = page.tree.get(wrapper).filter(|node| node.parent().is_some()) else { continue };
        let children: Vec<NodeId> = node.children().map(|child| child.id()).collect();
        let Some(mut node) = page.tree.get_mut(wrapper) else { continue };
        for child in children {
            node.insert_id_before(child);
        }
        node.detach();
    }
}
