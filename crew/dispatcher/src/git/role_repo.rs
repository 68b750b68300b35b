//! The `.git` in a checkout, which is there for roles and gates. Nothing is ever read back from it.

use std::fs;

use crew_evidence::{IoContext, Result};

use super::settings::NOTHING_FROM_THE_TREE;
use super::{Checkout, SUBMODULE_LIST, output};
use crate::pipeline::Snapshot;

impl Checkout {
    /// So that `git diff`, `git log` and `git describe` work.
    pub(super) fn write_role_repo(&self, at: &Snapshot) -> std::io::Result<()> {
        let repo = self.root.join(".git");
        let _ = fs::remove_dir_all(&repo).or_else(|_| fs::remove_file(&repo));
        for folder in ["objects/info", "refs", "info"] {
            fs::create_dir_all(repo.join(folder))?;
        }
        fs::write(
            repo.join("objects/info/alternates"),
            self.git.objects().as_os_str().as_encoded_bytes(),
        )?;
        fs::write(repo.join("HEAD"), format!("{}\n", at.commit))?;
        fs::write(repo.join("config"), self.role_settings())?;
        let question = [
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            "refs/tags",
        ];
        let tags = output(&mut self.git.command(&question)).unwrap_or_default();
        fs::write(repo.join("packed-refs"), tags)?;
        let _ = fs::copy(self.beside("exclude"), repo.join("info/exclude"));
        let _ = fs::copy(self.git.clone.join("shallow"), repo.join("shallow"));
        fs::copy(self.beside("index"), repo.join("index")).map(drop)
    }

    /// Puts the role's repo on a branch, with `remote` as its origin, as `gh pr create` expects.
    /// No role may have used it.
    pub fn set_branch(&self, branch: &str, remote: &str, base: (&str, &Snapshot)) -> Result<()> {
        let (base_branch, base) = base;
        self.run_in_role_repo(&["remote", "add", "--", "origin", remote])?;
        self.run_in_role_repo(&[
            "update-ref",
            &format!("refs/remotes/origin/{base_branch}"),
            &base.commit,
        ])?;
        self.run_in_role_repo(&[
            "update-ref",
            &format!("refs/remotes/origin/{branch}"),
            "HEAD",
        ])?;
        self.run_in_role_repo(&[
            "checkout",
            "--quiet",
            "--track",
            "-b",
            branch,
            &format!("origin/{branch}"),
        ])
    }

    /// Makes it a repo at this commit that has no file checked out, and in which git
    /// reports none as missing.
    pub fn reset_without_files(&self, to: &Snapshot) -> Result<()> {
        fs::create_dir_all(&self.root).or_cannot("make", &self.root)?;
        self.run(&["read-tree", "--empty"])?;
        self.write_role_repo(to).or_cannot("write in", &self.root)?;
        fs::write(self.root.join(".git/info/sparse-checkout"), "!/*\n")
            .or_cannot("write in", &self.root)?;
        self.run_in_role_repo(&["config", "core.sparseCheckout", "true"])?;
        self.run_in_role_repo(&["read-tree", "--reset", "-u", "HEAD"])
    }

    fn run_in_role_repo(&self, arguments: &[&str]) -> Result<()> {
        let mut command = self.git.env.command("git");
        command.current_dir(&self.root).args(NOTHING_FROM_THE_TREE);
        output(command.args(arguments)).map(drop)
    }

    /// With these, a role's git sees the files as the crew's does.
    fn role_settings(&self) -> String {
        let mut settings = self.git.format_settings().to_owned();
        for key in ["autocrlf", "eol"] {
            if let Some(value) = self.git.persons.get(&format!("core.{key}")) {
                settings += &format!("[core]\n{key} = {value}\n");
            }
        }
        if self.root.join(SUBMODULE_LIST).exists() {
            settings += "[submodule]\nactive = .\n";
        }
        if self.git.has_lfs {
            settings += "[filter \"lfs\"]\nprocess = git-lfs filter-process --skip\n";
        }
        settings
    }
}
