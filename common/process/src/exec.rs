//! What a child does between `fork` and `exec`.
//! `pre_exec` is unsafe because only async-signal-safe calls may run
//! there; each closure below makes bare system calls and allocates nothing.

use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::io::fcntl_dupfd_cloexec;

/// Gives the child `input` as descriptor 3 and `output` as descriptor 4, as Chromium's
/// debugging pipe wants them.
pub fn hand_over_pipes(
    command: &mut Command,
    input: impl AsFd,
    output: impl AsFd,
) -> io::Result<()> {
    // Copies above 4 cannot be overwritten by each other's `dup2`.
    let pipes = [
        (fcntl_dupfd_cloexec(input, 5)?, 3),
        (fcntl_dupfd_cloexec(output, 5)?, 4),
    ];
    // SAFETY: see the module's comment. The closure owns the descriptors that it copies.
    unsafe {
        command.pre_exec(move || {
            for (pipe, number) in &pipes {
                if libc::dup2(pipe.as_raw_fd(), *number) < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        });
    }
    Ok(())
}

/// Keeps from a daemon whatever its caller inherited, such as a pipe whose
/// reader waits for it to close.
pub(crate) fn inherit_only_stdio(command: &mut Command) {
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|fd| *fd > 2)
        .collect();
    // SAFETY: see the module's comment.
    // For a descriptor that has been closed since, the call only fails.
    unsafe {
        command.pre_exec(move || {
            for descriptor in &inherited {
                libc::fcntl(*descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}

/// Makes the child lead a session of its own, with its stderr as the controlling
/// terminal if `terminal` is set.
pub(crate) fn lead_session(command: &mut Command, terminal: bool) {
    // A shell ignores these in its background jobs, and `exec` would pass that on to
    // the program under test.
    const INHERITED: [i32; 6] = [
        libc::SIGINT,
        libc::SIGQUIT,
        libc::SIGHUP,
        libc::SIGTSTP,
        libc::SIGTTIN,
        libc::SIGTTOU,
    ];
    // SAFETY: see the module's comment.
    unsafe {
        command.pre_exec(move || {
            for signal in INHERITED {
                libc::signal(signal, libc::SIG_DFL);
            }
            rustix::process::setsid()?;
            crate::system::die_with_parent()?;
            if terminal {
                // It fails, rightly, for a terminal that is the user's own.
                let _ = rustix::process::ioctl_tiocsctty(rustix::stdio::stderr());
            }
            Ok(())
        });
    }
}
