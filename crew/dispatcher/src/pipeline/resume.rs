//! What a person's resume does to a parked task. Pure.

use super::{Park, ParkCode, Phase, Progress, Spent, Terms};
use crate::card::{Card, Finding};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Re-enter the parked phase.
    Retry,
    /// Hand the reason to Wren, as a new round.
    Rework,
    /// Land it in spite of security's findings.
    Accept,
}

/// The error says why that way is not open.
pub fn resume(mut progress: Progress, way: Way, card: Option<Card>, terms: Terms) -> Result<Progress, &'static str> {
    let Some(Park { code, reason }) = progress.park.take() else { return Ok(progress) };
    if code == ParkCode::EvidenceTampered {
        (progress.pass, progress.sets_record_aside) = (None, true);
    }
    if let Some(card) = card {
        let old = progress.card.take().unwrap_or_else(|| card.clone());
        progress.card = Some(Card { id: terms.task.into(), round: old.round, history: old.history, ..card });
        if progress.phase > Phase::Build || progress.phase == Phase::Map {
            progress.phase =
                if progress.phase == Phase::Map { Phase::Capture } else { progress.phase.min(Phase::Gates) };
        }
    }
    match (way, code) {
        (Way::Accept, ParkCode::SecurityFindings) if progress.phase == Phase::Security => {
            (progress.findings, progress.phase) = (Vec::new(), Phase::Merge);
        }
        (Way::Accept, _) => {
            return Err("--accept is only for a task that is parked as security-findings, with its card unchanged");
        }
        (Way::Rework, _) if progress.phase < Phase::Build => return Err("--rework is for a task that has been built"),
        (Way::Rework, _) if progress.phase > Phase::Docs => {
            if !progress.is_blocked() {
                progress.findings.push(Finding::blocking(code.to_string(), reason));
            }
            progress.record_round();
            if let Some((base, candidate)) = progress.rebased.take() {
                (progress.base, progress.candidate, progress.reviewed) = (base, candidate, None);
            }
            (progress.phase, progress.pass, progress.landing) = (Phase::Build, None, None);
            progress.forgiven = progress.history().len();
        }
        (_, ParkCode::StallSameDiff | ParkCode::StallSameFinding | ParkCode::ReworkBudgetExhausted) => {
            progress.forgiven = progress.history().len();
        }
        (_, ParkCode::SpendExhausted) => progress.spent = Spent::default(),
        (_, ParkCode::BaselineUnavailable) if progress.candidate == progress.base => {
            (progress.phase, progress.renews_base, progress.captured, progress.baseline) =
                (Phase::Capture, true, 0, Vec::new());
        }
        (_, ParkCode::ScopeViolation | ParkCode::NoChange) => progress.setback = Some(reason),
        _ => {}
    }
    progress.rebased = None;
    if progress.phase == Phase::Security {
        progress.findings.clear();
    }
    if progress.phase == Phase::Merge && progress.landing.is_none() {
        progress.phase = progress.towards_merging(terms);
    }
    Ok(progress)
}
