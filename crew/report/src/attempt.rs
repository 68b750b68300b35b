//! One attempt, as every form of the report sees it.

use std::collections::BTreeMap;

use crew_evidence::record::{
    self, AttemptRecord, Capture, Explored, ExploredScreen, HashedFile, Invocation, Judgement,
    Point, Run, VerdictLine,
};
use crew_evidence::{Change, Context, Finding, Result};

use crate::outcome::StepOutcome;

pub struct Attempt {
    pub record: AttemptRecord,
    /// What is wrong with its record, if anything.
    pub flaw: Option<String>,
    /// Defects first.
    pub findings: Vec<Finding>,
    /// By step: the places of the findings that it shows.
    findings_by_step: BTreeMap<u32, Vec<usize>>,
    /// By step: the place of its run.
    run_by_step: BTreeMap<u32, usize>,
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
        let mut findings_by_step: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (place, finding) in findings.iter().enumerate() {
            for step in finding.steps() {
                findings_by_step.entry(step).or_default().push(place);
            }
        }
        let run_by_step = record
            .judgement()
            .map(|judgement| Run::places_by_step(&judgement.runs))
            .unwrap_or_default();
        Ok(Self {
            record,
            flaw,
            findings,
            findings_by_step,
            run_by_step,
        })
    }

    pub fn findings_at(&self, step: u32) -> impl Iterator<Item = &Finding> {
        let places = self.findings_by_step.get(&step).into_iter().flatten();
        places.map(|place| &self.findings[*place])
    }

    pub fn run_of(&self, step: u32) -> Option<&Run> {
        self.runs().get(*self.run_by_step.get(&step)?)
    }

    pub fn invocation(&self) -> Option<&Invocation> {
        self.judgement()?.invocation.as_ref()
    }

    /// The runs that show a finding, each with the first of its steps that does.
    pub fn runs_showing(&self, finding: &Finding) -> Vec<(&Run, u32)> {
        let with_its_run = |step| Some((self.run_of(step)?, step));
        finding.steps().filter_map(with_its_run).collect()
    }

    /// A finding as one of its steps shows it. A failed line's message names the run that showed it first.
    pub fn finding_at(&self, finding: &Finding, step: u32) -> Finding {
        let own_error = || {
            let capture = self.record.step(step).ok()?;
            let refusal = capture
                .failure
                .as_ref()
                .map(|failure| failure.error.clone());
            let error = refusal.or_else(|| Some(StepOutcome::of(capture).failures.pop()?.error))?;
            Some(format!("{}: {error}", self.run_of(step)?))
        };
        let is_anothers = finding.rule == Finding::FAILED_STEP && finding.step != step;
        let message = is_anothers.then(own_error).flatten();
        Finding {
            step,
            also_at: Vec::new(),
            message: message.unwrap_or_else(|| finding.message.clone()),
            ..finding.clone()
        }
    }

    /// The command that shows a finding again, in the run of this step.
    pub fn command_showing(&self, finding: &Finding, step: u32) -> Option<String> {
        let invocation = self.invocation()?;
        let run = self.run_of(step)?;
        let journey = match &finding.journey {
            Some(file) => Some(file.display().to_string()),
            None if self.explored().is_some() => return Some(invocation.command()),
            None => (invocation.has_journeys && !run.sign_in).then(|| run.journey.clone()),
        };
        Some(invocation.command_for(journey.as_deref(), run.viewport.as_deref()))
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

    pub fn screens(&self) -> &[ExploredScreen] {
        self.explored().map_or(&[], |explored| &explored.screens)
    }

    pub fn points(&self) -> &[Point] {
        let points = self.verdict().and_then(|line| line.points.as_deref());
        points.unwrap_or_default()
    }

    /// Those that belong to no step, such as logs and the journeys that exploring wrote.
    pub fn files(&self) -> &[HashedFile] {
        self.judgement().map_or(&[], |judgement| &judgement.files)
    }

    pub fn runs(&self) -> &[Run] {
        self.judgement().map_or(&[], |judgement| &judgement.runs)
    }

    /// All but the baseline's.
    pub fn subject_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs().iter().filter(|run| !run.baseline)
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

    /// With no run, every step.
    pub fn steps_of(&self, run: Option<&Run>) -> Vec<&Capture> {
        match run {
            Some(run) => run
                .steps
                .iter()
                .filter_map(|step| self.record.step(*step).ok())
                .collect(),
            None => self.record.captures.iter().collect(),
        }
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
