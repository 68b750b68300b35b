//! Stands in for the package caches that the person lacks, so that what set-up fetches
//! outlives its private home.

use std::path::Path;
use std::{fs, io};

use super::grants::CACHES;
use super::{Sandbox, link};

/// The one entry among the caches that is a file.
const CARGO_LOCK: &str = ".cargo/.package-cache";

impl Sandbox {
    pub(super) fn link_spare_caches(&mut self, folder: &Path) -> io::Result<()> {
        for name in CACHES.split(' ') {
            let own = self.home().join(name);
            let spare = folder.join(name);
            // Where none can be made, the tool keeps its cache in the private home.
            if !own.is_symlink() && make(&spare).is_ok() {
                link(&spare, &own)?;
                self.may_write(spare);
            }
        }
        Ok(())
    }
}

fn make(spare: &Path) -> io::Result<()> {
    if !spare.ends_with(CARGO_LOCK) {
        return fs::create_dir_all(spare);
    }
    fs::create_dir_all(spare.with_file_name(""))?;
    fs::File::options().create(true).append(true).open(spare)?;
    Ok(())
}
