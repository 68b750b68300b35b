//! File locks that keep two phases out of one folder.
//! A lease cannot, as a paused worker may wake after losing it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_evidence::{IoContext, Result};

use super::PhaseResult;
use crate::crew::Crew;
use crate::pipeline::PhaseError;

const PAUSE_FOR_A_LOCK: Duration = Duration::from_secs(5);

pub struct Lock(File);

impl Lock {
    /// None if another holds it.
    fn take(path: &Path) -> Result<Option<Self>> {
        let file = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::create(path));
        let file = file.or_cannot("write", path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            _ => Ok(Some(Self(file))),
        }
    }

    pub fn or_postpone(path: &Path) -> PhaseResult<Self> {
        let why = || format!("another worker holds {}", path.display());
        Self::take(path)?.ok_or_else(|| PhaseError::Postponed {
            pause: PAUSE_FOR_A_LOCK,
            why: why(),
        })
    }
}

impl Drop for Lock {
    /// Explicit, because another thread's child may share the descriptor between `fork` and `exec`.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// A task's checkouts. A worker that was paused past its lease keeps its own, and
/// its successor makes others.
pub struct Slot {
    pub folder: PathBuf,
    /// `<task>/<number>`.
    pub name: String,
    _lock: Lock,
}

impl Slot {
    pub fn take(crew: &Crew, task: i64) -> Result<Self> {
        let mut number = 0;
        loop {
            number += 1;
            let name = format!("{task}/{number}");
            let folder = crew.work_folders().join(&name);
            if let Some(lock) = Lock::take(&folder.join("lock"))? {
                return Ok(Self {
                    folder,
                    name,
                    _lock: lock,
                });
            }
        }
    }
}
