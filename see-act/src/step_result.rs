//! What a step is asked to capture, and what it returns. Nothing here is on disk.

use crew_evidence::{Failure, Finding, Secrets};
use serde::{Deserialize, Serialize};

use crate::overview::Overview;
use crate::reply::BrowserReply;
use crate::request::Request;
use crate::screenshot::Screenshot;
use crate::storage_state::StorageState;

/// What a step gathers besides its reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    /// Take a frame after the action. `shot`, `compose` and `inspect` take theirs either way.
    ///
    /// With no frame to compare, a change of style or of a canvas is listed even if
    /// it draws the same pixels.
    pub frame: bool,
    /// Gather the page's controls and text. Such a step leaves the layout uninspected.
    pub overview: bool,
}

impl Capture {
    /// What a recorded step needs.
    pub const FRAME: Self = Self {
        frame: true,
        overview: false,
    };
    /// What choosing the next step needs.
    pub const OVERVIEW: Self = Self {
        frame: false,
        overview: true,
    };
}

/// All that came of one step, with secrets masked.
#[derive(Default, Serialize, Deserialize)]
pub struct StepResult {
    /// Whole, and with no path into a record.
    /// A download's path is in the browser's own folder, which ends with it.
    #[serde(rename = "observed")]
    pub reply: BrowserReply,
    pub failure: Option<Failure>,
    pub frames: Vec<Screenshot>,
    /// The crops of what automatic inspection found.
    pub sheet: Option<Screenshot>,
    /// None unless [`Capture::overview`] was set and the step read the page, which
    /// an open dialog prevents.
    #[serde(skip)]
    pub overview: Option<Overview>,
    /// The request that repeats this step in another run, with lasting targets in place of refs.
    pub replay: Option<Request>,
    /// The request as it may be recorded.
    pub(crate) masked: Option<Request>,
    /// What `state` saves.
    #[serde(rename = "state")]
    pub(crate) storage: Option<StorageState>,
    /// The downloads lie in a person's own folder, and are to stay there.
    pub(crate) leaves_downloads: bool,
    /// All that the session knows.
    pub(crate) secrets: Secrets,
}

impl StepResult {
    /// How the page differs from before the action, as lines of the outline.
    pub fn changes(&self) -> &[String] {
        &self.reply.changes
    }

    /// What `inspect` found, or what automatic inspection found that it had not reported before.
    pub fn findings(&self) -> &[Finding] {
        self.reply.findings.as_deref().unwrap_or_default()
    }
}

impl From<Failure> for StepResult {
    fn from(failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }
}
