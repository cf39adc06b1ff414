//! What a tab draws and where, including the text of closed shadow roots, generated content and frames.

use std::sync::Arc;

/// Left, top, width and height, in the window's pixels.
pub type Area = [f64; 4];

pub struct Layout {
    /// The main frame's document comes first.
    pub documents: Vec<Document>,
}

pub struct Document {
    pub nodes: Vec<Node>,
    /// In the document's order.
    pub boxes: Vec<LayoutBox>,
}

pub struct Node {
    /// An index into the document's nodes.
    pub parent: Option<usize>,
    /// As `nodeName` gives it, such as `INPUT`.
    pub name: Arc<str>,
    pub attributes: Vec<(Arc<str>, Arc<str>)>,
    /// The text of a text node.
    pub text: Arc<str>,
    /// What a field holds.
    pub value: Option<Arc<str>>,
    /// For a frame that can be looked into, an index into the layout's documents.
    pub content_document: Option<usize>,
}

pub struct LayoutBox {
    /// An index into the document's nodes.
    pub node: usize,
    pub area: Area,
    pub text: Arc<str>,
}
