//! The crew's own clone of a project.
//! Git is only ever pointed at this one, never at a `.git` that a role could write.

mod checkout;
mod filters;
mod landing;
mod lfs;
mod remote;
mod role_repo;
mod settings;
mod sharing;
mod submodules;
mod support;

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crew_evidence::{Code, Failure, IoContext, Result, text};
use crew_process::ProcessEnv;
use crew_process::daemon::Cancel;

pub use self::checkout::Checkout;
pub use self::remote::check_remote;
use self::settings::PersonsSettings;
pub use self::submodules::LIST_FILE as SUBMODULE_LIST;
pub use self::support::{check_support, warnings};
use crate::pipeline::{Change, Snapshot};

/// With these, git would look at whatever repo the crew was started from.
const REPO_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

#[derive(Clone)]
pub struct Git {
    env: ProcessEnv,
    clone: PathBuf,
    remote: String,
    cancel: Cancel,
    persons: PersonsSettings,
    /// Whether `git-lfs` is installed.
    has_lfs: bool,
}

fn env_for_git(env: &ProcessEnv) -> ProcessEnv {
    env.clone()
        .keeping(|name| !REPO_VARIABLES.contains(&name))
        .with_variable("GIT_TERMINAL_PROMPT", "0")
        .in_folder("/")
}

fn not_installed(error: &std::io::Error) -> Failure {
    Code::WouldNotStart.because(
        format!("cannot run git: {}", text::in_words(error)),
        "Install git 2.38 or later.",
    )
}

/// In SHA-1 or SHA-256.
pub fn is_full_id(id: &str) -> bool {
    [40, 64].contains(&id.len()) && id.chars().all(|c| c.is_ascii_hexdigit())
}

pub fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}

/// Its stdout. The failure is what git said.
fn output(command: &mut Command) -> Result<String> {
    // A group of its own keeps a Ctrl+C from ending it half way.
    let done = command
        .process_group(0)
        .output()
        .map_err(|error| not_installed(&error))?;
    let said = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if done.status.success() {
        Ok(said(&done.stdout))
    } else {
        Err(git_failure(&said(&done.stderr)))
    }
}

/// Asks git in one of the person's own repos. None if it has no answer.
fn ask_in(env: &ProcessEnv, repo: &Path, question: &[&str]) -> Option<String> {
    output(env.command("git").current_dir(repo).args(question)).ok()
}

fn git_failure(said: &str) -> Failure {
    let said: Vec<&str> = said
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.starts_with("hint:") && !line.is_empty())
        .collect();
    Code::Refused.because(
        format!("git said: {}", said.join("\n")),
        "Check the repo, and that you can reach it from a shell.",
    )
}

/// The root of the checkout that holds the working directory, if there is one.
pub fn enclosing_repo(env: &ProcessEnv) -> Option<String> {
    output(env.command("git").args(["rev-parse", "--show-toplevel"]))
        .ok()
        .map(|root| root.trim_end().to_owned())
}

impl Git {
    pub fn open(env: &ProcessEnv, clone: PathBuf, remote: &str, cancel: &Cancel) -> Result<Self> {
        let mut git = Self {
            env: env_for_git(env),
            clone,
            remote: remote.to_owned(),
            cancel: cancel.clone(),
            persons: PersonsSettings::default(),
            has_lfs: lfs::is_installed(env),
        };
        if !git.clone.exists() {
            git.make_clone()?;
        }
        // A clone of format 1 has attributes here that turn the repo's own off.
        let _ = fs::remove_file(git.clone.join("info/attributes"));
        git.persons = PersonsSettings::read(&git);
        Ok(git)
    }

    fn make_clone(&self) -> Result<()> {
        let question = ["ls-remote", "--heads", "--", &self.remote];
        let heads = self.on_remote(&[], &question)?;
        let is_sha256 = heads.find('\t') == Some(64);
        let format = if is_sha256 { "sha256" } else { "sha1" };
        // Made beside its place, so that no other worker sees half of it.
        let draft = self.clone.with_extension(format!(
            "{}-{:?}",
            std::process::id(),
            std::thread::current().id()
        ));
        let mut init = self.env.command("git");
        init.args(["init", "--quiet", "--bare", "--template="])
            .arg(format!("--object-format={format}"))
            .arg(&draft);
        output(&mut init)?;
        fs::rename(&draft, &self.clone)
            .or_else(|_| fs::remove_dir_all(&draft))
            .or_cannot("make", &self.clone)
    }

    /// What a repo's `config` must say for it to share the clone's objects.
    fn format_settings(&self) -> &'static str {
        let own = fs::read_to_string(self.clone.join("config")).unwrap_or_default();
        if own.contains("sha256") {
            "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
        } else {
            ""
        }
    }

    pub fn objects(&self) -> PathBuf {
        self.clone.join("objects")
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.env.command("git");
        command
            .env("GIT_DIR", &self.clone)
            .args(self.options())
            .args(arguments);
        command
    }

    fn global_excludes(&self) -> String {
        let usual = || Some(Path::new(self.env.variable("HOME")?).join(".config/git/ignore"));
        let file = self
            .run(&["config", "--type=path", "core.excludesFile"])
            .ok()
            .map(PathBuf::from)
            .or_else(usual);
        file.and_then(|file| fs::read_to_string(file).ok())
            .unwrap_or_default()
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(output(&mut self.command(arguments))?.trim_end().to_owned())
    }

    pub fn snapshot_at(&self, revision: &str) -> Result<Snapshot> {
        let both = self.run(&[
            "rev-parse",
            &format!("{revision}^{{commit}}"),
            &format!("{revision}^{{tree}}"),
        ])?;
        let (commit, tree) = both.split_once('\n').unwrap_or_default();
        Ok(Snapshot {
            commit: commit.to_owned(),
            tree: tree.to_owned(),
        })
    }

    pub fn has_commit(&self, id: &str) -> bool {
        self.run(&["cat-file", "-t", id])
            .is_ok_and(|kind| kind == "commit")
    }

    pub fn is_ancestor(&self, commit: &str, of: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", commit, of])
            .is_ok()
    }

    /// By the person whose git this is, or else by `crew`. It is signed if they sign theirs.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<Snapshot> {
        let has_identity = ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"]
            .iter()
            .all(|identity| self.run(&["var", identity]).is_ok());
        let identity: &[&str] = if has_identity {
            &[]
        } else {
            &["-c", "user.name=crew", "-c", "user.email=crew@localhost"]
        };
        let mut command = self.command(identity);
        command
            .args(["commit-tree", tree, "-m", message])
            .args(parents.iter().flat_map(|parent| ["-p", parent]))
            .args(self.signs_commits().then_some("-S"));
        let commit = output(&mut command)?;
        Ok(Snapshot {
            commit: commit.trim_end().to_owned(),
            tree: tree.to_owned(),
        })
    }

    pub fn change(&self, from: &Snapshot, to: &Snapshot) -> Result<Change> {
        let mut change = Change::default();
        if from.tree == to.tree {
            return Ok(change);
        }
        for entry in self
            .run(&["diff-tree", "-r", "-z", "--numstat", &from.tree, &to.tree])?
            .split_terminator('\0')
        {
            let [added, removed, file] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            change.files.insert(file.to_owned());
            change.added += added.parse().unwrap_or(0);
            change.removed += removed.parse().unwrap_or(0);
            change.has_binary |= added == "-";
        }
        Ok(change)
    }

    pub fn diff(&self, from: &Snapshot, to: &Snapshot) -> Result<String> {
        self.run(&[
            "diff-tree",
            "-r",
            "-p",
            "-M",
            "--stat",
            &from.tree,
            &to.tree,
        ])
    }

    /// The regular files of a tree.
    pub fn files(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let listed = self.run(&["ls-tree", "-r", "-z", &snapshot.tree])?;
        let regular = listed.split('\0').filter(|entry| entry.starts_with("100"));
        Ok(regular
            .filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned()))
            .collect())
    }

    /// Whether a task's commit, at or below this one, added or removed a line of these
    /// files that matches a pattern.
    pub fn has_a_task_changed(
        &self,
        at: &Snapshot,
        files: &[String],
        pattern: &str,
    ) -> Result<bool> {
        let mut command = self.command(&["--literal-pathspecs", "log", "-1", "--format=%H"]);
        command
            .args(["--full-history", "--text", "--no-textconv", "--no-renames"])
            .args(["--basic-regexp", "--grep=^Crew-Task: ", "-G", pattern])
            .args([&at.commit, "--"])
            .args(files);
        Ok(!output(&mut command)?.is_empty())
    }

    pub fn content(&self, snapshot: &Snapshot, file: &str) -> Option<String> {
        self.run(&["cat-file", "blob", &format!("{}:{file}", snapshot.tree)])
            .ok()
    }
}

/// Drops the refs that a task's checkouts held in a clone.
pub fn delete_task_refs(clone: &Path, task: i64) {
    let _ = fs::remove_dir_all(clone.join(format!("refs/crew/{task}")));
}
