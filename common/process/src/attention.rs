//! Whether a program is listening to its terminal, or is still at work.

use std::time::Duration;

/// What all the threads of a program's processes are doing at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attention {
    /// Some thread waits for the terminal.
    pub listener: Option<Listener>,
    /// Some thread is using a processor or the disk.
    pub is_running: bool,
    /// Some thread waits for a timer or the network, and will go on without any input.
    pub has_plans: bool,
    /// The listener has other threads, which may draw what it read.
    pub has_helpers: bool,
    /// The system would not tell of some thread, as for a set-uid program.
    pub is_unknown: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// When it will stop waiting by itself.
    pub timeout: Option<Duration>,
    /// It waits for other things too.
    pub is_polling: bool,
}
