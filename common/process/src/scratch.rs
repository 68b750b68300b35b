//! The user's private runtime folder, and temporary folders in it that do not
//! outlive their owners for long.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::{ProcessEnv, RUNTIME_VARIABLE, SWEEPER_MODE};

const PREFIX: &str = "scratch-";

/// Sockets live here. It ignores `TMPDIR`, so that every caller finds the same daemon
/// and the path stays short.
pub fn runtime_folder(env: Option<&ProcessEnv>) -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let given = env
        .and_then(|env| env.variable(RUNTIME_VARIABLE))
        .filter(|given| !given.is_empty());
    let folder = PathBuf::from(given.map_or_else(|| format!("/tmp/crew-qa-{user}"), str::to_owned));
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)?;
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!(
            "{} is not private to this user; remove it",
            folder.display()
        )));
    }
    Ok(folder)
}

pub(crate) fn lock_folder(folder: &Path) -> io::Result<File> {
    let lock = File::open(folder)?;
    lock.lock()?;
    Ok(lock)
}

/// A temporary folder that goes when it is dropped. If its owner is killed, a sweeper removes it;
/// and if that is killed
/// too, it goes when the next one is made.
pub struct Scratch {
    folder: tempfile::TempDir,
    _held: File,
    sweeper: Option<Child>,
}

impl Scratch {
    pub fn new(env: &ProcessEnv) -> io::Result<Self> {
        let runtime = runtime_folder(Some(env))?;
        let making = lock_folder(&runtime)?;
        let abandoned = abandoned_in(&runtime)?;
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(&runtime)?;
        let held = lock_folder(folder.path())?;
        drop(making);
        for (path, _claim) in abandoned {
            let _ = fs::remove_dir_all(path);
        }
        let mut sweeper = env.helper(SWEEPER_MODE);
        sweeper
            .arg(folder.path())
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self {
            folder,
            _held: held,
            sweeper: sweeper.spawn().ok(),
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(mut sweeper) = self.sweeper.take() {
            let _ = sweeper.kill().and_then(|()| sweeper.wait());
        }
    }
}

/// The sweeper's own main:
/// removes a scratch folder once its owner, at the other end of stdin, is gone.
pub fn sweep(folder: &Path) -> io::Result<()> {
    let is_ours = folder.parent() == Some(&runtime_folder(None)?)
        && folder
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
    io::copy(&mut io::stdin(), &mut io::sink())?;
    if !is_ours {
        return Ok(());
    }
    // What the owner started may go on writing there for a moment.
    for _ in 0..8 {
        let _ = fs::remove_dir_all(folder);
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

fn abandoned_in(runtime: &Path) -> io::Result<Vec<(PathBuf, File)>> {
    let claim = |path: PathBuf| {
        File::open(&path)
            .ok()
            .filter(|held| held.try_lock().is_ok())
            .map(|held| (path, held))
    };
    let entries = fs::read_dir(runtime)?.flatten();
    let scratches = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    Ok(scratches.filter_map(|entry| claim(entry.path())).collect())
}
