//! The app under test, and the shell commands that go with it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Context, Failure, Result, Secrets, text};
use crew_process::{Status, Supervised};
use url::Url;

/// Of each end of a log, so many bytes are kept.
const LOG_SHARE: u64 = 2 << 20;
const QUOTED_LINES: usize = 15;

/// A shell command with its output in a file. Dropping it ends all that it started.
pub struct Job {
    process: Supervised,
    log: File,
    secrets: Secrets,
    /// Held open, because watchers take the end of their input as the sign to stop.
    _input: Option<PipeWriter>,
}

impl Job {
    fn start(command: &str, context: &Context, keeps_input_open: bool) -> Result<Self> {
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

    fn failure(&self, what_happened: &str, hint: &str) -> Failure {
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
    let mut job = Job::start(command, context, false)?;
    match job.process.status(limit) {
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

/// The server that `--serve` starts.
pub struct App {
    pub job: Job,
    port: u16,
}

impl App {
    pub fn start(command: &str, context: &Context) -> Result<Self> {
        let free =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        let port = free
            .map_err(|error| {
                Code::PortTaken.because(
                    format!("there is no free port: {}", text::in_words(&error)),
                    "Close some servers.",
                )
            })?
            .port();
        let env = context
            .env()
            .clone()
            .with_variable("PORT", port.to_string());
        Ok(Self {
            job: Job::start(command, &context.clone().with_env(env), true)?,
            port,
        })
    }

    /// Waits until `ready` answers below 400, and returns the URL of `page`. That may be a path, or a URL with a port of its own.
    pub fn await_ready(&mut self, page: &str, ready: &str, limit: Duration) -> Result<Url> {
        // A server that listens on `localhost` may have only the IPv6 address.
        let pages: Vec<Url> = ["127.0.0.1", "[::1]"]
            .iter()
            .filter_map(|host| {
                Url::parse(&format!("http://{host}:{}", self.port))
                    .ok()?
                    .join(page)
                    .ok()
            })
            .collect();
        let (deadline, mut last) = (
            Instant::now() + limit,
            format!("nothing listened on its $PORT, {}", self.port),
        );
        loop {
            for page in &pages {
                match page
                    .join(ready)
                    .ok()
                    .and_then(|url| status_of(&url, deadline))
                {
                    Some(..400) => return Ok(page.clone()),
                    Some(status) => last = format!("{ready} answered {status}"),
                    None => {}
                }
            }
            if let Some(death) = self.death(Duration::from_millis(20), "before it was ready") {
                return Err(death);
            }
            if Instant::now() >= deadline {
                let hint = "It must listen on $PORT. If it is only slow, allow more time with --timeout; --ready names another path.";
                return Err(self.job.failure(
                    &format!(
                        "the app was not ready within {} s: {last}",
                        limit.as_secs_f64()
                    ),
                    hint,
                ));
            }
        }
    }

    /// A launcher that exits 0 and leaves its server running has not died.
    pub fn death(&mut self, patience: Duration, when: &str) -> Option<Failure> {
        let status = self.job.process.status(patience)?;
        if status == Status::Exited(0) && !self.job.process.processes().is_empty() {
            std::thread::sleep(patience);
            return None;
        }
        Some(self.job.failure(
            &format!("the app {status} {when}"),
            "The report has its whole log.",
        ))
    }

    /// Gives it a moment to shut down by itself, and returns its log.
    pub fn stop(mut self) -> String {
        self.job.process.terminate(Duration::from_secs(2));
        self.job.process.end();
        self.job.log()
    }
}

fn status_of(url: &Url, deadline: Instant) -> Option<u16> {
    let patience = deadline
        .saturating_duration_since(Instant::now())
        .max(Duration::from_millis(200));
    let mut stream = url
        .socket_addrs(|| None)
        .ok()?
        .iter()
        .find_map(|address| TcpStream::connect_timeout(address, patience).ok())?;
    stream.set_read_timeout(Some(patience)).ok()?;
    let (host, target) = (
        &url[url::Position::BeforeHost..url::Position::AfterPort],
        &url[url::Position::BeforePath..url::Position::AfterQuery],
    );
    stream
        .write_all(
            format!("GET {target} HTTP/1.1\r\nHost: {host}\r\nAccept: text/html,*/*\r\nConnection: close\r\n\r\n")
                .as_bytes(),
        )
        .ok()?;
    let mut answer = BufReader::new(stream);
    let status = answer
        .by_ref()
        .lines()
        .next()?
        .ok()?
        .split(' ')
        .nth(1)?
        .parse()
        .ok();
    // Hanging up at once would put a broken pipe in the app's log.
    answer
        .get_ref()
        .set_read_timeout(Some(Duration::from_millis(200)))
        .ok()?;
    let _ = io::copy(&mut answer.take(1 << 20), &mut io::sink());
    status
}
