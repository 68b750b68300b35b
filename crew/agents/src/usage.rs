//! What a turn read and cost.

use serde::{Deserialize, Serialize};

/// `None` means unknown, not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Of its prompt, and of whatever its tools are known to have shown it.
    pub characters: u64,
    pub images: Option<u64>,
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    /// The characters of its return block.
    pub passed_up: u64,
    pub milliseconds: u64,
}
