//! A worker runs only its own release's tasks.
//! For any other release that has work, it starts that release's `crew run`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Result, text};

use super::event::Event;
use super::log_line::LogLine;
use crate::crew::Crew;
use crate::release::Releases;

/// After this many failures in a row, `--until-idle` gives up on a release.
const MOST_FAILURES: u32 = 3;
const LEAST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

struct ReleaseWorker {
    process: Option<Child>,
    failures: u32,
    may_start: Instant,
}

pub struct ReleaseWorkers {
    by_release: BTreeMap<String, ReleaseWorker>,
    jobs: u16,
    events: Sender<Event>,
}

impl ReleaseWorker {
    fn back_off(&mut self, has_failed: bool) {
        self.failures = if has_failed { self.failures + 1 } else { 0 };
        self.may_start =
            Instant::now() + (LEAST_PAUSE * 3_u32.pow(self.failures.min(6))).min(LONGEST_PAUSE);
    }
}

/// The other releases that have a task running or could launch one.
fn with_work(crew: &Crew, releases: &Releases) -> Result<Vec<String>> {
    let current = releases.current_name();
    let mut busy = crew.queue(|queue| queue.releases_in_use())?;
    if current != releases.own()
        && !busy.contains(&current)
        && !crew.queue(|queue| queue.workload(&current, true))?.is_idle
    {
        busy.push(current);
    }
    busy.retain(|release| release != releases.own());
    Ok(busy)
}

impl ReleaseWorkers {
    pub fn new(jobs: u16, events: Sender<Event>) -> Self {
        Self {
            by_release: BTreeMap::new(),
            jobs,
            events,
        }
    }

    /// Starts those that are missing. Returns how soon one that is backing off may start.
    pub fn start_missing(&mut self, crew: &Crew, releases: &Releases) -> Result<Option<Duration>> {
        let wanted = with_work(crew, releases)?;
        self.by_release
            .retain(|release, worker| worker.process.is_some() || wanted.contains(release));
        for release in wanted {
            let new = ReleaseWorker {
                process: None,
                failures: 0,
                may_start: Instant::now(),
            };
            let mut worker = self.by_release.remove(&release).unwrap_or(new);
            if worker.process.is_none() && worker.may_start <= Instant::now() {
                match self.start(crew, releases, &release) {
                    Ok(process) => worker.process = Some(process),
                    Err(error) => {
                        let program = releases.program(&release);
                        let why = text::in_words(&error);
                        self.log(format!(
                            "release {release} has work, and {} does not start: {why}",
                            program.display()
                        ));
                        worker.back_off(true);
                    }
                }
            }
            self.by_release.insert(release, worker);
        }
        let backing_off = self
            .by_release
            .values()
            .filter(|worker| worker.process.is_none());
        Ok(backing_off
            .map(|worker| worker.may_start.saturating_duration_since(Instant::now()))
            .min())
    }

    fn log(&self, text: String) {
        let _ = self.events.send(Event::Log(LogLine::for_worker(text)));
    }

    fn start(&self, crew: &Crew, releases: &Releases, release: &str) -> std::io::Result<Child> {
        let mut command = crew.env().command(releases.program(release));
        command.args([
            "run",
            "--until-idle",
            "--jobs",
            &self.jobs.to_string(),
            "--deputy",
            release,
        ]);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        self.log(format!("release {release} is at work"));
        let stderr = process.stderr.take();
        let events = self.events.clone();
        let release = release.to_owned();
        std::thread::spawn(move || {
            for line in stderr
                .into_iter()
                .flat_map(|stderr| BufReader::new(stderr).split(b'\n'))
                .map_while(Result::ok)
            {
                let _ = events.send(Event::Log(LogLine::for_worker(
                    String::from_utf8_lossy(&line).into_owned(),
                )));
            }
            let _ = events.send(Event::Exited(release));
        });
        Ok(process)
    }

    pub fn on_exit(&mut self, release: &str) {
        if let Some(worker) = self.by_release.get_mut(release) {
            let has_succeeded = worker
                .process
                .take()
                .is_some_and(|mut it| it.wait().is_ok_and(|exit| exit.success()));
            worker.back_off(!has_succeeded);
        }
    }

    pub fn any_running(&self) -> bool {
        self.by_release
            .values()
            .any(|worker| worker.process.is_some())
    }

    pub fn are_needed(&self, crew: &Crew, releases: &Releases) -> Result<bool> {
        let may_yet_work = |release| {
            self.by_release
                .get(release)
                .is_none_or(|worker| worker.failures < MOST_FAILURES)
        };
        Ok(self.any_running() || with_work(crew, releases)?.iter().any(may_yet_work))
    }

    /// Whether one has been given up on.
    pub fn failure(&self) -> Result<()> {
        match self.by_release.iter().find(|(_, worker)| worker.failures >= MOST_FAILURES) {
            Some((release, _)) => Err(Code::WouldNotStart.because(
                format!("release {release} has tasks to run, and failed {MOST_FAILURES} times"),
                "Fix the error above, check CREW_SHARED_DIR, or go back with `crew release rollback`.",
            )),
            None => Ok(()),
        }
    }

    /// Closes their stdin, which stops them as Ctrl+C would.
    /// It closes too if this process is killed.
    pub fn stop_all(&mut self) {
        for worker in self.by_release.values_mut() {
            if let Some(process) = &mut worker.process {
                drop(process.stdin.take());
            }
        }
    }
}
