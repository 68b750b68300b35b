//! The main job, `crew qa`:
//! run journeys on a web app or a command, judge what the steps show, and report.
//!
//! A `request` is checked into a `plan`, of which `selection` picks the runs. `run_all` hands them
//! to each `worker`, `run_judge` accounts for each step of a `run` by the rules in `checks`, the
//! `collector` puts the runs in order, `verdict` decides, and `seal` records the decision.
//! `explore` writes journeys of its own, and has them run and judged in the same way.

mod accepted;
pub mod agent;
mod app_session;
mod baseline;
mod checks;
mod collector;
mod command_line;
mod command_names;
mod config;
mod crawl;
mod explore;
mod finding;
mod first_files;
mod invocations;
mod jobs;
mod journey_files;
mod merge;
mod plan;
mod progress;
mod project_kind;
mod recorded_journey;
mod request;
mod result;
mod run;
mod run_all;
mod run_judge;
mod run_result;
mod seal;
mod selection;
mod shard_file;
mod verdict;
mod worker;

pub use app_session::AppSession;
pub use command_line::QaLine;
pub use explore::{Budget, ExploreOptions, ExploredBuild, explore_change};
pub use first_files::{FirstFiles, write_first_files};
pub use journey_files::check_journey;
pub use merge::merge;
pub use progress::Progress;
pub use recorded_journey::{RecordedJourney, recorded_journey};
pub use request::Request;
pub use result::{AgentDetails, QaReply, QaResult};
pub use run_all::execute;
