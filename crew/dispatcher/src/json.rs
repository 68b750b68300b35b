//! JSON to and from the store, and from people and models.

use crew_evidence::{Code, Result};
use serde::de::DeserializeOwned;

/// Reads JSON that was written to the store.
pub(crate) fn from_store<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Code::Corrupt.because(
            format!("the store holds a row that this program cannot read: {error}"),
            "Upgrade crew-qa.",
        )
    })
}

pub(crate) fn to_store(value: &impl serde::Serialize) -> String {
    serde_json::json!(value).to_string()
}

/// Reads JSON that a person or a model wrote. The error names the key that is wrong.
pub(crate) fn parse_strictly<T: DeserializeOwned>(json: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| match error.path().to_string() {
        path if path == "." || error.inner().to_string().contains(&format!("`{path}`")) => {
            error.inner().to_string()
        }
        path => format!("{path}: {}", error.inner()),
    })
}
