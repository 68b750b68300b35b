//! The main job, `crew qa`: run journeys on a web app or a command, judge what the steps show, and report.

mod accepted;
mod app;
mod baseline;
mod checks;
mod command;
mod config;
mod crawl;
mod fixture;
mod journey;
mod judged;
mod perform;
mod plan;
mod recorded;
mod request;
mod runner;
mod session;
mod stage;
mod trip;
mod verdict;

pub use command::Command;
pub use judged::{Progress, QaResult};
pub use perform::RenderedReply;
pub use plan::check_journey;
pub use recorded::recorded_journey;
pub use request::Request;
pub use runner::execute;
pub use session::AppSession;
