//! When input may go, and when the screen has settled.
//! Both follow from what the program is doing, never from a sleep.

use std::time::{Duration, Instant};

use crew_evidence::{Code, Result};
use crew_process::Attention;
use tracing::{debug, debug_span};

use super::{LiveProgram, Operation};

const fn milliseconds(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A program that listens or sleeps, and keeps drawing, is animating.
const LONGEST_ANIMATION: Duration = milliseconds(500);
/// A program that keeps working is shown as it is by then.
const LONGEST_WORK: Duration = Duration::from_secs(3);
const LONGEST_UPDATE: Duration = Duration::from_secs(3);

/// How long the program must have printed nothing for its screen to count as settled.
/// None while it computes.
fn quiet_needed(attention: Attention, has_unread_input: bool) -> Option<Duration> {
    match attention.listener {
        Some(_) if has_unread_input || attention.is_running => Some(milliseconds(200)),
        // It is about to act by itself, as an editor does when no more follows an Escape.
        Some(listener)
            if listener
                .timeout
                .is_some_and(|timeout| timeout <= milliseconds(200)) =>
        {
            listener.timeout.map(|timeout| timeout + milliseconds(20))
        }
        Some(_) if attention.has_helpers || attention.has_plans => Some(milliseconds(40)),
        Some(_) => Some(Duration::ZERO),
        None if attention.is_running => None,
        None => Some(milliseconds(200)),
    }
}

/// Why input may be sent now, if it may.
fn ready_for_input(
    attention: Attention,
    has_raw_mode: bool,
    waited: Duration,
    quiet_for: Duration,
) -> Option<&'static str> {
    if attention.listener.is_some() {
        return Some("the program is waiting for input");
    }
    if attention.is_running {
        return None;
    }
    if attention.is_unknown && quiet_for > milliseconds(300) {
        return Some("the program cannot be inspected, and is quiet");
    }
    // A game polls the keyboard between sleeps, and is never caught waiting for it.
    if has_raw_mode && attention.has_plans && waited > milliseconds(700) {
        return Some("the program polls for keys between sleeps");
    }
    None
}

/// How long to wait for output before looking at the program again:
/// briefly at first, then less eagerly.
fn poll_interval(since: Instant) -> Duration {
    (since.elapsed() / 4).clamp(Duration::from_micros(150), milliseconds(10))
}

impl LiveProgram {
    /// Some programs throw away whatever was typed before they asked.
    pub(super) fn await_listener(&mut self, operation: &Operation) -> Result<()> {
        let _span = debug_span!("await_listener").entered();
        let began = Instant::now();
        let mut last_output = Instant::now();
        let mut max_wait = Duration::ZERO;
        loop {
            if self.read_output(max_wait) {
                last_output = Instant::now();
            }
            if self.has_ended() {
                debug!(reason = "the program ended", "the wait ended");
                let error = format!(
                    "the program {} before it took the input",
                    self.reply(false).past()
                );
                return Err(
                    Code::NoTerminal.because(error, "Start it again with `term-act start`.")
                );
            }
            let attention = self.program.attention();
            let has_raw_mode = self
                .program
                .discipline()
                .is_some_and(|modes| !modes.by_line);
            if let Some(reason) = ready_for_input(
                attention,
                has_raw_mode,
                began.elapsed(),
                last_output.elapsed(),
            ) {
                debug!(reason, "the wait ended");
                return Ok(());
            }
            if let Some(reason) = operation.stop_reason() {
                debug!(reason, "the wait ended");
                let hint =
                    "Allow more time with --timeout, or interrupt it with `term-act press Ctrl+C`.";
                return Err(Code::Timeout.because(
                    "the program never listened for input, so none was sent",
                    hint,
                ));
            }
            max_wait = poll_interval(began);
        }
    }

    /// Between two keys of one text, it is enough that the first has been read.
    pub(super) fn await_reading(&mut self) {
        let began = Instant::now();
        while self.program.has_unread_input()
            && began.elapsed() < milliseconds(100)
            && !self.has_ended()
        {
            self.read_output(poll_interval(began));
        }
    }

    pub(super) fn settle(&mut self, operation: &Operation) {
        let _span = debug_span!("settle").entered();
        let began = Instant::now();
        let mut last_output = Instant::now();
        let reason = loop {
            if self.has_ended() {
                break "the program ended";
            }
            // In this order: once the input is read and the program waits again, all its
            // output is there to take.
            let has_unread_input = self.program.has_unread_input();
            let attention = self.program.attention();
            if self.read_output(Duration::ZERO) {
                last_output = Instant::now();
            } else if quiet_needed(attention, has_unread_input)
                .is_some_and(|quiet| last_output.elapsed() >= quiet)
            {
                break "the program is idle, and its output has stopped";
            } else if self.read_output(poll_interval(began)) {
                last_output = Instant::now();
            }
            let is_animating = (attention.listener.is_some() && !has_unread_input)
                || (attention.has_plans && !attention.is_running);
            if is_animating && began.elapsed() > LONGEST_ANIMATION {
                break "the program keeps animating";
            }
            if began.elapsed() > LONGEST_WORK {
                break "the program keeps working";
            }
            if let Some(reason) = operation.stop_reason() {
                break reason;
            }
        };
        debug!(reason, "the wait ended");
        self.await_whole_screen();
        self.catch_up();
    }

    /// Waits for the end of a synchronized update. A terminal too gives up on one in the end.
    pub(super) fn await_whole_screen(&mut self) {
        let began = Instant::now();
        while self.output.actual.screen.is_half_drawn()
            && began.elapsed() < LONGEST_UPDATE
            && !self.has_ended()
        {
            self.read_output(poll_interval(began));
        }
    }

    /// Takes the last output of a program that has ended, and whatever the mask holds back.
    pub(super) fn catch_up(&mut self) {
        // Bounded, because something that it left running may print for ever.
        for _ in 0..16 {
            if !self.has_ended() || !self.read_output(Duration::ZERO) {
                break;
            }
        }
        self.output.catch_up();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_is_not_seen_to_listen_gets_input_only_once_it_is_quiet_or_polls() {
        let long = Duration::from_secs(1);
        let is_ready = |attention, has_raw_mode, time| {
            ready_for_input(attention, has_raw_mode, time, time).is_some()
        };
        let unknown = Attention {
            is_unknown: true,
            ..Attention::default()
        };
        assert!(is_ready(unknown, false, long));
        assert!(!is_ready(unknown, false, Duration::ZERO));

        let sleeping = Attention {
            has_plans: true,
            ..Attention::default()
        };
        assert!(is_ready(sleeping, true, long));
        assert!(!is_ready(sleeping, false, long));

        let working = Attention {
            is_running: true,
            ..sleeping
        };
        assert!(!is_ready(working, true, long));
    }
}
