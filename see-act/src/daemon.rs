//! The daemon that keeps one session alive for a phase directory.

use std::io;
use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use crew_evidence::Code;
use crew_process::daemon::{self, Cancel, Service};

use crate::call::Call;
use crate::session::Session;
use crate::step_result::{Capture, StepResult};

/// The hidden mode that a helper program must answer by calling [`serve_daemon`].
pub const DAEMON_MODE: &str = "__see-act";

/// The daemon's own main. It exits when its browser is closed, or has had no call for `idle`.
pub fn serve_daemon(idle: Duration) -> io::Result<()> {
    daemon::serve(Arc::new(Daemon::default()), idle)
}

#[derive(Default)]
struct Daemon {
    session: Mutex<Session>,
    /// Lets `close` cut short the step that is running.
    running: Mutex<Cancel>,
}

impl Service for Daemon {
    type Call = Call;
    type Answer = StepResult;

    fn answer(&self, call: Call, cancel: &Cancel) -> StepResult {
        let deadline = Instant::now() + call.request.time_limit();
        let running = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let mut session = loop {
            match self.session.try_lock() {
                Ok(session) => break session,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline || cancel.is_set() => {
                    let hint = "Wait for it, or give this caller a browser of its own with --dir.";
                    return Code::Busy
                        .because("another step is still using this browser", hint)
                        .into();
                }
                Err(TryLockError::WouldBlock) if call.request.closes() => running().set(),
                Err(TryLockError::WouldBlock) => {}
            }
            thread::sleep(Duration::from_millis(5));
        };
        *running() = cancel.clone();
        session.perform(&call, Capture::FRAME, cancel)
    }

    fn mask_log(answer: &StepResult, lines: String) -> String {
        answer.secrets.mask(&lines).into_owned()
    }

    fn is_finished(&self) -> bool {
        self.session
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .is_idle()
    }

    fn shut_down(&self) {
        *self.session.lock().unwrap_or_else(PoisonError::into_inner) = Session::default();
    }
}
