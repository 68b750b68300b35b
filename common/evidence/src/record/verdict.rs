//! `crew verdict`: a verdict that must rest on evidence, and seals its attempt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, open_store};
use super::capture::Capture;
use super::journal::Journal;
use super::ledger::{self, Judgement, Mark, Point, Verdict, VerdictLine};
use super::phase_dir::PhaseDir;
use super::seal::{self, Seal};
use super::{files, verify};

use crate::{Code, RecordLocation, Result};

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct VerdictRequest {
    #[arg(ignore_case = true)]
    verdict: Verdict,
    /// The result in a sentence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: String,
    /// What should have happened
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expected: Option<String>,
    /// What did happen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    actual: Option<String>,
    /// Why it failed or was not possible; those two verdicts need it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Something that should have been examined and was not
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(default)]
    missing: Vec<String>,
    /// A judged point of the rubric, citing steps: spacing=pass:2,5:Even throughout
    #[arg(long = "point", value_name = "ID=pass|fail|na:STEPS:TEXT")]
    #[serde(default)]
    points: Vec<Point>,
}

impl VerdictRequest {
    pub fn new(verdict: Verdict, summary: String, reason: Option<String>) -> Self {
        Self {
            verdict,
            summary,
            reason,
            expected: None,
            actual: None,
            missing: Vec::new(),
            points: Vec::new(),
        }
    }

    /// Adds what should have been examined and was not.
    #[must_use]
    pub fn with_missing(mut self, missing: impl IntoIterator<Item = String>) -> Self {
        self.missing.extend(missing);
        self
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Its summary, and what was expected and seen.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let texts = [
            Some(&self.summary),
            self.expected.as_ref(),
            self.actual.as_ref(),
        ];
        texts.into_iter().flatten().map(String::as_str)
    }

    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    pub(super) fn into_line(
        self,
        location: &RecordLocation,
        attempt: &Attempt,
        judgement: Option<Judgement>,
    ) -> VerdictLine {
        VerdictLine {
            seq: 0,
            attempt: attempt.id.clone(),
            verdict: self.verdict,
            summary: self.summary,
            expected: self.expected.unwrap_or_default(),
            actual: self.actual.unwrap_or_default(),
            missing: self.missing.into_iter().map(Into::into).collect(),
            reason: self.reason,
            points: Some(self.points),
            fence: Some(location.fencing.to_string()),
            judgement,
        }
    }
}

/// Records a verdict and seals its attempt. `stop_terminal` is called if the request is sound and a step still runs.
pub fn record_verdict(
    location: &RecordLocation,
    request: VerdictRequest,
    stop_terminal: impl FnOnce(),
) -> Result<VerdictLine> {
    let phase = PhaseDir::read(&location.dir)?;
    let attempt = Attempt::for_writing(&phase, location.attempt.as_ref())?;
    let mut line = request.into_line(location, &attempt, None);
    line.mask(|text| location.secrets.mask(text));
    let journal = Journal::open(&phase, &attempt)?;
    refuse_unsound(&line, journal.next_number()?)?;
    let is_running = journal.running()?.is_some();
    drop(phase);
    if is_running {
        stop_terminal();
    }
    seal_with(location, line)
}

pub(super) fn seal_with(location: &RecordLocation, mut line: VerdictLine) -> Result<VerdictLine> {
    let phase = PhaseDir::write(&location.dir)?;
    let attempt = Attempt::named(&phase, &line.attempt).unsealed()?;
    let mut journal = Journal::open(&phase, &attempt)?;
    super::log::read(&phase.log())?;
    if line.verdict == Verdict::Pass {
        refuse_without_evidence(&attempt)?;
    }
    line.seq = seal::catch_up(&phase)? + 1;
    let store = open_store(&location.home)?;
    if let Some(saw) = &location.saw {
        journal.observe(saw, &location.secrets)?;
    }
    journal.close()?;
    let identity = attempt.begin(&phase, &location.home)?;
    let seal = files::json_line(&Seal::over(&phase, &attempt, line.clone())?)?;
    files::write_whole(&attempt.seal(), &seal)?;
    ledger::append(&phase, &line)?;
    attempt.put_in_store(&store, &phase, &location.home, &identity, Some(&seal))?;
    Ok(line)
}

fn refuse_unsound(line: &VerdictLine, next_step: u32) -> Result<()> {
    line.refuse_without_reason()?;
    if line.summary.trim().is_empty() {
        return Err(Code::BadInput.because(
            "the summary is empty",
            "Give the result in a sentence, with --summary.",
        ));
    }
    for point in line.points.iter().flatten() {
        if let Some(step) = point
            .steps
            .iter()
            .find(|step| !(1..next_step).contains(step))
        {
            let error = format!(
                "the point {} cites step {step}, which attempt {} does not have",
                point.id, line.attempt
            );
            return Err(Code::BadInput.because(
                error,
                format!("Cite steps that were taken; the last is {}.", next_step - 1),
            ));
        }
        if point.steps.is_empty() && point.mark != Mark::Na {
            return Err(Code::BadInput.because(
                format!("the point {} cites no step", point.id),
                "Give the steps that show it. A replay is cited beside a step of your own, as in 2,r3.",
            ));
        }
        if point.mark == Mark::Fail && line.verdict == Verdict::Pass {
            let error = format!("a PASS cannot have a failed point, and {} failed", point.id);
            return Err(Code::FailedPoint.because(
                error,
                "Record FAIL with --reason, or judge the point again.",
            ));
        }
    }
    Ok(())
}

fn refuse_without_evidence(attempt: &Attempt) -> Result<()> {
    let captures = attempt.captures().all::<Capture>()?;
    if !captures.iter().any(|capture| capture.evidence) {
        let error = format!(
            "a PASS needs a ready frame or a finished transcript, and attempt {} has neither",
            attempt.id
        );
        let hint = "Take a step with see-act or term-act first. If that cannot be done, record NOT_POSSIBLE.";
        return Err(Code::NoEvidence.because(error, hint));
    }
    match captures
        .iter()
        .flat_map(|capture| &capture.files)
        .find_map(|file| verify::fault_in(&attempt.folder, file))
    {
        Some(fault) => Err(Code::Corrupt.because(fault, "Begin again with `crew attempt new`.")),
        None => Ok(()),
    }
}
