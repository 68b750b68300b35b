//! What any Unix can do. docs/limits.md says what is lost.

use std::io::{self, Read};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal};

use crate::{Attention, Fence};

struct Process {
    id: u32,
    parent: u32,
    state: char,
}

fn processes() -> Vec<Process> {
    let ps = Command::new("/bin/ps")
        .args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="])
        .stdout(Stdio::piped())
        .spawn();
    let Ok(mut ps) = ps else { return Vec::new() };
    let listed = ps
        .stdout
        .take()
        .and_then(|out| io::read_to_string(out).ok())
        .unwrap_or_default();
    // A supervisor's other thread may have reaped it already.
    let _ = ps.wait();
    let read = |line: &str| {
        let [id, parent, state] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Process {
            id: id.parse().ok()?,
            parent: parent.parse().ok()?,
            state: state.chars().next()?,
        })
    };
    listed
        .lines()
        .filter_map(read)
        .filter(|process| process.id != ps.id())
        .collect()
}

/// Every live descendant of a process, parents first.
pub fn descendants(root: u32) -> Vec<u32> {
    let all = processes();
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(
            all.iter()
                .filter(|process| process.parent == parent)
                .map(|process| process.id),
        );
        next += 1;
    }
    found.split_off(1)
}

/// Here, a process counts as one thread.
pub fn threads(process: u32) -> Vec<u32> {
    vec![process]
}

/// The state letter of a process: `R` running, `S` asleep, `Z` ended and so on.
pub fn state(id: u32) -> Option<char> {
    processes()
        .into_iter()
        .find(|process| process.id == id)
        .map(|process| process.state)
}

pub fn attention(_supervisor: u32, _terminal: BorrowedFd) -> Attention {
    Attention {
        is_unknown: true,
        ..Attention::default()
    }
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Once the owner has hung up, kills those that are still in the program's group.
pub fn end_orphans(program: Pid, mut owner: &UnixStream) {
    let _ = owner.read(&mut [0]);
    let _ = rustix::process::kill_process_group(program, Signal::KILL);
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(())
}

pub fn peer_in_mode(_stream: &UnixStream, _mode: &str) -> Option<u32> {
    None
}

pub fn can_fence() -> bool {
    false
}

pub fn can_isolate() -> bool {
    false
}

pub fn fence_gaps() -> Vec<&'static str> {
    Vec::new()
}

pub fn enter(_fence: &Fence) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Two renames would let a reader find nothing there, so it refuses.
pub fn exchange(_one: &Path, _other: &Path) -> io::Result<()> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        "swapping two folders in one step needs Linux",
    ))
}
