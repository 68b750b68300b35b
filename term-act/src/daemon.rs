//! The one live program of a phase directory, and the daemon that keeps it.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crew_evidence::{Context, Failure, Reply, Secrets, StepId};
use crew_process::daemon::{self, Cancel, Service};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

use crate::live::{Live, Turn};
use crate::request::Request;
use crate::shown::TerminalReply;

/// The hidden mode that a helper program must answer by calling [`serve_daemon`].
pub const DAEMON_MODE: &str = "__term-act";

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    /// The value behind `--from-env`.
    pub secret: Option<String>,
    /// All that the caller knows. It also learns what the program's prompts show to be secret.
    pub secrets: Secrets,
    /// The caller's working directory.
    pub folder: PathBuf,
    /// For `start`.
    pub starts_in: Option<Context>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// None if no program is alive.
    pub reply: Option<(Option<StepId>, Option<TerminalReply>, Option<Failure>)>,
    pub secrets: Secrets,
}

/// Clones share one program. A thread drains its output between calls, so that it never blocks on a full terminal.
#[derive(Clone, Default)]
pub struct Terminal {
    live: Arc<Mutex<Option<Live>>>,
    /// Lets `stop` cut short a wait.
    running: Arc<Mutex<Cancel>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    /// None if no program is alive.
    pub fn perform(&self, call: Call, cancel: &Cancel) -> Option<Reply<TerminalReply>> {
        if matches!(call.request, Request::Stop | Request::Start(_)) {
            locked(&self.running).set();
        }
        let mut slot = locked(&self.live);
        *locked(&self.running) = cancel.clone();
        let mut notes = Vec::new();
        if let (Request::Start(start), Some(context)) = (&call.request, &call.starts_in) {
            notes.extend(
                slot.take()
                    .map(Live::finish)
                    .map(|_| "the program that was still alive here was stopped first".to_owned()),
            );
            match Live::start(start, context) {
                Ok(live) => self.keep_draining(slot.insert(live)),
                Err(reply) => return Some(*reply),
            }
        }
        let live = slot.as_mut()?;
        live.secrets.absorb(&call.secrets);
        let (id, mut shown, failure) = live.perform(&Turn::new(&call, cancel));
        call.secrets.absorb(&live.secrets);
        if matches!(call.request, Request::Stop) || live.has_ended() {
            shown = match slot.take()?.finish() {
                Ok(last) => TerminalReply {
                    styles: last.styles.filter(|_| call.request.wants_styles()),
                    ..last
                },
                Err(failure) => return Some(failure.into()),
            };
        }
        shown.notes.extend(notes);

        Some(Reply::new(Some(id), Some(shown), failure))
    }

    pub fn stop(&self) {
        drop(locked(&self.live).take().map(Live::finish));
    }

    fn keep_draining(&self, live: &Live) {
        const GLANCE: Timespec = Timespec {
            tv_sec: 0,
            tv_nsec: 250_000_000,
        };
        let (slot, alarms, began): (_, Vec<OwnedFd>, _) =
            (self.live.clone(), live.alarms(), live.began);
        std::thread::spawn(move || {
            loop {
                let _ = poll(
                    &mut alarms
                        .iter()
                        .map(|alarm| PollFd::new(alarm, PollFlags::IN))
                        .collect::<Vec<_>>(),
                    Some(&GLANCE),
                );
                let mut slot = locked(&slot);
                let Some(live) = slot.as_mut().filter(|live| live.began == began) else {
                    return;
                };
                let is_flooding = live.drain();
                if live.has_ended() {
                    return drop(slot.take().map(Live::finish));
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
