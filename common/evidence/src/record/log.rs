//! A line of `ooda-log.jsonl`: the judge's trace of one step.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::capture::{Action, Capture, FileKind};
use super::files::{Lines, corrupt};
use crate::words::VERB;
use crate::{AttemptId, FailureKind, Result};

/// The order of these fields is part of the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LogLine {
    pub step: u32,
    pub attempt: AttemptId,
    pub action: Action,
    pub args: Map<String, Value>,
    pub exit: i32,
    pub screenshot: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub observation: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ts: Option<String>,
}

impl LogLine {
    pub fn of(
        capture: &Capture,
        attempt: &AttemptId,
        folder: &Path,
        observation: Option<String>,
    ) -> Self {
        let path = |kind| capture.file(kind).map(|file| folder.join(&file.path));
        let screenshot = path(FileKind::Frame);
        let lacks_its_frame =
            capture.logged_as.makes_a_frame() && capture.exit == 0 && screenshot.is_none();
        let action = if lacks_its_frame {
            Action::Aria
        } else {
            capture.logged_as
        };
        let mut args = capture.request.clone();
        if args.get(VERB) == serde_json::to_value(action).ok().as_ref() {
            args.shift_remove(VERB);
        }
        let impossible = capture
            .failure
            .as_ref()
            .filter(|failure| failure.kind() == FailureKind::NotPossible);
        Self {
            step: capture.step,
            attempt: attempt.clone(),
            action,
            args,
            exit: capture.exit.into(),
            screenshot,
            transcript: path(FileKind::Transcript),
            observation: observation
                .or_else(|| impossible.map(|why| format!("NOT POSSIBLE: {why}")))
                .unwrap_or_default(),
            ts: None,
        }
    }
}

/// Every line with its text, if each attempt's steps run 1, 2, 3.
pub(super) fn read(log: &Lines) -> Result<Vec<(LogLine, String)>> {
    let lines = log.with_text::<LogLine>()?;
    let mut counts = BTreeMap::new();
    for (line, _) in &lines {
        let due = counts
            .entry(&line.attempt)
            .and_modify(|due| *due += 1)
            .or_insert(1);
        if line.step != *due {
            return Err(corrupt(
                &log.0,
                format!(
                    "attempt {} has step {} where {due} is due",
                    line.attempt, line.step
                ),
            ));
        }
    }
    Ok(lines)
}
