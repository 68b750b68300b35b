//! What `crew qa` answers, whichever judge it used.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use crew_evidence::record::{Explored, Point, Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{AttemptId, Change, Finding};
use schemars::JsonSchema;
use serde::Serialize;

use crate::explore::SavedSuite;
use crate::selection::PlannedRun;

/// How many runs that passed, how many findings, and how many changes the reply lists as text.
const LISTED: usize = 20;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum QaReply {
    Judged(Box<QaResult>),
    Listing(Listing),
}

/// The runs that would be done: the answer of `--list`, and of a shard that has none.
#[derive(Debug, Serialize)]
pub struct Listing {
    runs: Vec<ListedRun>,
}

#[derive(Debug, Serialize)]
struct ListedRun {
    journey: String,
    viewport: Option<String>,
    #[serde(skip)]
    name: String,
}

impl Listing {
    pub fn of(runs: &[PlannedRun]) -> Self {
        let listed = |PlannedRun { run, .. }: &PlannedRun| ListedRun {
            journey: run.journey.clone(),
            viewport: run.viewport.clone(),
            name: run.to_string(),
        };
        Self {
            runs: runs.iter().map(listed).collect(),
        }
    }
}

impl Display for QaReply {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Judged(result) => result.fmt(f),
            Self::Listing(Listing { runs }) if runs.is_empty() => {
                f.write_str("This shard has no runs, as there are more shards than runs.")
            }
            Self::Listing(Listing { runs }) => {
                runs.iter().try_for_each(|run| writeln!(f, "{}", run.name))
            }
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct QaResult {
    pub verdict: Verdict,
    /// Why it did not pass; for a PASS, what was done.
    pub reason: String,
    pub judge: String,
    pub attempt: AttemptId,
    /// The HTML report.
    pub report: PathBuf,
    pub findings: Vec<Finding>,
    /// How it differs from the baseline.
    pub changes: Vec<Change>,
    /// What was left unexamined, and why.
    pub unexamined: Vec<String>,
    pub runs: Vec<Run>,
    /// How far `--explore` got.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explored: Option<Explored>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<SavedSuite>,
    #[serde(flatten)]
    pub agent: Option<AgentDetails>,
}

/// What a model as the judge adds.
#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentDetails {
    /// Each point of the rubric. One that failed is also a finding.
    pub points: Vec<Point>,
    pub fence: Option<String>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Display for QaResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(agent) = &self.agent else {
            match &self.explored {
                Some(explored) => writeln!(f, "{explored}")?,
                None => self.write_runs(f)?,
            }
            self.write_findings(f)?;
            if let Some(saved) = &self.saved {
                writeln!(f, "{saved}")?;
            }
            return self.write_verdict(f);
        };
        for finding in self
            .findings
            .iter()
            .filter(|finding| finding.r#box.is_some())
        {
            writeln!(f, "{finding}\n  {}", finding.particulars().join("\n  "))?;
        }
        for point in &agent.points {
            writeln!(f, "{:<4}  {:<15}  {}", point.mark, point.id, point.text)?;
        }
        self.write_verdict(f)?;
        writeln!(
            f,
            "to replay it with no model: crew journey --attempt {} > saved.journey",
            self.attempt
        )
    }
}

impl QaResult {
    fn write_runs(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_long = self.runs.len() > LISTED;
        let is_listed = |run: &&Run| {
            let has_failed = run.verdict != Verdict::Pass && !run.baseline && !run.steps.is_empty();
            !is_long || has_failed
        };
        let listed = || self.runs.iter().filter(is_listed);
        let width = listed()
            .map(|run| run.to_string().chars().count())
            .max()
            .unwrap_or(0);
        if is_long {
            let passed = self
                .runs
                .iter()
                .filter(|run| run.verdict == Verdict::Pass && !run.baseline);
            writeln!(f, "PASS  {}", counted(passed.count(), "run"))?;
        }
        for run in listed() {
            let verdict = if run.baseline {
                String::new()
            } else {
                run.verdict.to_string()
            };
            let retried = if run.retried {
                ", then tried again"
            } else {
                ""
            };
            let name = run.to_string();
            let steps = counted(run.steps.len(), "step");
            let seconds = run.duration_ms as f64 / 1000.0;
            writeln!(
                f,
                "{verdict:<4}  {name:<width$}  {steps:>8}  {seconds:.1} s{retried}"
            )?;
        }
        Ok(())
    }

    fn write_findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The reason names the first defects, but not where they are.
        let findings: Vec<&Finding> = self
            .findings
            .iter()
            .filter(|finding| {
                !self.reason.contains(&finding.message) || !finding.particulars().is_empty()
            })
            .collect();
        for finding in findings.iter().take(LISTED) {
            writeln!(f, "{finding}")?;
            if finding.is_defect() {
                for fact in finding.particulars() {
                    writeln!(f, "  {fact}")?;
                }
            }
        }
        for change in self.changes.iter().take(LISTED) {
            writeln!(f, "change: {change}")?;
        }
        let unlisted =
            findings.len().saturating_sub(LISTED) + self.changes.len().saturating_sub(LISTED);
        if unlisted > 0 {
            writeln!(f, "… and {unlisted} more, in the report")?;
        }
        for gap in &self.unexamined {
            writeln!(f, "not examined: {gap}")?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let reason = self.reason.replace('\n', "\n      ");
        writeln!(f, "\n{}: {reason}", self.verdict)?;
        writeln!(f, "report: {}", self.report.display())
    }
}
