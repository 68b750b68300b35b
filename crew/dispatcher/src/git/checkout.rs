//! A folder that holds one tree. Its index lies beside it, out of any role's reach.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crew_evidence::record::sha256;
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
    pub(super) git: Git,
    pub root: PathBuf,
    /// The dispatcher's files about it have this name, with an extension each.
    stem: PathBuf,
}

impl Checkout {
    /// The caller must be the only user of `root`.
    pub fn at(git: &Git, root: PathBuf) -> Self {
        Self::with_stem(git.clone(), root.clone(), root)
    }

    fn with_stem(git: Git, root: PathBuf, stem: PathBuf) -> Self {
        let _ = fs::remove_file(stem.with_extension("index.lock"));
        Self { git, root, stem }
    }

    /// The checkout of a submodule.
    pub(super) fn nested(&self, git: Git, path: &str) -> Self {
        let stem = self.beside("modules").join(sha256(path.as_bytes()));
        Self::with_stem(git, self.root.join(path), stem)
    }

    /// A name for refs that no other checkout writes.
    pub(super) fn holder(&self) -> String {
        format!(
            "modules/{:.16}",
            sha256(self.stem.as_os_str().as_encoded_bytes())
        )
    }

    /// A file of the dispatcher's that belongs to this checkout.
    pub(super) fn beside(&self, kind: &str) -> PathBuf {
        self.stem.with_extension(kind)
    }

    pub(super) fn has_been_reset(&self) -> bool {
        self.root.exists() && self.beside("exclude").exists()
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        output(&mut self.command(arguments))
    }

    /// For a command that reads paths from stdin.
    fn run_on(&self, arguments: &[&str], paths: &[String]) -> Result<String> {
        let file = self.beside("paths");
        fs::write(&file, paths.join("\0")).or_cannot("write", &file)?;
        let input = fs::File::open(&file).or_cannot("read", &file)?;
        output(self.command(arguments).stdin(input))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.git.command(&[
            "-c",
            &format!("core.excludesFile={}", self.beside("exclude").display()),
        ]);
        command
            .current_dir(&self.root)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", self.beside("index"))
            .args(arguments);
        command
    }

    /// Makes it hold exactly this tree, and whatever git ignores.
    pub fn reset(&self, to: &Snapshot) -> Result<()> {
        let is_new = !self.has_been_reset();
        for folder in [&self.root, &self.stem.with_file_name("")] {
            fs::create_dir_all(folder).or_cannot("make", folder)?;
        }
        self.restore(&to.tree)?;
        if is_new {
            // Our own list takes the place of the person's global one, so it
            // begins as a copy of that.
            fs::write(self.beside("exclude"), self.git.global_excludes() + "\n")
                .or_cannot("write beside", &self.root)?;
        } else {
            self.run(&["clean", "-ffdq"])?;
        }
        self.write_role_repo(to).or_cannot("write in", &self.root)?;
        self.reset_submodules(to)
    }

    /// Puts back the files of a tree, and leaves any others.
    pub fn restore(&self, tree: &str) -> Result<()> {
        self.run(&["read-tree", "--reset", "-u", tree]).map(drop)
    }

    /// The tree that it now holds, new files included.
    pub fn tree(&self) -> Result<String> {
        let mut paths = vec![".".to_owned()];
        // Git would run in a submodule's own `.git`, which a role can write.
        let submodules = self.gitlinks()?.into_iter().map(|link| link.path);
        for path in submodules.chain(self.files_as_checked_out(&self.files_that_may_differ()?)?) {
            paths.push(format!(":(exclude,literal){path}"));
        }
        self.run_on(
            &[
                "add",
                "--all",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            ],
            &paths,
        )?;
        Ok(self.run(&["write-tree"])?.trim_end().to_owned())
    }

    /// Whether a file that it tracks has been changed or removed.
    pub(super) fn has_edits(&self) -> Result<bool> {
        let suspects = self.files_that_may_differ()?;
        Ok(self.files_as_checked_out(&suspects)?.len() < suspects.len())
    }

    fn files_that_may_differ(&self) -> Result<Vec<String>> {
        let listed = self.run(&["diff-files", "--name-only", "-z", "--ignore-submodules=all"])?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Those of `files` that nobody has edited. Adding one could still change it: if it was
    /// committed with CRLF, say, before the attributes asked for LF.
    fn files_as_checked_out(&self, files: &[String]) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let fresh = self.beside("fresh");
        let prefix = format!("--prefix={}/", fresh.display());
        self.run_on(
            &["checkout-index", "--force", &prefix, "-z", "--stdin"],
            files,
        )?;
        let is_the_same = |file: &&String| {
            let own = state_of(&self.root.join(file));
            own.is_some() && own == state_of(&fresh.join(file))
        };
        let same = files.iter().filter(is_the_same).cloned().collect();
        let _ = fs::remove_dir_all(fresh);
        Ok(same)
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
        let _ = fs::remove_dir_all(self.beside("modules"));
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

/// Whether a regular file can be run, and its content.
fn state_of(file: &Path) -> Option<(bool, Vec<u8>)> {
    let about = fs::symlink_metadata(file)
        .ok()
        .filter(fs::Metadata::is_file)?;
    Some((
        about.permissions().mode() & 0o100 != 0,
        fs::read(file).ok()?,
    ))
}

fn append(path: &Path, text: &str) -> Result<()> {
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .or_cannot("write", path)?;
    file.write_all(text.as_bytes()).or_cannot("write", path)
}
