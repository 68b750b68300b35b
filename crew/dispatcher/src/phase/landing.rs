//! Merge: one push from the crew's own clone.
//! Whether it has happened is shown by ancestry, so it never happens twice.

use std::fs;

use crew_evidence::IoContext;
use crew_evidence::record::VerdictLine;

use super::{PhaseResult, PhaseRun, summary};
use crate::pipeline::{
    Landing, Outcome, ParkCode, PhaseError, Progress, Rebased, Snapshot, listed,
};
use crate::project::Land;

/// Pushes that may lose a race, within one try.
const MOST_RACES: usize = 10;

pub(super) fn refused(failure: &crew_evidence::Failure) -> PhaseError {
    PhaseError::Parked(ParkCode::PushRefused.because(&failure.error))
}

impl PhaseRun<'_> {
    pub(super) fn land(&mut self) -> PhaseResult {
        let outcome = match self.task.project.land {
            Land::Merge => self.merge()?,
            Land::Branch => self.push_a_branch()?,
        };
        if let Outcome::Landed(landing) = &outcome {
            self.report_landing(landing)?;
        }
        Ok(outcome)
    }

    /// QA's verdict, where one is needed. Nothing lands without it.
    pub(super) fn verdict(&self) -> PhaseResult<Option<VerdictLine>> {
        let tampered = |why: String| PhaseError::Parked(ParkCode::EvidenceTampered.because(why));
        match self.progress.standing_pass() {
            Some(pass) => super::judging::confirm_pass(pass, self.context)
                .map(Some)
                .map_err(tampered),
            None if self.progress.needs_qa(self.task) => {
                Err(tampered("the candidate has no PASS".to_owned()))
            }
            None => Ok(None),
        }
    }

    /// Records the intent, which also shows that the lease is still held.
    fn record_intent(&self, branch: String, merged: &Snapshot) -> PhaseResult<Landing> {
        self.verdict()?;
        let landing = Landing {
            branch,
            commit: merged.commit.clone(),
            candidate_tree: self.progress.candidate.tree.clone(),
            merged_tree: merged.tree.clone(),
        };
        self.save_progress(&Progress {
            landing: Some(landing.clone()),
            ..self.progress.clone()
        })?;
        Ok(landing)
    }

    fn push_a_branch(&self) -> PhaseResult {
        let landing =
            self.record_intent(Landing::own_branch(self.task.id), &self.progress.candidate)?;
        self.git
            .push(&format!("{}:refs/heads/{}", landing.commit, landing.branch))
            .map_err(|failure| refused(&failure))?;
        Ok(Outcome::Landed(landing))
    }

    fn merge(&mut self) -> PhaseResult {
        let Progress {
            base, candidate, ..
        } = self.input.progress;
        let project = self.input.task.project;
        let mut tip = self.tip()?;
        let mut intended = self.progress.landing.clone();
        for _ in 0..MOST_RACES {
            if tip != *base && self.git.is_ancestor(&candidate.commit, &tip.commit) {
                let intended =
                    intended.filter(|landing| self.git.is_ancestor(&landing.commit, &tip.commit));
                let by_another = Landing {
                    branch: project.branch.clone(),
                    commit: tip.commit,
                    candidate_tree: candidate.tree.clone(),
                    merged_tree: tip.tree,
                };
                return Ok(Outcome::Landed(intended.unwrap_or(by_another)));
            }
            let merged = match self.merge_onto(&tip)? {
                Ok(merged) => merged,
                Err(conflict) => return Ok(conflict),
            };
            // The branch may have gained a filter since the task began.
            if tip != *base {
                self.refuse_filtered_files(&tip, &merged)?;
            }
            let landing = self.record_intent(project.branch.clone(), &merged)?;
            let Err(failure) =
                self.git
                    .advance(&project.branch, &merged, project.local_repo(), self.task.id)
            else {
                return Ok(Outcome::Landed(landing));
            };
            let new_tip = self.tip()?;
            if new_tip == tip {
                return Err(refused(&failure));
            }
            tip = new_tip;
            intended = Some(landing);
        }
        Err(PhaseError::Failed(format!(
            "{} kept moving",
            project.branch
        )))
    }

    /// The commit that would be the branch's new tip, or else the conflict.
    fn merge_onto(&mut self, tip: &Snapshot) -> PhaseResult<Result<Snapshot, Outcome>> {
        let Progress {
            base, candidate, ..
        } = self.input.progress;
        let branch = &self.input.task.project.branch;
        if tip == base {
            return Ok(Ok(candidate.clone()));
        } else if !self.git.is_ancestor(&base.commit, &tip.commit) {
            // A merge would bring back the commits that were taken away.
            let reason = format!(
                "{branch} does not hold the task's base, {}. A rework begins again from its tip; the work so far is commit {}",
                base.commit, candidate.commit
            );
            let rebased = Rebased {
                base: tip.clone(),
                candidate: tip.clone(),
                conflicts: Vec::new(),
            };
            return Ok(Err(Outcome::Conflicted { reason, rebased }));
        }
        let merged = self.git.merge(tip, candidate)?;
        let reason = if merged.conflicts.is_empty() {
            let commit = self.git.commit(
                &merged.tree,
                &[&tip.commit, &candidate.commit],
                &format!("Merge task {} into {branch}", self.task.id),
            )?;
            match &self.run_gates(&commit, tip)?[..] {
                [] => return Ok(Ok(commit)),
                failure => format!(
                    "{branch} has moved, and on top of it these gates fail:\n{}",
                    listed(failure)
                ),
            }
        } else {
            format!(
                "{branch} has moved, and both sides changed {}. A rework begins with conflict markers there",
                merged.conflicts.join(", ")
            )
        };
        let rebased = Rebased {
            base: tip.clone(),
            candidate: self.commit_on(&merged.tree, tip)?,
            conflicts: merged.conflicts,
        };
        Ok(Err(Outcome::Conflicted { reason, rebased }))
    }

    /// Writes the report and runs `--on-land`.
    /// The change has landed, so a failure here is only reported.
    fn report_landing(&mut self, landing: &Landing) -> PhaseResult<()> {
        let report = self.task_path("report.md");
        let text = summary::markdown(
            self.task,
            self.progress,
            landing,
            self.verdict().ok().flatten().as_ref(),
            &self.crew.notes(self.task.id)?,
        );
        fs::create_dir_all(self.task_path(""))
            .and_then(|()| crew_evidence::files::replace(&report, self.mask(&text)))
            .or_cannot("write", &report)?;
        self.run_on_land(landing, &report)
    }
}
