//! Starts, supervises and ends every child process. All of the workspace's `unsafe` is in `exec`.

pub mod daemon;
#[allow(unsafe_code)]
mod exec;
mod scratch;
mod supervisor;
mod surroundings;
pub mod tree;

pub use exec::hand_over_pipes;
pub use scratch::{Scratch, sweep};
pub use supervisor::{Status, Streams, Supervised, supervise};
pub use surroundings::Surroundings;

/// The hidden mode that a helper program must answer by calling [`supervise`].
pub const SUPERVISOR_MODE: &str = "__supervise";

/// The hidden mode that a helper program must answer by calling [`sweep`].
pub const SWEEPER_MODE: &str = "__sweep";

/// This process's own stderr, for a child whose remarks belong there.
pub fn own_stderr() -> std::os::fd::BorrowedFd<'static> {
    rustix::stdio::stderr()
}

/// Whether this process runs as root.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
