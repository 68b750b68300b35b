//! Starts, supervises and ends every child process. All of the workspace's `unsafe` is in `exec`.

pub mod daemon;
#[allow(unsafe_code)]
mod exec;
mod scratch;
mod supervisor;
mod surroundings;
pub mod tree;

pub use exec::hand_over_pipes;
pub use scratch::Scratch;
pub use supervisor::{Status, Streams, Supervised};
pub use surroundings::Surroundings;

/// The hidden mode that a helper program must answer by calling [`supervise`].
pub const SUPERVISOR_MODE: &str = "__supervise";

pub use supervisor::supervise;

/// Whether this process runs as root.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
