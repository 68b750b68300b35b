//! What every judge needs:
//! one way to set up the app, one dispatcher of commands, and one loop of steps.

mod app;
mod command;
mod dispatch;
mod fixture;
mod journey;
mod reply;
mod run_values;
mod session;
mod shell_job;
mod step_loop;

pub use command::Command;
pub use dispatch::Drivers;
pub use fixture::{FixtureCopy, command_from_fixture};
pub use journey::{
    COMMAND_UNDER_TEST, IncludedFile, Journey, LinePlace, Placeholders, at_line,
    variable_placeholder,
};
pub use reply::{CommandReply, RenderedReply};
pub use run_values::RunValues;
pub use session::{
    AppSettings, Host, RunSetUp, Session, Subject, as_worker, interrupted, origin_of,
    origin_of_url, refuses_connections,
};
pub use step_loop::{Observation, Step, StepLoop, StepPosition, TakenStep};
