//! A published folder. A build is laid out beside it, and the two change places in one step.

mod changes;
mod manifest;

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::{Code, IoContext, Result};

pub use self::manifest::Manifest;

pub struct PublishDir {
    dir: PathBuf,
}

/// A build that lies beside the published folder, whole and checked.
pub struct Staged<'a> {
    target: &'a PublishDir,
    build: &'a Manifest,
    staging: PathBuf,
}

impl PublishDir {
    pub fn at(dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// `.<its name>.<kind>`, where no server of the folder shows it.
    pub fn beside(&self, kind: &str) -> PathBuf {
        self.dir.with_file_name(format!(
            ".{}.{kind}",
            self.dir.file_name().unwrap_or_default().display()
        ))
    }

    /// The one whose build was last verified here.
    pub fn commit(&self) -> Option<String> {
        Some(
            fs::read_to_string(self.beside("commit"))
                .ok()?
                .trim()
                .to_owned(),
        )
    }

    /// Whether it holds nothing but what the crew last put there.
    fn is_as_published(&self) -> bool {
        if !self.dir.exists() {
            return true;
        }
        let published = fs::read_to_string(self.beside("sha256")).unwrap_or_default();
        Manifest::of(&self.dir, &[]).is_ok_and(|live| live.len() == 0 || live.sha256() == published)
    }

    /// The caller must be the folder's only publisher.
    pub fn stage<'a>(&'a self, build: &'a Manifest) -> Result<Staged<'a>> {
        // The staging folder ends up with what is there now, and files that the crew
        // never wrote must not be lost.
        let is_foreign = !self.is_as_published();
        let mut originals = (1..).map(|number| self.beside(&format!("original-{number}")));
        let staging = if is_foreign && let Some(unused) = originals.find(|folder| !folder.exists())
        {
            unused
        } else {
            self.beside("previous")
        };
        let _ = fs::remove_dir_all(&staging);
        if let Err(failure) = build
            .copy_to(&staging)
            .and_then(|()| check(build, &staging))
        {
            let _ = fs::remove_dir_all(&staging);
            return Err(failure);
        }
        let _ = fs::metadata(&self.dir)
            .and_then(|live| fs::set_permissions(&staging, live.permissions()));
        Ok(Staged {
            target: self,
            build,
            staging,
        })
    }
}

fn check(build: &Manifest, folder: &Path) -> Result<()> {
    match build.differences(&Manifest::of(folder, &[])?).next() {
        Some(file) => Err(Code::Different.because(
            format!("{} differs from the build", folder.join(file).display()),
            "Find what else writes there.",
        )),
        None => Ok(()),
    }
}

impl Staged<'_> {
    /// From what is published now.
    pub fn changes(&self) -> String {
        let live = Manifest::of(&self.target.dir, &[]).unwrap_or_default();
        self.build
            .differences(&live)
            .map(|file| changes::block(file, &live.content(file), &self.build.content(file)))
            .collect()
    }

    /// On a failure, what was published stays or is put back.
    /// Returns where files that were not the crew's now lie.
    pub fn swap_in(self, commit: &str) -> Result<Option<PathBuf>> {
        let dir = &self.target.dir;
        let marker = self.target.beside("commit");
        let swap = |from: &Path, to: &Path| {
            if to.exists() {
                crew_process::exchange(from, to)
            } else {
                fs::rename(from, to)
            }
        };
        swap(&self.staging, dir).or_cannot("swap the build into", dir)?;
        let verified = check(self.build, dir)
            .and_then(|()| fs::write(&marker, format!("{commit}\n")).or_cannot("write", &marker));
        if verified.is_err() {
            swap(dir, &self.staging).or_cannot("put back what was in", dir)?;
        } else {
            // Without it, the next release only keeps one copy more.
            let _ = fs::write(self.target.beside("sha256"), self.build.sha256());
        }
        verified.map(|()| {
            Some(self.staging).filter(|staging| *staging != self.target.beside("previous"))
        })
    }
}

#[cfg(test)]
mod tests;
