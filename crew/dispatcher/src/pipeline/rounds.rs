//! One round of build, gates, review and QA: its scope, and when it ends, stalls or runs out. Pure.

use crew_agents::{Globs, ReviewFinding};
use crew_evidence::text::counted;

use super::{Change, NextPhase, Park, ParkCode, Phase, Progress, TaskInfo, listed};
use crate::card::{Grade, Round};

impl Progress {
    pub(super) fn refuse_out_of_scope(&self, touched: &Change) -> Result<(), Park> {
        let (who, scope, allowed) = match (self.phase, &self.card) {
            (Phase::Build, Some(card)) => (
                "Wren",
                format!("the card's files ({})", card.files.join(", ")),
                Globs::of(&card.files),
            ),
            _ => ("Tate", "the public docs".to_owned(), Globs::public_docs()),
        };
        let outside: Vec<&str> = touched
            .files
            .iter()
            .filter(|file| !allowed.cover(file) && !self.conflicts.contains(file))
            .map(String::as_str)
            .collect();
        match outside.len() {
            0 => Ok(()),
            count => Err(ParkCode::ScopeViolation.because(format!(
                "{who} wrote {} outside {scope}: {}",
                counted(count, "file"),
                outside[..count.min(20)].join(", ")
            ))),
        }
    }

    /// The round's editing is over.
    pub(super) fn submit(&mut self, task: TaskInfo) -> NextPhase {
        self.phase = Phase::Build;
        if self.candidate.tree == self.base.tree {
            let explanation = if self.not_done.is_empty() {
                String::new()
            } else {
                format!(". Wren says: {}", self.not_done)
            };
            return Err(
                ParkCode::NoChange.because(format!("the round changed nothing{explanation}"))
            );
        }
        if let Some(earlier) = self
            .history()
            .iter()
            .skip(self.rounds_off_budget)
            .find(|round| round.diff_hash == self.candidate.tree)
        {
            let park = ParkCode::StallSameDiff.because(format!(
                "Wren produced the same tree as in round {}, which failed on {}",
                earlier.round,
                earlier.blocking.join(", ")
            ));
            self.stalls += 1;
            return Err(park);
        }
        let release = Globs::of(&task.project.release_glob);
        if let Some(card) = &mut self.card
            && self.change.files.iter().any(|file| release.cover(file))
        {
            card.grade = Grade::Release;
        }
        Ok(Phase::Gates)
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocking)
    }

    pub(super) fn after_review(
        &mut self,
        findings: Vec<ReviewFinding>,
        task: TaskInfo,
    ) -> NextPhase {
        self.findings.retain(|known| {
            !findings
                .iter()
                .any(|finding| finding.id == known.id && !known.blocking)
        });
        self.findings.extend(findings);
        let before = self
            .reviewed
            .replace((self.candidate.clone(), self.change.files.clone()));
        self.needs_second_look = !self.is_blocked()
            && before.is_some_and(|(_, files)| !self.change.files.is_subset(&files));
        if self.needs_second_look {
            Ok(Phase::Review)
        } else if !self.is_blocked() && self.needs_qa(task) {
            Ok(Phase::Qa)
        } else {
            self.close_round(task)
        }
    }

    /// Adds the round to the history, and returns the ids that block.
    pub(super) fn record_round(&mut self) -> Vec<String> {
        let findings = std::mem::take(&mut self.findings);
        let blocking: Vec<String> = findings
            .iter()
            .filter(|finding| finding.blocking)
            .map(|finding| finding.id.clone())
            .collect();
        if let Some(card) = &mut self.card {
            let verdict = if blocking.is_empty() {
                "PASS"
            } else {
                "NEEDS_WORK"
            }
            .to_owned();
            card.history.push(Round {
                round: card.round,
                verdict,
                blocking: blocking.clone(),
                findings,
                diff_hash: self.candidate.tree.clone(),
            });
            if !blocking.is_empty() {
                card.round += 1;
            }
        }
        blocking
    }

    pub(super) fn close_round(&mut self, task: TaskInfo) -> NextPhase {
        let before = self
            .history()
            .iter()
            .skip(self.rounds_off_budget)
            .next_back()
            .map_or(Vec::new(), |round| round.blocking.clone());
        let blocking = self.record_round();
        if blocking.is_empty() {
            let needs_security = self.needs_security() && task.request.moved_to.is_none();
            return Ok(if needs_security {
                Phase::Security
            } else {
                self.phase_before_merge(task)
            });
        }
        self.phase = Phase::Build;
        self.pass = None;
        let findings = self
            .history()
            .last()
            .map_or(String::new(), |round| listed(&round.findings));
        let failed = self
            .history()
            .iter()
            .skip(self.rounds_off_budget)
            .filter(|round| !round.blocking.is_empty())
            .count();
        if let Some(id) = blocking.iter().find(|id| before.contains(id)) {
            self.stalls += 1;
            Err(ParkCode::StallSameFinding
                .because(format!("{id} blocked two rounds in a row.\n{findings}")))
        } else if self
            .card
            .as_ref()
            .is_none_or(|card| failed > card.max_rounds as usize)
        {
            Err(ParkCode::ReworkBudgetExhausted.because(format!(
                "it is still blocked after {}.\n{findings}",
                counted(failed - 1, "fix round")
            )))
        } else {
            Ok(Phase::Build)
        }
    }

    fn needs_security(&self) -> bool {
        let Change {
            files,
            added,
            removed,
            has_binary,
        } = &self.change;
        let is_css = files
            .iter()
            .all(|file| file.to_lowercase().ends_with(".css"));
        let is_one_line = files.len() == 1 && *added.max(removed) <= 1 && !has_binary;
        self.grade() == Grade::Release || !(is_css || is_one_line)
    }

    pub(super) fn after_security(
        &mut self,
        findings: Vec<ReviewFinding>,
        task: TaskInfo,
    ) -> NextPhase {
        if findings.is_empty() {
            return Ok(self.phase_before_merge(task));
        }
        self.findings = findings;
        Err(ParkCode::SecurityFindings
            .because(format!("security found:\n{}", listed(&self.findings))))
    }
}
