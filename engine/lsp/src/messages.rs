//! What the server reads of an editor's messages.
//!
//! The types of `lsp_types` refuse a URI with a bracket, a space or an accent left unescaped, which some editors
//! send. These keep the URI as it came, which is also the only spelling that the editor will recognise in an answer.

use lsp_types::Position;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub text_document: WholeDocument,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub text_document: VersionedDocument,
    pub content_changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    pub text_document: NamedDocument,
}

/// A request for completion, hover or a definition.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub text_document: NamedDocument,
    pub position: Position,
}

#[derive(Deserialize)]
pub struct NamedDocument {
    pub uri: String,
}

#[derive(Deserialize)]
pub struct VersionedDocument {
    pub uri: String,
    pub version: i32,
}

#[derive(Deserialize)]
pub struct WholeDocument {
    pub uri: String,
    pub version: i32,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    pub text: String,
}
