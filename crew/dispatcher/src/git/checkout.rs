//! A folder that holds one tree. Its index lies beside it, out of any role's reach.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crew_evidence::{IoContext, Result};

use super::{Git, output};
use crate::pipeline::Snapshot;

/// When one of these changes, the project's set-up runs again.
const LOCKFILES: [&str; 8] = [
    "*.lock",
    "*.lockb",
    "*-lock.json",
    "*-lock.yaml",
    "*npm-shrinkwrap.json",
    "*go.sum",
    "*requirements*.txt",
    "*.lockfile",
];

/// The files and folders that a checkout's set-up made.
pub struct MadeBySetUp {
    pub untracked: Vec<String>,
    /// Single files that the repo ignores. What is in a folder that it ignores is nobody's work.
    pub ignored: Vec<String>,
}

pub struct Checkout {
    git: Git,
    pub root: PathBuf,
}

impl Checkout {
    /// The caller must be the only user of `root`.
    pub fn at(git: &Git, root: PathBuf) -> Self {
        let _ = fs::remove_file(root.with_extension("index.lock"));
        Self {
            git: git.clone(),
            root,
        }
    }

    /// A file of the dispatcher's that belongs to this checkout.
    fn beside(&self, kind: &str) -> PathBuf {
        self.root.with_extension(kind)
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut command = self.git.command(&[
            "-c",
            &format!("core.excludesFile={}", self.beside("exclude").display()),
        ]);
        output(
            command
                .current_dir(&self.root)
                .env("GIT_WORK_TREE", &self.root)
                .env("GIT_INDEX_FILE", self.beside("index"))
                .args(arguments),
        )
    }

    /// Makes it hold exactly this tree, and whatever git ignores.
    pub fn reset(&self, to: &Snapshot) -> Result<()> {
        let is_new = !self.root.exists();
        fs::create_dir_all(&self.root).or_cannot("make", &self.root)?;
        self.restore(&to.tree)?;
        if is_new {
            // Our own list takes the place of the person's global one, so it
            // begins as a copy of that.
            fs::write(self.beside("exclude"), self.git.global_excludes() + "\n")
                .or_cannot("write beside", &self.root)?;
        } else {
            self.run(&["clean", "-ffdq"])?;
        }
        self.write_role_repo(to).or_cannot("write in", &self.root)
    }

    /// Puts back the files of a tree, and leaves any others.
    pub fn restore(&self, tree: &str) -> Result<()> {
        self.run(&["read-tree", "--reset", "-u", tree]).map(drop)
    }

    /// A repo of the role's own, so that `git diff` and `git log` work.
    /// Nothing is ever read back from it.
    fn write_role_repo(&self, at: &Snapshot) -> std::io::Result<()> {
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
        command.current_dir(&self.root).args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsmonitor=false",
        ]);
        output(command.args(arguments)).map(drop)
    }

    /// The tree that it now holds, new files included.
    pub fn tree(&self) -> Result<String> {
        self.run(&["add", "--all"])?;
        Ok(self.run(&["write-tree"])?.trim_end().to_owned())
    }

    /// Removes what git does not track from one of its folders.
    pub fn clear(&self, folder: &Path) -> Result<()> {
        self.run(&[
            "--literal-pathspecs",
            "clean",
            "-ffdxq",
            "--",
            &folder.to_string_lossy(),
        ])
        .map(drop)
    }

    /// What git neither tracks nor ignores, each ended by a NUL.
    /// A great many are installed packages, and are named by their folders.
    fn untracked(&self) -> Result<String> {
        const MOST_NAMED: usize = 1000;
        let list = |more: &[&str]| {
            self.run(&[&["ls-files", "-z", "--others", "--exclude-standard"], more].concat())
        };
        let files = list(&[])?;
        if files.matches('\0').count() <= MOST_NAMED {
            Ok(files)
        } else {
            list(&["--directory", "--no-empty-directory"])
        }
    }

    /// What set-up has made is no part of any change, unless a role edits it.
    pub fn exclude_set_up_files(&self) -> Result<()> {
        let ignored = self.run(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        let ignored: String = ignored
            .split_inclusive('\0')
            .filter(|path| !path.ends_with("/\0"))
            .collect();
        let untracked = self.untracked()?;
        append(&self.beside("ignored"), &ignored)?;
        append(&self.beside("untracked"), &untracked)?;
        self.exclude(untracked.split_terminator('\0'))
    }

    pub fn made_by_set_up(&self) -> MadeBySetUp {
        let list = |kind| {
            let paths = fs::read_to_string(self.beside(kind)).unwrap_or_default();
            paths.split_terminator('\0').map(str::to_owned).collect()
        };
        MadeBySetUp {
            untracked: list("untracked"),
            ignored: list("ignored"),
        }
    }

    /// What identifies the set-up that last ran well here.
    pub fn set_up_done(&self) -> Option<String> {
        fs::read_to_string(self.beside("set-up")).ok()
    }

    pub fn note_set_up(&self, done: &str) -> Result<()> {
        fs::write(self.beside("set-up"), done).or_cannot("write beside", &self.root)
    }

    pub fn forget_set_up(&self) {
        let _ = fs::remove_file(self.beside("set-up"));
    }

    pub fn tracks(&self, file: &str) -> bool {
        self.run(&["--literal-pathspecs", "ls-files", "--", file])
            .is_ok_and(|listed| !listed.is_empty())
    }

    /// Makes a file that set-up made part of the tree.
    /// A reset may then remove it, so set-up must run again.
    pub fn track(&self, file: &str) -> Result<()> {
        self.forget_set_up();
        self.run(&["--literal-pathspecs", "add", "--force", "--", file])
            .map(drop)
    }

    /// Removes it, with all that was noted of it.
    pub fn remove(&self) -> Result<()> {
        for kind in ["index", "exclude", "ignored", "untracked", "set-up"] {
            let _ = fs::remove_file(self.beside(kind));
        }
        if self.root.exists() {
            fs::remove_dir_all(&self.root).or_cannot("remove", &self.root)
        } else {
            Ok(())
        }
    }

    /// From now on, these paths are no part of any change.
    pub fn exclude<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut patterns = String::new();
        for path in paths {
            patterns.push('/');
            for letter in path.chars() {
                if "\\*?[ ".contains(letter) {
                    patterns.push('\\');
                }
                patterns.push(letter);
            }
            patterns.push('\n');
        }
        append(&self.beside("exclude"), &patterns)
    }

    /// The names and hashes of its lockfiles.
    pub fn lockfiles(&self) -> Result<String> {
        self.run(&[&["ls-files", "--stage", "--"][..], &LOCKFILES].concat())
    }
}

fn append(path: &Path, text: &str) -> Result<()> {
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .or_cannot("write", path)?;
    file.write_all(text.as_bytes()).or_cannot("write", path)
}
