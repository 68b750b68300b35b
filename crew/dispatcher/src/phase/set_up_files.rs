//! A role's edits to the files that set-up made, which git does not see.
//! None is dropped without a word.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crew_agents::Globs;
use crew_evidence::record::sha256;
use crew_evidence::secrets::MaskedReader;
use crew_evidence::{IoContext, Result};
use walkdir::WalkDir;

use super::PhaseRun;
use crate::git::Checkout;

/// A larger file is compared by its size and time.
const LARGEST_HASHED: u64 = 1 << 20;
/// So many files that do not land are named and kept. More are a package manager's work.
const MOST_KEPT: usize = 20;

/// How each of those files stands, by its path.
pub struct SetUpFiles(BTreeMap<String, FileState>);

struct FileState {
    version: String,
    /// Git would have seen it, had set-up not made it.
    may_land: bool,
}

impl SetUpFiles {
    fn insert(&mut self, checkout: &Checkout, path: &str, may_land: bool) {
        let entries = WalkDir::new(checkout.root.join(path))
            .follow_root_links(false)
            .into_iter()
            .flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let (Ok(found), Ok(name)) =
                (entry.metadata(), entry.path().strip_prefix(&checkout.root))
            else {
                continue;
            };
            // The files of a whole folder are installed packages.
            let is_alone = entry.depth() == 0;
            let version = if is_alone && found.len() <= LARGEST_HASHED {
                sha256(&fs::read(entry.path()).unwrap_or_default())
            } else {
                format!("{} {:?}", found.len(), found.modified().ok())
            };
            self.0.insert(
                name.to_string_lossy().into_owned(),
                FileState {
                    version,
                    may_land: may_land && is_alone,
                },
            );
        }
    }
}

impl PhaseRun<'_> {
    pub(super) fn set_up_files(&self, checkout: &Checkout) -> SetUpFiles {
        let mut files = SetUpFiles(BTreeMap::new());
        let made = checkout.made_by_set_up();
        for path in &made.ignored {
            files.insert(checkout, path, false);
        }
        for path in &made.untracked {
            files.insert(checkout, path, true);
        }
        for path in &self.task.project.copy {
            files.insert(checkout, path.trim_start_matches("./"), false);
        }
        files
    }

    /// An edited file joins the change if the role may write it and it holds no secret.
    /// Any other is kept, and reported.
    pub(super) fn take_edits_to_set_up_files(
        &mut self,
        checkout: &Checkout,
        before: &SetUpFiles,
        allowed: &Globs,
    ) -> Result<()> {
        let mut left_out = Vec::new();
        for (path, now) in self.set_up_files(checkout).0 {
            if before
                .0
                .get(&path)
                .is_some_and(|then| then.version == now.version)
            {
                continue;
            }
            if now.may_land && checkout.tracks(&path) {
                continue;
            }
            if now.may_land
                && allowed.cover(&path)
                && !self.holds_a_secret(&checkout.root.join(&path))
            {
                checkout.track(&path)?;
            } else if left_out.len() < MOST_KEPT {
                left_out.push(path);
            } else {
                break;
            }
        }
        if left_out.is_empty() {
            return Ok(());
        }
        let folder = self.task_path("not-landed");
        for path in &left_out {
            self.keep_masked(&checkout.root.join(path), &folder.join(path))
                .or_cannot("write in", &folder)?;
        }
        self.note(format!(
            "these edits will not land, as set-up or `copy` made the files: {}. They are kept in {}",
            left_out.join(", "),
            folder.display()
        ));
        Ok(())
    }

    fn holds_a_secret(&self, file: &Path) -> bool {
        let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        // Set-up may have made up a key of its own.
        let secrets = self.context.secrets().fork();
        secrets.learn_from(&text);
        secrets.mask_long(&text) != text
    }

    fn keep_masked(&self, file: &Path, copy: &Path) -> std::io::Result<()> {
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut masked = MaskedReader::new(fs::File::open(file)?, self.context.secrets());
        std::io::copy(&mut masked, &mut fs::File::create(copy)?).map(drop)
    }
}
