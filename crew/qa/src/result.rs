//! What `crew qa` answers, whichever judge it used.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use crew_evidence::record::{Point, Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{AttemptId, Change, Finding};
use schemars::JsonSchema;
use serde::Serialize;

/// How many findings, and how many changes, the reply lists as text.
const LISTED: usize = 20;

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
            self.write_runs(f)?;
            self.write_findings(f)?;
            return self.write_verdict(f);
        };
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
        let widths = self.runs.iter().map(|run| run.to_string().chars().count());
        let width = widths.max().unwrap_or(0);
        for run in &self.runs {
            let verdict = if run.baseline {
                String::new()
            } else {
                run.verdict.to_string()
            };
            let name = run.to_string();
            let steps = counted(run.steps.len(), "step");
            let seconds = run.duration_ms as f64 / 1000.0;
            writeln!(
                f,
                "{verdict:<4}  {name:<width$}  {steps:>8}  {seconds:.1} s"
            )?;
        }
        Ok(())
    }

    fn write_findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The reason names the first defects, but not where they are.
        let findings: Vec<&Finding> = self
            .findings
            .iter()
            .filter(|finding| !self.reason.contains(&finding.message) || finding.r#box.is_some())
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
