//! Paths as the protocol's URIs, and back.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use url::Url;

/// The file that an editor's URI names. Editors differ in what they escape, so any character may stand as it is.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    // A file has no query and no fragment, so these belong to its name.
    let escaped = escape(uri, &['?', '#', '\\']);
    let url = Url::parse(&escaped).ok().filter(|url| url.scheme() == "file")?;
    Some(jaunt_check::identity(&url.to_file_path().ok()?))
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let url = Url::from_file_path(path).ok()?;
    // A URL may hold these as they are, and a URI may not.
    escape(url.as_str(), &['[', ']', '|', '^']).parse().ok()
}

fn escape(text: &str, characters: &[char]) -> String {
    characters.iter().fold(text.to_owned(), |text, c| text.replace(*c, &format!("%{:02X}", u32::from(*c))))
}
