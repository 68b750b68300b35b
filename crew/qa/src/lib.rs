//! The main job, `crew qa`:
//! run journeys on a web app or a command, judge what the steps show, and report.
//!
//! A `request` is checked into a `plan`.
//! `run_all` gives each `run` its part of the plan, `run_judge` accounts for each step by the rules
//! in `checks`, `verdict` decides, and `seal` records the decision.

mod accepted;
pub mod agent;
mod app_session;
mod baseline;
mod checks;
mod command_names;
mod config;
mod crawl;
mod finding;
mod journey_files;
mod plan;
mod progress;
mod recorded_journey;
mod request;
mod result;
mod run;
mod run_all;
mod run_judge;
mod run_result;
mod seal;
mod verdict;

pub use app_session::AppSession;
pub use journey_files::check_journey;
pub use progress::Progress;
pub use recorded_journey::recorded_journey;
pub use request::Request;
pub use result::{AgentDetails, QaResult};
pub use run_all::execute;
