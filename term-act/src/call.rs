//! The messages between a caller and whatever keeps the live program.

use std::path::PathBuf;

use crew_evidence::{Context, Failure, Secrets, StepId};
use serde::{Deserialize, Serialize};

use crate::reply::TerminalReply;
use crate::request::Request;

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    /// The value behind `--from-env`.
    pub secret: Option<String>,
    /// All that the caller knows. It also learns what the program's prompts show to be secret.
    pub secrets: Secrets,
    /// The caller's working directory.
    pub folder: PathBuf,
    /// For `start`.
    pub starts_in: Option<Context>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// None if no program is alive.
    pub reply: Option<(Option<StepId>, Option<TerminalReply>, Option<Failure>)>,
    pub secrets: Secrets,
}
