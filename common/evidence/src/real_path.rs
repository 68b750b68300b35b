use std::path::{Path, PathBuf};

/// A path with its links resolved as far as it exists, so that two spellings
/// of one place are equal.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real_path(parent).join(name),
            _ => path.to_owned(),
        })
}
