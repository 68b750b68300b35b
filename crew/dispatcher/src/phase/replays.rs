//! The earlier attempts of a task, and replaying them on the candidate for Hazel.

use std::path::PathBuf;

use crew_agents::ReviewFinding;
use crew_evidence::record::{self, AttemptRecord, Verdict};
use crew_evidence::{AttemptId, Result, Surface};
use crew_judge::agent::{ProductUnderTest, Replay, Replays, as_review_findings, next_attempt};

use super::PhaseRun;
use crate::git::Checkout;
use crate::pipeline::Layer;

/// How many of the latest attempts of a phase are taken again.
const MOST_ATTEMPTS: usize = 8;

pub struct EarlierAttempt {
    pub id: AttemptId,
    pub record: AttemptRecord,
}

#[derive(Default)]
pub struct Replayed {
    /// For her prompt.
    pub description: String,
    pub reproduction: Option<Replay>,
    /// The reproduction still ends in the defect that it ended in on the base.
    pub unfixed: Vec<ReviewFinding>,
}

impl EarlierAttempt {
    fn has_failed(&self) -> bool {
        let verdict = self.record.verdict.as_ref();
        verdict.is_some_and(|line| line.verdict == Verdict::Fail)
    }
}

impl PhaseRun<'_> {
    /// Those that have steps, oldest first. A record that cannot be read is reported by its own phase.
    pub(super) fn attempts_in(&self, phase: &str) -> Vec<EarlierAttempt> {
        let context = self.context.in_dir(&self.task_path(phase));
        let read = |id: AttemptId| {
            let context = context.clone().with_attempt(Some(id.clone()));
            let record = AttemptRecord::read(context.location()).ok()?;
            Some(EarlierAttempt { id, record })
        };
        let mut all = record::attempts(context.location()).unwrap_or_default();
        all.retain(|summary| summary.steps > 0);
        let latest = all.split_off(all.len().saturating_sub(MOST_ATTEMPTS));
        latest
            .into_iter()
            .filter_map(|summary| read(summary.attempt))
            .collect()
    }

    /// The attempt in which Hazel saw the bug. The investigator's steps need the source, and are not replayed.
    pub(super) fn reproduction(&self) -> Option<EarlierAttempt> {
        if self.progress.layer != Some(Layer::Artifact) {
            return None;
        }
        let attempts = self.attempts_in("reproduce");
        attempts.into_iter().rfind(EarlierAttempt::has_failed)
    }

    /// Holds the files that Hazel made for her programs in an attempt.
    pub(super) fn inputs_dir(&self, attempt: &AttemptId) -> PathBuf {
        self.task_path("inputs").join(attempt.to_string())
    }

    /// Replays a bug's reproduction, and each attempt of hers that failed.
    pub(super) fn replay_for_hazel(
        &self,
        product: &mut ProductUnderTest,
        checkout: &Checkout,
        surface: Surface,
    ) -> Result<Replayed> {
        let reproduction = self.reproduction();
        let mut failed = self.attempts_in("qa");
        failed.retain(EarlierAttempt::has_failed);
        if reproduction.is_none() && failed.is_empty() {
            return Ok(Replayed::default());
        }
        let context = next_attempt(self.context, &self.task_path("replays"), "replay-")?;
        let mut replays = Replays::new(context);
        let mut replay = |attempt: &EarlierAttempt| {
            // What a replay leaves in its folder and its home must not meet her.
            let (fresh, _sandbox) =
                self.hazels_terminals(checkout, &self.progress.candidate, surface, &[])?;
            let hers = std::mem::replace(&mut product.terminals, fresh);
            let replay = replays.replay(&attempt.record, &self.inputs_dir(&attempt.id), product);
            product.terminals = hers;
            replay
        };
        let mut replayed = Replayed::default();
        if let Some(attempt) = &reproduction {
            let replay = replay(attempt)?;
            replayed.description += &format!(
                "The bug's reproduction. A PASS must cite one of these, or take the same steps:\n{}",
                replay.description
            );
            replayed.unfixed =
                as_review_findings(&replay.unchanged_defects, &self.task_path("replays"));
            for finding in &mut replayed.unfixed {
                finding
                    .text
                    .insert_str(0, "The bug's reproduction ends as it did before the fix: ");
            }
            replayed.reproduction = Some(replay);
        }
        for attempt in &failed {
            let description = replay(attempt)?.description;
            replayed.description +=
                &format!("Attempt {}, which failed:\n{description}", attempt.id);
        }
        Ok(replayed)
    }
}
