//! Crops, zooms, labels, tiles and compares frames.

mod area;
mod codec;
mod frame;
mod request;
mod run;

pub use area::Area;
pub use frame::{is_flat, paint_over};
pub use request::Request;
pub use run::{Edited, execute};
