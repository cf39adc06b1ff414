//! Reads the reply to `DOMSnapshot.captureSnapshot`, which stores each property as a column, as a [`Layout`].

use std::sync::Arc;

use serde::Deserialize;

use crate::driver::{Area, Document, Layout, LayoutBox, Node};

/// An index into the snapshot's strings, or -1 for none.
type StringIndex = i64;

#[derive(Deserialize)]
pub struct Snapshot {
    documents: Vec<DocumentSnapshot>,
    strings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentSnapshot {
    nodes: NodeColumns,
    layout: LayoutColumns,
    scroll_offset_x: f64,
    scroll_offset_y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeColumns {
    parent_index: Vec<i64>,
    node_name: Vec<StringIndex>,
    node_value: Vec<StringIndex>,
    /// Names and values alternate.
    attributes: Vec<Vec<StringIndex>>,
    input_value: SparseColumn<StringIndex>,
    text_value: SparseColumn<StringIndex>,
    content_document_index: SparseColumn<usize>,
}

/// A value for only some of the nodes.
#[derive(Deserialize)]
struct SparseColumn<T> {
    index: Vec<usize>,
    value: Vec<T>,
}

impl<T> SparseColumn<T> {
    fn entries(self) -> impl Iterator<Item = (usize, T)> {
        self.index.into_iter().zip(self.value)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayoutColumns {
    node_index: Vec<usize>,
    bounds: Vec<Area>,
    text: Vec<StringIndex>,
}

impl Snapshot {
    pub fn into_layout(self) -> Layout {
        let strings: Vec<Arc<str>> = self.strings.into_iter().map(Arc::from).collect();
        Layout { documents: self.documents.into_iter().map(|document| document.into_document(&strings)).collect() }
    }
}

impl DocumentSnapshot {
    fn into_document(self, strings: &[Arc<str>]) -> Document {
        let string = |index: StringIndex| {
            usize::try_from(index).ok().and_then(|at| strings.get(at)).cloned().unwrap_or_default()
        };
        let columns = self.nodes;
        let node = |at: usize| Node {
            parent: usize::try_from(columns.parent_index[at]).ok(),
            name: string(columns.node_name[at]),
            attributes: columns.attributes[at].chunks_exact(2).map(|pair| (string(pair[0]), string(pair[1]))).collect(),
            text: string(columns.node_value[at]),
            value: None,
            content_document: None,
        };
        let mut nodes: Vec<_> = (0..columns.node_name.len()).map(node).collect();
        for (at, value) in columns.input_value.entries().chain(columns.text_value.entries()) {
            nodes[at].value = Some(string(value));
        }
        for (at, document) in columns.content_document_index.entries() {
            nodes[at].content_document = Some(document);
        }
        let layout_box = |at: usize| {
            let [left, top, width, height] = self.layout.bounds[at];
            LayoutBox {
                node: self.layout.node_index[at],
                area: [left - self.scroll_offset_x, top - self.scroll_offset_y, width, height],
                text: string(self.layout.text[at]),
            }
        };
        Document { nodes, boxes: (0..self.layout.node_index.len()).map(layout_box).collect() }
    }
}
