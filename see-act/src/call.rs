//! What crosses the socket. The client reads files and the environment; the session touches neither the record nor them.

use std::path::PathBuf;

use crew_evidence::{Failure, Policy, Secrets};
use crew_process::ProcessEnv;
use serde::{Deserialize, Serialize};

use crate::act::StorageState;
use crate::reply::BrowserReply;
use crate::request::Request;

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    /// The value behind `--from-env`.
    pub secret: Option<String>,
    /// All that the caller knows.
    pub secrets: Secrets,
    /// The files behind `--choose`.
    pub files: Vec<PathBuf>,
    pub opening: Option<Opening>,
}

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub destination: Destination,
    pub state: Option<StorageState>,
    /// Where a browser or a server is started, if one is needed.
    pub env: ProcessEnv,
    pub policy: Option<Policy>,
}

#[derive(Serialize, Deserialize)]
pub enum Destination {
    Url(String),
    Folder(PathBuf),
    File(PathBuf),
    /// On the current origin.
    Path(String),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    pub observed: BrowserReply,
    pub failure: Option<Failure>,
    pub frames: Vec<Screenshot>,
    /// The crops of what a watching judge's inspection found.
    pub sheet: Option<Screenshot>,
    /// The downloads lie in a person's own folder, and are to stay there.
    pub leaves_downloads: bool,
    /// What `state` saves.
    pub state: Option<StorageState>,
    /// The request as it may be recorded, with its secrets masked.
    pub masked: Option<Request>,
    /// The same, as it is done again in another run.
    pub replay: Option<Request>,
    /// All that the session knows.
    pub secrets: Secrets,
}

#[derive(Serialize, Deserialize)]
pub struct Screenshot {
    pub viewport: crate::Viewport,
    /// Base64, as the browser gave it.
    pub png: String,
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }
}
