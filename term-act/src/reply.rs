//! The body of a reply, as JSON and as text.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

use crew_evidence::Finding;
use crew_evidence::text::escape_controls;
use crew_process::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::crash_signs::{crash_in, error_in};
use crate::file_watcher::FileChanges;
use crate::screen::{Cursor, Screen, Style};

/// Characters of each stream in a reply.
pub const REPLY_CHARACTERS: usize = 8_000;
pub const CUT_NOTICE: &str = "[… cut here; the transcript has the rest …]";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TerminalReply {
    pub transcript: Option<PathBuf>,
    /// None if the program never started.
    pub ended: Option<Ended>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    /// Plain text, with redraws resolved and no line wrapped.
    pub stdout: String,
    pub stderr: String,
    pub screen: String,
    pub cursor: Option<Cursor>,
    /// Text in reverse video, or on a background unlike its neighbours'.
    pub highlighted: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub styles: Option<Vec<Style>>,
    /// It was begun with `start`. Then `stdout` is all that it has printed since the last input.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    /// The terminal gives the live program whole lines, as against each key.
    #[serde(skip)]
    pub reads_lines: bool,
    /// What a live program that has ended did not put back, such as "the cursor hidden".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unrestored: Vec<String>,
    /// What `--watch` saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<FileChanges>,
    /// What `probe` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    /// What `diff` found, as a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The asciicast that `cast` made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cast: Option<String>,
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

impl TerminalReply {
    pub fn of(screen: &Screen) -> Self {
        Self {
            screen: screen.text(),
            cursor: Some(screen.cursor()),
            highlighted: screen.highlighted(),
            ..Self::default()
        }
    }

    pub fn set_status(&mut self, status: Status) {
        match status {
            Status::Exited(code) => {
                self.ended = Some(Ended::Exited);
                self.exit_code = Some(code);
                self.signal = None;
            }
            Status::Signalled(signal) => {
                self.ended = Some(Ended::Signalled);
                self.exit_code = None;
                self.signal = Some(signal);
            }
        }
    }

    /// Notes the background jobs and the terminal modes that a program left behind.
    pub(crate) fn note_leftovers(&mut self, jobs_note: Option<String>, modes: &[impl Display]) {
        if let Some(note) = jobs_note {
            self.notes.push(note);
        }
        for mode in modes {
            self.notes.push(format!("it left {mode}"));
        }
    }

    /// Whether the transcript covers the program to its end.
    pub fn is_finished(&self) -> bool {
        matches!(
            self.ended,
            Some(Ended::Exited | Ended::Signalled | Ended::Stopped)
        )
    }

    /// The signal that ended it, if that is one of those that a program's own fault raises.
    pub fn crash(&self) -> Option<i32> {
        self.signal.filter(|signal| {
            [
                libc::SIGSEGV,
                libc::SIGABRT,
                libc::SIGBUS,
                libc::SIGILL,
                libc::SIGFPE,
            ]
            .contains(signal)
        })
    }

    /// That it `prints a stack trace` or `a bare errno`, with the line. What `run` got on stdout is taken for data.
    pub fn sign_of_a_crash(&self) -> Option<String> {
        crash_in(self.errors())
    }

    /// The same on either stream, for a shell line that may have joined the two.
    pub fn sign_of_a_crash_in_a_shell(&self) -> Option<String> {
        self.sign_of_a_crash().or_else(|| crash_in(&self.stdout))
    }

    /// What a stack trace says was thrown.
    pub fn thrown_error(&self) -> Option<String> {
        error_in(&self.stderr).or_else(|| error_in(&self.stdout))
    }

    fn errors(&self) -> &str {
        if self.live {
            &self.stdout
        } else {
            &self.stderr
        }
    }

    /// What happened, for a log.
    pub fn in_a_sentence(&self) -> String {
        if let Some(findings) = &self.findings {
            return format!(
                "The probe has {}.",
                crew_evidence::text::counted(findings.len(), "finding")
            );
        }
        let first = [&self.stdout, &self.stderr, &self.screen]
            .into_iter()
            .flat_map(|text| text.lines())
            .find(|line| !line.trim().is_empty());
        let output = match first {
            Some(line) => format!("Its output begins: {line}"),
            None => "No output.".to_owned(),
        };
        format!("Status: {}. {output}", self.status())
    }

    /// The transcript's last lines.
    pub fn ending(&self, every_file: Option<&FileChanges>, duration: Duration) -> String {
        let notes: String = self
            .notes
            .iter()
            .map(|note| format!("note: {note}\n"))
            .collect();
        let files = every_file.map(ToString::to_string).unwrap_or_default();
        escape_controls(&format!(
            "--- end\n{files}{notes}status: {}\nduration: {:.3} s\n",
            self.status(),
            duration.as_secs_f64()
        ))
        .into_owned()
    }

    /// How it ended, as the rest of a sentence about the program.
    pub fn past(&self) -> String {
        match self.ended {
            Some(Ended::Running) => "is still running".to_owned(),
            Some(Ended::Signalled | Ended::Stopped) => format!("was {}", self.status()),
            _ => self.status(),
        }
    }

    /// How it ended, in words.
    pub fn status(&self) -> String {
        match self.ended {
            Some(Ended::Exited) => format!("exited {}", self.exit_code.unwrap_or_default()),
            Some(Ended::Signalled) => {
                format!("ended by signal {}", self.signal.unwrap_or_default())
            }
            Some(Ended::Timeout) => "timed out, and was killed".to_owned(),
            Some(Ended::WaitingForInput) => "waited for input, and was killed".to_owned(),
            Some(Ended::Stopped) => "stopped".to_owned(),
            Some(Ended::Running) => "running".to_owned(),
            None => "did not start".to_owned(),
        }
    }
}

impl Display for TerminalReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(findings) = &self.findings {
            for finding in findings {
                writeln!(f, "{finding}")?;
            }
        } else if self.live {
            writeln!(f, "--- screen\n{}", self.screen)?;
            write!(f, "--- {}", self.status())?;
            if let Some(Cursor { row, column }) = self.cursor {
                write!(f, "; cursor at row {row}, column {column}")?;
            }
            writeln!(f)?;
            for text in &self.highlighted {
                writeln!(f, "highlighted: {text}")?;
            }
            for style in self.styles.iter().flatten() {
                writeln!(f, "style: {style}")?;
            }
        } else if self.ended.is_some() {
            for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
                if !text.is_empty() {
                    writeln!(f, "--- {name}\n{}", text.trim_end_matches('\n'))?;
                }
            }
            writeln!(f, "--- {}", self.status())?;
        }
        if let Some(diff) = &self.diff {
            f.write_str(diff)?;
        }
        if let Some(files) = &self.files {
            files.fmt(f)?;
        }
        for note in &self.notes {
            writeln!(f, "note: {note}")?;
        }
        if let Some(path) = &self.transcript {
            writeln!(f, "transcript: {}", path.display())?;
        }
        Ok(())
    }
}
