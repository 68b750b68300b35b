//! Keeps a process off the network. Landlock's own rules cover only TCP.

use std::io;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// From now on the calling thread, and all that it starts, can open no socket.
/// `socketpair`, which reaches nobody else, still works.
pub fn refuse_sockets() -> io::Result<()> {
    // io_uring can open sockets by itself.
    let refused = [libc::SYS_socket, libc::SYS_io_uring_setup];
    let refuse = || -> Result<(), seccompiler::Error> {
        let filter = SeccompFilter::new(
            refused.map(|call| (call, Vec::new())).into(),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::EACCES as u32),
            std::env::consts::ARCH.try_into()?,
        )?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    refuse().map_err(io::Error::other)
}
