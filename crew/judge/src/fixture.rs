//! A fresh copy of `--fixture` for each terminal journey.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, IoContext, Result};
use crew_process::Scratch;
use walkdir::WalkDir;

/// The copy lasts as long as the scratch folder that is returned with it.
pub fn copy(fixture: &Path, context: &Context) -> Result<(Scratch, PathBuf)> {
    let copy = || {
        let scratch = Scratch::new(context.surroundings())?;
        let folder = scratch.path().join(fixture.file_name().unwrap_or("fixture".as_ref()));
        for entry in WalkDir::new(fixture) {
            let entry = entry?;
            let to = folder.join(entry.path().strip_prefix(fixture).unwrap_or(entry.path()));
            match entry.file_type() {
                kind if kind.is_dir() => fs::create_dir_all(to)?,
                kind if kind.is_symlink() => std::os::unix::fs::symlink(fs::read_link(entry.path())?, to)?,
                kind if kind.is_file() => drop(fs::copy(entry.path(), to)?),
                _ => {}
            }
        }
        Ok::<_, io::Error>((scratch, folder))
    };
    copy().or_cannot("copy", fixture)
}

/// The command as it works from a copy: a file that it names, and that the fixture lacks, is named in full.
pub fn command_from(fixture: &Path, command: &[String], context: &Context) -> Vec<String> {
    let moved = |(index, word): (usize, &String)| {
        let here = context.surroundings().folder().join(word);
        let is_here = here.is_file() && !fixture.join(word).exists() && (index > 0 || word.contains('/'));
        if is_here { here.to_string_lossy().into_owned() } else { word.clone() }
    };
    command.iter().enumerate().map(moved).collect()
}
