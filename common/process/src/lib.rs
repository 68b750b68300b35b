//! Starts, supervises and ends every child process. All of the workspace's `unsafe` is in `exec`.

mod attention;
mod bounded_command;
pub mod daemon;
mod env;
#[allow(unsafe_code)]
mod exec;
mod fence;
pub mod logging;
mod scratch;
mod supervisor;
mod system;
pub mod tree;

pub use attention::{Attention, Listener};
pub use bounded_command::{BoundedCommand, Ending, Finished};
pub use env::ProcessEnv;
pub use exec::hand_over_pipes;
pub use fence::Fence;
pub use scratch::{Scratch, runtime_folder, sweep};
pub use supervisor::{Status, Streams, Supervised, supervise, supervise_fenced};
pub use system::exchange;

/// The hidden mode that a helper program must answer by calling [`supervise`].
pub const SUPERVISOR_MODE: &str = "__supervise";

/// The hidden mode that a helper program must answer by calling [`supervise_fenced`].
pub const FENCED_MODE: &str = "__supervise-fenced";

/// The variable that names another folder for sockets and scratch folders.
/// A fenced process cannot use the usual one.
pub const RUNTIME_VARIABLE: &str = "CREW_RUNTIME_DIR";

/// The hidden mode that a helper program must answer by calling [`sweep`].
pub const SWEEPER_MODE: &str = "__sweep";

/// This process's own stderr, for a child whose messages belong there.
pub fn own_stderr() -> std::os::fd::BorrowedFd<'static> {
    rustix::stdio::stderr()
}

/// Whether this process runs as root.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
