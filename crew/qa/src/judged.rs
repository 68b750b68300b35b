//! What `crew qa` answers, and what it says on the way.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{AttemptId, Change, Finding};
use schemars::JsonSchema;
use serde::Serialize;

/// Findings, and changes, in the reply as text.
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
}

impl Display for QaResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .runs
            .iter()
            .map(|run| run.to_string().chars().count())
            .max()
            .unwrap_or(0);
        for run in &self.runs {
            let seconds = run.duration_ms as f64 / 1000.0;
            writeln!(
                f,
                "{:<4}  {:<width$}  {:>8}  {seconds:.1} s",
                if run.baseline {
                    String::new()
                } else {
                    run.verdict.to_string()
                },
                run.to_string(),
                counted(run.steps.len(), "step")
            )?;
        }
        // The reason names the first defects, but not where they are.
        let unsaid = self
            .findings
            .iter()
            .filter(|finding| !self.reason.contains(&finding.message) || finding.r#box.is_some());
        for finding in unsaid.clone().take(LISTED) {
            writeln!(f, "{finding}")?;
            finding
                .particulars()
                .iter()
                .filter(|_| finding.is_defect())
                .try_for_each(|fact| writeln!(f, "  {fact}"))?;
        }
        self.changes
            .iter()
            .take(LISTED)
            .try_for_each(|change| writeln!(f, "change: {change}"))?;
        let unlisted =
            unsaid.count().saturating_sub(LISTED) + self.changes.len().saturating_sub(LISTED);
        if unlisted > 0 {
            writeln!(f, "… and {unlisted} more, in the report")?;
        }
        self.unexamined
            .iter()
            .try_for_each(|gap| writeln!(f, "not examined: {gap}"))?;
        writeln!(
            f,
            "\n{}: {}\nreport: {}",
            self.verdict,
            self.reason.replace('\n', "\n      "),
            self.report.display()
        )
    }
}

pub enum Progress<'a> {
    Run(&'a Run),
    Step {
        number: u32,
        line: &'a str,
        failure: Option<&'a crew_evidence::Failure>,
    },
}

impl Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(run) => run.fmt(f),
            Self::Step {
                number,
                line,
                failure,
            } => {
                write!(
                    f,
                    "  {} {number:>2}  {}",
                    if failure.is_some() { '✗' } else { '✓' },
                    crew_evidence::text::clipped(line, 160)
                )
            }
        }
    }
}
