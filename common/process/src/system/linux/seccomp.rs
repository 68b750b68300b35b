//! Closes the ways out of a fence that Landlock leaves open.

use std::collections::BTreeMap;
use std::io;

use libc::c_long;
use seccompiler::{
    BpfProgram, Error, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// The same on every architecture, and too new for `libc`.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

/// These set a file's mode, owner, times or attributes, wherever it is.
const METADATA_CALLS: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
];

#[cfg(target_arch = "x86_64")]
const OLDER_METADATA_CALLS: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_METADATA_CALLS: &[c_long] = &[];

/// The first argument of each is a process, or 0 for the caller.
const CALLS_ON_A_PROCESS: [c_long; 5] = [
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_prlimit64,
];

/// A call matches if any of its rules does, or if it has none.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

/// From now on the calling thread, and all that it starts, can open no socket, and change no file's
/// metadata and no other process. `socketpair`, which reaches nobody else, still works.
pub fn isolate(are_signals_fenced: bool) -> io::Result<()> {
    let apply_both = || {
        answer(refused_calls(are_signals_fenced)?, libc::EACCES)?;
        // A filter cannot read a path, and a program that saves a file of its own must not fail here.
        let metadata = METADATA_CALLS.iter().chain(OLDER_METADATA_CALLS);
        answer(metadata.map(|call| (*call, Vec::new())).collect(), 0)
    };
    apply_both().map_err(io::Error::other)
}

fn refused_calls(are_signals_fenced: bool) -> Result<Calls, Error> {
    // io_uring can open sockets by itself.
    let always = [
        libc::SYS_socket,
        libc::SYS_io_uring_setup,
        libc::SYS_ioprio_set,
    ];
    let mut calls: Calls = always.map(|call| (call, Vec::new())).into();
    for call in CALLS_ON_A_PROCESS {
        calls.insert(call, vec![is_not_zero(0)?]);
    }
    calls.insert(
        libc::SYS_setpriority,
        vec![is_not_zero(0)?, is_not_zero(1)?],
    );
    if !are_signals_fenced {
        calls.insert(libc::SYS_kill, vec![is_not_zero(0)?]);
        calls.insert(libc::SYS_pidfd_send_signal, Vec::new());
    }
    Ok(calls)
}

fn is_not_zero(argument: u8) -> Result<SeccompRule, Error> {
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, 0)?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// These calls do nothing, and give this error. With 0 they seem to succeed.
fn answer(calls: Calls, error: i32) -> Result<(), Error> {
    let filter = SeccompFilter::new(
        calls,
        SeccompAction::Allow,
        SeccompAction::Errno(error as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
