//! The layout rules of `see-act inspect`. Nothing here knows of a browser or does I/O.
//!
//! A survey of each frame becomes a [`scene::Scene`]. Each of the [`rules`] is a function from a
//! scene to hits, [`grouping`] makes like hits one finding, and an [`Inspection`] holds the result
//! and compares it with a baseline's.

pub mod analysis;
mod compare;
pub mod geometry;
pub mod grouping;
pub mod icon_pixels;
pub mod inspection;
pub mod rules;
pub mod scene;
pub mod sweep;
pub mod view;

pub use inspection::{Inspection, Sighting};
pub use rules::rule_names;
