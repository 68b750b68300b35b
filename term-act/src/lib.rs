//! Drives a CLI or TUI in a pseudo-terminal, and archives a transcript that can be trusted.

mod aftermath;
mod call;
mod cast;
mod crash_signs;
mod daemon;
mod diff;
mod execute;
mod expectation;
mod flow;
mod launch;
mod live;
mod probe;
mod program;
mod recording;
pub mod request;
mod run;
mod screen;
mod shown;
mod stills;
mod utf8;
mod watch;

pub use daemon::{DAEMON_MODE, serve_daemon};
pub use diff::transcript_changes;
pub use execute::{PrivateTerminal, execute};
pub use flow::plain_text;
pub use request::Request;
pub use screen::{Colour, Span};
pub use shown::{Ended, TerminalReply};
pub use stills::{Still, stills};
