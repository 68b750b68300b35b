//! The main job, `crew qa`: run journeys on a web app or a command, judge what the steps show, and report.

mod checks;
mod command;
mod journey;
mod judged;
mod plan;
mod request;
mod runner;

pub use judged::{Judged, Progress};
pub use request::Request;
pub use runner::execute;
