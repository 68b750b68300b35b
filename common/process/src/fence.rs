//! What a process and all that it starts may read and write. It can signal no process outside.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Files and folders, with all that lies below them. Every other path is closed.
/// One that does not exist is skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fence {
    /// May be read and run.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// It reaches no network and no daemon, and changes no other process and no file's metadata.
    #[serde(default)]
    pub is_isolated: bool,
}
