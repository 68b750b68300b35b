//! The command lines of all five programs. Only this crate reads the environment or prints.

mod crew;
mod dispatch;
mod edge;
mod instruments;
mod manuals;
mod mcp;
mod output;
mod upgrades;

pub use crew::crew;
pub use instruments::{edit_image, see_act, serve_artifact, term_act};
