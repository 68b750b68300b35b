//! Drives a CLI or TUI in a pseudo-terminal, and archives a transcript that can be trusted.

mod call;
mod cast;
mod crash_signs;
mod daemon;
mod diff;
mod ended_session;
mod execute;
mod expectation;
mod file_watcher;
mod launch;
mod live;
mod plain_text;
mod playback;
mod probe;
mod program;
mod recording;
mod reply;
pub mod request;
mod run;
mod screen;
mod utf8;

pub use daemon::{DAEMON_MODE, serve_daemon};
pub use diff::transcript_changes;
pub use ended_session::FailedCommand;
pub use execute::{PrivateTerminal, execute};
pub use launch::as_at_a_desk;
pub use plain_text::plain_text;
pub use playback::{KeyPress, Playback, ScreenSnapshot};
pub use reply::{Ended, TerminalReply};
pub use request::Request;
pub use screen::{Colour, Span};
