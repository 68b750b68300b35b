//! Drives Chromium one whole step at a time: act as a person could, settle, archive the evidence, say what happened.
//!
//! A request goes from `client`, which records it, over a socket to `session`, which owns the browser.

mod act;
mod browser;
mod call;
mod cdp;
mod client;
mod daemon;
mod observed;
mod page;
mod reading;
mod request;
mod secrets;
mod session;
mod step;

pub use client::{PrivateBrowser, execute};
pub use daemon::{DAEMON_MODE, serve_daemon};
pub use observed::{ConsoleEntry, Observed, RequestEntry, State};
pub use request::{Request, RequestPattern, Viewport};
