//! Why a step failed, if it did. Only this is shown in red. Pure.

use crew_evidence::Finding;
use crew_evidence::record::{Capture, Mark, Tool};
use serde::Deserialize;
use term_act::{FailedCommand, TerminalReply};

use crate::attempt::Attempt;
use crate::outcome::StepOutcome;

/// Each in a sentence. There are none for a step that went well.
pub fn of(attempt: &Attempt, capture: &Capture) -> Vec<String> {
    let defects = attempt
        .findings_at(capture.step)
        .filter(|finding| finding.is_defect());
    let mut faults: Vec<String> = defects
        .map(|defect| in_words(&attempt.finding_at(defect, capture.step)))
        .collect();
    let outcome = StepOutcome::of(capture);
    // A judge's finding may give the error already, with the journey's line.
    let is_told = |error: &str, faults: &[String]| faults.iter().any(|fault| fault.contains(error));
    if let Some(failure) = &capture.failure
        && !is_told(&failure.error, &faults)
    {
        faults.push(failure.error.clone());
    }
    for FailedCommand { line, error } in &outcome.failures {
        faults.push(if is_told(error, &faults) {
            format!("The command was {line}")
        } else {
            format!("{line}: {error}")
        });
    }
    if attempt.judgement().is_none() {
        faults.extend(crashes(capture, &outcome));
        faults.extend(failed_points(attempt, capture.step));
    }
    faults
}

pub fn in_words(defect: &Finding) -> String {
    match defect.rule.as_str() {
        Finding::FAILED_STEP => defect.message.clone(),
        rule => format!("{rule}: {}", defect.message),
    }
}

/// Where no judge has weighed them.
fn crashes(capture: &Capture, outcome: &StepOutcome) -> Vec<String> {
    if capture.tool == Tool::TermAct {
        let reply = TerminalReply::deserialize(&capture.outcome).unwrap_or_default();
        let by_a_signal = reply
            .crash()
            .map(|signal| format!("was ended by signal {signal}"));
        let has_failed = reply.exit_code.is_some_and(|code| code != 0);
        let crash = by_a_signal.or(reply.sign_of_a_crash().filter(|_| has_failed));
        return Vec::from_iter(crash.map(|crash| format!("crash: the program {crash}")));
    }
    // The verb `console` lists what earlier steps have thrown.
    let thrown = outcome
        .console
        .iter()
        .filter(|entry| entry.is_exception() && capture.action != "console");
    thrown.map(ToString::to_string).collect()
}

fn failed_points(attempt: &Attempt, step: u32) -> impl Iterator<Item = String> {
    attempt
        .points()
        .iter()
        .filter(move |point| point.mark == Mark::Fail && point.steps.contains(&step))
        .map(|point| format!("{}: {}", point.id, point.text))
}
