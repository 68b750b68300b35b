//! `crew run`: claims phases, works each on a thread of its own, and keeps their leases.
//! It sleeps until it is woken.

mod claim;
mod event;
mod log_line;
mod release_workers;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crew_agents::Agents;
use crew_evidence::{Code, Context, Result};
use crew_process::daemon::Cancel;
use crew_store::queue::{Lease, TaskRow};
use tracing::debug;

use self::claim::Claim;
use self::event::Event;
pub use self::log_line::LogLine;
use self::release_workers::ReleaseWorkers;
use crate::crew::Crew;
use crate::release::Releases;

const PAUSE_FOR_THE_STORE: Duration = Duration::from_secs(1);
/// Between two claims that find nothing.
const LEAST_WAIT: Duration = Duration::from_millis(10);
const TIME_TO_STOP: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, clap::Args)]
pub struct Run {
    /// Exit once nothing runs and nothing can launch
    #[arg(long)]
    until_idle: bool,
    /// The most phases that this worker runs at once. Each project's simultaneity holds as well
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    /// Work as this release, for a worker of another. Releases start each other so, and it must not change
    #[arg(long = "deputy", value_name = "RELEASE", hide = true)]
    as_release: Option<String>,
}

impl Run {
    /// Such a worker is to be stopped when its stdin closes.
    pub fn is_release_worker(&self) -> bool {
        self.as_release.is_some()
    }
}

/// Stops a worker from another thread. Its agents end, and their phases go back to the queue at no cost.
#[derive(Clone)]
pub struct Stopper(Sender<Event>);

impl Stopper {
    pub fn stop(&self) {
        let _ = self.0.send(Event::Stop);
    }
}

struct HeldLease {
    lease: Lease,
    cancel: Cancel,
    renewed: Instant,
    /// Told of each renewal.
    watchdog: Option<Sender<()>>,
}

/// Sets `cancel` once a whole lease passes with no renewal, even if the worker hangs on a database that does not answer.
fn watchdog(cancel: Cancel, lease_length: Duration) -> Sender<()> {
    let (renewals, renewed) = channel();
    std::thread::spawn(move || {
        loop {
            match renewed.recv_timeout(lease_length) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => return cancel.set(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    renewals
}

pub struct Worker {
    crew: Arc<Crew>,
    agents: Arc<Agents>,
    request: Run,
    lease_length: Duration,
    sender: Sender<Event>,
    events: Receiver<Event>,
    held: Vec<HeldLease>,
    releases: Releases,
    release_workers: ReleaseWorkers,
    log_order: Arc<Mutex<()>>,
}

fn lease_length(context: &Context) -> Result<Duration> {
    let seconds = context
        .env()
        .variable("CREW_LEASE_SECONDS")
        .filter(|given| !given.is_empty())
        .map_or(Some(60.0), |given| given.trim().parse().ok());
    let refusal = || {
        Code::BadInput.because(
            "CREW_LEASE_SECONDS is not usable",
            "Give 2 to 86400 seconds, or unset it.",
        )
    };
    seconds
        .filter(|seconds| (2.0..=86_400.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or_else(refusal)
}

impl Worker {
    /// Refuses, before any task is claimed, whatever would keep a role from starting.
    pub fn new(request: Run, context: &Context) -> Result<Self> {
        crew_agents::recover_sign_ins(context.home());
        let lease_length = lease_length(context)?;
        let agents = Agents::read(context)?;
        let crew = Crew::open(context)?;
        let (sender, events) = channel();
        let waker = sender.clone();
        crew.on_change(move || waker.send(Event::Wake).is_ok())?;
        let releases = Releases::of(context);
        let release_workers = ReleaseWorkers::new(request.jobs, sender.clone());
        let crew = Arc::new(crew);
        let agents = Arc::new(agents);
        Ok(Self {
            crew,
            agents,
            request,
            lease_length,
            sender,
            events,
            held: Vec::new(),
            releases,
            release_workers,
            log_order: Arc::default(),
        })
    }

    pub fn stopper(&self) -> Stopper {
        Stopper(self.sender.clone())
    }

    pub fn run(mut self, log: &mut dyn FnMut(&LogLine)) -> Result<()> {
        let mut last_error = None;
        loop {
            let wait = match self.look_for_work() {
                Ok(None) => return self.release_workers.failure(),
                Err(failure) if failure.code == Code::Corrupt => {
                    return self.stop(log).and(Err(failure));
                }
                Err(failure) => {
                    if last_error.replace(failure.error.clone()).as_ref() != Some(&failure.error) {
                        log(&LogLine::for_worker(format!("{failure}. Trying again.")));
                    }
                    PAUSE_FOR_THE_STORE
                }
                Ok(Some(wait)) => wait,
            };
            let renewal = self
                .held
                .iter()
                .filter(|held| !held.cancel.is_set())
                .map(|held| (self.lease_length / 3).saturating_sub(held.renewed.elapsed()))
                .min();
            let wait = wait.min(renewal.unwrap_or(wait)).max(LEAST_WAIT);
            let mut events = Vec::new();
            match self.events.recv_timeout(wait) {
                Ok(first) => events.push(first),
                Err(_) => debug!(?wait, "the worker's wait ran out with no event"),
            }
            events.extend(self.events.try_iter());
            for event in events {
                if !self.handle(event, log) {
                    return self.stop(log);
                }
            }
            self.renew_leases();
        }
    }

    /// False if it is to stop.
    fn handle(&mut self, event: Event, log: &mut dyn FnMut(&LogLine)) -> bool {
        match &event {
            Event::Log(line) => log(line),
            Event::Finished(lease) => self.held.retain(|held| held.lease != *lease),
            Event::Exited(release) => self.release_workers.on_exit(release),
            Event::Wake | Event::Stop => {}
        }
        !matches!(event, Event::Stop)
    }

    /// Claims all that it has room for. Returns how long it may then sleep, or None if it is done.
    fn look_for_work(&mut self) -> Result<Option<Duration>> {
        // The queue hands a running task only to workers of the release that launched it.
        let own = self
            .request
            .as_release
            .as_deref()
            .unwrap_or(self.releases.own())
            .to_owned();
        let others = if self.request.is_release_worker() {
            None
        } else {
            self.release_workers
                .start_missing(&self.crew, &self.releases)?
        };
        while self.held.len() < usize::from(self.request.jobs) {
            let renewed = Instant::now();
            let launches = self.releases.current_name() == own;
            let Some((lease, task)) = self
                .crew
                .queue(|queue| queue.claim(&own, launches, self.lease_length))?
            else {
                let outlook = self.crew.queue(|queue| queue.workload(&own, launches))?;
                let is_idle = outlook.is_idle && self.held.is_empty();
                if self.request.until_idle && is_idle && !self.must_wait_for_release_workers()? {
                    return Ok(None);
                }
                return Ok(Some(
                    outlook
                        .wait
                        .into_iter()
                        .chain(others)
                        .min()
                        .unwrap_or(Duration::MAX),
                ));
            };

            self.start_phase(lease, task, renewed);
        }
        Ok(Some(others.unwrap_or(Duration::MAX)))
    }

    fn start_phase(&mut self, lease: Lease, task: TaskRow, renewed: Instant) {
        // A person may have fixed crew.toml. If they have broken it, the last good one stands.
        if let Ok(agents) = Agents::read(&self.crew.context) {
            self.agents = Arc::new(agents);
        }
        let cancel = Cancel::default();
        let sender = self.sender.clone();
        let watchdog = self
            .crew
            .is_shared()
            .then(|| watchdog(cancel.clone(), self.lease_length));
        self.held.push(HeldLease {
            lease: lease.clone(),
            cancel: cancel.clone(),
            renewed,
            watchdog,
        });
        let claim = Claim {
            crew: self.crew.clone(),
            agents: self.agents.clone(),
            lease,
            task,
            cancel,
            lease_length: self.lease_length,
            log_order: self.log_order.clone(),
        };
        std::thread::spawn(move || {
            claim.work(&|line| {
                let _ = sender.send(Event::Log(line));
            });
            let _ = sender.send(Event::Finished(claim.lease));
        });
    }

    /// It looks afresh, as another worker may have finished an upgrade a moment ago.
    fn must_wait_for_release_workers(&mut self) -> Result<bool> {
        Ok(!self.request.is_release_worker()
            && self
                .release_workers
                .are_needed(&self.crew, &self.releases)?)
    }

    /// Ends the work of any lease that is lost, or that has run out while the store could not be reached.
    fn renew_leases(&mut self) {
        for held in self.held.iter_mut().filter(|held| !held.cancel.is_set()) {
            let now = Instant::now();
            let is_due = held.renewed.elapsed() >= self.lease_length / 3;
            let is_held = self.crew.queue(|queue| {
                if is_due {
                    queue.renew(&held.lease, self.lease_length)
                } else {
                    queue.holds(&held.lease)
                }
            });
            match is_held {
                Ok(true) if is_due => {
                    held.renewed = now;
                    if let Some(watchdog) = &held.watchdog {
                        let _ = watchdog.send(());
                    }
                }
                Ok(false) => {
                    debug!("a lease was lost");
                    held.cancel.set();
                }
                Err(_) if held.renewed.elapsed() >= self.lease_length => {
                    debug!("a lease ran out while the store was unreachable");
                    held.cancel.set();
                }
                Ok(true) | Err(_) => {}
            }
        }
    }

    fn stop(&mut self, log: &mut dyn FnMut(&LogLine)) -> Result<()> {
        for held in &self.held {
            held.cancel.set();
        }
        self.release_workers.stop_all();
        let deadline = Instant::now() + TIME_TO_STOP;
        while (!self.held.is_empty() || self.release_workers.any_running())
            && let Ok(event) = self
                .events
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.handle(event, log);
        }
        // What these still run ends with this process.
        for held in &self.held {
            self.crew.queue(|queue| queue.release(&held.lease))?;
        }
        Ok(())
    }
}
