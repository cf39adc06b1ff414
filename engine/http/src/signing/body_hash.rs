//! Hashes a request's body without holding a large file in memory.

use http_body_util::BodyExt;
use jaunt_net::BodySource;
use sha2::digest::DynDigest;

pub type Hasher = Box<dyn DynDigest + Send>;

/// In hexadecimal.
pub async fn body_hash(body: Option<&BodySource>, mut hasher: Hasher) -> Result<String, String> {
    let mut body = body.map(BodySource::open).unwrap_or_default();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|failure| failure.cause)?;
        hasher.update(frame.data_ref().map_or(&[], |data| data));
        // A file's frames are always ready, so without this a large one would hold up other scenarios.
        tokio::task::coop::consume_budget().await;
    }
    Ok(hex::encode(hasher.finalize()))
}
