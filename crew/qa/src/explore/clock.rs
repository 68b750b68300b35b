//! The time for exploring, and then for shrinking and replaying.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crew_process::daemon::Cancel;

use super::suspect::Suspect;

/// How long replays may go on after Ctrl+C.
const TIME_AFTER_INTERRUPTION: Duration = Duration::from_secs(15);
/// For sealing the record and writing the report.
const TIME_TO_REPORT: Duration = Duration::from_secs(2);

pub struct Clock {
    began: Instant,
    /// In milliseconds, the time that does not count.
    paused: AtomicU64,
    budget: Duration,
    cancel: Cancel,
    interrupted_at: OnceLock<Instant>,
    /// How many times progress has been due.
    reports: AtomicU32,
}

impl Clock {
    pub fn start(budget: Duration, cancel: &Cancel) -> Self {
        Self {
            began: Instant::now(),
            paused: AtomicU64::new(0),
            budget,
            cancel: cancel.clone(),
            interrupted_at: OnceLock::new(),
            reports: AtomicU32::new(0),
        }
    }

    pub fn elapsed(&self) -> Duration {
        let paused = Duration::from_millis(self.paused.load(Ordering::Relaxed));
        self.began.elapsed().saturating_sub(paused)
    }

    /// For the user's own journeys, which might otherwise leave no time to explore.
    pub fn pause_for<T>(&self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        let taken = began.elapsed().as_millis() as u64;
        self.paused.fetch_add(taken, Ordering::Relaxed);
        result
    }

    /// Calls `report` if that is due: twenty times in a budget, but not more often than once in two seconds.
    pub fn now_and_then(&self, report: impl FnOnce()) {
        let interval = (self.budget / 20).clamp(Duration::from_secs(2), Duration::from_secs(10));
        let due = (self.elapsed().as_millis() / interval.as_millis()) as u32 + 1;
        if self.reports.swap(due, Ordering::Relaxed) != due {
            report();
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_set()
    }

    pub fn budget_left(&self) -> Duration {
        if self.is_interrupted() {
            return Duration::ZERO;
        }
        self.budget.saturating_sub(self.elapsed())
    }

    pub fn is_spent(&self) -> bool {
        self.budget_left().is_zero()
    }

    fn time_left(&self) -> Duration {
        let mut left = (self.budget * 3).saturating_sub(self.elapsed());
        if self.is_interrupted() {
            let since = self.interrupted_at.get_or_init(Instant::now).elapsed();
            left = left.min(TIME_AFTER_INTERRUPTION.saturating_sub(since));
        }
        left.saturating_sub(TIME_TO_REPORT)
    }

    /// A program's screens are recorded after the search, for up to half as long.
    pub fn has_time_for_screens(&self) -> bool {
        !self.is_interrupted() && self.elapsed() < self.budget * 3 / 2
    }

    pub fn has_time_to_replay<P>(&self, suspect: &Suspect<P>) -> bool {
        self.time_left() >= suspect.time_to_replay()
    }

    /// The first of these suspects gets a double share of what their replays will leave,
    /// as most need less than theirs.
    pub fn end_of_shrinking<P>(&self, suspects: &[Suspect<P>]) -> Instant {
        let mut for_replays = Duration::ZERO;
        for time in suspects.iter().map(Suspect::time_to_replay) {
            // One that cannot be replayed in time needs none.
            if for_replays + time < self.time_left() {
                for_replays += time;
            }
        }
        let least = self.time_left() / 4;
        let for_shrinking = self.time_left().saturating_sub(for_replays).max(least);
        Instant::now() + for_shrinking * 2 / (suspects.len() as u32 + 1)
    }
}
