//! `crew gc`: removes evidence that has lain idle, and never an unfinished task's.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_evidence::text::counted;
use crew_evidence::{IoContext, Result};
use serde::Serialize;
use walkdir::WalkDir;

use crate::crew::Crew;

#[derive(Clone, Debug, clap::Args)]
pub struct Gc {
    /// Remove what has not changed for this long, such as 12h or 30d
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = humantime::parse_duration)]
    older_than: Duration,
    /// Only say what would go
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Collected {
    pub removed: Vec<PathBuf>,
    pub bytes: u64,
    pub dry_run: bool,
}

impl Display for Collected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.removed.iter().take(100).try_for_each(|folder| writeln!(f, "{}", folder.display()))?;
        let verb = if self.dry_run { "would remove" } else { "removed" };
        write!(f, "{verb} {}, {:.1} MB", counted(self.removed.len(), "folder"), self.bytes as f64 / 1e6)
    }
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
}

/// Its size, if nothing in it has changed for so long.
fn size_if_idle(folder: &Path, idle: Duration) -> Option<u64> {
    let size = |file: fs::Metadata| {
        file.modified().ok()?.elapsed().is_ok_and(|since| since >= idle).then_some(if file.is_file() {
            file.len()
        } else {
            0
        })
    };
    WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok()).map(size).sum()
}

impl Crew {
    pub fn gc(&self, request: &Gc) -> Result<Collected> {
        let mut candidates = Vec::new();
        for (root, idle) in [(self.task_folders(), request.older_than), (self.work_folders(), Duration::ZERO)] {
            for folder in folders_in(&root) {
                let Some(id) = folder.file_name().and_then(|name| name.to_str()?.parse().ok()) else { continue };
                // One that this store does not know may be another store's.
                candidates.extend(
                    self.queue(|queue| queue.task(id))?
                        .is_some_and(|task| task.state.is_finished())
                        .then_some((folder, idle)),
                );
            }
        }
        let is_in_use = |dir: &PathBuf| {
            ["see-act", "term-act"].iter().any(|kind| {
                crate::hazel::in_dir(&self.context, dir).daemon(kind).is_ok_and(|daemon| daemon.is_listening())
            })
        };
        candidates.extend(
            folders_in(&self.evidence())
                .filter(|dir| *dir != self.task_folders() && !is_in_use(dir))
                .map(|dir| (dir, request.older_than)),
        );
        let mut collected = Collected { dry_run: request.dry_run, ..Collected::default() };
        for (folder, idle) in candidates {
            let Some(bytes) = size_if_idle(&folder, idle) else { continue };
            if !request.dry_run {
                fs::remove_dir_all(&folder).or_cannot("remove", &folder)?;
            }
            collected.removed.push(folder);
            collected.bytes += bytes;
        }
        Ok(collected)
    }

    /// Removes a finished task's checkouts.
    pub(crate) fn clear_work(&self, task: i64) {
        let _ = fs::remove_dir_all(self.work_folders().join(task.to_string()));
        folders_in(&self.home().join("repos")).for_each(|clone| crate::git::forget(&clone, task));
    }
}
