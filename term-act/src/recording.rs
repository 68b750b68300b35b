//! A step's files: the transcript, and the raw timed bytes beside it.

mod raw;
mod spool;
mod transcript;

pub use raw::{Kind, Raw, parse as parse_raw};
pub use spool::Spool;
pub use transcript::Transcript;

/// Of a cap on output, so much at most is kept from the end, in memory. The rest goes to the head.
fn tail_share(cap: u64) -> u64 {
    (cap / 2).min(1 << 20)
}
