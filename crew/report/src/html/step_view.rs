//! One step, arranged for `attempt.html`.

use crew_evidence::record::{AttemptRecord, Capture, FileKind, HashedFile};
use crew_evidence::text::{cut_in_the_middle, escape_controls};
use term_act::ScreenSnapshot;

use crate::filmstrip;
use crate::image_store::{EmbeddedImage, ImageOrError, ImageStore};
use crate::outcome::{self, StepOutcome};

/// Characters of a transcript or a log. The whole stays in the record.
const LONGEST_TEXT: usize = 40_000;
/// A larger file of timed bytes is not read.
const LARGEST_RAW_FILE: u64 = 1 << 22;

/// A file's text, or why it cannot be shown.
pub type TextOrError = Result<String, String>;

pub struct StepView<'a> {
    pub capture: &'a Capture,
    pub outcome: StepOutcome,
    pub observation: &'a str,
    pub frames: Vec<ImageOrError>,
    /// The same step on the baseline.
    pub before: Option<Box<StepView<'a>>>,
    pub snapshots: Vec<ScreenSnapshot>,
    pub transcript: Option<TextOrError>,
}

pub fn text_of(record: &AttemptRecord, file: &HashedFile) -> TextOrError {
    let bytes = record
        .content(file)
        .map_err(|_| format!("{} is missing or was altered, and is not shown", file.path))?;
    let text = String::from_utf8_lossy(&bytes);
    let mark = format!("[… the rest is in {} …]", file.path);
    Ok(escape_controls(&cut_in_the_middle(&text, LONGEST_TEXT, &mark)).into_owned())
}

/// Whether it is the sheet of crops that `inspect` makes.
pub fn is_a_sheet(file: &HashedFile) -> bool {
    file.kind == FileKind::Frame && file.path.contains("-inspect-")
}

fn terminal_screens(record: &AttemptRecord, capture: &Capture) -> Option<Vec<ScreenSnapshot>> {
    let file = capture.file(FileKind::Raw)?;
    if record.folder.join(&file.path).metadata().ok()?.len() >= LARGEST_RAW_FILE {
        return None;
    }
    term_act::screen_snapshots(&record.content(file).ok()?, capture.action == "start")
}

impl<'a> StepView<'a> {
    pub fn of(record: &'a AttemptRecord, capture: &'a Capture, store: &mut ImageStore<'a>) -> Self {
        let own = capture.files.iter().filter(|file| {
            file.kind == FileKind::Frame && (capture.action == "inspect" || !is_a_sheet(file))
        });
        Self {
            capture,
            outcome: StepOutcome::of(capture),
            observation: "",
            frames: own.map(|file| store.add(record, file)).collect(),
            before: None,
            snapshots: terminal_screens(record, capture).unwrap_or_default(),
            transcript: capture
                .file(FileKind::Transcript)
                .map(|file| text_of(record, file)),
        }
    }

    pub fn viewport(&self) -> &str {
        outcome::viewport(self.capture)
    }

    /// Its command line, without what the report says elsewhere.
    pub fn line(&self) -> String {
        let line = filmstrip::without_viewport(self.capture);
        if self.capture.action == "open" {
            line.replacen(&self.capture.subject, &filmstrip::page(self.capture), 1)
        } else {
            line
        }
    }

    /// The baseline's frame, if it differs from this step's own.
    pub fn frame_before(&self) -> Option<&EmbeddedImage> {
        let own = self.frames.first()?.as_ref().ok()?;
        let old = self.before.as_ref()?.frames.first()?.as_ref().ok()?;
        (own.id != old.id).then_some(old)
    }

    /// How a program ended.
    pub fn ending(&self) -> Option<String> {
        match self.outcome.exit_code {
            Some(code) => Some(format!("exit {code}")),
            None => self.outcome.ended.clone(),
        }
    }

    pub fn changes(&self) -> Vec<&str> {
        if self.outcome.changes.is_empty() && self.outcome.acted {
            return vec!["nothing changed"];
        }
        self.outcome.changes.iter().map(String::as_str).collect()
    }

    /// Console errors and failed requests.
    /// The verbs `console` and `requests` list entries that are no errors.
    pub fn errors(&self) -> Vec<String> {
        let mut errors = Vec::new();
        if self.capture.action != "console" {
            errors.extend(self.outcome.console.iter().map(ToString::to_string));
        }
        if self.capture.action != "requests" {
            errors.extend(self.outcome.requests.iter().map(ToString::to_string));
        }
        errors
    }
}
