//! Reading from the project's remote, within a time limit.

use std::fs;
use std::time::Duration;

use crew_evidence::{Code, Result};
use crew_process::daemon::Cancel;
use crew_process::{BoundedCommand, ProcessEnv};

use super::{Git, env_for_git, git_failure, is_full_id, not_installed, output};
use crate::pipeline::Snapshot;
use crate::project::Settings;
use crate::repo_address::without_password;

const TIME_FOR_THE_REMOTE: Duration = Duration::from_secs(900);
const FETCH: [&str; 7] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
    "--no-recurse-submodules",
    "--update-shallow",
];

fn run_remote(
    env: &ProcessEnv,
    cancel: &Cancel,
    limit: Duration,
    options: &[String],
    arguments: &[&str],
) -> Result<String> {
    let _span = tracing::debug_span!("git", verb = arguments.first()).entered();
    let mut words = vec!["git"];
    words.extend(options.iter().map(String::as_str));
    words.extend(arguments);
    let done = BoundedCommand::new(env, limit, cancel)
        .run(&words)
        .map_err(|error| not_installed(&error))?;
    match done.ending {
        _ if done.has_succeeded() => Ok(done.stdout),
        crew_process::Ending::Ended(_) => Err(git_failure(&done.stderr)),
        ending => Err(Code::Timeout.because(
            format!("git {ending}"),
            "Check that you can reach the repo from a shell.",
        )),
    }
}

/// The project's branch, or else the repo's default. The error is the field that is wrong, and why.
pub fn check_remote(
    env: &ProcessEnv,
    project: &Settings,
) -> Result<String, (&'static str, String)> {
    let env = env_for_git(env);
    let Settings { repo, branch, .. } = project;
    let reference = format!("refs/heads/{branch}");
    if !branch.is_empty()
        && (branch.starts_with('-')
            || output(env.command("git").args(["check-ref-format", &reference])).is_err())
    {
        return Err(("branch", format!("git allows no branch named {branch}")));
    }
    // Only a worker need be able to reach a remote.
    if !branch.is_empty() && project.local_repo().is_none() && repo.contains(':') {
        return Ok(branch.clone());
    }
    let listed = run_remote(
        &env,
        &Cancel::default(),
        Duration::from_secs(60),
        &[],
        &["ls-remote", "--symref", "--", repo, "HEAD", &reference],
    );
    let listed = listed.map_err(|failure| {
        (
            "repo",
            format!(
                "{} is not a readable git repo; {}",
                without_password(repo),
                failure.error.lines().next().unwrap_or_default()
            ),
        )
    })?;
    let default = || {
        listed.lines().find_map(|line| {
            line.strip_prefix("ref: refs/heads/")?
                .strip_suffix("\tHEAD")
        })
    };
    match branch.as_str() {
        "" => default().map(str::to_owned).ok_or((
            "branch",
            "the repo has no default branch with a commit; name one".to_owned(),
        )),
        _ if listed
            .lines()
            .any(|line| line.ends_with(&format!("\t{reference}"))) =>
        {
            Ok(branch.clone())
        }
        _ => Err(("branch", format!("the repo has no branch {branch}"))),
    }
}

impl Git {
    pub(super) fn run_remote(&self, arguments: &[&str]) -> Result<String> {
        self.on_remote(&[format!("--git-dir={}", self.clone.display())], arguments)
    }

    /// `options` are git's own, which come before its verb.
    pub(super) fn on_remote(&self, options: &[String], arguments: &[&str]) -> Result<String> {
        let said = run_remote(
            &self.env,
            &self.cancel,
            TIME_FOR_THE_REMOTE,
            options,
            arguments,
        );
        said.map_err(|failure| {
            failure.code.because(
                failure
                    .error
                    .replace(&self.remote, &without_password(&self.remote)),
                failure.hint,
            )
        })
    }

    /// Fetches a ref of the remote. `holder` names a ref of the clone that nobody else is writing.
    pub fn fetch(&self, reference: &str, holder: &str) -> Result<Snapshot> {
        let local = self.unlocked(&format!("{holder}/fetched"));
        self.run_remote(
            &[
                &FETCH[..],
                &["--", &self.remote, &format!("+{reference}:{local}")],
            ]
            .concat(),
        )?;
        self.snapshot_at(&local)
    }

    /// For `git describe`. Another worker may be at the same refs, so a failure is left to the next time.
    pub fn fetch_tags(&self) {
        let refspec = "+refs/tags/*:refs/tags/*";
        let fetched =
            self.run_remote(&[&FETCH[..], &["--prune", "--", &self.remote, refspec]].concat());
        if let Err(failure) = fetched {
            tracing::debug!(%failure, "the tags were not fetched");
        }
    }

    /// A ref's full name. A lock on it can only be that of a worker that was killed.
    pub(super) fn unlocked(&self, name: &str) -> String {
        let reference = format!("refs/crew/{name}");
        let _ = fs::remove_file(self.clone.join(format!("{reference}.lock")));
        reference
    }

    /// The remote's refs that match a pattern: the name and the id of each.
    pub fn remote_refs(&self, pattern: &str) -> Result<Vec<(String, String)>> {
        let read = |line: &str| {
            let (id, name) = line
                .split_once('\t')
                .filter(|(id, name)| is_full_id(id) && name.starts_with("refs/"))?;
            Some((name.to_owned(), id.to_owned()))
        };
        let listed = self.run_remote(&["ls-remote", "--refs", "--", &self.remote, pattern])?;
        listed
            .lines()
            .map(read)
            .collect::<Option<_>>()
            .ok_or_else(|| git_failure("something that is not a list of refs"))
    }
}
