//! `--on-land`. It gets either the person's sign-ins or the files that a model
//! wrote, and never both.

use std::path::Path;

use crew_agents::DATABASE_VARIABLE;
use crew_evidence::secrets::without_credentials;
use crew_process::ProcessEnv;

use super::commands::Gate;
use super::{PhaseResult, PhaseRun};
use crate::pipeline::Landing;

/// These speak to a forge as the person, and need the repo's history but none of its files.
const FORGE_CLIENTS: [&str; 3] = ["gh", "glab", "tea"];

fn begins_with_a_forge_client(command: &str) -> bool {
    let is_an_assignment = |word: &&str| word.contains('=');
    let program = command
        .split_whitespace()
        .find(|word| !is_an_assignment(word))
        .unwrap_or_default();
    let name = if program.starts_with('/') {
        program.rsplit('/').next().unwrap_or_default()
    } else {
        program
    };
    FORGE_CLIENTS.contains(&name)
}

impl PhaseRun<'_> {
    /// The change has landed, so a failure of the command is only reported.
    pub(super) fn run_on_land(&mut self, landing: &Landing, report: &Path) -> PhaseResult<()> {
        let project = self.input.task.project;
        let progress = self.input.progress;
        let Some(command) = &project.on_land else {
            return Ok(());
        };
        let landed = self
            .git
            .snapshot_at(&landing.commit)
            .unwrap_or_else(|_| progress.candidate.clone());
        let base = (project.branch.as_str(), &progress.base);
        let checkout = self.checkout("landed");
        checkout.remove()?;
        let run = |env: ProcessEnv| {
            let env = env
                .with_variable("CREW_BRANCH", &landing.branch)
                .with_variable("CREW_REPORT", report)
                .with_variable("CREW_TASK", self.task.id.to_string());
            self.run_command(&Gate::new("on-land", command), &env)
        };
        let (failure, how) = if project.on_land_unfenced || begins_with_a_forge_client(command) {
            checkout.reset_without_files(&landed)?;
            checkout.set_branch(&landing.branch, &project.repo, base)?;
            let env = self
                .crew
                .env()
                .clone()
                .in_folder(&checkout.root)
                .with_variable("PWD", &checkout.root);
            (
                run(env.without_variable(DATABASE_VARIABLE))?,
                "It ran as you, with no file of the repo checked out",
            )
        } else {
            checkout.reset(&landed)?;
            checkout.set_branch(&landing.branch, &without_credentials(&project.repo), base)?;
            let mut sandbox = self.sandbox_in(&checkout)?;
            sandbox.may_read(report);
            let how =
                "It ran fenced, as a gate does. If it needs your sign-ins, set --on-land-unfenced";
            (run(Self::command_env(&sandbox, &checkout))?, how)
        };
        if let Some(failure) = failure {
            self.note(format!(
                "on_land failed, after the change had landed: {}\n{how}",
                failure.text
            ));
        }
        Ok(())
    }
}
