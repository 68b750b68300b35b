//! The crew's folders, and the files that a person edits there.

use std::path::{Path, PathBuf};

use crew_evidence::files::{self, Limit};
use crew_evidence::{Context, Result, real_path};

use crate::variables::SHARED_VARIABLE;

/// The folder that all the workers of one queue share: evidence, and the crew's releases.
pub fn shared_folder(context: &Context) -> PathBuf {
    let env = context.env();
    let given = env
        .variable(SHARED_VARIABLE)
        .filter(|folder| !folder.is_empty());
    given.map_or(context.home().to_owned(), |folder| {
        real_path(&env.folder().join(folder))
    })
}

/// The text of a file of settings or instructions that a person saved.
pub fn read_settings(path: &Path) -> Result<String> {
    files::read_text(path, path, Limit::SETTINGS)
}
