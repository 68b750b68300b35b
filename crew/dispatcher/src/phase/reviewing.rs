//! Review and security: reading the diff, and never its author's reasons.

use crew_agents::{ReviewFinding, Role, prompt};

use super::{PhaseResult, PhaseRun, bad_reply};
use crate::json::to_store;
use crate::pipeline::{Outcome, listed};

impl PhaseRun<'_> {
    pub(super) fn review(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let since = progress
            .reviewed
            .as_ref()
            .map(|(seen, _)| seen)
            .filter(|seen| seen.tree != progress.candidate.tree && !progress.needs_second_look);
        let title = match since {
            Some(_) => "What this round changed",
            None if progress.needs_second_look => {
                "The whole change once more, as the last fix touched new files"
            }
            None => "The change",
        };
        let earlier = progress
            .history()
            .iter()
            .flat_map(|round| &round.findings)
            .map(to_store);
        let prompt = self
            .prompt(Role::Cass)?
            .quoting("The card", self.card_json())
            .passing_on("Mara's spec", progress.spec.as_ref())
            .quoting(
                "The findings of earlier rounds",
                earlier.collect::<Vec<_>>().join("\n"),
            )
            .quoting(
                "Gates that failed, which you need not report",
                listed(&progress.findings),
            )
            .quoting(
                title,
                self.git
                    .diff(since.unwrap_or(&progress.base), &progress.candidate)?,
            )
            .asking_for(&prompt::REVIEW);
        let answer = self.ask_in_copy(Role::Cass, prompt, &progress.candidate)?;
        answer
            .markers()
            .findings()
            .map(Outcome::Examined)
            .map_err(bad_reply(Role::Cass))
    }

    pub(super) fn security(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let prompt = self
            .prompt(Role::Security)?
            .quoting("The card", self.card_json())
            .quoting(
                "The change",
                self.git.diff(&progress.base, &progress.candidate)?,
            );
        let answer = self.ask_in_copy(
            Role::Security,
            prompt.asking_for(&prompt::REVIEW),
            &progress.candidate,
        )?;
        let markers = answer.markers();
        let objects = markers
            .all("VERDICT")
            .any(|verdict| !verdict.to_uppercase().starts_with("PASS"));
        let (stopping, minor): (Vec<_>, Vec<_>) = markers
            .findings()
            .map_err(bad_reply(Role::Security))?
            .into_iter()
            .partition(|finding| finding.blocking || objects);
        for finding in minor {
            self.note(format!(
                "security, not blocking: {}: {}",
                finding.id, finding.text
            ));
        }
        Ok(Outcome::Examined(
            stopping
                .into_iter()
                .map(|finding| ReviewFinding {
                    blocking: true,
                    ..finding
                })
                .collect(),
        ))
    }
}
