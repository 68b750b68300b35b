//! The layout of a phase directory, and its lock.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tracing::debug_span;

use super::files::Lines;
use crate::{AttemptId, IoContext, Result};

pub(super) const LOG: &str = "ooda-log.jsonl";
pub(super) const LEDGER: &str = "verdicts.jsonl";
pub(super) const LATEST_VERDICT: &str = "verdict.json";
pub(super) const ATTEMPT_PREFIX: &str = "attempt-";

pub(super) struct PhaseDir {
    pub dir: PathBuf,
    _lock: Option<File>,
}

impl PhaseDir {
    /// Makes the directory if need be, and holds its lock until dropped.
    pub fn write(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).or_cannot("make", dir)?;
        Self::read(dir)
    }

    /// Holds the lock of a directory that may not exist, so that no half-made change is seen.
    pub fn read(dir: &Path) -> Result<Self> {
        let mut lock = None;
        if dir.exists() {
            let _span = debug_span!("lock_record").entered();
            let folder = File::open(dir).or_cannot("open", dir)?;
            folder.lock().or_cannot("lock", dir)?;
            lock = Some(folder);
        }
        Ok(Self {
            dir: dir.to_owned(),
            _lock: lock,
        })
    }

    pub fn log(&self) -> Lines {
        Lines(self.dir.join(LOG))
    }

    pub fn ledger(&self) -> Lines {
        Lines(self.dir.join(LEDGER))
    }

    pub fn latest_verdict(&self) -> PathBuf {
        self.dir.join(LATEST_VERDICT)
    }

    pub fn folder_of(&self, attempt: &AttemptId) -> PathBuf {
        self.dir.join(format!("{ATTEMPT_PREFIX}{attempt}"))
    }
}
