//! Which scenario and environment a result belongs to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Digests of the real names. The names in a result cannot serve, because a secret in them is masked.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    /// The digest of the scenario's name, with its row if it has a matrix.
    pub scenario: String,
    /// For a row of a matrix, the digest of the name without the row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matrix: Option<String>,
    /// The digest of the environment's name.
    pub env: String,
}

impl Identity {
    pub fn new(scenario: &str, env: &str) -> Self {
        let matrix = scenario.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        Self {
            scenario: Self::digest(scenario),
            matrix: matrix.map(|(name, _)| Self::digest(name)),
            env: Self::digest(env),
        }
    }

    /// For a row of the scenario `matrix`. A row's own name may hold brackets, so [`Self::new`] cannot always tell.
    pub fn of_row(row: &str, matrix: &str, env: &str) -> Self {
        Self { scenario: Self::digest(row), matrix: Some(Self::digest(matrix)), env: Self::digest(env) }
    }

    pub fn digest(name: &str) -> String {
        hex::encode(&Sha256::digest(name)[..8])
    }
}
