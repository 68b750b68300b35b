//! What a process and all that it starts may read and write. It can signal no process outside.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Files and folders, with all that lies below them. Every other path is closed. One that does not exist is skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fence {
    /// May be read and run.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Fence {
    /// Whether this system can enforce one.
    pub fn is_available() -> bool {
        crate::system::can_fence()
    }

    /// What a fenced program can still do here, and could not on a newer kernel.
    pub fn gaps() -> Vec<&'static str> {
        crate::system::fence_gaps()
    }
}
