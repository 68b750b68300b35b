//! Git LFS: checkouts get the content, commits get pointers, and the content is pushed before them.

use std::path::PathBuf;

use crew_evidence::Result;
use crew_process::ProcessEnv;

use super::Git;
use crate::pipeline::Snapshot;

pub const FILTER: &str = "lfs";
pub const NOT_INSTALLED: &str = "the repo keeps files in Git LFS, and git-lfs is not on PATH";
pub const ATTRIBUTE_FILES: [&str; 2] = ["--", ":(glob)**/.gitattributes"];
const OBJECTS_IN_A_PUSH: usize = 500;

pub fn is_installed(env: &ProcessEnv) -> bool {
    env.find("git-lfs").is_some()
}

/// The arguments of a git command that succeeds if a tree's attributes use LFS.
pub fn search_in(tree: &str) -> Vec<&str> {
    [
        &["grep", "-q", "-E", "^[^#]*filter=lfs", tree][..],
        &ATTRIBUTE_FILES,
    ]
    .concat()
}

impl Git {
    pub(super) fn lfs_settings(&self) -> Vec<String> {
        if !self.has_lfs {
            return Vec::new();
        }
        vec![
            "filter.lfs.process=git-lfs filter-process".to_owned(),
            "filter.lfs.required=true".to_owned(),
        ]
    }

    pub(super) fn lfs_objects(&self) -> PathBuf {
        let storage = self
            .run(&["config", "lfs.storage"])
            .unwrap_or("lfs".to_owned());
        self.clone.join(storage).join("objects")
    }

    /// Why a checkout of this tree would hold pointers in place of files, if it would.
    pub fn lack_of_lfs(&self, snapshot: &Snapshot) -> Option<&'static str> {
        let search = search_in(&snapshot.tree);
        (!self.has_lfs && self.run(&search).is_ok()).then_some(NOT_INSTALLED)
    }

    /// Uploads the content that a commit adds to its first parent.
    /// What this clone lacks was made by another worker, which has uploaded it.
    pub(super) fn push_lfs_content(&self, commit: &str) -> Result<()> {
        let objects = self.lfs_objects();
        let parent = format!("{commit}^");
        if !objects.exists() || self.snapshot_at(&parent).is_err() {
            return Ok(());
        }
        let listed = self.run(&["lfs", "ls-files", "--long", &parent, commit])?;
        let is_here =
            |id: &&str| id.len() == 64 && objects.join(&id[..2]).join(&id[2..4]).join(id).is_file();
        let ids = listed.lines().filter_map(|line| line.split(' ').next());
        let ids: Vec<&str> = ids.filter(is_here).collect();

        let mut options = vec![format!("--git-dir={}", self.clone.display())];
        // The branch says where its content goes, and the change does not.
        if let Ok(url) = self.run(&[
            "config",
            "--blob",
            &format!("{parent}:.lfsconfig"),
            "lfs.url",
        ]) {
            options.extend(["-c".to_owned(), format!("lfs.url={url}")]);
        }
        options.extend(self.options());
        for some in ids.chunks(OBJECTS_IN_A_PUSH) {
            self.on_remote(
                &options,
                &[&["lfs", "push", "--object-id", "origin"], some].concat(),
            )?;
        }
        Ok(())
    }
}
