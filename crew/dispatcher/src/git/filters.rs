//! Finds the files of a change that the repo stores through a filter, as git-crypt does.
//! The crew runs none but that of Git LFS.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::{IoContext, Result};

use super::{Git, ask_in, lfs, output};
use crate::pipeline::Snapshot;
use crate::repo_address::local_path;

pub struct FilteredFile {
    pub file: String,
    pub filter: String,
}

impl Git {
    /// The files that are added or changed, and that have a filter in either tree.
    /// `scratch` is the caller's own folder.
    pub fn filtered_files(
        &self,
        from: &Snapshot,
        to: &Snapshot,
        scratch: &Path,
    ) -> Result<Vec<FilteredFile>> {
        let listed = self.run(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-status",
            &from.tree,
            &to.tree,
        ])?;
        let fields: Vec<&str> = listed.split_terminator('\0').collect();
        let changes = fields.as_chunks::<2>().0;
        let written: Vec<&str> = changes
            .iter()
            .filter(|[status, _]| *status != "D")
            .map(|[_, file]| *file)
            .collect();
        // A change must not be able to lift the filter from its own files.
        let alters_attributes = changes
            .iter()
            .any(|[_, file]| file.ends_with(".gitattributes"));
        let repo = self.repo_for_attributes(scratch)?;
        let paths = repo.join("paths");
        fs::write(&paths, written.join("\0")).or_cannot("write", &paths)?;

        let mut filters = BTreeMap::new();
        let snapshots: &[&Snapshot] = if alters_attributes {
            &[to, from]
        } else {
            &[to]
        };
        for snapshot in snapshots {
            let git = |arguments: &[&str]| {
                let mut command = self.command(arguments);
                command
                    .current_dir(&repo)
                    .env("GIT_DIR", &repo)
                    .env("GIT_OBJECT_DIRECTORY", self.objects());
                command
            };
            output(&mut git(&["read-tree", &snapshot.tree]))?;
            let input = fs::File::open(&paths).or_cannot("read", &paths)?;
            let answer =
                output(git(&["check-attr", "--cached", "-z", "--stdin", "filter"]).stdin(input))?;
            let fields: Vec<&str> = answer.split_terminator('\0').collect();
            for [file, _, filter] in fields.as_chunks::<3>().0 {
                let is_run = *filter == lfs::FILTER && self.has_lfs;
                if !is_run && !["unspecified", "unset", "set", ""].contains(filter) {
                    filters.insert((*file).to_owned(), (*filter).to_owned());
                }
            }
        }
        Ok(filters
            .into_iter()
            .map(|(file, filter)| FilteredFile { file, filter })
            .collect())
    }

    /// A repo with the attributes that the person keeps outside the tree.
    fn repo_for_attributes(&self, scratch: &Path) -> Result<PathBuf> {
        let repo = scratch.join("attributes.git");
        let make = || {
            let _ = fs::remove_dir_all(&repo);
            fs::create_dir_all(repo.join("refs"))?;
            fs::create_dir_all(repo.join("info"))?;
            fs::write(repo.join("config"), self.format_settings())?;
            fs::write(repo.join("HEAD"), "ref: refs/heads/main\n")?;
            fs::write(repo.join("info/attributes"), self.persons_attributes())
        };
        make().or_cannot("make", &repo)?;
        Ok(repo)
    }

    fn persons_attributes(&self) -> Vec<u8> {
        let read = |repo: &Path| {
            let question = ["rev-parse", "--git-path", "info/attributes"];
            let file = ask_in(&self.env, repo, &question)?;
            fs::read(repo.join(file.trim_end())).ok()
        };
        local_path(&self.remote).and_then(read).unwrap_or_default()
    }
}
