//! Finds the step on the baseline that a step is compared with. Pure.

use crew_evidence::record::{AttemptRecord, Capture, Run};

use crate::attempt::Attempt;
use crate::filmstrip::page;
use crate::outcome::viewport;

/// From the attempt's own baseline runs, else from the attempt `elsewhere`.
/// Also returns the record that holds it.
pub fn same_step<'a>(
    attempt: &'a Attempt,
    elsewhere: Option<&'a AttemptRecord>,
    capture: &Capture,
) -> Option<(&'a AttemptRecord, &'a Capture)> {
    if let Some(old) = in_the_next_run(attempt, capture) {
        return Some((&attempt.record, old));
    }
    let record = elsewhere?;
    let old = record.captures.iter().find(|old| {
        old.action == capture.action
            && page(old) == page(capture)
            && viewport(old) == viewport(capture)
    })?;
    Some((record, old))
}

/// A baseline's run follows the one that it repeats.
pub fn run_after<'a>(attempt: &'a Attempt, run: &Run) -> Option<&'a Run> {
    let next = attempt.run_of(run.steps.last()? + 1)?;
    (next.baseline && !run.baseline && next.sign_in == run.sign_in).then_some(next)
}

/// The two go step for step.
fn in_the_next_run<'a>(attempt: &'a Attempt, capture: &Capture) -> Option<&'a Capture> {
    let run = attempt.run_of(capture.step)?;
    let baseline = run_after(attempt, run)?;
    let nth = run.steps.binary_search(&capture.step).ok()?;
    let old = attempt.record.step(*baseline.steps.get(nth)?).ok()?;
    let is_same =
        old.action == capture.action && (old.action != "open" || page(old) == page(capture));
    is_same.then_some(old)
}
