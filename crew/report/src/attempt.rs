//! One attempt, as every form of the report sees it.

use crew_evidence::record::{self, AttemptRecord, Capture, Explored, Judgement, Run, VerdictLine};
use crew_evidence::{Change, Context, Finding, Result};

use crate::outcome::StepOutcome;

pub struct Attempt {
    pub record: AttemptRecord,
    /// What is wrong with its record, if anything.
    pub flaw: Option<String>,
    /// Defects first.
    pub findings: Vec<Finding>,
}

impl Attempt {
    pub fn read(context: &Context) -> Result<Self> {
        let record = AttemptRecord::read(context.location())?;
        let context = context.clone().with_attempt(Some(record.attempt.clone()));
        let flaw = record::verify_attempt(context.location())
            .err()
            .map(|failure| failure.error);
        let judged = record
            .verdict
            .as_ref()
            .and_then(|line| line.judgement.as_ref())
            .map(|judgement| judgement.findings.clone());
        // In an attempt that was made step by step, they are what `inspect` measured.
        let measured = |capture: &Capture| StepOutcome::of(capture).findings;
        let mut findings =
            judged.unwrap_or_else(|| record.captures.iter().flat_map(measured).collect());
        findings.sort_by_key(|finding| (finding.severity, finding.step));
        Ok(Self {
            record,
            flaw,
            findings,
        })
    }

    pub fn verdict(&self) -> Option<&VerdictLine> {
        self.record.verdict.as_ref()
    }

    pub fn judgement(&self) -> Option<&Judgement> {
        self.record.judgement()
    }

    pub fn explored(&self) -> Option<&Explored> {
        self.judgement()?.explored.as_ref()
    }

    pub fn runs(&self) -> &[Run] {
        self.judgement().map_or(&[], |judgement| &judgement.runs)
    }

    /// All but the baseline's.
    pub fn subject_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs().iter().filter(|run| !run.baseline)
    }

    /// One for each journey on each viewport, and any sign-in that went wrong.
    pub fn counted_runs(&self) -> impl Iterator<Item = &Run> {
        self.subject_runs()
            .filter(|run| !run.retried && !run.is_set_up())
    }

    pub fn changes(&self) -> &[Change] {
        self.judgement().map_or(&[], |judgement| &judgement.changes)
    }

    pub fn subject(&self) -> &str {
        let first = self
            .record
            .captures
            .iter()
            .map(|capture| capture.subject.as_str())
            .find(|subject| !subject.is_empty());
        self.judgement()
            .map(|judgement| judgement.subject.as_str())
            .or(first)
            .unwrap_or("an attempt with no steps")
    }

    pub fn observation(&self, capture: &Capture) -> &str {
        self.record
            .observations
            .get(&capture.step)
            .map_or("", String::as_str)
    }

    pub fn steps_of<'a>(&'a self, run: Option<&'a Run>) -> impl Iterator<Item = &'a Capture> {
        self.record.captures.iter().filter(move |capture| {
            run.is_none_or(|run| run.steps.binary_search(&capture.step).is_ok())
        })
    }

    /// Whether its verdict can be trusted, in a sentence.
    pub fn integrity(&self) -> String {
        match (&self.flaw, self.verdict().map(|line| line.fence.is_some())) {
            (Some(flaw), _) => format!("The record does not verify: {}", flaw.replace('\n', "; ")),
            (None, Some(true)) => "The record verifies, and is sealed".to_owned(),
            (None, Some(false)) => {
                "The record verifies, but the verdict is only a claim, and sealed nothing"
                    .to_owned()
            }
            (None, None) => "The record verifies, and is still open".to_owned(),
        }
    }
}
