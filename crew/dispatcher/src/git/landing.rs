//! Merging and pushing.

use std::path::{Path, PathBuf};

use crew_evidence::Result;

use super::settings::NOTHING_FROM_THE_TREE;
use super::{Git, ask_in, git_failure, not_installed, output};
use crate::pipeline::Snapshot;

pub struct Merged {
    /// With conflict markers, if there are conflicts.
    pub tree: String,
    pub conflicts: Vec<String>,
}

impl Git {
    pub fn merge(&self, tip: &Snapshot, candidate: &Snapshot) -> Result<Merged> {
        let mut command = self.command(&[
            "merge-tree",
            "--write-tree",
            "--name-only",
            "--no-messages",
            "-z",
            &tip.commit,
            &candidate.commit,
        ]);
        let done = command.output().map_err(|error| not_installed(&error))?;
        let listed = String::from_utf8_lossy(&done.stdout);
        let mut entries = listed
            .split('\0')
            .filter(|entry| !entry.is_empty())
            .map(str::to_owned);
        match (
            done.status.code(),
            entries.next(),
            entries.collect::<Vec<_>>(),
        ) {
            (Some(0), Some(tree), conflicts) => Ok(Merged { tree, conflicts }),
            (Some(1), Some(tree), conflicts) if !conflicts.is_empty() => {
                Ok(Merged { tree, conflicts })
            }
            _ => Err(git_failure(&String::from_utf8_lossy(&done.stderr))),
        }
    }

    /// Never forced, unless the refspec says so.
    pub fn push(&self, refspec: &str) -> Result<()> {
        let commit = refspec.trim_start_matches('+').split(':').next();
        self.push_lfs_content(commit.unwrap_or_default())?;
        self.run_remote(&[
            "push",
            "--quiet",
            "--no-verify",
            "--no-follow-tags",
            "--no-recurse-submodules",
            "--",
            &self.remote,
            refspec,
        ])
        .map(drop)
    }

    /// Moves a branch of the remote forward.
    /// Where a person has it checked out, their uncommitted work survives or it fails.
    pub fn advance(
        &self,
        branch: &str,
        to: &Snapshot,
        local: Option<&Path>,
        task: i64,
    ) -> Result<()> {
        let Some(checkout) = local.and_then(|repo| self.checkout_of(repo, branch)) else {
            return self.push(&format!("{}:refs/heads/{branch}", to.commit));
        };
        let arrival = format!("refs/crew/{task}/landing");
        self.push(&format!("+{}:{arrival}", to.commit))?;

        let there = |arguments: &[&str]| {
            output(
                self.env
                    .command("git")
                    .current_dir(&checkout)
                    .args(NOTHING_FROM_THE_TREE)
                    .args(arguments),
            )
        };
        let merged = there(&[
            "merge",
            "--quiet",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            &to.commit,
        ]);
        let _ = there(&["update-ref", "-d", &arrival]);
        merged.map(drop).map_err(|failure| {
            failure.code.because(
                format!(
                    "{branch} is checked out in {}, and {failure}",
                    checkout.display()
                ),
                failure.hint.clone(),
            )
        })
    }

    fn checkout_of(&self, repo: &Path, branch: &str) -> Option<PathBuf> {
        let listed = ask_in(&self.env, repo, &["worktree", "list", "--porcelain", "-z"])?;
        let holder = listed.split("\0\0").find(|entry| {
            entry
                .split('\0')
                .any(|line| line.strip_prefix("branch refs/heads/") == Some(branch))
        })?;
        Some(holder.split('\0').next()?.strip_prefix("worktree ")?.into())
    }
}
