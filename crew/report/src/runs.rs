//! How each run ended, and why. Pure.

use std::collections::HashMap;

use crew_evidence::Finding;
use crew_evidence::record::{Run, Verdict};

use crate::attempt::Attempt;
use crate::faults;

/// In the order in which runs are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    NotPossible,
    /// It passed only when it was tried again.
    Flaky,
    Passed,
}

impl Standing {
    pub const ALL: [Self; 4] = [Self::Failed, Self::NotPossible, Self::Flaky, Self::Passed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::NotPossible => "not possible",
            Self::Flaky => "flaky",
            Self::Passed => "passed",
        }
    }
}

pub struct RunSummary<'a> {
    pub run: &'a Run,
    pub standing: Standing,
    /// Oldest first.
    pub earlier_tries: Vec<&'a Run>,
}

/// One for each journey on each viewport, and any sign-in that went wrong. Failures come first.
pub fn summaries(attempt: &Attempt) -> Vec<RunSummary<'_>> {
    let mut tries: HashMap<String, Vec<&Run>> = HashMap::new();
    let mut summaries = Vec::new();
    for run in attempt.subject_runs() {
        if run.retried {
            tries.entry(run.to_string()).or_default().push(run);
            continue;
        }
        let earlier_tries = tries.remove(&run.to_string()).unwrap_or_default();
        let standing = match run.verdict {
            Verdict::Fail => Standing::Failed,
            Verdict::NotPossible => Standing::NotPossible,
            Verdict::Pass if earlier_tries.iter().any(|run| run.verdict != Verdict::Pass) => {
                Standing::Flaky
            }
            Verdict::Pass if run.is_set_up() => continue,
            Verdict::Pass => Standing::Passed,
        };
        summaries.push(RunSummary {
            run,
            standing,
            earlier_tries,
        });
    }
    summaries.sort_by_key(|summary| summary.standing);
    summaries
}

/// How many have each standing, for those that any has.
pub fn counts(summaries: &[RunSummary]) -> Vec<(Standing, usize)> {
    let count = |standing| {
        summaries
            .iter()
            .filter(|summary| summary.standing == standing)
            .count()
    };
    let all = Standing::ALL
        .into_iter()
        .map(|standing| (standing, count(standing)));
    all.filter(|(_, count)| *count > 0).collect()
}

/// Each defect that the run shows, once, with the first of its steps that does.
pub fn defects_of<'a>(attempt: &'a Attempt, run: &Run) -> Vec<(&'a Finding, u32)> {
    let at_step = |step: &u32| {
        let step = *step;
        attempt
            .findings_at(step)
            .map(move |finding| (finding, step))
    };
    let findings = run.steps.iter().flat_map(at_step);
    findings
        .filter(|(finding, _)| finding.is_defect())
        .collect()
}

/// What went wrong, and at which step.
pub struct Reason {
    pub text: String,
    pub step: Option<u32>,
}

/// None for a run that passed.
pub fn reason_of(attempt: &Attempt, run: &Run) -> Option<Reason> {
    // What stopped it, else the defect that is most its own.
    let main_defect = || {
        let defects = defects_of(attempt, run).into_iter();
        let (defect, step) = defects.min_by_key(|(defect, _)| {
            (defect.rule != Finding::FAILED_STEP, defect.also_at.len())
        })?;
        Some(Reason {
            text: faults::in_words(&attempt.finding_at(defect, step)),
            step: Some(step),
        })
    };
    let first_fault = || {
        attempt.steps_of(Some(run)).into_iter().find_map(|capture| {
            let text = faults::of(attempt, capture).into_iter().next()?;
            Some(Reason {
                text,
                step: Some(capture.step),
            })
        })
    };
    let at_its_end = |text: &str| Reason {
        text: text.to_owned(),
        step: run.steps.last().copied(),
    };
    // The findings of a try that was repeated give way to one note.
    let flaky_note = || {
        let mut findings = run.steps.iter().flat_map(|step| attempt.findings_at(*step));
        let note = findings.next().filter(|_| run.retried)?;
        Some(Reason {
            text: note.message.clone(),
            step: Some(note.step),
        })
    };
    if run.verdict == Verdict::Pass {
        return None;
    }
    let unknown = match run.verdict {
        Verdict::Fail => "it shows a defect that another run showed first",
        _ => "it could not be judged",
    };
    let known = run
        .obstacle
        .as_deref()
        .map(at_its_end)
        .or_else(main_defect)
        .or_else(first_fault)
        .or_else(flaky_note);
    Some(known.unwrap_or_else(|| at_its_end(unknown)))
}

impl RunSummary<'_> {
    /// Its own, or else that of its first try.
    pub fn reason(&self, attempt: &Attempt) -> Option<Reason> {
        let mut tries = [self.run]
            .into_iter()
            .chain(self.earlier_tries.iter().copied());
        let mut reason = tries.find_map(|run| reason_of(attempt, run))?;
        // It stands beside its run's name.
        if let Some(rest) = reason.text.strip_prefix(&self.run.to_string()) {
            reason.text = rest.trim_start_matches([',', ':', ' ']).to_owned();
        }
        Some(reason)
    }
}
