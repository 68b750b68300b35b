//! A step's files: the transcript, and the raw timed bytes beside it.

mod raw;
mod spool;
mod transcript;

pub use raw::{EventKind, RawFile, parse as parse_raw};
pub use spool::Spool;
pub use transcript::Transcript;

/// Of a cap on output, so much at most is kept from the end, in memory. The rest goes to the head.
fn tail_share(cap: u64) -> u64 {
    (cap / 2).min(1 << 20)
}

/// Output as a terminal would have sent it on.
/// A pipe's line feeds still lack their carriage returns.
pub fn with_carriage_returns(text: &str, is_piped: bool) -> std::borrow::Cow<'_, str> {
    if is_piped {
        text.replace('\n', "\r\n").into()
    } else {
        text.into()
    }
}
