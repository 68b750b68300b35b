//! What a folder holds, by hash.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use crew_evidence::record::{self, Hashing};
use crew_evidence::{IoContext, Result};
use walkdir::{DirEntry, WalkDir};

/// A larger file's change is shown by its size and hash.
const LARGEST_TEXT: u64 = 1 << 20;

#[derive(Debug, PartialEq)]
enum Entry {
    File {
        bytes: u64,
        sha256: String,
        is_program: bool,
    },
    Link(PathBuf),
}

#[derive(Debug, Default)]
pub struct Manifest {
    folder: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
}

impl Entry {
    fn of(found: &DirEntry) -> io::Result<Self> {
        if found.path_is_symlink() {
            return fs::read_link(found.path()).map(Self::Link);
        }
        let mut file = File::open(found.path())?;
        let mut hash = Hashing::new(io::sink());
        let is_program = file.metadata()?.permissions().mode() & 0o100 != 0;
        Ok(Self::File {
            bytes: io::copy(&mut file, &mut hash)?,
            sha256: hash.finish().1,
            is_program,
        })
    }
}

impl Manifest {
    /// Its files and links, but for those in `left_out`.
    pub fn of(folder: &Path, left_out: &[PathBuf]) -> Result<Self> {
        let mut entries = BTreeMap::new();
        for found in WalkDir::new(folder)
            .min_depth(1)
            .into_iter()
            .filter_entry(|found| !left_out.iter().any(|path| path == found.path()))
        {
            let found = found.map_err(io::Error::from).or_cannot("read", folder)?;
            if found.file_type().is_file() || found.path_is_symlink() {
                let name = found
                    .path()
                    .strip_prefix(folder)
                    .unwrap_or(found.path())
                    .to_owned();
                entries.insert(name, Entry::of(&found).or_cannot("read", found.path())?);
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            entries,
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Of every name and what it holds.
    pub fn sha256(&self) -> String {
        let mut listing = Vec::new();
        for (name, entry) in &self.entries {
            let content = match entry {
                Entry::File { sha256, .. } => sha256.as_bytes(),
                Entry::Link(target) => target.as_os_str().as_encoded_bytes(),
            };
            listing.extend([name.as_os_str().as_encoded_bytes(), b"\0", content, b"\0"].concat());
        }
        record::sha256(&listing)
    }

    /// One that would not lead to the same place in a copy.
    pub fn stray_link(&self) -> Option<&Path> {
        let stays_inside = |link: &Path, target: &Path| {
            let climbs = target
                .components()
                .filter(|part| *part == Component::ParentDir)
                .count();
            target.is_relative()
                && climbs < link.components().count()
                && self
                    .folder
                    .join(link)
                    .canonicalize()
                    .is_ok_and(|real| real.starts_with(&self.folder))
        };
        self.entries.iter().find_map(|(name, entry)| {
            matches!(entry, Entry::Link(target) if !stays_inside(name, target))
                .then_some(name.as_path())
        })
    }

    /// The names of what only one of the two has, or each has differently.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Path> {
        let names: BTreeSet<_> = self.entries.keys().chain(other.entries.keys()).collect();
        names
            .into_iter()
            .filter(|name| self.entries.get(*name) != other.entries.get(*name))
            .map(PathBuf::as_path)
    }

    /// A file's text, or a line in place of one that has none.
    /// It is empty for one that is not there.
    pub fn content(&self, name: &Path) -> String {
        match self.entries.get(name) {
            None => String::new(),
            Some(Entry::Link(target)) => format!("(a link to {})", target.display()),
            Some(Entry::File { bytes, sha256, .. }) => {
                if *bytes <= LARGEST_TEXT
                    && let Ok(text) = fs::read_to_string(self.folder.join(name))
                    && !text.contains('\0')
                {
                    return text;
                }
                format!("({bytes} bytes, sha256 {sha256})")
            }
        }
    }

    /// Returns once the copy is on the disk.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        for (name, entry) in &self.entries {
            let to = folder.join(name);
            let copy = |()| match entry {
                Entry::Link(target) => std::os::unix::fs::symlink(target, &to),
                Entry::File { .. } => {
                    fs::copy(self.folder.join(name), &to).and_then(|_| File::open(&to)?.sync_all())
                }
            };
            fs::create_dir_all(to.parent().unwrap_or(folder))
                .and_then(copy)
                .or_cannot("write", &to)?;
        }
        Ok(())
    }
}
