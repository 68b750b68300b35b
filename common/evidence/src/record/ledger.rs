//! `verdicts.jsonl`, which keeps every verdict, and `verdict.json`, which repeats the latest.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capture::HashedFile;
use super::explored::Explored;
use super::files;
use super::invocation::Invocation;
use super::phase_dir::PhaseDir;
use crate::argument::BadArgument;
use crate::{AttemptId, Change, Code, Finding, Result};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[value(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Pass,
    Fail,
    NotPossible,
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::NotPossible => "NOT_POSSIBLE",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictLine {
    pub seq: usize,
    pub attempt: AttemptId,
    pub verdict: Verdict,
    pub summary: String,
    pub expected: String,
    pub actual: String,
    pub missing: Vec<serde_json::Value>,
    #[serde(default)]
    pub reason: Option<String>,
    /// Present, like `fence`, exactly when the verdict sealed its attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Vec<Point>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fence: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judgement: Option<Judgement>,
}

impl VerdictLine {
    /// Passes all of its free text through `mask`.
    pub(super) fn mask(&mut self, mask: impl Fn(&str) -> Cow<'_, str>) {
        let mut texts = vec![&mut self.summary, &mut self.expected, &mut self.actual];
        texts.extend(&mut self.reason);
        texts.extend(
            self.points
                .iter_mut()
                .flatten()
                .map(|point| &mut point.text),
        );
        if let Some(judgement) = &mut self.judgement {
            texts.push(&mut judgement.subject);
            texts.extend(&mut judgement.baseline);
            texts.extend(
                judgement
                    .invocation
                    .iter_mut()
                    .flat_map(Invocation::texts_mut),
            );
            texts.extend(judgement.runs.iter_mut().flat_map(|run| &mut run.obstacle));
            texts.extend(
                judgement
                    .findings
                    .iter_mut()
                    .map(|finding| &mut finding.message),
            );
        }
        for text in texts {
            *text = mask(text).into_owned();
        }
        for gap in &mut self.missing {
            crate::secrets::replace_strings(gap, &mask);
        }
    }

    pub(super) fn lacks_its_reason(&self) -> bool {
        self.verdict != Verdict::Pass
            && self
                .reason
                .as_ref()
                .is_none_or(|reason| reason.trim().is_empty())
    }

    pub(super) fn refuse_without_reason(&self) -> Result<()> {
        if self.lacks_its_reason() {
            return Err(Code::NoReason.because(
                format!("{} needs a reason", self.verdict),
                "Add --reason, and say what went wrong.",
            ));
        }
        Ok(())
    }
}

/// How `crew qa` reached a verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub judge: String,
    /// The URL, folder or command that was judged.
    pub subject: String,
    pub runs: Vec<Run>,
    pub findings: Vec<Finding>,
    /// What it was compared with, and how it differs from that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explored: Option<Explored>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invocation: Option<Invocation>,
    /// Evidence that belongs to no step, such as the app's log.
    pub files: Vec<HashedFile>,
}

/// One journey on one viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub journey: String,
    pub viewport: Option<String>,
    pub verdict: Verdict,
    pub steps: Vec<u32>,
    pub duration_ms: u64,
    /// It ran on the baseline, so its verdict counts for nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// It is the `--sign-in` journey.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sign_in: bool,
    /// It did not pass, and a later run tried it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retried: bool,
    /// Why it could not begin or go on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
}

impl Run {
    pub fn new(journey: String, viewport: Option<String>) -> Self {
        Self {
            journey,
            viewport,
            verdict: Verdict::Pass,
            steps: Vec::new(),
            duration_ms: 0,
            baseline: false,
            sign_in: false,
            retried: false,
            obstacle: None,
        }
    }

    /// For each step of `runs`, the place of its run among them.
    pub fn places_by_step(runs: &[Self]) -> BTreeMap<u32, usize> {
        let mut places = BTreeMap::new();
        for (place, run) in runs.iter().enumerate() {
            places.extend(run.steps.iter().map(|step| (*step, place)));
        }
        places
    }

    /// A sign-in that worked is only the setting up of other runs.
    pub fn is_set_up(&self) -> bool {
        self.sign_in && self.verdict == Verdict::Pass
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.journey)?;
        if let Some(viewport) = &self.viewport {
            write!(f, " on {viewport}")?;
        }
        if self.baseline {
            f.write_str(" (baseline)")?;
        }
        Ok(())
    }
}

/// One point of a rubric, judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub id: String,
    pub mark: Mark,
    pub steps: Vec<u32>,
    /// Steps that code replayed for the judge, cited as `r2`. They are in a record of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replays: Vec<u32>,
    pub text: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pass,
    Fail,
    Na,
}

impl Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Point {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let parse = || {
            let (id, rest) = text
                .split_once('=')
                .filter(|(id, _)| !id.trim().is_empty())?;
            let (mark, rest) = rest.split_once(':')?;
            let (steps, text) = rest.split_once(':')?;
            let steps = steps
                .split(',')
                .map(str::trim)
                .filter(|step| !step.is_empty());
            let (replays, steps): (Vec<&str>, Vec<&str>) =
                steps.partition(|step| step.starts_with(['r', 'R']));
            Some(Self {
                id: id.trim().to_owned(),
                mark: clap::ValueEnum::from_str(mark.trim(), true).ok()?,
                steps: steps
                    .iter()
                    .map(|step| step.parse().ok())
                    .collect::<Option<_>>()?,
                replays: replays
                    .iter()
                    .map(|step| step[1..].parse().ok())
                    .collect::<Option<_>>()?,
                text: text.to_owned(),
            })
        };
        let point = parse().ok_or(
            "a point is ID=pass|fail|na:STEPS:TEXT, such as `spacing=pass:2,5:Even throughout`",
        )?;
        if point.steps.is_empty() && point.mark != Mark::Na {
            return Err(
                "a point that passes or fails must cite at least one step of your own".into(),
            );
        }
        Ok(point)
    }
}

/// Every verdict with its text, if `seq` runs 1, 2, 3.
pub(super) fn read_with_text(phase: &PhaseDir) -> Result<Vec<(VerdictLine, String)>> {
    let lines = phase.ledger().with_text::<VerdictLine>()?;
    match lines
        .iter()
        .zip(1..)
        .find(|((line, _), due)| line.seq != *due)
    {
        Some(((line, _), due)) => Err(files::corrupt(
            &phase.ledger().0,
            format!("it has seq {} where {due} is due", line.seq),
        )),
        None => Ok(lines),
    }
}

pub(super) fn read(phase: &PhaseDir) -> Result<Vec<VerdictLine>> {
    Ok(read_with_text(phase)?
        .into_iter()
        .map(|(line, _)| line)
        .collect())
}

pub(super) fn append(phase: &PhaseDir, line: &VerdictLine) -> Result<()> {
    phase.ledger().append_durably(line)?;
    files::write_whole(&phase.latest_verdict(), &files::json_line(line)?)
}
