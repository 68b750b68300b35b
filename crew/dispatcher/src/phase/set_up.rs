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
        let failure = self.set_up(setup, checkout, tree)?;
        if failure.is_none() {
            checkout.exclude_set_up_files()?;
            checkout.note_set_up(&wanted)?;
        }
        checkout.reset(tree)?;
        Ok(failure)
    }

    /// The commit below the task's own, if the tree has one of those.
    fn branch_commit(&self, tree: &Snapshot) -> Result<Snapshot> {
        let base = &self.progress.base;
        let is_agents_work =
            tree != base && !base.commit.is_empty() && self.task.request.moved_to.is_none();
        if is_agents_work {
            self.git.snapshot_at(&format!("{}^", tree.commit))
        } else {
            Ok(tree.clone())
        }
    }

    /// Set-up runs code from the tree, so it gets the registries' sign-ins only in a first
    /// run, on a commit of the branch.
    /// What that leaves in the checkout and the caches serves the run that counts.
    fn set_up(&self, setup: &str, checkout: &Checkout, tree: &Snapshot) -> Result<CommandFailure> {
        let on_branch = self.branch_commit(tree)?;
        let named = self.registry_variables(&on_branch);
        let mut builder = self.sandbox_of(SandboxKind::Builder, checkout, &named)?;
        let mut signed_in_env = None;
        let mut signed_in_failure = None;
        if builder.lacks_registry_sign_ins() {
            // A role may have left files there that git ignores.
            checkout.remove()?;
            self.check_out(checkout, &on_branch)?;
            let installer = self.sandbox_of(SandboxKind::Installer, checkout, &named)?;
            let env = Self::command_env(&installer, checkout);
            signed_in_failure = self.run_command(&Gate::new("setup-signed-in", setup), &env)?;
            signed_in_env = Some(env);
            self.clear_node_modules(checkout, &on_branch)?;
            checkout.exclude_set_up_files()?;
            self.check_out(checkout, tree)?;
            // The registry would refuse to say whether the cache is fresh.
            builder.set("npm_config_prefer_offline", "true");
        }
        let env = Self::command_env(&builder, checkout);
        let Some(mut finding) = self.run_command(&Gate::new("setup", setup), &env)? else {
            return Ok(None);
        };
        if let Some(first) = signed_in_failure {
            finding.text +=
                "\nWith the registries' sign-ins and packages' scripts off, it failed too: ";
            finding.text += first.text.lines().next().unwrap_or_default();
        } else if signed_in_env.is_some() {
            finding.text += "\nIt had no sign-in to a private registry, so a new private package must reach the branch first.";
        }
        let widest = signed_in_env.unwrap_or(env);
        finding.text +=
            &self.explain_missing_variables(tree, |name| widest.variable(name).is_some());
        Ok(Some(finding))
    }

    /// npm would take what is there for installed, and never run its scripts.
    fn clear_node_modules(&self, checkout: &Checkout, tree: &Snapshot) -> Result<()> {
        for file in self.git.files(tree)? {
            let file = Path::new(&file);
            let modules = file.with_file_name("node_modules");
            if file.ends_with("package.json") && checkout.root.join(&modules).exists() {
                checkout.clear(&modules)?;
            }
        }
        Ok(())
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
