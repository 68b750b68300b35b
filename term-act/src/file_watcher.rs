//! What a program did to files.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crew_evidence::Context;

use crew_evidence::record::sha256;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::request::Launch;

const MOST_ENTRIES: usize = 200_000;
/// Up to so many bytes are compared by content. Past that, a file's size and time must do.
const MOST_HASHED: u64 = 64 << 20;
const MOST_LISTED: usize = 40;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct FileChanges {
    made: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
    /// There were too many to list or to watch.
    partial: bool,
}

struct FileState {
    mode: u32,
    size_and_mtime: (u64, i64, i64),
    content: Option<String>,
}

impl FileState {
    fn is_same_as(&self, other: &Self) -> bool {
        let has_same_content = match (&self.content, &other.content) {
            (Some(own), Some(other)) => own == other,
            _ => self.size_and_mtime == other.size_and_mtime,
        };
        self.mode == other.mode && has_same_content
    }
}

pub struct FileWatcher {
    /// Each as it was named, and where it is.
    folders: Vec<(PathBuf, PathBuf)>,
    /// Our own record, which may lie inside them.
    excluded: [PathBuf; 2],
    before: BTreeMap<String, FileState>,
}

impl FileWatcher {
    /// None if no folder is to be watched.
    pub fn begin(launch: &Launch, context: &Context) -> Option<Self> {
        if launch.watch.is_empty() {
            return None;
        }
        let folders = launch
            .watch
            .iter()
            .map(|folder| (folder.as_given().to_owned(), folder.resolve(context)))
            .collect();
        let mut watcher = Self {
            folders,
            excluded: [context.dir().to_owned(), context.home().to_owned()],
            before: BTreeMap::new(),
        };
        watcher.before = watcher.scan();
        Some(watcher)
    }

    pub fn end(mut self) -> FileChanges {
        let after = self.scan();
        let mut changes = FileChanges {
            partial: after.len().max(self.before.len()) >= MOST_ENTRIES,
            ..FileChanges::default()
        };
        for (name, now) in after {
            match self.before.remove(&name) {
                None => changes.made.push(name),
                Some(was) if !was.is_same_as(&now) => changes.changed.push(name),
                Some(_) => {}
            }
        }
        FileChanges {
            removed: self.before.into_keys().collect(),
            ..changes
        }
    }

    fn scan(&self) -> BTreeMap<String, FileState> {
        let mut states = BTreeMap::new();
        let mut budget = MOST_HASHED;
        for (name, folder) in &self.folders {
            let entries = WalkDir::new(folder)
                .min_depth(1)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| {
                    !self
                        .excluded
                        .iter()
                        .any(|excluded| excluded == entry.path())
                });
            for (entry, found) in entries
                .flatten()
                .filter_map(|entry| entry.metadata().ok().map(|found| (entry, found)))
                .take(MOST_ENTRIES)
            {
                let mut content = None;
                if found.is_dir() {
                    content = Some(String::new());
                } else if found.is_file()
                    && found.len() <= budget
                    && let Ok(bytes) = fs::read(entry.path())
                {
                    budget -= found.len();
                    content = Some(sha256(&bytes));
                }
                let path = name.join(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
                let label = format!(
                    "{}{}",
                    path.strip_prefix(".").unwrap_or(&path).display(),
                    if found.is_dir() { "/" } else { "" }
                );
                states.insert(
                    label,
                    FileState {
                        mode: found.mode(),
                        size_and_mtime: (found.len(), found.mtime(), found.mtime_nsec()),
                        content,
                    },
                );
            }
        }
        states
    }
}

impl FileChanges {
    pub fn in_brief(&self) -> Self {
        let lists = [&self.made, &self.changed, &self.removed];
        let [made, changed, removed] =
            lists.map(|names| names.iter().take(MOST_LISTED).cloned().collect());
        Self {
            made,
            changed,
            removed,
            partial: self.partial || lists.iter().any(|names| names.len() > MOST_LISTED),
        }
    }
}

impl Display for FileChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [
            ("made", &self.made),
            ("changed", &self.changed),
            ("removed", &self.removed),
        ];
        for (how, names) in lists {
            for name in names {
                writeln!(f, "{how}: {name}")?;
            }
        }
        if self.partial {
            writeln!(
                f,
                "… and perhaps more: a reply lists {MOST_LISTED} of each, and the transcript all of the first {MOST_ENTRIES}"
            )?;
        } else if lists.iter().all(|(_, names)| names.is_empty()) {
            writeln!(f, "no watched file changed")?;
        }
        Ok(())
    }
}
