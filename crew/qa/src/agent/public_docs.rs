//! The docs that a user of the product could read, and so Hazel may.

use std::fs;
use std::path::Path;

use crew_agents::Globs;
use crew_evidence::{IoContext, Result};
use walkdir::WalkDir;

/// Copies those of `files` that are public docs from `root` to `folder`.
pub fn copy_public_docs(root: &Path, files: &[String], folder: &Path) -> Result<()> {
    let public = Globs::public_docs();
    fs::create_dir_all(folder).or_cannot("write in", folder)?;
    for file in files.iter().filter(|file| public.cover(file)) {
        let source = root.join(file);
        // A link could lead to source code.
        if !source.canonicalize().is_ok_and(|real| real == source) {
            continue;
        }
        let copy = folder.join(file);
        fs::create_dir_all(copy.parent().unwrap_or(folder)).or_cannot("write in", folder)?;
        fs::copy(source, copy).or_cannot("write in", folder)?;
    }
    Ok(())
}

/// The files in `root` and below its `docs`, where no git tree lists them.
pub fn possible_docs(root: &Path) -> Vec<String> {
    let top = WalkDir::new(root).max_depth(1).into_iter();
    top.chain(WalkDir::new(root.join("docs")))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
        .collect()
}
