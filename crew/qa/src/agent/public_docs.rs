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
    let links = possible_docs(root)
        .into_iter()
        .filter(|file| root.join(file).is_symlink());
    for file in files
        .iter()
        .cloned()
        .chain(links)
        .filter(|file| public.cover(file))
    {
        let Ok(source) = root.join(&file).canonicalize() else {
            continue;
        };
        // A link could lead to source code.
        let is_a_doc = source.strip_prefix(root).is_ok_and(|real| {
            public.cover(&real.to_string_lossy())
                || real
                    .extension()
                    .is_some_and(|kind| kind == "md" || kind == "rst")
        });
        if !is_a_doc || !source.is_file() {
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
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
        .collect()
}
