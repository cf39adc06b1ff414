//! From a result's name to the name of its files.

use sha2::{Digest, Sha256};

/// File systems allow 255 bytes.
const LONGEST_NAME: usize = 150;

/// The name itself where every system can store it, and else a plain form with a digest that keeps it unique.
pub fn file_stem(name: &str) -> String {
    let is_safe = |c: char| !c.is_control() && !r#"/\:*?"<>|"#.contains(c);
    let is_device = ["con", "prn", "aux", "nul"].iter().any(|device| name.eq_ignore_ascii_case(device));
    let is_awkward =
        name.is_empty() || name.starts_with(['.', ' ', '-']) || name.ends_with(['.', ' ']) || name.len() > LONGEST_NAME;
    if name.chars().all(is_safe) && !is_device && !is_awkward { name.to_owned() } else { stem_with_digest(name) }
}

pub fn stem_with_digest(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let plain = if words.is_empty() { "result".to_owned() } else { words.join("-") };
    let digest = hex::encode(&Sha256::digest(name)[..4]);
    format!("{}-{digest}", &plain[..plain.floor_char_boundary(LONGEST_NAME)])
}
