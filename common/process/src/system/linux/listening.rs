//! Whether a program is listening to its terminal, from the system call that each of
//! its threads is blocked in.

use std::fs::{self, File};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::Duration;

use rustix::termios::{self, LocalModes, SpecialCodeIndex};

use super::tree;
use crate::{Attention, Listener};

/// What one thread waits for.
enum Wait {
    Running,
    Unknown,
    Timer,
    Files {
        descriptors: Vec<u64>,
        timeout: Option<Duration>,
        is_polling: bool,
    },
    /// The C library keeps such a thread for its timers. It draws nothing.
    Signal,
    /// A child or a lock.
    Other,
}

/// Of all that descends from `supervisor`.
pub fn attention(supervisor: u32, terminal: BorrowedFd) -> Attention {
    let own = rustix::fs::fstat(terminal).map_or(0, |terminal| terminal.st_rdev);
    let mut attention = Attention::default();
    for process in tree::descendants(supervisor) {
        let path = |descriptor: &u64| format!("/proc/{process}/fd/{descriptor}");
        let is_terminal = |descriptor: &u64| {
            fs::metadata(path(descriptor))
                .is_ok_and(|file| [own, rustix::fs::makedev(5, 0)].contains(&file.rdev()))
        };
        let threads = tree::threads(process);
        let waits: Vec<(u32, Wait)> = threads
            .iter()
            .map(|&thread| (thread, wait_of(process, thread)))
            .collect();
        let is_alone = waits
            .iter()
            .filter(|(_, wait)| !matches!(wait, Wait::Signal))
            .count()
            == 1;
        for (thread, wait) in waits {
            match wait {
                Wait::Running => attention.is_running = true,
                Wait::Unknown => attention.is_unknown = true,
                Wait::Timer => attention.has_plans = true,
                Wait::Signal | Wait::Other => {}
                Wait::Files {
                    descriptors,
                    timeout,
                    is_polling,
                } => {
                    attention.has_plans |= descriptors
                        .iter()
                        .any(|descriptor| is_network(&path(descriptor)));
                    if descriptors.iter().any(is_terminal) {
                        let timeout = if is_polling {
                            timeout
                        } else {
                            read_timeout(terminal)
                        };
                        attention.listener = Some(Listener {
                            timeout,
                            is_polling,
                        });
                        attention.has_helpers |= !is_alone
                            || descriptors
                                .iter()
                                .any(|descriptor| protocol(&path(descriptor)).is_some());
                    } else {
                        attention.has_plans |= timeout.is_some() && (is_alone || thread == process);
                    }
                }
            }
        }
    }
    attention
}

fn protocol(socket: &str) -> Option<[u8; 32]> {
    let mut name = [0; 32];
    rustix::fs::getxattr(socket, "system.sockprotoname", &mut name)
        .ok()
        .map(|_| name)
}

fn is_network(file: &str) -> bool {
    protocol(file).is_some_and(|name| name.starts_with(b"TCP") || name.starts_with(b"UDP"))
}

/// A terminal can be told to end a read by itself.
fn read_timeout(terminal: BorrowedFd) -> Option<Duration> {
    let modes = termios::tcgetattr(terminal).ok()?;
    let is_timed = !modes.local_modes.contains(LocalModes::ICANON)
        && modes.special_codes[SpecialCodeIndex::VMIN] == 0;
    is_timed.then(|| {
        Duration::from_millis(100 * u64::from(modes.special_codes[SpecialCodeIndex::VTIME]))
    })
}

fn wait_of(process: u32, thread: u32) -> Wait {
    let line = fs::read_to_string(format!("/proc/{process}/task/{thread}/syscall"));
    match (tree::state(thread), line) {
        (Some('R' | 'D'), _) => Wait::Running,
        (Some('S'), Ok(line)) => decode(&line, process).unwrap_or(Wait::Running),
        (Some('S'), Err(_)) => Wait::Unknown,
        _ => Wait::Other,
    }
}

/// None if the thread has moved on since it was asked.
fn decode(line: &str, process: u32) -> Option<Wait> {
    #[cfg(target_arch = "x86_64")]
    const OLDER: [libc::c_long; 3] = [libc::SYS_poll, libc::SYS_select, libc::SYS_epoll_wait];
    #[cfg(not(target_arch = "x86_64"))]
    const OLDER: [libc::c_long; 3] = [-2, -3, -4];
    const POLL: libc::c_long = OLDER[0];
    const SELECT: libc::c_long = OLDER[1];
    const EPOLL_WAIT: libc::c_long = OLDER[2];

    let mut words = line.split_whitespace();
    let call: libc::c_long = words.next()?.parse().ok()?;
    let arguments: Vec<u64> = words
        .map(|word| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok())
        .collect::<Option<_>>()?;
    let &[first, second, third, fourth, fifth, ..] = &arguments[..] else {
        return None;
    };
    let memory = Memory(process);
    let milliseconds = |count: u64| u64::try_from(count as i32).ok().map(Duration::from_millis);
    let (descriptors, timeout) = match call {
        libc::SYS_read
        | libc::SYS_readv
        | libc::SYS_recvfrom
        | libc::SYS_recvmsg
        | libc::SYS_splice
        | libc::SYS_connect
        | libc::SYS_accept4 => {
            return Some(Wait::Files {
                descriptors: vec![first],
                timeout: None,
                is_polling: false,
            });
        }
        libc::SYS_nanosleep | libc::SYS_clock_nanosleep => return Some(Wait::Timer),
        libc::SYS_rt_sigtimedwait => return Some(Wait::Signal),
        libc::SYS_restart_syscall => return Some(Wait::Unknown),
        POLL => (memory.polled(first, second)?, milliseconds(third)),
        libc::SYS_ppoll => (memory.polled(first, second)?, memory.time(third, 1)),
        SELECT => (memory.selected(second, first)?, memory.time(fifth, 1000)),
        libc::SYS_pselect6 => (memory.selected(second, first)?, memory.time(fifth, 1)),
        EPOLL_WAIT | libc::SYS_epoll_pwait => (watched(process, first)?, milliseconds(fourth)),
        libc::SYS_epoll_pwait2 => (watched(process, first)?, memory.time(fourth, 1)),
        _ => return Some(Wait::Other),
    };
    Some(Wait::Files {
        descriptors,
        timeout,
        is_polling: true,
    })
}

/// The descriptors that an epoll set waits to read.
fn watched(process: u32, epoll: u64) -> Option<Vec<u64>> {
    let read = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["tfd:", descriptor, "events:", events, ..]
            if u32::from_str_radix(events, 16).ok()? & 1 != 0 =>
        {
            descriptor.parse().ok()
        }
        _ => None,
    };
    Some(
        fs::read_to_string(format!("/proc/{process}/fdinfo/{epoll}"))
            .ok()?
            .lines()
            .filter_map(read)
            .collect(),
    )
}

/// A process's memory, where the arguments of its system calls point.
struct Memory(u32);

impl Memory {
    const MOST_DESCRIPTORS: u64 = 1024;

    fn bytes(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        File::open(format!("/proc/{}/mem", self.0))
            .ok()?
            .read_exact_at(&mut bytes, address)
            .ok()
            .map(|()| bytes)
    }

    fn polled(&self, address: u64, count: u64) -> Option<Vec<u64>> {
        let bytes = self.bytes(address, 8 * count.min(Self::MOST_DESCRIPTORS))?;
        let wanted = |&[a, b, c, d, e, f, ..]: &[u8; 8]| {
            (i16::from_ne_bytes([e, f]) & libc::POLLIN != 0)
                .then(|| u32::from_ne_bytes([a, b, c, d]).into())
        };
        Some(bytes.as_chunks().0.iter().filter_map(wanted).collect())
    }

    fn selected(&self, address: u64, count: u64) -> Option<Vec<u64>> {
        let count = if address == 0 {
            0
        } else {
            count.min(Self::MOST_DESCRIPTORS)
        };
        let bits = self.bytes(address, count.div_ceil(8))?;
        Some(
            (0..count)
                .filter(|descriptor| bits[*descriptor as usize / 8] >> (descriptor % 8) & 1 == 1)
                .collect(),
        )
    }

    /// Seconds, and a fraction in units of so many nanoseconds. None for no limit.
    fn time(&self, address: u64, unit: u64) -> Option<Duration> {
        let bytes = self.bytes(address, 16).filter(|_| address != 0)?;
        let &[seconds, fraction] = bytes.as_chunks::<8>().0 else {
            return None;
        };
        Duration::from_secs(u64::from_ne_bytes(seconds)).checked_add(Duration::from_nanos(
            u64::from_ne_bytes(fraction).checked_mul(unit)?,
        ))
    }
}
