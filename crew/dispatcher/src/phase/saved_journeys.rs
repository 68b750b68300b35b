//! The project's saved journeys: reading them for a task, and adding a bug's reproduction to them.

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::record::Verdict;
use crew_evidence::text::{clipped, headline, slug};
use crew_evidence::{IoContext, Result, Surface, real_path};
use crew_judge::agent::Script;

use super::product::{Build, command_of};
use super::{PhaseResult, PhaseRun};
use crate::pipeline::Snapshot;

impl PhaseRun<'_> {
    /// The inner error says which cannot be read.
    pub(super) fn saved_journeys(
        &mut self,
        build: &Build,
        base: &Snapshot,
        surface: Surface,
    ) -> Result<Result<Vec<Script>, String>> {
        let changed = self.git.change(base, &build.tree)?.files;
        let is_changed = |script: &Script| changed.contains(script.name());
        let mut scripts = Vec::new();
        for path in &self.input.task.project.journey {
            let root = &build.checkout.root;
            if path.is_relative() && !root.join(path).exists() {
                self.note(format!("journeys: the repo has no {}", path.display()));
            } else {
                let found = match self.read_journeys(root, path, build, surface) {
                    Ok(found) => found,
                    Err(failure) => return Ok(Err(self.mask(&failure.error))),
                };
                scripts.extend(found.into_iter().map(|script| {
                    if is_changed(&script) {
                        script.written_for_this_change()
                    } else {
                        script
                    }
                }));
            }
            // A change must not get past a journey by rewriting or removing it.
            if changed.iter().any(|file| Path::new(file).starts_with(path)) {
                let old = self.checkout("journeys");
                old.reset(base)?;
                let found = self.read_journeys(&old.root, path, build, surface);
                let outdated = found.into_iter().flatten().filter(is_changed);
                scripts.extend(outdated.map(Script::outdated));
            }
        }
        Ok(Ok(scripts))
    }

    /// A model may have written them, so they get only the variables that a gate does.
    fn read_journeys(
        &self,
        checkout: &Path,
        path: &Path,
        build: &Build,
        surface: Surface,
    ) -> Result<Vec<Script>> {
        let root = match path.parent() {
            Some(parent) if path.is_absolute() => parent,
            _ => checkout,
        };
        let command = match surface {
            Surface::Artifact => Vec::new(),
            Surface::Terminal => command_of(self.task.project),
        };
        let env = Self::command_env(&build.sandbox, &build.checkout);
        let context = self.context.clone().with_env(env);
        Script::of_journeys(
            root,
            path,
            &command,
            self.task.project.first_page(),
            &context,
        )
    }

    /// Keeps a bug's reproduction as a journey. Returns the candidate with that journey added, if the
    /// repo has a folder for it and it passes there.
    pub(super) fn offer_journey(
        &mut self,
        lines: &str,
        surface: Surface,
    ) -> PhaseResult<Option<Snapshot>> {
        let title = self.mask(&headline(&self.task.request.text));
        let text = format!("# {title}\n{lines}");
        let kept = self.task_path("reproduction.journey");
        fs::write(&kept, &text).or_cannot("write", &kept)?;

        let name = format!(
            "{}-{}.journey",
            self.task.id,
            slug(&clipped(&title, 40), "bug")
        );
        let file = self.journeys_folder().map(|folder| folder.join(name));
        let added = match &file {
            Some(file) => self.candidate_with(file, &text, surface)?,
            None => None,
        };
        self.note(match (&file, &added) {
            (Some(file), Some(_)) => format!("journey: the reproduction lands as {}", file.display()),
            (Some(_), None) => format!(
                "journey: the reproduction does not pass by itself, so it does not land. It is {}",
                kept.display()
            ),
            (None, _) => format!(
                "journey: the reproduction is {}. With a --journey folder in the repo, it would land with the fix",
                kept.display()
            ),
        });
        Ok(added)
    }

    fn journeys_folder(&self) -> Option<&PathBuf> {
        let mut paths = self.task.project.journey.iter();
        paths.find(|path| {
            path.is_relative() && path.extension().is_none_or(|kind| kind != "journey")
        })
    }

    fn candidate_with(
        &self,
        file: &Path,
        text: &str,
        surface: Surface,
    ) -> PhaseResult<Option<Snapshot>> {
        let base = &self.progress.base;
        let checkout = self.checkout("journeys");
        checkout.reset(&self.progress.candidate)?;
        let path = real_path(&checkout.root.join(file));
        if path != real_path(&checkout.root).join(file) {
            return Ok(None);
        }
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(&path, text))
            .or_cannot("write", &path)?;
        checkout.track(&file.to_string_lossy())?;
        let snapshot = self.commit_on(&checkout.tree()?, base)?;
        if self.refuse_filtered_files(base, &snapshot).is_err() {
            return Ok(None);
        }
        let Ok(build) = self.build_product("candidate", &snapshot)? else {
            return Ok(None);
        };
        let Ok(scripts) = self.read_journeys(&build.checkout.root, file, &build, surface) else {
            return Ok(None);
        };
        let scripts: Vec<Script> = scripts
            .into_iter()
            .map(Script::written_for_this_change)
            .collect();
        let result = self.check(build, &scripts, base, surface)?;
        Ok(result
            .is_ok_and(|result| result.verdict == Verdict::Pass)
            .then_some(snapshot))
    }
}
