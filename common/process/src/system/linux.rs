//! What only Linux can do.

mod landlock;
mod listening;
mod seccomp;
mod tree;

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{fs, io};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::process::{Pid, Signal};

pub use self::landlock::{can_fence, can_isolate, fence_gaps};
pub use self::listening::attention;
pub use self::tree::{descendants, state, threads};

/// Keeps whatever the caller starts among its descendants, even once its parent has gone.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(
        rustix::process::getpid(),
    ))?)
}

/// With its orphans adopted, a supervisor that has no child has nothing left to end.
pub fn end_orphans(_program: Pid, _owner: &UnixStream) {}

/// One bare system call, so it may run between `fork` and `exec`.
pub fn die_with_parent() -> io::Result<()> {
    Ok(rustix::process::set_parent_process_death_signal(Some(
        Signal::KILL,
    ))?)
}

/// The process at the other end, if it runs in this hidden mode.
pub fn peer_in_mode(stream: &UnixStream, mode: &str) -> Option<u32> {
    let peer = rustix::net::sockopt::socket_peercred(stream)
        .ok()?
        .pid
        .as_raw_nonzero()
        .get()
        .unsigned_abs();
    fs::read(format!("/proc/{peer}/cmdline"))
        .ok()?
        .ends_with(format!("\0{mode}\0").as_bytes())
        .then_some(peer)
}

/// Makes two paths change places in one step. Some network file systems cannot.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

/// Fences the calling thread, for good.
pub fn enter(fence: &crate::Fence) -> io::Result<()> {
    landlock::enter(fence)?;
    if fence.is_isolated {
        seccomp::isolate(landlock::fences_signals())?;
    }
    Ok(())
}
