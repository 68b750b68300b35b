//! A supervised command that is run to its end, within limits of time and output.

use std::ffi::OsStr;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tracing::{debug, debug_span};

use crate::daemon::Cancel;
use crate::{ProcessEnv, Status, Supervised};

/// A command that prints more than this on stdout is ended.
const MOST_STDOUT: usize = 64 << 20;
/// Of stderr, the last so many bytes are kept.
const STDERR_KEPT: usize = 1 << 20;
const POLL_INTERVAL: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 100_000_000,
};

pub struct BoundedCommand<'a> {
    env: &'a ProcessEnv,
    limit: Duration,
    cancel: &'a Cancel,
    input: Vec<u8>,
    is_logged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Ended(Status),
    TimedOut(Duration),
    Flooded,
    Cancelled,
}

pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Ended(status) => status.fmt(f),
            Self::TimedOut(limit) => write!(f, "did not finish within {} s", limit.as_secs_f64()),
            Self::Flooded => write!(f, "printed more than {} MB", MOST_STDOUT >> 20),
            Self::Cancelled => f.write_str("was stopped"),
        }
    }
}

impl Finished {
    pub fn has_succeeded(&self) -> bool {
        self.ending == Ending::Ended(Status::Exited(0))
    }
}

impl<'a> BoundedCommand<'a> {
    pub fn new(env: &'a ProcessEnv, limit: Duration, cancel: &'a Cancel) -> Self {
        Self {
            env,
            limit,
            cancel,
            input: Vec::new(),
            is_logged: false,
        }
    }

    #[must_use]
    pub fn with_input(self, input: impl Into<Vec<u8>>) -> Self {
        Self {
            input: input.into(),
            ..self
        }
    }

    /// Sends its stdout to its stderr, so that the two are in order and only their end is kept.
    #[must_use]
    pub fn logged(self) -> Self {
        Self {
            is_logged: true,
            ..self
        }
    }

    /// Returns once the command and all that it started are gone.
    /// The error is that it would not start.
    pub fn run(self, command: &[impl AsRef<OsStr>]) -> io::Result<Finished> {
        let _span = debug_span!("run_command").entered();
        let (stdin, mut feeder) = io::pipe()?;
        let (out, stdout) = io::pipe()?;
        let (err, stderr) = io::pipe()?;
        let streams = [
            stdin.as_fd(),
            if self.is_logged {
                stderr.as_fd()
            } else {
                stdout.as_fd()
            },
            stderr.as_fd(),
        ];
        let mut process = Supervised::start(self.env, command, streams)?;
        drop((stdin, stdout, stderr));
        // A command may never read it.
        std::thread::spawn(move || feeder.write_all(&self.input));
        let mut out = BufferedPipe::on(out);
        let mut err = BufferedPipe::on(err);
        let deadline = Instant::now() + self.limit;
        let ending = loop {
            if let Some(status) = process.status(Duration::ZERO) {
                break Ending::Ended(status);
            } else if self.cancel.is_set() {
                break Ending::Cancelled;
            } else if out.bytes.len() > MOST_STDOUT {
                out.bytes.truncate(STDERR_KEPT);
                break Ending::Flooded;
            } else if Instant::now() >= deadline {
                break Ending::TimedOut(self.limit);
            }
            let sources = [&out.pipe, &err.pipe]
                .into_iter()
                .flatten()
                .map(AsFd::as_fd)
                .chain([process.as_fd()]);
            let mut sources: Vec<_> = sources
                .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN))
                .collect();
            let _ = poll(&mut sources, Some(&POLL_INTERVAL));
            out.read_ready();
            err.read_ready();
            if err.bytes.len() > 2 * STDERR_KEPT {
                err.bytes.drain(..err.bytes.len() - STDERR_KEPT);
            }
        };
        debug!("the command {ending}");
        process.end();
        Ok(Finished {
            ending,
            stdout: out.finish(),
            stderr: err.finish(),
        })
    }
}

struct BufferedPipe {
    /// None once it has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl BufferedPipe {
    fn on(pipe: PipeReader) -> Self {
        Self {
            pipe: Some(pipe),
            bytes: Vec::new(),
        }
    }

    /// Reads what is ready, and returns whether there may be more.
    fn read_ready(&mut self) -> bool {
        let is_ready = |pipe: &&mut PipeReader| {
            poll(
                &mut [PollFd::new(pipe, PollFlags::IN)],
                Some(&Timespec::default()),
            ) == Ok(1)
        };
        let Some(pipe) = self.pipe.as_mut().filter(is_ready) else {
            return false;
        };
        let mut chunk = [0; 1 << 16];
        match pipe.read(&mut chunk) {
            Ok(0) | Err(_) => self.pipe = None,
            Ok(length) => self.bytes.extend(&chunk[..length]),
        }
        self.pipe.is_some()
    }

    fn finish(mut self) -> String {
        while self.read_ready() {}
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}
