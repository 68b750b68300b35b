//! The files that Hazel makes for her programs to read. A replay of her steps needs them too.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crew_evidence::real_path;
use walkdir::WalkDir;

const MOST_FILES: usize = 1000;
const LARGEST_FILE: u64 = 16 << 20;

/// Tells her files from those of her programs by when they appear: hers do between two steps.
pub struct InputFiles {
    folder: PathBuf,
    kept_in: PathBuf,
    known: HashMap<PathBuf, SystemTime>,
}

impl InputFiles {
    pub fn new(folder: &Path, kept_in: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            kept_in: kept_in.to_owned(),
            known: files_in(folder),
        }
    }

    /// Keeps the first version of each file that she has written since the last step.
    pub fn before_a_step(&self) {
        for (file, modified) in files_in(&self.folder) {
            if self.known.get(&file) != Some(&modified) {
                let _ = copy_new(&self.folder, &self.kept_in, &file);
            }
        }
    }

    pub fn after_a_step(&mut self) {
        self.known = files_in(&self.folder);
    }
}

/// Copies the kept files to where a replay runs. One that is missing shows in its step.
pub fn restore(kept_in: &Path, folder: &Path) {
    for file in files_in(kept_in).keys() {
        let _ = copy_new(kept_in, folder, file);
    }
}

/// Regular files only, as a link could lead to source code.
fn files_in(folder: &Path) -> HashMap<PathBuf, SystemTime> {
    let describe = |entry: walkdir::DirEntry| {
        let about = entry.metadata().ok()?;
        let name = entry.path().strip_prefix(folder).ok()?.to_owned();
        let is_wanted = about.is_file() && about.len() <= LARGEST_FILE;
        is_wanted.then_some((name, about.modified().ok()?))
    };
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(describe).take(MOST_FILES).collect()
}

/// Replaces nothing, and follows no link out of `to`.
fn copy_new(from: &Path, to: &Path, file: &Path) -> io::Result<()> {
    let copy = real_path(&to.join(file));
    if !copy.starts_with(real_path(to)) {
        return Ok(());
    }
    fs::create_dir_all(copy.parent().unwrap_or(to))?;
    let mut original = fs::File::open(from.join(file))?;
    let mut copy = fs::File::create_new(copy)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_permissions(original.metadata()?.permissions())
}
