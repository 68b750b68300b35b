//! `crew gc`: removes evidence and releases that have been idle, and never an unfinished task's.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_evidence::text::counted;
use crew_evidence::{IoContext, Result};
use crew_store::queue::{State, TaskRow};
use serde::Serialize;
use walkdir::WalkDir;

use crate::crew::{Crew, TASK_FOLDERS};
use crate::json::from_store;
use crate::pipeline::{TaskRequest, Workflow};
use crate::project::Settings;
use crate::release::{INSTALLED, ReleaseList, Releases};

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
pub struct GcReport {
    pub removed: Vec<PathBuf>,
    pub bytes: u64,
    pub dry_run: bool,
}

impl Display for GcReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for folder in self.removed.iter().take(100) {
            writeln!(f, "{}", folder.display())?;
        }
        let verb = if self.dry_run {
            "would remove"
        } else {
            "removed"
        };
        write!(
            f,
            "{verb} {}, {:.1} MB",
            counted(self.removed.len(), "folder"),
            self.bytes as f64 / 1e6
        )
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
        file.modified()
            .ok()?
            .elapsed()
            .is_ok_and(|since| since >= idle)
            .then_some(if file.is_file() { file.len() } else { 0 })
    };
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.metadata().ok())
        .map(size)
        .sum()
}

impl Crew {
    pub fn gc(&self, request: &Gc) -> Result<GcReport> {
        let work = self.folders_of_finished_tasks(&self.work_folders())?;
        let kept = self.folders_of_finished_tasks(&self.task_folders())?;
        let old = kept
            .into_iter()
            .map(|(folder, _)| folder)
            .chain(self.spare_releases()?);
        let mut candidates: Vec<_> = old.map(|folder| (folder, request.older_than)).collect();
        candidates.extend(
            work.iter()
                .map(|(folder, _)| (folder.clone(), Duration::ZERO)),
        );
        let is_in_use = |dir: &PathBuf| {
            ["see-act", "term-act"].iter().any(|kind| {
                self.context
                    .in_dir(dir)
                    .daemon(kind)
                    .is_ok_and(|daemon| daemon.is_listening())
            })
        };
        candidates.extend(
            folders_in(&self.evidence())
                .filter(|dir| !dir.ends_with(TASK_FOLDERS) && !is_in_use(dir))
                .map(|dir| (dir, request.older_than)),
        );
        let mut collected = GcReport {
            dry_run: request.dry_run,
            ..GcReport::default()
        };
        for (folder, idle) in candidates {
            let Some(bytes) = size_if_idle(&folder, idle) else {
                continue;
            };
            if !request.dry_run {
                fs::remove_dir_all(&folder).or_cannot("remove", &folder)?;
            }
            collected.removed.push(folder);
            collected.bytes += bytes;
        }
        if !request.dry_run {
            for (_, task) in &work {
                self.clear_work(task);
            }
        }
        Ok(collected)
    }

    /// Those that no link names and no task runs on.
    fn spare_releases(&self) -> Result<Vec<PathBuf>> {
        let releases = Releases::of(&self.context);
        let in_use = self.queue(|queue| queue.releases_in_use())?;
        let ReleaseList {
            releases: names,
            current,
            previous,
        } = releases.list();
        let kept = [
            INSTALLED,
            releases.own(),
            &current,
            previous.as_deref().unwrap_or_default(),
        ];
        let spare = names
            .iter()
            .filter(|name| !kept.contains(&name.as_str()) && !in_use.contains(name));
        Ok(spare.map(|name| releases.folder(name)).collect())
    }

    /// The folders in `root` that are named for a finished task. One that this store does not know may be another store's.
    fn folders_of_finished_tasks(&self, root: &Path) -> Result<Vec<(PathBuf, TaskRow)>> {
        let mut found = Vec::new();
        for folder in folders_in(root) {
            let Some(id) = folder
                .file_name()
                .and_then(|name| name.to_str()?.parse().ok())
            else {
                continue;
            };
            if let Some(task) = self.queue(|queue| queue.task(id))?
                && task.state.is_finished()
            {
                found.push((folder, task));
            }
        }
        Ok(found)
    }

    /// Removes a finished task's checkouts and refs.
    pub(crate) fn clear_work(&self, task: &TaskRow) {
        self.clear_local_work(task.id);
        if self.is_shared() {
            let _ = self.unshare(task);
            // Other workers have finished these.
            let others = self
                .folders_of_finished_tasks(&self.work_folders())
                .into_iter()
                .flatten();
            for (_, other) in others {
                if other.state == State::Done {
                    self.clear_local_work(other.id);
                }
            }
        }
    }

    fn clear_local_work(&self, task: i64) {
        let _ = fs::remove_dir_all(self.work_folders().join(task.to_string()));
        for clone in folders_in(&self.home().join("repos")) {
            crate::git::delete_task_refs(&clone, task);
        }
    }

    fn unshare(&self, task: &TaskRow) -> Result<()> {
        let task_request: TaskRequest = from_store(&task.brief)?;
        let project: Settings = from_store(task.settings.as_deref().unwrap_or("{}"))?;
        if task_request.moved_to.is_some() || task_request.workflow == Workflow::Upgrade {
            return Ok(());
        }
        self.git(&project, self.context.cancel())?.unshare(task.id)
    }
}
