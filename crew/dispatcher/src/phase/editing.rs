//! Build and docs: the two phases that write.

use crew_agents::{Answer, Globs, Role, prompt, terse};
use crew_evidence::Result;
use crew_evidence::text::clipped;

use super::commands::Gate;
use super::{PhaseResult, PhaseRun};
use crate::git::{Checkout, SUBMODULE_LIST};
use crate::pipeline::{Outcome, ParkCode, PhaseError, Snapshot, listed};

impl PhaseRun<'_> {
    /// A retry begins from the round's last snapshot, whatever the try before it left.
    fn checkout_to_edit(&self) -> PhaseResult<Checkout> {
        let checkout = self.checkout("edit");
        let progress = self.progress;
        match self.prepare(&checkout, &progress.candidate)? {
            // Once the tree is Wren's, a set-up that fails is hers to fix.
            Some(failure) if progress.candidate == progress.base => Err(PhaseError::Parked(
                ParkCode::BaselineUnavailable
                    .because(format!("the base cannot be set up: {}", failure.text)),
            )),
            _ => Ok(checkout),
        }
    }

    pub(super) fn build(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let project = self.input.task.project;
        let checkout = self.checkout_to_edit()?;
        let gates = progress
            .card
            .iter()
            .flat_map(|card| Gate::all(project, card))
            .map(|gate| format!("{}: {}", gate.name, gate.command));
        let mut prompt = self
            .prompt(Role::Wren)?
            .quoting("The card", self.card_json())
            .passing_on("Mara's spec", progress.spec.as_ref())
            .quoting(
                "The bug, reproduced",
                progress.reproduction.as_deref().unwrap_or_default(),
            )
            .section("The baseline", progress.baseline.join("\n"))
            .quoting(
                "The gates that will be run",
                project
                    .build
                    .iter()
                    .map(|build| format!("build: {build}"))
                    .chain(gates)
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        for file in progress.card.iter().flat_map(|card| &card.rules) {
            prompt = prompt.quoting(
                &format!("The rules in {file}"),
                self.git
                    .content(&progress.base, file)
                    .unwrap_or("There is no such file.".to_owned()),
            );
        }
        let prompt = prompt
            .quoting(
                "What blocks your last round, whose work is in your checkout",
                progress
                    .history()
                    .last()
                    .map(|round| listed(&round.findings))
                    .unwrap_or_default(),
            )
            .quoting("What you said was not done", &progress.not_done)
            .asking_for(&[prompt::NOT_DONE]);
        let allowed = Globs::of(progress.card.as_ref().map_or(&[][..], |card| &card.files));
        let answer = self.ask_to_edit(Role::Wren, prompt, &checkout, &allowed)?;
        self.edited(&checkout, terse(answer.markers().all("not_done")))
    }

    pub(super) fn docs(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let checkout = self.checkout_to_edit()?;
        let prompt = self
            .prompt(Role::Tate)?
            .passing_on("Mara's spec", progress.spec.as_ref())
            .quoting(
                "What blocked the last round",
                progress
                    .history()
                    .last()
                    .map(|round| listed(&round.findings))
                    .unwrap_or_default(),
            )
            .quoting(
                "The change",
                self.git.diff(&progress.base, &progress.candidate)?,
            )
            .asking_for(&[]);
        self.ask_to_edit(Role::Tate, prompt, &checkout, &Globs::public_docs())?;
        self.edited(&checkout, String::new())
    }

    fn ask_to_edit(
        &mut self,
        role: Role,
        prompt: String,
        checkout: &Checkout,
        allowed: &Globs,
    ) -> PhaseResult<Answer> {
        let before = self.set_up_files(checkout);
        let answer = self.ask(role, prompt, checkout)?;
        self.take_edits_to_set_up_files(checkout, &before, allowed)?;
        Ok(answer)
    }

    /// The crew runs no such filter, so a file that one should have encrypted would be pushed as plain text.
    pub(super) fn refuse_filtered_files(&self, from: &Snapshot, to: &Snapshot) -> PhaseResult<()> {
        let filtered = self.git.filtered_files(from, to, &self.slot.folder)?;
        if filtered.is_empty() {
            return Ok(());
        }
        let listed: String = filtered
            .iter()
            .map(|found| format!("\n- {} (filter={})", found.file, found.filter))
            .collect();
        let reason = format!(
            "the repo stores these files through a git filter, which the crew does not run:{listed}"
        );
        Err(PhaseError::Parked(ParkCode::FilteredFile.because(reason)))
    }

    /// Every snapshot is one commit on the base, ready to land.
    pub(super) fn commit_on(&self, tree: &str, base: &Snapshot) -> Result<Snapshot> {
        let text = self.mask(self.task.request.text.trim());
        let subject = clipped(text.lines().next().unwrap_or_default(), 72);
        let body = if subject == text {
            String::new()
        } else {
            format!("{}\n\n", clipped(&text, 20_000))
        };
        self.git.commit(
            tree,
            &[&base.commit],
            &format!("{subject}\n\n{body}Crew-Task: {}", self.task.id),
        )
    }

    fn edited(&self, checkout: &Checkout, not_done: String) -> PhaseResult {
        let tree = checkout.tree()?;
        let before = &self.progress.candidate;
        let base = &self.progress.base;
        let snapshot = if tree == before.tree {
            before.clone()
        } else {
            self.commit_on(&tree, base)?
        };
        if snapshot != *before {
            self.refuse_filtered_files(base, &snapshot)?;
        }
        let touched = self.git.change(before, &snapshot)?;
        let mut submodules = checkout.edited_submodules()?;
        submodules.extend(touched.files.get(SUBMODULE_LIST).cloned());
        if !submodules.is_empty() {
            let reason = format!(
                "the crew cannot change a submodule, and {} was edited",
                submodules.join(" and ")
            );
            return Err(PhaseError::Parked(ParkCode::ScopeViolation.because(reason)));
        }
        if let Some(folder) = touched
            .files
            .iter()
            .find(|path| checkout.root.join(path).join(".git").exists())
        {
            return Err(PhaseError::Failed(format!(
                "{folder} was made a git repo of its own, so its files would be lost"
            )));
        }
        let change = if before == base {
            touched.clone()
        } else {
            self.git.change(base, &snapshot)?
        };
        Ok(Outcome::Edited {
            snapshot,
            touched,
            change,
            not_done,
        })
    }
}
