//! A fresh copy of `--fixture` for each run.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, IoContext, Result, real_path};
use crew_process::Scratch;
use walkdir::WalkDir;

/// It goes when it is dropped. Nothing that is done in it reaches the user's own files.
pub struct FixtureCopy {
    pub folder: PathBuf,
    _scratch: Scratch,
}

impl FixtureCopy {
    pub fn of(fixture: &Path, context: &Context) -> Result<Self> {
        let scratch = Scratch::new(context.env()).or_cannot("copy", fixture)?;
        let folder = scratch
            .path()
            .join(fixture.file_name().unwrap_or("fixture".as_ref()));
        copy_tree(fixture, &folder, &[]).or_cannot("copy", fixture)?;
        Ok(Self {
            folder,
            _scratch: scratch,
        })
    }
}

/// A link would let a run write in the original.
/// So a link to what is being copied leads to its copy, and any other is
/// replaced by a copy of what it leads to.
/// `outer` has the trees, with their copies, whose links led here.
fn copy_tree(source: &Path, copy: &Path, outer: &[(&Path, &Path)]) -> io::Result<()> {
    let trees = [outer, &[(source, copy)]].concat();
    let in_a_copy = |path: &Path| {
        trees
            .iter()
            .find_map(|(source, copy)| Some(below(copy, path.strip_prefix(source).ok()?)))
    };
    for entry in WalkDir::new(source) {
        let entry = entry?;
        let to = below(
            copy,
            entry.path().strip_prefix(source).unwrap_or(entry.path()),
        );
        let kind = entry.file_type();
        if kind.is_dir() {
            fs::create_dir_all(to)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), to)?;
        } else if kind.is_symlink() {
            let link = fs::read_link(entry.path())?;
            let target = real_path(&entry.path().with_file_name(&link));
            match in_a_copy(&target) {
                Some(_)
                    if link.is_relative()
                        && !link.starts_with("..")
                        && target.starts_with(source) =>
                {
                    symlink(link, to)?
                }
                Some(copied) => symlink(copied, to)?,
                None if source.starts_with(&target) => {
                    return Err(io::Error::other(format!(
                        "{} is a link to a folder around it",
                        entry.path().display()
                    )));
                }
                None if target.is_file() || target.is_dir() => copy_tree(&target, &to, &trees)?,
                // A device, such as /dev/null, or nothing.
                None => symlink(link, to)?,
            }
        }
    }
    Ok(())
}

/// As `join`, which would end the path in a slash if there is no rest.
fn below(folder: &Path, rest: &Path) -> PathBuf {
    folder.components().chain(rest.components()).collect()
}

/// The command as it works from a copy:
/// a file that it names, and that the fixture lacks, is named in full.
pub fn command_from_fixture(fixture: &Path, command: &[String], context: &Context) -> Vec<String> {
    let mut words = command.to_vec();
    for (index, word) in words.iter_mut().enumerate() {
        let file = context.env().folder().join(&word);
        let may_be_a_path = index > 0 || word.contains('/');
        if may_be_a_path && file.is_file() && !fixture.join(&word).exists() {
            *word = file.to_string_lossy().into_owned();
        }
    }
    words
}
