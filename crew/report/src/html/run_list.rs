//! The list of every run, arranged for `runs.html`.

use askama::Template;
use crew_evidence::record::Run;
use crew_evidence::text::{clipped, headline};

use super::room::Anchors;
use crate::attempt::Attempt;
use crate::runs::{self, Standing};

/// So few need no filter, and are not folded.
const FEW_RUNS: usize = 4;

#[derive(Template)]
#[template(path = "runs.html")]
pub struct RunList<'a> {
    counts: Vec<(Standing, usize)>,
    is_short: bool,
    not_passed: Vec<RunLine<'a>>,
    passed: Vec<RunLine<'a>>,
}

struct RunLine<'a> {
    run: &'a Run,
    standing: Standing,
    reason: Option<String>,
    defects: usize,
    /// Of the step where it went wrong, else of its first.
    anchor: Option<String>,
}

impl<'a> RunList<'a> {
    pub fn of(attempt: &'a Attempt, anchors: &Anchors) -> Option<Self> {
        let summaries = runs::summaries(attempt);
        if summaries.is_empty() || attempt.explored().is_some() {
            return None;
        }
        let lines = summaries.iter().map(|summary| {
            let reason = summary.reason(attempt);
            let step = reason.as_ref().and_then(|reason| reason.step);
            RunLine {
                run: summary.run,
                standing: summary.standing,
                defects: runs::defects_of(attempt, summary.run).len(),
                reason: reason.map(|reason| clipped(&headline(&reason.text), 240).into_owned()),
                anchor: step
                    .or(summary.run.steps.first().copied())
                    .and_then(|step| anchors.id(step)),
            }
        });
        let (passed, not_passed) = lines.partition(|line| line.standing == Standing::Passed);
        Some(Self {
            counts: runs::counts(&summaries),
            is_short: summaries.len() <= FEW_RUNS,
            not_passed,
            passed,
        })
    }
}

impl RunLine<'_> {
    fn seconds(&self) -> f64 {
        self.run.duration_ms as f64 / 1000.0
    }
}

fn standing_class(standing: &Standing) -> &'static str {
    match standing {
        Standing::Failed => "fail",
        Standing::NotPossible | Standing::Flaky => "wait",
        Standing::Passed => "pass",
    }
}
