//! Drives a CLI or TUI in a pseudo-terminal, and archives a transcript that can be trusted.

mod execute;
mod flow;
mod launch;
mod listening;
mod program;
mod recording;
mod request;
mod run;
mod screen;
mod shown;
mod utf8;

pub use execute::execute;
pub use request::Request;
pub use shown::{Ended, Shown};
