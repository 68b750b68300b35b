//! What wakes a worker's loop.

use crew_store::queue::Lease;

use super::log_line::LogLine;

pub enum Event {
    Wake,
    Stop,
    Log(LogLine),
    Finished(Lease),
    /// The worker of this release has exited.
    Exited(String),
}
