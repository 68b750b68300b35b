//! What a person's resume does to a parked task. Pure.

use crew_agents::{Globs, ReviewFinding};

use super::{Park, ParkCode, Phase, Progress, Rebased, Spent, TaskInfo};
use crate::card::Card;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResumeMode {
    /// Re-enter the parked phase.
    Retry,
    /// Hand the reason to Wren, as a new round.
    Rework,
    /// Land it in spite of security's findings.
    Accept,
}

/// The error says why that mode does not apply.
pub fn resume(
    mut progress: Progress,
    mode: ResumeMode,
    card: Option<Card>,
    task: TaskInfo,
) -> Result<Progress, &'static str> {
    let Some(Park { code, reason }) = progress.park.take() else {
        return Ok(progress);
    };
    if (mode == ResumeMode::Rework || card.is_some())
        && (progress.phase > Phase::Merge || task.request.moved_to.is_some())
    {
        return Err("this task has no more building to do, so --rework and --card do not apply");
    }
    if code == ParkCode::EvidenceTampered {
        progress.pass = None;
        progress.sets_record_aside = true;
    }
    if let Some(card) = card {
        progress.take_card(card, task)?;
    }
    match (mode, code) {
        (ResumeMode::Accept, ParkCode::SecurityFindings) if progress.phase == Phase::Security => {
            progress.findings = Vec::new();
            progress.phase = Phase::Merge;
        }
        (ResumeMode::Accept, _) => {
            return Err(
                "--accept is only for a task that is parked as security-findings, with its card unchanged",
            );
        }
        (ResumeMode::Rework, _) if progress.phase < Phase::Build => {
            return Err("--rework is for a task that has been built");
        }
        (ResumeMode::Rework, _) if progress.phase > Phase::Docs => {
            if !progress.is_blocked() {
                progress
                    .findings
                    .push(ReviewFinding::blocking(code.to_string(), reason));
            }
            progress.record_round();
            if let Some(Rebased {
                base,
                candidate,
                conflicts,
            }) = progress.rebased.take()
            {
                progress.base = base;
                progress.candidate = candidate;
                progress.reviewed = None;
                progress.conflicts = conflicts;
            }
            progress.phase = Phase::Build;
            progress.pass = None;
            progress.landing = None;
            progress.rounds_off_budget = progress.history().len();
        }
        (
            _,
            ParkCode::StallSameDiff | ParkCode::StallSameFinding | ParkCode::ReworkBudgetExhausted,
        ) => {
            progress.rounds_off_budget = progress.history().len();
        }
        (_, ParkCode::SpendExhausted) => progress.spent = Spent::default(),
        (_, ParkCode::BaselineUnavailable)
            if progress.candidate == progress.base && progress.phase != Phase::Triage =>
        {
            progress.phase = Phase::Capture;
            progress.renews_base = true;
            progress.captured = 0;
            progress.baseline = Vec::new();
        }
        (_, ParkCode::ScopeViolation | ParkCode::FilteredFile | ParkCode::NoChange) => {
            progress.last_failure = Some(reason)
        }
        _ => {}
    }
    progress.rebased = None;
    if progress.phase == Phase::Security {
        progress.findings.clear();
    }
    if matches!(progress.phase, Phase::Merge | Phase::Publish) && progress.landing.is_none() {
        progress.phase = progress.phase_before_merge(task);
    }
    Ok(progress)
}

impl Progress {
    /// A person's card replaces the old one, but cannot lower what the work so far calls for.
    fn take_card(&mut self, card: Card, task: TaskInfo) -> Result<(), &'static str> {
        let allowed = Globs::of(&card.files);
        let docs = Globs::public_docs();
        if !self
            .change
            .files
            .iter()
            .all(|file| allowed.cover(file) || docs.cover(file) || self.conflicts.contains(file))
        {
            return Err("that card leaves out a file that the task has changed already");
        }
        let old = self.card.take().unwrap_or_else(|| card.clone());
        let grade = card.grade.max(old.grade);
        let hardware = card.hardware || task.request.hardware;
        self.card = Some(Card {
            id: task.id.into(),
            round: old.round,
            history: old.history,
            grade,
            hardware,
            ..card
        });
        self.phase = if self.phase == Phase::Map {
            Phase::Capture
        } else {
            self.phase.min(Phase::Gates)
        };
        Ok(())
    }
}
