//! Finds where a page shows what a picture must not.
//!
//! It reads Chromium's own layout, which has the text of closed shadow roots, generated content and frames
//! too, and the page is never told a secret to look for.

use jaunt_redact::Secrets;
use serde::Deserialize;

/// Left, top, width and height, in the window's pixels.
pub type Area = [f64; 4];

#[derive(Deserialize)]
pub struct Snapshot {
    documents: Vec<Document>,
    strings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    nodes: Nodes,
    layout: Layout,
    scroll_offset_x: f64,
    scroll_offset_y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Nodes {
    parent_index: Vec<i64>,
    node_name: Vec<i64>,
    attributes: Vec<Vec<i64>>,
    input_value: Sparse,
    text_value: Sparse,
    node_value: Vec<i64>,
    content_document_index: Sparse,
}

/// A value for only some of the nodes.
#[derive(Deserialize)]
struct Sparse {
    index: Vec<usize>,
    value: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layout {
    node_index: Vec<usize>,
    bounds: Vec<Area>,
    text: Vec<i64>,
}

impl Snapshot {
    fn string(&self, at: i64) -> &str {
        usize::try_from(at).ok().and_then(|at| self.strings.get(at)).map_or("", String::as_str)
    }

    /// The areas of the main document. A frame with anything to hide, or that cannot be looked into, is one area.
    pub fn areas(&self, secrets: &Secrets) -> Vec<Area> {
        self.areas_of(0, secrets)
    }

    fn areas_of(&self, document: usize, secrets: &Secrets) -> Vec<Area> {
        let Some(Document { nodes, layout, scroll_offset_x, scroll_offset_y }) = self.documents.get(document) else {
            return vec![[0.0; 4]];
        };
        let holds_secret = |text: i64| !secrets.spans_in(self.string(text)).is_empty();
        let mut hidden = vec![false; nodes.node_name.len()];
        for (node, name) in nodes.node_name.iter().enumerate() {
            let attributes = || nodes.attributes[node].chunks_exact(2).map(|pair| (self.string(pair[0]), pair[1]));
            let is_password = || {
                attributes().any(|(name, value)| name == "type" && self.string(value).eq_ignore_ascii_case("password"))
            };
            let inner = || {
                nodes
                    .content_document_index
                    .index
                    .iter()
                    .position(|owner| *owner == node)
                    .map(|at| nodes.content_document_index.value[at] as usize)
            };
            hidden[node] |= match self.string(*name) {
                "INPUT" if is_password() => true,
                "IFRAME" | "FRAME" | "OBJECT" | "EMBED" => {
                    inner().is_none_or(|inner| !self.areas_of(inner, secrets).is_empty())
                }
                _ => attributes()
                    .any(|(name, value)| matches!(name, "placeholder" | "alt" | "label") && holds_secret(value)),
            };
            // The options of a closed <select> are drawn by the select.
            let mut above =
                std::iter::successors(Some(node), |at| usize::try_from(nodes.parent_index[*at]).ok()).take(4);
            if let Some(select) = above
                .find(|at| self.string(nodes.node_name[*at]) == "SELECT")
                .filter(|_| holds_secret(nodes.node_value[node]))
            {
                hidden[select] = true;
            }
        }
        for field in [&nodes.input_value, &nodes.text_value] {
            field.index.iter().zip(&field.value).for_each(|(node, value)| hidden[*node] |= holds_secret(*value));
        }
        // A secret may be spread over several elements, so the texts are searched as one.
        let mut whole = String::new();
        let mut ends = Vec::new();
        for text in &layout.text {
            whole.push_str(self.string(*text));
            ends.push(whole.len());
        }
        let mut is_painted: Vec<bool> = layout.node_index.iter().map(|node| hidden[*node]).collect();
        for span in secrets.spans_in(&whole) {
            let touched = ends.partition_point(|end| *end <= span.start)..=ends.partition_point(|end| *end < span.end);
            touched.filter(|at| !self.string(layout.text[*at]).is_empty()).for_each(|at| is_painted[at] = true);
        }
        let painted = layout.bounds.iter().zip(is_painted).filter(|(_, is_painted)| *is_painted);
        painted
            .map(|([left, top, width, height], _)| [left - scroll_offset_x, top - scroll_offset_y, *width, *height])
            .collect()
    }
}
