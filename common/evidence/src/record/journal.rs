//! The steps of an attempt that have a number but no log line yet.
//!
//! Each has a marker in `.pending/`, which its instrument keeps locked while it runs.
//! What was said of a step waits
//! in a note beside the marker until every earlier step is logged. Then both files go.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::capture::{Capture, FileKind, HashedFile};
use super::files;
use super::log::LogLine;
use super::phase_dir::PhaseDir;
use crate::hash;
use crate::{Code, IoContext, Result, Secrets};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Note {
    Observation(String),
    /// A whole line, from `crew ooda append`.
    Claim(LogLine),
}

pub(super) struct Journal<'a> {
    phase: &'a PhaseDir,
    attempt: &'a Attempt,
    folder: PathBuf,
    logged: u32,
}

impl<'a> Journal<'a> {
    pub fn open(phase: &'a PhaseDir, attempt: &'a Attempt) -> Result<Self> {
        attempt.captures().refuse_if_torn()?;
        let last = phase
            .log()
            .last(|line: &LogLine| line.attempt == attempt.id)?;
        Ok(Self::after(
            phase,
            attempt,
            last.map_or(0, |line| line.step),
        ))
    }

    /// For a caller that has read the log, and knows the attempt's last step in it.
    pub fn after(phase: &'a PhaseDir, attempt: &'a Attempt, logged: u32) -> Self {
        Self {
            phase,
            attempt,
            folder: attempt.folder.join(".pending"),
            logged,
        }
    }

    pub fn next_number(&self) -> Result<u32> {
        // A repair may have set a log line aside whose marker is gone;
        // the capture still holds its number.
        let captured = self
            .attempt
            .captures()
            .last(|_: &Capture| true)?
            .map_or(0, |capture| capture.step);
        let free = |step: &u32| !self.marker(*step).exists() && !self.note(*step).exists();
        Ok((self.logged.max(captured) + 1..)
            .find(free)
            .unwrap_or(u32::MAX))
    }

    /// Takes a number for a step.
    /// The marker holds the capture that is recorded if the step never finishes.
    pub fn mark(&self, if_interrupted: &Capture) -> Result<File> {
        let path = self.marker(if_interrupted.step);
        let line = files::json_line(if_interrupted)?;
        let draft = self.folder.join("draft");
        let mark = || {
            fs::create_dir_all(&self.folder)?;
            let mut marker = File::create(&draft)?;
            marker.lock()?;
            marker.write_all(line.as_bytes())?;
            fs::rename(&draft, &path).map(|()| marker)
        };
        mark().or_cannot("write", &path)
    }

    pub fn running(&self) -> Result<Option<u32>> {
        Ok(self.waiting()?.find(|step| self.is_running(*step)))
    }

    /// Whether a claim may take this number: the next free one, or a step that nobody has observed.
    pub fn takes_claim(&self, step: u32) -> Result<bool> {
        Ok(step > self.logged && step <= self.next_number()? && !self.note(step).exists())
    }

    /// Notes what was seen in the newest step that awaits it, and returns that step.
    pub fn observe(&mut self, text: &str, secrets: &Secrets) -> Result<u32> {
        let text = secrets.mask(text);
        let waiting: Vec<u32> = self.waiting()?.collect();
        // A live terminal may be observed many times.
        let awaits = |step: &u32| !self.note(*step).exists() || self.is_running(*step);
        let step = waiting.into_iter().rfind(awaits).ok_or_else(|| {
            let error = format!(
                "no step of attempt {} is waiting for an observation",
                self.attempt.id
            );
            Code::BadInput.because(
                error,
                "Observe each step once, after it and before the next.",
            )
        })?;
        let observation = match files::read_json(&self.note(step))? {
            Some(Note::Observation(earlier)) => format!("{earlier}\n{text}"),
            _ => text.into_owned(),
        };
        self.add_note(step, Note::Observation(observation))
            .map(|()| step)
    }

    /// Logs what was said of a step as soon as it can be.
    /// Earlier steps that nobody observed are logged without.
    pub fn add_note(&mut self, step: u32, note: Note) -> Result<()> {
        self.log_finished(step - 1)?;
        if step == self.logged + 1 && !self.is_running(step) {
            self.log_next(Some(note))?;
            return self.log_finished(0);
        }
        fs::create_dir_all(&self.folder).or_cannot("make", &self.folder)?;
        files::write_whole(&self.note(step), &files::json_line(&note)?)
    }

    /// Logs finished steps in order:
    /// all up to `through`, and beyond that those that have their note.
    pub fn log_finished(&mut self, through: u32) -> Result<()> {
        for step in self.waiting()? {
            let note = files::read_json(&self.note(step))?;
            if self.is_running(step) || (note.is_none() && step > through) {
                break;
            }
            self.log_next(note)?;
        }
        Ok(())
    }

    fn log_next(&mut self, note: Option<Note>) -> Result<()> {
        let step = self.logged + 1;
        let id = &self.attempt.id;
        let folder = &self.attempt.folder;
        let line = match (note, self.capture_of(step)?) {
            (Some(Note::Claim(line)), _) => line,
            (Some(Note::Observation(text)), Some(capture)) => {
                LogLine::of(&capture, id, folder, Some(text))
            }
            (None, Some(capture)) => LogLine::of(&capture, id, folder, None),
            (_, None) => {
                return Err(files::corrupt(
                    folder,
                    format!("step {step} has neither a capture nor a log line"),
                ));
            }
        };
        self.phase.log().append(&line)?;
        self.logged = step;
        let _ = fs::remove_file(self.note(step));
        let _ = fs::remove_file(self.marker(step));
        Ok(())
    }

    /// The capture of a step that no longer runs.
    /// One that was cut off is recorded now, with the files that it left.
    fn capture_of(&self, step: u32) -> Result<Option<Capture>> {
        if let Some(capture) = self
            .attempt
            .captures()
            .last(|capture: &Capture| capture.step == step)?
        {
            return Ok(Some(capture));
        }
        let Some(mut interrupted) = files::read_json::<Capture>(&self.marker(step))? else {
            return Ok(None);
        };
        interrupted.files = self.files_left_by(step);
        self.attempt.captures().append_durably(&interrupted)?;
        Ok(Some(interrupted))
    }

    /// Half a picture is no frame, but half a transcript still tells what happened.
    fn files_left_by(&self, step: u32) -> Vec<HashedFile> {
        let left = |entry: fs::DirEntry| {
            let path = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|name| name.starts_with(&format!("{step:02}-")))?;
            let kind = match path.rsplit_once('.')?.1 {
                "txt" => FileKind::Transcript,
                "raw" => FileKind::Raw,
                _ => return None,
            };
            Some(HashedFile {
                sha256: hash::sha256_of_file(&entry.path()).ok()?,
                path,
                kind,
            })
        };
        fs::read_dir(&self.attempt.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(left)
            .collect()
    }

    fn waiting(&self) -> Result<std::ops::Range<u32>> {
        Ok(self.logged + 1..self.next_number()?)
    }

    fn is_running(&self, step: u32) -> bool {
        File::open(self.marker(step)).is_ok_and(|marker| marker.try_lock().is_err())
    }

    fn marker(&self, step: u32) -> PathBuf {
        self.folder.join(step.to_string())
    }

    fn note(&self, step: u32) -> PathBuf {
        self.folder.join(format!("{step}.note"))
    }

    /// The observations that are noted but not logged yet.
    pub fn noted(&self) -> Result<Vec<(u32, String)>> {
        let text = |step| match files::read_json(&self.note(step)).ok()?? {
            Note::Observation(text) => Some((step, text)),
            Note::Claim(line) => Some((step, line.observation)),
        };
        Ok(self.waiting()?.filter_map(text).collect())
    }

    /// The numbers that were given out, but are neither logged, captured nor marked.
    pub fn lost(&self, captured: &BTreeSet<u32>) -> Result<Vec<u32>> {
        let is_known = |step: &u32| {
            captured.contains(step) || self.marker(*step).exists() || self.note(*step).exists()
        };
        Ok(self.waiting()?.filter(|step| !is_known(step)).collect())
    }

    /// Records every step that was cut off, even one that waits behind a step that still runs.
    pub fn record_interrupted(&self) -> Result<()> {
        for step in self.waiting()? {
            if !self.is_running(step) {
                self.capture_of(step)?;
            }
        }
        Ok(())
    }

    /// Logs everything, as a verdict needs. A step that still runs refuses it.
    pub fn close(mut self) -> Result<()> {
        if let Some(step) = self.running()? {
            let error = format!(
                "step {step} of attempt {} is still running",
                self.attempt.id
            );
            return Err(Code::Busy.because(error, "Let it finish, then give the verdict."));
        }
        self.log_finished(u32::MAX)?;
        let _ = fs::remove_dir_all(&self.folder);
        Ok(())
    }
}
