//! A shell command of the user's, such as `--serve` or `--before`, and its log.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Context, Failure, Result, Secrets, text};
use crew_process::{Status, Supervised};

use crate::session::interrupted;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Of each end of a log, so many bytes are kept.
const LOG_SHARE: u64 = 2 << 20;
const QUOTED_LINES: usize = 15;

/// A shell command with its output in a file. Dropping it ends all that it started.
pub struct ShellJob {
    pub process: Supervised,
    log: File,
    secrets: Secrets,
    /// Held open, because watchers take the end of their input as the sign to stop.
    _input: Option<PipeWriter>,
}

impl ShellJob {
    pub fn start(command: &str, context: &Context, keeps_input_open: bool) -> Result<Self> {
        let env = context.env();
        context.secrets().learn_from(command);
        let start = || {
            // In its own TMPDIR, because a fenced program could not otherwise open /dev/stderr.
            let log = env
                .variable("TMPDIR")
                .map_or_else(tempfile::tempfile, tempfile::tempfile_in)?;
            let (input, writer) = io::pipe()?;
            let process = Supervised::start(
                env,
                &["/bin/sh", "-c", command],
                [input.as_fd(), log.as_fd(), log.as_fd()],
            )?;
            Ok(Self {
                process,
                log,
                secrets: context.secrets().clone(),
                _input: keeps_input_open.then_some(writer),
            })
        };
        start().map_err(|error| {
            Code::WouldNotStart.because(
                format!("cannot run `{command}`: {}", text::in_words(&error)),
                "Check the folder that it runs in.",
            )
        })
    }

    /// Its output as plain text, with secrets masked. Of a very long one, the two ends.
    pub fn log(&self) -> String {
        let length = self.log.metadata().map_or(0, |found| found.len());
        let part = |start: u64, end: u64| {
            let mut bytes = vec![0; (end - start) as usize];
            let text = self
                .log
                .read_exact_at(&mut bytes, start)
                .map(|()| term_act::plain_text(&bytes));
            self.secrets.mask(&text.unwrap_or_default()).into_owned()
        };
        match length.checked_sub(2 * LOG_SHARE) {
            Some(dropped) => {
                format!(
                    "{}\n[… {dropped} bytes dropped …]\n{}",
                    part(0, LOG_SHARE),
                    part(length - LOG_SHARE, length)
                )
            }
            None => part(0, length),
        }
    }

    pub fn failure(&self, what_happened: &str, hint: &str) -> Failure {
        let log = self.log();
        let mut last: Vec<String> = log
            .lines()
            .rev()
            .filter(|line| !line.trim().is_empty())
            .take(QUOTED_LINES)
            .map(|line| format!("\n  {}", text::clipped(line, 180)))
            .collect();
        last.reverse();
        let quoted = if last.is_empty() {
            "It printed nothing.".to_owned()
        } else {
            format!("Its log ends:{}", last.concat())
        };
        Code::NotPossible.because(format!("{what_happened}. {quoted}"), hint)
    }
}

/// Runs `--before` to its end.
pub fn run_before(command: &str, context: &Context, limit: Duration) -> Result<()> {
    let mut job = ShellJob::start(command, context, false)?;
    let deadline = Instant::now() + limit;
    while job.process.status(POLL_INTERVAL).is_none() && Instant::now() < deadline {
        if context.cancel().is_set() {
            return Err(interrupted());
        }
    }
    match job.process.status(Duration::ZERO) {
        Some(Status::Exited(0)) => Ok(()),
        Some(status) => Err(job.failure(
            &format!("--before {status}"),
            "Run it by hand, with CREW_URL set.",
        )),
        None => Err(job.failure(
            "--before did not finish in time",
            "Allow more time with --timeout.",
        )),
    }
}
