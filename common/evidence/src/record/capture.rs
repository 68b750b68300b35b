//! A line of `captures.jsonl`: an instrument's own record of one step.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Failure;
use crate::hash;

/// The name, after its step's number, of the list of all that `inspect` found.
pub const FINDINGS_FILE: &str = "findings.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capture {
    pub format: u32,
    pub step: u32,
    /// When the step began.
    pub time: String,
    pub duration_ms: u64,
    pub tool: Tool,
    /// The verb.
    pub action: String,
    pub logged_as: Action,
    /// The typed request, with secrets masked.
    pub request: Map<String, Value>,
    /// The request as a command line.
    pub line: String,
    pub exit: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Whether a PASS may rest on this step: it has a ready frame or a finished transcript.
    pub evidence: bool,
    /// The URL or the command.
    pub subject: String,
    pub files: Vec<HashedFile>,
    /// What a derived image was made from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    /// What happened, in words.
    pub summary: String,
    /// What happened, as the instrument's reply gave it, without paths.
    pub outcome: Value,
    /// The command lines that do this step again, in another run. None for a step that should not be repeated.
    /// A line that begins with `#` tells of something that is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<String>,
}

impl Capture {
    pub fn file(&self, kind: FileKind) -> Option<&HashedFile> {
        self.files.iter().find(|file| file.kind == kind)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    SeeAct,
    TermAct,
    EditImage,
}

impl Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SeeAct => "see-act",
            Self::TermAct => "term-act",
            Self::EditImage => "edit-image",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashedFile {
    /// Relative to the attempt's folder.
    pub path: String,
    pub sha256: String,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    Frame,
    Transcript,
    /// A terminal's timed bytes.
    Raw,
    /// The whole of something that a reply cut short.
    Listing,
    Download,
    /// The output of the app under test.
    Log,
    /// The way to a defect that exploring found.
    Journey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// As the request named it.
    pub name: String,
    pub sha256: String,
}

impl Source {
    pub fn new(name: String, content: &[u8]) -> Self {
        Self {
            name,
            sha256: hash::sha256(content),
        }
    }
}

/// The actions that the log knows. Any other verb is logged under the nearest, with its own name in `args.verb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Aria,
    Shot,
    Click,
    Scroll,
    Type,
    Crop,
    Zoom,
    Label,
    Nup,
    Compose,
    Terminal,
}

impl Action {
    pub(super) fn makes_a_frame(self) -> bool {
        matches!(
            self,
            Self::Shot | Self::Crop | Self::Zoom | Self::Label | Self::Nup | Self::Compose
        )
    }
}
