//! Crops, zooms, labels, tiles and compares frames.

mod area;
mod canvas;
mod close_up;
mod codec;
mod diff;
mod exhibits;
mod frame;
mod lettering;
pub mod request;
mod run;
mod zoom;

pub use area::Area;
pub use close_up::Picture;
pub use frame::{is_flat, paint_over};
pub use request::Request;
pub use run::{Edited, execute};

/// Runs the two at once.
fn in_parallel<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = scope.spawn(first);
        let second = second();
        let first = thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        (first, second)
    })
}
