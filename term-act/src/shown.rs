//! What a terminal showed: the body of a reply, as JSON and as text.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crew_process::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::screen::{Cursor, Screen};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Shown {
    pub transcript: Option<PathBuf>,
    /// None if the program never started.
    pub ended: Option<Ended>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    /// Plain text, with redraws resolved and no line wrapped.
    pub stdout: String,
    pub stderr: String,
    pub screen: String,
    pub(crate) cursor: Option<Cursor>,
    /// Text in reverse video, or on a background unlike its neighbours'.
    pub highlighted: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ended {
    Exited,
    Signalled,
    Timeout,
    WaitingForInput,
    Stopped,
    Running,
}

impl Shown {
    pub(crate) fn of(screen: &Screen) -> Self {
        Self {
            screen: screen.text(),
            cursor: Some(screen.cursor()),
            highlighted: screen.highlighted(),
            ..Self::default()
        }
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        (self.ended, self.exit_code, self.signal) = match status {
            Status::Exited(code) => (Some(Ended::Exited), Some(code), None),
            Status::Signalled(signal) => (Some(Ended::Signalled), None, Some(signal)),
        };
    }

    /// Whether the transcript tells the program's whole story.
    pub fn is_finished(&self) -> bool {
        matches!(self.ended, Some(Ended::Exited | Ended::Signalled | Ended::Stopped))
    }

    /// What happened, for a log.
    pub fn in_a_sentence(&self) -> String {
        let first = [&self.stdout, &self.stderr, &self.screen]
            .into_iter()
            .flat_map(|text| text.lines())
            .find(|line| !line.trim().is_empty());
        format!(
            "Status: {}. {}",
            self.status(),
            first.map_or("No output.".to_owned(), |line| format!("Its output begins: {line}"))
        )
    }

    /// How it ended, in words.
    pub(crate) fn status(&self) -> String {
        match self.ended {
            Some(Ended::Exited) => format!("exited {}", self.exit_code.unwrap_or_default()),
            Some(Ended::Signalled) => format!("ended by signal {}", self.signal.unwrap_or_default()),
            Some(Ended::Timeout) => "timed out, and was killed".to_owned(),
            Some(Ended::WaitingForInput) => "waited for input, and was killed".to_owned(),
            Some(Ended::Stopped) => "stopped".to_owned(),
            Some(Ended::Running) => "running".to_owned(),
            None => "did not start".to_owned(),
        }
    }
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                writeln!(f, "--- {name}\n{}", text.trim_end_matches('\n'))?;
            }
        }
        if self.ended.is_some() {
            writeln!(f, "--- {}", self.status())?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        self.transcript.iter().try_for_each(|path| writeln!(f, "transcript: {}", path.display()))
    }
}
