//! A worker runs only its own release's tasks. For any other release that has work, it starts that release's `crew run`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Result, text};

use super::{News, Signal};
use crate::crew::Crew;
use crate::release::Releases;

/// After so many failures running, `--until-idle` gives up on a release.
const MOST_FAILURES: u32 = 3;
const LEAST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

struct Deputy {
    process: Option<Child>,
    failures: u32,
    may_start: Instant,
}

pub struct Deputies {
    by_release: BTreeMap<String, Deputy>,
    jobs: u16,
    signals: Sender<Signal>,
}

impl Deputy {
    fn rest(&mut self, has_failed: bool) {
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
        && !crew.queue(|queue| queue.outlook(&current, true))?.is_idle
    {
        busy.push(current);
    }
    busy.retain(|release| release != releases.own());
    Ok(busy)
}

impl Deputies {
    pub fn new(jobs: u16, signals: Sender<Signal>) -> Self {
        Self {
            by_release: BTreeMap::new(),
            jobs,
            signals,
        }
    }

    /// Starts those that are missing. The answer is how soon one that is resting may start.
    pub fn tend(&mut self, crew: &Crew, releases: &Releases) -> Result<Option<Duration>> {
        let wanted = with_work(crew, releases)?;
        self.by_release
            .retain(|release, deputy| deputy.process.is_some() || wanted.contains(release));
        for release in wanted {
            let new = Deputy {
                process: None,
                failures: 0,
                may_start: Instant::now(),
            };
            let mut deputy = self.by_release.remove(&release).unwrap_or(new);
            if deputy.process.is_none() && deputy.may_start <= Instant::now() {
                match self.start(crew, releases, &release) {
                    Ok(process) => deputy.process = Some(process),
                    Err(error) => {
                        let program = releases.program(&release);
                        let why = text::in_words(&error);
                        self.tell(format!(
                            "release {release} has work, and {} does not start: {why}",
                            program.display()
                        ));
                        deputy.rest(true);
                    }
                }
            }
            self.by_release.insert(release, deputy);
        }
        let resting = self
            .by_release
            .values()
            .filter(|deputy| deputy.process.is_none());
        Ok(resting
            .map(|deputy| deputy.may_start.saturating_duration_since(Instant::now()))
            .min())
    }

    fn tell(&self, text: String) {
        let _ = self.signals.send(Signal::Told(News::of_the_worker(text)));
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
        self.tell(format!("release {release} is at work"));
        let said = process.stderr.take();
        let signals = self.signals.clone();
        let release = release.to_owned();
        std::thread::spawn(move || {
            for line in said
                .into_iter()
                .flat_map(|said| BufReader::new(said).split(b'\n'))
                .map_while(Result::ok)
            {
                let _ = signals.send(Signal::Told(News::of_the_worker(
                    String::from_utf8_lossy(&line).into_owned(),
                )));
            }
            let _ = signals.send(Signal::Left(release));
        });
        Ok(process)
    }

    pub fn has_left(&mut self, release: &str) {
        if let Some(deputy) = self.by_release.get_mut(release) {
            let has_succeeded = deputy
                .process
                .take()
                .is_some_and(|mut it| it.wait().is_ok_and(|exit| exit.success()));
            deputy.rest(!has_succeeded);
        }
    }

    pub fn are_at_work(&self) -> bool {
        self.by_release
            .values()
            .any(|deputy| deputy.process.is_some())
    }

    pub fn are_needed(&self, crew: &Crew, releases: &Releases) -> Result<bool> {
        let may_yet_work = |release| {
            self.by_release
                .get(release)
                .is_none_or(|deputy| deputy.failures < MOST_FAILURES)
        };
        Ok(self.are_at_work() || with_work(crew, releases)?.iter().any(may_yet_work))
    }

    /// Whether one has been given up on.
    pub fn failure(&self) -> Result<()> {
        match self.by_release.iter().find(|(_, deputy)| deputy.failures >= MOST_FAILURES) {
            Some((release, _)) => Err(Code::WouldNotStart.because(
                format!("release {release} has tasks to run, and failed {MOST_FAILURES} times"),
                "Mend what it said above, check CREW_SHARED_DIR, or go back with `crew release rollback`.",
            )),
            None => Ok(()),
        }
    }

    /// They stop as on Ctrl+C. So they do if this process is killed.
    pub fn dismiss(&mut self) {
        self.by_release
            .values_mut()
            .filter_map(|deputy| deputy.process.as_mut())
            .for_each(|it| drop(it.stdin.take()));
    }
}
