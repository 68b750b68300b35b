//! A running browser, and the state that follows its events.

mod console;
mod counted_log;
mod emulation;
mod event_mask;
mod headers;
mod installed;
mod launch;
mod network;
mod routes;
mod scripts;
mod state;
mod tabs;

use std::net::{Shutdown, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crew_evidence::{Code, IoContext, Result, text};
use crew_process::{ProcessEnv, Scratch};
use url::Url;

pub use self::emulation::Emulation;
pub use self::installed::refuse_an_old_one;
pub use self::network::Unanswered;
pub use self::routes::{Routes, SCRATCH_PATH};
pub use self::state::BrowserState;
pub use self::tabs::Tab;
use crate::cdp::commands::CloseTarget;
use crate::cdp::{Link, Outgoing, Transport};

/// Which browser to drive. `open` starts another when this differs.
#[derive(Clone, PartialEq)]
pub enum BrowserChoice {
    Launch { program: PathBuf, headed: bool },
    Connect(Url),
}

impl BrowserChoice {
    pub fn launch(env: &ProcessEnv, headed: bool) -> Result<Self> {
        installed::find(env, headed).map(|program| Self::Launch { program, headed })
    }
}

enum Connection {
    Launched(launch::Process),
    Attached(TcpStream),
}

/// Dropping it ends a browser that we started, and closes only our own tabs in one that we did not.
pub struct Browser {
    pub link: Arc<Link<BrowserState>>,
    pub choice: BrowserChoice,
    connection: Connection,
    /// The profile and the downloads.
    /// Declared last, so that it goes after the process that writes in it.
    pub scratch: Scratch,
}

impl Browser {
    pub fn start(
        choice: BrowserChoice,
        env: &ProcessEnv,
        state: BrowserState,
        adapt: impl FnOnce(Transport) -> Transport,
    ) -> Result<Self> {
        let scratch = Scratch::new(env).or_cannot("make a browser profile in", "/tmp".as_ref())?;
        let (transport, connection) = match &choice {
            BrowserChoice::Launch { program, headed } => {
                let (transport, process) = launch::start(program, *headed, scratch.path(), env)?;
                (transport, Connection::Launched(process))
            }
            BrowserChoice::Connect(address) => {
                let (transport, stream) = Transport::connect(address, Duration::from_secs(10)).map_err(|error| {
                    let error = format!("cannot connect to a browser at {address}: {}", text::in_words(&error));
                    Code::NoBrowser
                        .because(error, "Start it with --remote-debugging-port=9222, and give http://127.0.0.1:9222.")
                })?;
                (transport, Connection::Attached(stream))
            }
        };
        Ok(Self {
            link: Link::open(adapt(transport), state),
            choice,
            connection,
            scratch,
        })
    }

    pub fn is_own(&self) -> bool {
        matches!(self.connection, Connection::Launched(_))
    }

    /// Where a browser of our own saves downloads.
    pub fn downloads(&self) -> PathBuf {
        self.scratch.path().join("downloads")
    }

    /// Why a browser that was just started is gone.
    pub fn failure_to_start(&self) -> crew_evidence::Failure {
        launch::failure_to_start(&self.choice, self.scratch.path())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        match &mut self.connection {
            Connection::Launched(process) => process.end(),
            Connection::Attached(stream) => {
                for target_id in self.link.with(|state| {
                    state
                        .tabs
                        .iter()
                        .map(|tab| tab.target.clone())
                        .collect::<Vec<_>>()
                }) {
                    self.link
                        .send_and_forget(&Outgoing::new(None, &CloseTarget { target_id }));
                }
                let closed = |state: &BrowserState| {
                    (state.is_closed || state.tabs.iter().next().is_none()).then_some(())
                };
                self.link.wait(
                    std::time::Instant::now() + Duration::from_secs(2),
                    |inbox| closed(&inbox.listener),
                );
                let _ = stream.shutdown(Shutdown::Both);
            }
        }
    }
}
