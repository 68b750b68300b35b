//! Crops, zooms, labels, tiles and compares frames.

mod area;
mod canvas;
mod close_up;
mod codec;
mod diff;
mod execute;
mod frame;
pub mod request;
mod small_copy;
mod text;
mod tiling;
mod zoom;

pub use area::Area;
pub use close_up::Picture;
pub use execute::{Edited, execute};
pub use frame::{is_flat, paint_over};
pub use request::Request;
pub use small_copy::small_copy;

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
