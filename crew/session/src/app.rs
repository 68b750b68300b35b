//! The server that `--serve` starts.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crew_evidence::{Code, Context, Failure, Result, text};
use crew_process::Status;
use crew_process::daemon::Cancel;
use url::Url;

use crate::session::interrupted;
use crate::shell_job::ShellJob;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The least time that an app gets to answer, and the most to finish its answer.
const MOMENT: Duration = Duration::from_millis(200);

pub struct App {
    job: ShellJob,
    port: u16,
    cancel: Cancel,
}

impl App {
    pub fn start(command: &str, context: &Context) -> Result<Self> {
        let port = free_port().map_err(|error| {
            Code::PortTaken.because(
                format!("there is no free port: {}", text::in_words(&error)),
                "Close some servers.",
            )
        })?;
        let env = context
            .env()
            .clone()
            .with_variable("PORT", port.to_string());
        let job = ShellJob::start(command, &context.clone().with_env(env), true)?;
        Ok(Self {
            job,
            port,
            cancel: context.cancel().clone(),
        })
    }

    /// Waits until `ready` answers below 400, and returns the URL of `page`.
    /// That may be a path, or a URL with a port of its own.
    pub fn await_ready(&mut self, page: &str, ready: &str, limit: Duration) -> Result<Url> {
        // A server that listens on `localhost` may have only the IPv6 address.
        let pages: Vec<Url> = ["127.0.0.1", "[::1]"]
            .iter()
            .filter_map(|host| Url::parse(&format!("http://{host}:{}", self.port)).ok())
            .filter_map(|origin| origin.join(page).ok())
            .collect();
        let deadline = Instant::now() + limit;
        let mut last_answer = format!("nothing listened on its $PORT, {}", self.port);
        loop {
            for page in &pages {
                match page
                    .join(ready)
                    .ok()
                    .and_then(|url| status_of(&url, deadline))
                {
                    Some(status @ ..400) => {
                        tracing::debug!(status, "the app is ready");
                        return Ok(page.clone());
                    }
                    Some(status) => last_answer = format!("{ready} answered {status}"),
                    None => {}
                }
            }
            if let Some(failure) = self.exit(POLL_INTERVAL, "before it was ready") {
                return Err(failure);
            }
            if self.cancel.is_set() {
                return Err(interrupted());
            }
            if Instant::now() >= deadline {
                let seconds = limit.as_secs_f64();
                let error = format!("the app was not ready within {seconds} s: {last_answer}");
                let hint = "It must listen on $PORT. If it is only slow, allow more time with --timeout; --ready names another path.";
                return Err(self.job.failure(&error, hint));
            }
        }
    }

    /// Says so if it has ended, or does within `wait`.
    /// A launcher may exit 0 and leave its server running.
    pub fn exit(&mut self, wait: Duration, when: &str) -> Option<Failure> {
        let status = self.job.process.status(wait)?;
        if status == Status::Exited(0) && !self.job.process.processes().is_empty() {
            std::thread::sleep(wait);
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

/// A port stays free until its app has started, so the system may offer it for another worker's too.
fn free_port() -> io::Result<u16> {
    static LATEST: Mutex<Vec<u16>> = Mutex::new(Vec::new());
    const REMEMBERED: usize = 256;
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    loop {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
            .local_addr()?
            .port();
        if !latest.contains(&port) {
            latest.insert(0, port);
            latest.truncate(REMEMBERED);
            return Ok(port);
        }
    }
}

fn status_of(url: &Url, deadline: Instant) -> Option<u16> {
    let time_left = deadline
        .saturating_duration_since(Instant::now())
        .max(MOMENT);
    let response = ureq::get(url.as_str())
        .header("Accept", "text/html,*/*")
        .header("Connection", "close")
        .config()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(time_left))
        .timeout_recv_body(Some(MOMENT))
        .build()
        .call()
        .ok()?;
    let status = response.status().as_u16();
    // Hanging up at once would put a broken pipe in the app's log.
    let mut body = response.into_body().into_reader().take(1 << 20);
    let _ = io::copy(&mut body, &mut io::sink());
    Some(status)
}
