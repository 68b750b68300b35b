//! What `crew qa` answers, and what it says on the way.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{AttemptId, Finding};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Judged {
    pub verdict: Verdict,
    /// Why it did not pass; for a PASS, what was done.
    pub reason: String,
    pub judge: String,
    pub attempt: AttemptId,
    /// The HTML report.
    pub report: PathBuf,
    pub findings: Vec<Finding>,
    pub runs: Vec<Run>,
}

impl Display for Judged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.runs.iter().map(|run| run.to_string().chars().count()).max().unwrap_or(0);
        for run in &self.runs {
            let seconds = run.duration_ms as f64 / 1000.0;
            writeln!(
                f,
                "{:<4}  {:<width$}  {:>8}  {seconds:.1} s",
                run.verdict,
                run.to_string(),
                counted(run.steps.len(), "step")
            )?;
        }
        let unsaid = self.findings.iter().filter(|finding| !self.reason.contains(&finding.message));
        unsaid.take(20).try_for_each(|finding| writeln!(f, "{finding}"))?;
        writeln!(f, "\n{}: {}\nreport: {}", self.verdict, self.reason.replace('\n', "\n      "), self.report.display())
    }
}

#[non_exhaustive]
pub enum Progress<'a> {
    Run(&'a Run),
    Step { number: u32, line: &'a str, failure: Option<&'a crew_evidence::Failure> },
}

impl Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(run) => run.fmt(f),
            Self::Step { number, line, failure } => {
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
