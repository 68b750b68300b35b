//! Work in progress travels between workers through the remote, under refs that
//! no branch or clone shows.

use std::time::{Duration, Instant};

use crew_evidence::Result;

use super::Git;

const LONGEST_OUTAGE: Duration = Duration::from_secs(120);

fn shared_refs(task: i64) -> String {
    format!("refs/crew/{task}/shared")
}

impl Git {
    /// A ref is named for its commit, so a worker that has lost its lease overwrites nothing.
    pub fn share(&self, task: i64, commit: &str) -> Result<()> {
        let refspec = format!("{commit}:{}/{commit}", shared_refs(task));
        let deadline = Instant::now() + LONGEST_OUTAGE;
        // A role's whole turn would be lost, so it waits for a remote that is away.
        // One that answers gets one more try.
        while self.push(&refspec).is_err() {
            if self.remote_refs("refs/crew/nothing").is_ok()
                || self.cancel.is_set()
                || Instant::now() > deadline
            {
                tracing::debug!("one last push: the remote answers, or the wait is over");
                return self.push(&refspec);
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        Ok(())
    }

    /// Fetches those of `commits` that this clone lacks, from the branch or from
    /// where they were shared.
    pub fn fetch_shared(
        &self,
        task: i64,
        commits: &[&str],
        branch: &str,
        holder: &str,
    ) -> Result<()> {
        if self.has_all_objects(commits) {
            return Ok(());
        }
        self.fetch(&format!("refs/heads/{branch}"), holder)?;
        self.fetch_tags();
        for commit in commits {
            if !self.has_all_objects(&[commit]) {
                self.fetch(&format!("{}/{commit}", shared_refs(task)), holder)?;
            }
        }
        Ok(())
    }

    /// A fetch that was killed may have left a commit without its files.
    pub(super) fn has_all_objects(&self, commits: &[&str]) -> bool {
        commits.is_empty()
            || self
                .run(&[&["rev-list", "--quiet", "--objects", "--no-walk"], commits].concat())
                .is_ok()
    }

    pub fn unshare(&self, task: i64) -> Result<()> {
        let refspec = format!("refs/crew/nothing/*:{}/*", shared_refs(task));
        self.run_remote(&[
            "push",
            "--quiet",
            "--no-verify",
            "--prune",
            "--",
            &self.remote,
            &refspec,
        ])
        .map(drop)
    }
}
