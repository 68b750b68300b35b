//! What a program did to files.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crew_evidence::Context;
use crew_evidence::Secrets;
use crew_evidence::argument::Assignment;
use crew_evidence::record::sha256;
use crew_evidence::text::clipped;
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

struct State {
    mode: u32,
    stamp: (u64, i64, i64),
    content: Option<String>,
}

pub struct Watch {
    /// Each as it was named, and where it is.
    folders: Vec<(PathBuf, PathBuf)>,
    /// Our own record, which may lie inside them.
    ours: [PathBuf; 2],
    before: BTreeMap<String, State>,
}

impl Watch {
    pub fn begin(launch: &Launch, context: &Context) -> Option<Self> {
        let folders = launch
            .watch
            .iter()
            .map(|folder| (folder.as_given().to_owned(), folder.resolve(context)))
            .collect();
        let watch = Self {
            folders,
            ours: [context.dir().to_owned(), context.home().to_owned()],
            before: BTreeMap::new(),
        };
        (!launch.watch.is_empty()).then(|| Self {
            before: watch.look(),
            ..watch
        })
    }

    pub fn end(mut self) -> FileChanges {
        let after = self.look();
        let mut changes = FileChanges {
            partial: after.len().max(self.before.len()) >= MOST_ENTRIES,
            ..FileChanges::default()
        };
        for (name, now) in after {
            let is_same = |was: &State| {
                was.mode == now.mode
                    && was
                        .content
                        .as_ref()
                        .zip(now.content.as_ref())
                        .map_or(was.stamp == now.stamp, |(a, b)| a == b)
            };
            match self.before.remove(&name) {
                None => changes.made.push(name),
                Some(was) if !is_same(&was) => changes.changed.push(name),
                Some(_) => {}
            }
        }
        FileChanges {
            removed: self.before.into_keys().collect(),
            ..changes
        }
    }

    fn look(&self) -> BTreeMap<String, State> {
        let (mut states, mut budget) = (BTreeMap::new(), MOST_HASHED);
        for (name, folder) in &self.folders {
            let entries = WalkDir::new(folder)
                .min_depth(1)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| !self.ours.iter().any(|ours| ours == entry.path()));
            for (entry, found) in entries
                .flatten()
                .filter_map(|entry| entry.metadata().ok().map(|found| (entry, found)))
                .take(MOST_ENTRIES)
            {
                let content = match budget.checked_sub(found.len()) {
                    _ if found.is_dir() => Some(String::new()),
                    Some(left) if found.is_file() => fs::read(entry.path())
                        .ok()
                        .inspect(|_| budget = left)
                        .map(|bytes| sha256(&bytes)),
                    _ => None,
                };
                let shown = name.join(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
                let shown = format!(
                    "{}{}",
                    shown.strip_prefix(".").unwrap_or(&shown).display(),
                    if found.is_dir() { "/" } else { "" }
                );
                states.insert(
                    shown,
                    State {
                        mode: found.mode(),
                        stamp: (found.len(), found.mtime(), found.mtime_nsec()),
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
        lists.iter().try_for_each(|(how, names)| {
            names
                .iter()
                .try_for_each(|name| writeln!(f, "{how}: {name}"))
        })?;
        match (
            self.partial,
            lists.iter().all(|(_, names)| names.is_empty()),
        ) {
            (true, _) => writeln!(
                f,
                "… and perhaps more: a reply lists {MOST_LISTED} of each, and the transcript all of the first {MOST_ENTRIES}"
            ),
            (false, true) => writeln!(f, "no watched file changed"),
            (false, false) => Ok(()),
        }
    }
}

/// Each `--expect-file` that does not hold. A path is from the program's folder, else from the caller's.
pub fn unmet_files(expected: &[Assignment], folders: [&Path; 2], secrets: &Secrets) -> Vec<String> {
    let unmet = |Assignment { name, value, .. }: &Assignment| {
        let path = folders
            .iter()
            .map(|folder| folder.join(name))
            .find(|path| path.is_file());
        match path
            .and_then(|path| fs::read(path).ok())
            .as_deref()
            .map(String::from_utf8_lossy)
        {
            Some(held) if held.contains(value) => None,
            Some(held) => Some(format!(
                "\"{value}\" in {name} (it holds {:?})",
                clipped(&secrets.mask(&held), 120)
            )),
            None => Some(format!("a file {name}")),
        }
    };
    expected.iter().filter_map(unmet).collect()
}
