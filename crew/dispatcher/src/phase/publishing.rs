//! Publish: builds what has landed, and swaps it in.

use std::fs;
use std::path::Path;

use crew_evidence::text::counted;
use crew_evidence::{Failure, IoContext, real_path};

use super::{Lock, PhaseResult, PhaseRun};
use crate::git::short;
use crate::pipeline::{Outcome, ParkCode, PhaseError, Snapshot};
use crate::publish::{Manifest, PublishDir};
use crate::upgrade::{Lineage, lineage};

/// The rest is in the task's folder.
const MOST_LINES_PRINTED: usize = 400;

fn unverified(why: impl AsRef<str>) -> PhaseError {
    PhaseError::Parked(ParkCode::PublishUnverified.because(why))
}

impl PhaseRun<'_> {
    pub(super) fn publish(&mut self) -> PhaseResult {
        let tip = self.tip()?;
        let trusted = self.trusted_base()?;
        let landed = match &self.progress.landing {
            Some(landing) => self.git.snapshot_at(&landing.commit)?,
            None => {
                self.verdict()?;
                self.progress.candidate.clone()
            }
        };
        let is_watched = trusted.is_some() && self.crew.project(self.project_id)?.is_watched();
        let lineage = is_watched.then(|| lineage(&self.git, trusted.as_deref(), &landed, &tip));
        let lineage = lineage.transpose().map_err(PhaseError::Parked)?;
        // Nothing has held the commits below the crew's own against the release
        // gates or .crew-version.
        if let (Some(_), Some(Lineage::Follows(base))) = (&self.progress.landing, &lineage)
            && ![
                &landed.commit,
                &self.git.snapshot_at(&format!("{}^", landed.commit))?.commit,
            ]
            .contains(&base)
        {
            let why = "it is built on commits that are not trusted yet, and `crew watch` will file them all for publishing";
            return Ok(Outcome::Finished(format!("done: {why}")));
        }
        let done = match &self.input.task.project.publish_dir {
            Some(dir) => self.publish_in(&PublishDir::at(dir), &landed, &tip)?,
            None => format!(
                "{} has passed, and there is no folder to publish in",
                short(&landed.commit)
            ),
        };
        if let Some(Lineage::Follows(base)) = lineage {
            self.crew.queue(|queue| {
                queue.move_trusted_base(self.project_id, Some(&base), &landed.commit)
            })?;
        }
        Ok(Outcome::Finished(format!("done: {done}")))
    }

    fn publish_in(
        &mut self,
        target: &PublishDir,
        landed: &Snapshot,
        tip: &Snapshot,
    ) -> PhaseResult<String> {
        if let Some(needless) = self.superseded(target, landed, tip) {
            return Ok(needless);
        }
        let build = self.build_to_publish(landed)?;
        let failed = |failure: Failure| unverified(failure.error);
        let _only_publisher =
            Lock::or_postpone(&target.beside("lock")).map_err(|error| match error {
                PhaseError::Failed(why) => unverified(why),
                error => error,
            })?;
        if let Some(needless) = self.superseded(target, landed, &self.tip()?) {
            return Ok(needless);
        }
        let staged = target.stage(&build).map_err(failed)?;
        let changes = self.mask(&staged.changes());
        self.save_progress(self.progress)?;
        let set_aside = staged.swap_in(&landed.commit).map_err(failed)?;
        if let Some(folder) = set_aside {
            self.note(format!(
                "the folder's earlier contents are kept in {}",
                folder.display()
            ));
        }
        self.report_changes(&changes)?;
        let files = counted(build.len(), "file");
        let dir = target.dir().display();
        Ok(format!(
            "{} is published in {dir}: {files}, read back and checked",
            short(&landed.commit)
        ))
    }

    /// Tasks need not publish in the order in which they merged.
    fn superseded(&self, target: &PublishDir, landed: &Snapshot, tip: &Snapshot) -> Option<String> {
        let live = target.commit().filter(|live| *live != landed.commit)?;
        let is_later =
            self.git.is_ancestor(&landed.commit, &live) && self.git.is_ancestor(&live, &tip.commit);
        is_later.then(|| format!("a later commit, {}, is published already", short(&live)))
    }

    fn build_to_publish(&self, landed: &Snapshot) -> PhaseResult<Manifest> {
        let project = self.task.project;
        let checkout = self.checkout("published");
        if let Some(failure) = self.make_product(&checkout, landed, &self.sandbox_in(&checkout)?)? {
            return Err(unverified(format!("it does not build: {}", failure.text)));
        }
        let name = project.product().unwrap_or(Path::new(""));
        let folder = real_path(&checkout.root.join(name));
        if !folder.starts_with(&checkout.root) || !folder.is_dir() {
            return Err(unverified(format!(
                "the build made no folder {}",
                name.display()
            )));
        }
        let private: Vec<_> = project
            .copy
            .iter()
            .map(String::as_str)
            .chain([".git"])
            .map(|file| checkout.root.join(file))
            .collect();
        let build = Manifest::of(&folder, &private).map_err(|failure| unverified(failure.error))?;
        match build.stray_link() {
            Some(link) => Err(unverified(format!(
                "{} is a link that leads out of the build",
                link.display()
            ))),
            None if build.len() == 0 => Err(unverified(format!(
                "the build left {} empty",
                name.display()
            ))),
            None => Ok(build),
        }
    }

    fn report_changes(&mut self, changes: &str) -> PhaseResult<()> {
        let path = self.task_path("published.txt");
        fs::create_dir_all(self.task_path(""))
            .and_then(|()| fs::write(&path, changes))
            .or_cannot("write", &path)?;
        let mut lines = String::new();
        let mut count = 0;
        for block in changes.split_inclusive("\nEND_FILE\n") {
            count += block.lines().count();
            if count > MOST_LINES_PRINTED {
                lines += &format!("… and more, in {}", path.display());
                break;
            }
            lines += block;
        }
        self.output.printed = Some(lines.trim_end().to_owned()).filter(|lines| !lines.is_empty());
        Ok(())
    }
}
