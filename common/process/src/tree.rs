//! The process tree.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

pub use crate::system::{descendants, state, threads};

/// Kills a child of the caller's and all that descends from it, and returns once none of them runs.
pub fn kill_with_descendants(child: u32) {
    let all: Vec<u32> = [child].into_iter().chain(descendants(child)).collect();
    for process in &all {
        kill(*process);
    }
    let deadline = Instant::now() + Duration::from_secs(2);
    while all
        .iter()
        .any(|process| state(*process).is_some_and(|state| state != 'Z'))
        && Instant::now() < deadline
    {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub(crate) fn kill(process: u32) {
    if let Some(process) = i32::try_from(process).ok().and_then(Pid::from_raw) {
        let _ = kill_process(process, Signal::KILL);
    }
}
