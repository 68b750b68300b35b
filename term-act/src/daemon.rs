//! The one live program of a phase directory, and the daemon that keeps it.

use std::io;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crew_evidence::Reply;
use crew_process::daemon::{self, Cancel, Service};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::call::{Answer, Call};
use crate::live::{LiveProgram, Operation};
use crate::reply::TerminalReply;
use crate::request::LiveVerb;

/// The hidden mode that a helper program must answer by calling [`serve_daemon`].
pub const DAEMON_MODE: &str = "__term-act";

/// Clones share one program.
/// A thread drains its output between calls, so that it never blocks on a full terminal.
#[derive(Clone, Default)]
pub struct Terminal {
    live: Arc<Mutex<Option<LiveProgram>>>,
    /// Lets `stop`, from another caller of the daemon, cut short a wait.
    running: Arc<Mutex<Cancel>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Finishes the step of the program in `slot`, where no caller is there to be told of a failure.
fn finish(slot: &mut Option<LiveProgram>) {
    if let Some(live) = slot.take()
        && let Err(failure) = live.finish()
    {
        tracing::debug!(code = ?failure.code, "the step could not be finished");
    }
}

impl Terminal {
    /// None if no program is alive.
    pub fn perform(&self, call: Call, cancel: &Cancel) -> Option<Reply<TerminalReply>> {
        let verb = call.request.route().live_verb()?;
        let mut slot = locked(&self.live);
        *locked(&self.running) = cancel.clone();
        let mut notes = Vec::new();
        if let LiveVerb::Start(start) = verb
            && let Some(context) = &call.starts_in
        {
            if let Some(previous) = slot.take() {
                let _ = previous.finish();
                notes.push("the program that was still alive here was stopped first".to_owned());
            }
            match LiveProgram::start(start, context) {
                Ok(live) => self.keep_draining(slot.insert(live)),
                Err(reply) => return Some(*reply),
            }
        }
        let live = slot.as_mut()?;
        live.secrets.absorb(&call.secrets);
        let (id, mut reply, failure) = live.perform(&Operation::new(&call, verb, cancel));
        call.secrets.absorb(&live.secrets);
        if matches!(verb, LiveVerb::Stop) || live.has_ended() {
            reply = match slot.take()?.finish() {
                Ok(last) => TerminalReply {
                    styles: last.styles.filter(|_| call.request.wants_styles()),
                    ..last
                },
                Err(failure) => return Some(failure.into()),
            };
        }
        reply.notes.extend(notes);

        Some(Reply::new(Some(id), Some(reply), failure))
    }

    pub fn stop(&self) {
        finish(&mut locked(&self.live));
    }

    fn keep_draining(&self, live: &LiveProgram) {
        const POLL_INTERVAL: Timespec = Timespec {
            tv_sec: 0,
            tv_nsec: 250_000_000,
        };
        let slot = self.live.clone();
        let wake_fds = live.wake_fds();
        let began = live.began;
        std::thread::spawn(move || {
            loop {
                let mut sources: Vec<PollFd> = wake_fds
                    .iter()
                    .map(|fd| PollFd::new(fd, PollFlags::IN))
                    .collect();
                let _ = poll(&mut sources, Some(&POLL_INTERVAL));
                let mut slot = locked(&slot);
                let Some(live) = slot.as_mut().filter(|live| live.began == began) else {
                    return;
                };
                let is_flooding = live.drain();
                if live.has_ended() {
                    finish(&mut slot);
                    return;
                }
                drop(slot);
                // The lock is not fair, and a flood would keep callers from it.
                if is_flooding {
                    std::thread::sleep(Duration::from_micros(100));
                }
            }
        });
    }
}

impl Service for Terminal {
    type Call = Call;
    type Answer = Answer;

    fn answer(&self, call: Call, cancel: &Cancel) -> Self::Answer {
        // Not in `perform`: the calls to a private terminal share one flag, which ends the whole run.
        let verb = call.request.route().live_verb();
        if matches!(verb, Some(LiveVerb::Stop | LiveVerb::Start(_))) {
            locked(&self.running).set();
        }
        let secrets = call.secrets.clone();
        Answer {
            reply: self.perform(call, cancel).map(Reply::into_parts),
            secrets,
        }
    }

    fn mask_log(answer: &Answer, lines: String) -> String {
        answer.secrets.mask(&lines).into_owned()
    }

    fn is_finished(&self) -> bool {
        locked(&self.live).is_none()
    }

    fn shut_down(&self) {
        self.stop();
    }
}

/// The daemon's own main. It exits when its program has ended, or after no call for `idle`.
pub fn serve_daemon(idle: Duration) -> io::Result<()> {
    daemon::serve(Arc::new(Terminal::default()), idle)
}
