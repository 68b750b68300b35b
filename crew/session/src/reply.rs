//! The answer to a command: typed for logic, and rendered for printing.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crew_evidence::StepId;
use crew_evidence::record::VerdictLine;
use edit_image::Edited;
use see_act::BrowserReply;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use term_act::TerminalReply;

#[derive(Serialize)]
#[serde(untagged)]
pub enum CommandReply {
    Browser(Box<BrowserReply>),
    Terminal(Box<TerminalReply>),
    Image(Box<Edited>),
    Observation(StepId),
    Verdict(Box<VerdictLine>),
    Ooda(Value),
}

/// A reply that is ready to print. It can cross a socket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RenderedReply {
    pub json: Value,
    pub words: String,
    /// The pictures that the step made.
    pub pictures: Vec<PathBuf>,
    /// A terminal recording, which is printed whole in place of the words.
    pub cast: Option<String>,
}

impl CommandReply {
    pub fn browser(&self) -> Option<&BrowserReply> {
        match self {
            Self::Browser(reply) => Some(reply),
            _ => None,
        }
    }

    pub fn terminal(&self) -> Option<&TerminalReply> {
        match self {
            Self::Terminal(reply) => Some(reply),
            _ => None,
        }
    }

    /// The frame, transcript or picture that the step made.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Browser(reply) => reply.screenshot.as_deref(),
            Self::Terminal(reply) => reply.transcript.as_deref(),
            Self::Image(reply) => reply.screenshot.as_deref(),
            Self::Observation(_) | Self::Verdict(_) | Self::Ooda(_) => None,
        }
    }

    pub fn in_a_sentence(&self) -> String {
        match self {
            Self::Browser(reply) => reply.in_a_sentence(),
            Self::Terminal(reply) => reply.in_a_sentence(),
            Self::Image(_) => "Made an exhibit.".to_owned(),
            Self::Observation(_) | Self::Verdict(_) | Self::Ooda(_) => self.to_string(),
        }
    }

    pub fn render(self) -> RenderedReply {
        RenderedReply {
            json: serde_json::to_value(&self).unwrap_or_default(),
            words: self.to_string(),
            pictures: self.pictures(),
            cast: self.terminal().and_then(|reply| reply.cast.clone()),
        }
    }

    fn pictures(&self) -> Vec<PathBuf> {
        match self {
            Self::Browser(reply) if !reply.screenshots.is_empty() => reply.screenshots.clone(),
            Self::Browser(reply) => Vec::from_iter(reply.screenshot.clone()),
            Self::Image(reply) => Vec::from_iter(reply.screenshot.clone()),
            Self::Terminal(_) | Self::Observation(_) | Self::Verdict(_) | Self::Ooda(_) => {
                Vec::new()
            }
        }
    }
}

impl Display for CommandReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Browser(reply) => reply.fmt(f),
            Self::Terminal(reply) => reply.fmt(f),
            Self::Image(reply) => reply.fmt(f),
            Self::Observation(id) => {
                write!(f, "observed step {} of attempt {}", id.step, id.attempt)
            }
            Self::Verdict(line) => write!(
                f,
                "{} is recorded, and attempt {} is sealed",
                line.verdict, line.attempt
            ),
            Self::Ooda(_) => Ok(()),
        }
    }
}
