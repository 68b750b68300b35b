//! One attempt, read whole, for reports, journeys and `step:N`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::attempt::{Attempt, IDENTITY};
use super::capture::{Capture, HashedFile};
use super::journal::Journal;
use super::ledger::{self, Judgement, VerdictLine};
use super::phase_dir::{ATTEMPT_PREFIX, LATEST_VERDICT, LEDGER, LOG, PhaseDir};
use super::{files, log};
use crate::argument::WritePath;
use crate::hash;
use crate::{AttemptId, Code, Context, RecordLocation, Result, StepId};

pub struct AttemptRecord {
    pub attempt: AttemptId,
    pub folder: PathBuf,
    pub began: String,
    /// In step order.
    pub captures: Vec<Capture>,
    pub observations: BTreeMap<u32, String>,
    pub verdict: Option<VerdictLine>,
}

impl AttemptRecord {
    /// The attempt that the place names, else the newest.
    pub fn read(location: &RecordLocation) -> Result<Self> {
        let phase = PhaseDir::read(&location.dir)?;
        let attempt = Attempt::for_reading(&phase, location.attempt.as_ref())?;
        let mut captures = attempt.captures().all::<Capture>()?;
        captures.sort_by_key(|capture| capture.step);
        let logged = log::read(&phase.log())?
            .into_iter()
            .filter(|(line, _)| line.attempt == attempt.id);
        let observations = logged
            .map(|(line, _)| (line.step, line.observation))
            .chain(Journal::open(&phase, &attempt)?.noted()?);
        Ok(Self {
            began: attempt.began(),
            observations: observations.collect(),
            verdict: ledger::read(&phase)?
                .into_iter()
                .rfind(|line| line.attempt == attempt.id),
            captures,
            attempt: attempt.id,
            folder: attempt.folder,
        })
    }

    /// What `crew qa` sealed it with.
    pub fn judgement(&self) -> Option<&Judgement> {
        self.verdict.as_ref()?.judgement.as_ref()
    }

    pub fn step(&self, step: u32) -> Result<&Capture> {
        let place = self
            .captures
            .binary_search_by_key(&step, |capture| capture.step);
        place
            .ok()
            .map(|place| &self.captures[place])
            .ok_or_else(|| {
                let last = self.captures.last().map_or(0, |capture| capture.step);
                let hint =
                    format!("Its last finished step is {last}. --attempt names another attempt.");
                Code::BadInput.because(
                    format!("attempt {} has no finished step {step}", self.attempt),
                    hint,
                )
            })
    }

    pub fn id_of(&self, capture: &Capture) -> StepId {
        StepId {
            attempt: self.attempt.clone(),
            step: capture.step,
            action: capture.action.clone(),
            line: capture.line.clone(),
        }
    }

    /// An archived file, if it is still as it was written.
    pub fn content(&self, file: &HashedFile) -> Result<Vec<u8>> {
        let path = self
            .folder
            .join(Path::new(&file.path).file_name().unwrap_or_default());
        match files::read_if_there(&path)? {
            Some(content) if hash::sha256(&content) == file.sha256 => Ok(content),
            Some(_) => Err(files::corrupt(&path, "it was altered")),
            None => Err(files::corrupt(&path, "it is missing")),
        }
    }
}

/// Every verdict of the phase, oldest first.
pub fn verdicts(location: &RecordLocation) -> Result<Vec<VerdictLine>> {
    ledger::read(&PhaseDir::read(&location.dir)?)
}

impl WritePath {
    /// Where to write, unless that lies in the record of any phase, where only the
    /// instruments may write.
    pub fn outside_the_record(&self, context: &Context) -> Result<PathBuf> {
        let path = self.resolve(context);
        if let Some(policy) = context.policy().filter(|policy| !policy.may_write(&path)) {
            return Err(policy.refusal(self));
        }
        let is_attempt = |folder: &Path| {
            folder
                .file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(ATTEMPT_PREFIX))
                && folder.join(IDENTITY).exists()
        };
        if path.ancestors().any(is_attempt)
            || [LOG, LEDGER, LATEST_VERDICT]
                .iter()
                .any(|name| path.ends_with(name))
        {
            return Err(Code::BadInput.because(
                format!("{self} is part of a record, and is never overwritten"),
                "Write somewhere else.",
            ));
        }
        Ok(path)
    }
}
