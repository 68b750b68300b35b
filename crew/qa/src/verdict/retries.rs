//! `--retries`: a run that passes at a later try is flaky, and its earlier tries fail nothing. Pure.

use crew_evidence::Severity;
use crew_evidence::record::{Run, Verdict};

use super::Criteria;
use crate::checks::FLAKY;
use crate::finding::{FindingKey, KeyedFinding};
use crate::run_result::{Ending, RunResult};

/// Puts one note in place of the findings of such tries. `runs` has each result's run, with its verdict.
pub fn note_flaky_runs(
    results: &[RunResult],
    runs: &[Run],
    findings: &mut Vec<KeyedFinding>,
    criteria: &Criteria,
) {
    for (index, (result, run)) in results.iter().zip(runs).enumerate() {
        if !run.retried || run.baseline || run.verdict == Verdict::Pass {
            continue;
        }
        let is_the_last_try = |(later, _): &(&RunResult, &Run)| {
            later.place == result.place
                && later.run.sign_in == run.sign_in
                && !later.run.baseline
                && !later.run.retried
        };
        let last_try = results.iter().zip(runs).skip(index).find(is_the_last_try);
        // A sign-in is tried again only until it works, and its last try answers for its own findings.
        let has_passed = |(last, run): (&RunResult, &Run)| {
            run.verdict == Verdict::Pass || (run.sign_in && last.ending == Ending::Finished)
        };
        if !last_try.is_some_and(has_passed) {
            continue;
        }
        let own: Vec<KeyedFinding> = findings
            .extract_if(.., |found| run.steps.contains(&found.finding.step))
            .collect();
        if !criteria.ignore.iter().any(|rule| rule == FLAKY) {
            findings.push(note(result, &own, criteria));
        }
    }
}

fn note(result: &RunResult, findings: &[KeyedFinding], criteria: &Criteria) -> KeyedFinding {
    let run = &result.run;
    let last_step = run.steps.last().copied().unwrap_or(0);
    let defect = findings
        .iter()
        .map(|found| &found.finding)
        .find(|finding| finding.is_defect());
    let (step, why) = match (&result.ending, defect) {
        (Ending::FailedStep { failure, .. } | Ending::NotPossible(failure), _) => {
            (last_step, failure.error.clone())
        }
        (_, Some(defect)) => (defect.step, format!("{}: {}", defect.rule, defect.message)),
        (_, None) => (last_step, String::new()),
    };
    let severity = if criteria.fail_on.iter().any(|rule| rule == FLAKY) {
        Severity::Defect
    } else {
        Severity::Note
    };
    let message = format!("{run} passed only when it was tried again. At first: {why}");
    KeyedFinding {
        key: FindingKey::new(&format!("{FLAKY} {run}")),
        ..KeyedFinding::new(FLAKY, severity, step, &message)
    }
}
