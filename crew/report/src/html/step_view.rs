//! One step, arranged for `row.html`.

use crew_evidence::record::{AttemptRecord, Capture, FileKind, HashedFile};
use crew_evidence::text::{cut_in_the_middle, escape_controls};
use term_act::Playback;

use crate::attempt::Attempt;
use crate::image_store::{EmbeddedImage, ImageOrError, ImageStore, Need};
use crate::outcome::{self, StepOutcome};
use crate::{faults, filmstrip};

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
    /// Why it failed.
    pub faults: Vec<String>,
    pub is_on_the_baseline: bool,
    pub frames: Vec<ImageOrError>,
    /// Of the same step on the baseline, if it differs from this step's own.
    pub frame_before: Option<EmbeddedImage>,
    pub playback: Playback,
    pub transcript: Option<TextOrError>,
    pub transcript_before: Option<TextOrError>,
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

/// The first picture of a step that is no sheet of crops.
pub fn frame_at(record: &AttemptRecord, step: u32) -> Option<&HashedFile> {
    let mut files = record.step(step).ok()?.files.iter();
    files.find(|file| file.kind == FileKind::Frame && !is_a_sheet(file))
}

fn playback_of(record: &AttemptRecord, capture: &Capture) -> Option<Playback> {
    let file = capture.file(FileKind::Raw)?;
    if record.folder.join(&file.path).metadata().ok()?.len() >= LARGEST_RAW_FILE {
        return None;
    }
    Playback::of(&record.content(file).ok()?, capture.action == "start")
}

fn frames_of(capture: &Capture) -> impl Iterator<Item = &HashedFile> {
    let is_its_own = |file: &&HashedFile| capture.action == "inspect" || !is_a_sheet(file);
    capture
        .files
        .iter()
        .filter(|file| file.kind == FileKind::Frame)
        .filter(is_its_own)
}

fn transcript_of(record: &AttemptRecord, capture: &Capture) -> Option<TextOrError> {
    Some(text_of(record, capture.file(FileKind::Transcript)?))
}

impl<'a> StepView<'a> {
    /// `before` is the same step on the baseline, with the record that holds it.
    pub fn of(
        attempt: &'a Attempt,
        capture: &'a Capture,
        before: Option<(&'a AttemptRecord, &'a Capture)>,
        need: Need,
        images: &mut ImageStore<'a>,
    ) -> Self {
        let record = &attempt.record;
        let frames = frames_of(capture)
            .map(|file| images.add(record, file, need))
            .collect();
        let frame_before = before.and_then(|(record, old)| {
            let (own, old) = frames_of(capture).zip(frames_of(old)).next()?;
            if own.sha256 == old.sha256 {
                return None;
            }
            images.add(record, old, need).ok()
        });
        Self {
            capture,
            outcome: StepOutcome::of(capture),
            // The `checks` judge's observations only repeat what is shown beside them.
            observation: if attempt.judgement().is_none() {
                attempt.observation(capture)
            } else {
                ""
            },
            faults: faults::of(attempt, capture),
            is_on_the_baseline: attempt.run_of(capture.step).is_some_and(|run| run.baseline),
            frames,
            frame_before,
            playback: playback_of(record, capture).unwrap_or_default(),
            transcript: transcript_of(record, capture),
            transcript_before: before.and_then(|(record, old)| transcript_of(record, old)),
        }
    }

    /// What went wrong is most often printed last.
    pub fn opens_at_its_end(&self) -> bool {
        !self.faults.is_empty() || self.outcome.exit_code.is_some_and(|code| code != 0)
    }

    /// In milliseconds, up to a whole step of the slider.
    pub fn replay_length(&self) -> u64 {
        self.playback.milliseconds.next_multiple_of(100)
    }

    /// Of its tallest screen.
    pub fn replay_rows(&self) -> usize {
        let line_ends = |span: &term_act::Span| span.text.matches('\n').count();
        let snapshots = self.playback.snapshots.iter();
        let rows =
            snapshots.map(|snapshot| snapshot.spans.iter().map(line_ends).sum::<usize>() + 1);
        rows.max().unwrap_or(1)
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
        errors.retain(|error| !self.faults.contains(error));
        errors
    }
}
