//! Makes a checkout ready for work: the tree, the project's untracked files, and its set-up.

use std::fs;
use std::path::Path;

use crew_agents::SandboxKind;
use crew_evidence::record::sha256;
use crew_evidence::{IoContext, Result};

use super::PhaseRun;
use super::commands::{CommandFailure, Gate};
use crate::git::Checkout;
use crate::pipeline::Snapshot;

impl PhaseRun<'_> {
    pub(super) fn prepare(&self, checkout: &Checkout, tree: &Snapshot) -> Result<CommandFailure> {
        self.check_out(checkout, tree)?;
        let Some(setup) = &self.task.project.setup else {
            return Ok(None);
        };
        let _span = tracing::debug_span!("set_up").entered();
        let wanted = sha256(format!("{setup}\n{}", checkout.lockfiles()?).as_bytes());
        if checkout.set_up_done().is_some_and(|done| done == wanted) {
            return Ok(None);
        }
        checkout.forget_set_up();
        let failure = if self.sandbox_in(checkout)?.lacks_registry_sign_ins() {
            self.set_up_from_private_registries(setup, checkout, tree)?
        } else {
            self.set_up(setup, checkout, SandboxKind::Builder)?
        };
        if failure.is_none() {
            checkout.note_set_up(&wanted)?;
        }
        checkout.reset(tree)?;
        Ok(failure)
    }

    /// Set-up runs code from the tree, so it gets the registries' sign-ins only on the commit below the task's own.
    /// What it installs there, and leaves in the caches, then serves the task's tree.
    fn set_up_from_private_registries(
        &self,
        setup: &str,
        checkout: &Checkout,
        tree: &Snapshot,
    ) -> Result<CommandFailure> {
        let base = &self.progress.base;
        let is_agents_work =
            tree != base && !base.commit.is_empty() && self.task.request.moved_to.is_none();
        let trusted = if is_agents_work {
            self.git.snapshot_at(&format!("{}^", tree.commit))?
        } else {
            tree.clone()
        };
        // A role may have left files there that git ignores.
        checkout.remove()?;
        self.check_out(checkout, &trusted)?;
        let failure = self.set_up(setup, checkout, SandboxKind::Installer)?;
        if !is_agents_work {
            return Ok(failure);
        }
        self.check_out(checkout, tree)?;
        let mut failure = self.set_up(setup, checkout, SandboxKind::Builder)?;
        if let Some(finding) = &mut failure {
            finding.text += "\nIt had no sign-in to a private registry, so a new private package must reach the branch first.";
        }
        Ok(failure)
    }

    fn set_up(
        &self,
        setup: &str,
        checkout: &Checkout,
        kind: SandboxKind,
    ) -> Result<CommandFailure> {
        let sandbox = self.sandbox_of(kind, checkout)?;
        let failure = self.run_command(
            &Gate::new("setup", setup),
            &Self::command_env(&sandbox, checkout),
        )?;
        if failure.is_none() {
            checkout.exclude_set_up_files()?;
        }
        Ok(failure)
    }

    fn check_out(&self, checkout: &Checkout, tree: &Snapshot) -> Result<()> {
        let project = self.task.project;
        checkout.reset(tree)?;
        let repo = project.local_repo().unwrap_or(Path::new(""));
        for file in &project.copy {
            let from = repo.join(file);
            // Such a file, as .env.local, is untracked because of what it holds.
            if let Ok(text) = crew_agents::read_settings(&from) {
                self.context.secrets().learn_from(&text);
            }
            let to = checkout.root.join(file);
            if !to.exists() {
                to.parent()
                    .map_or(Ok(()), fs::create_dir_all)
                    .or_cannot("copy", &from)?;
                fs::copy(&from, &to).or_cannot("copy", &from)?;
                checkout.exclude([file.trim_start_matches("./")])?;
            }
        }
        Ok(())
    }
}
