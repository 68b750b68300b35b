//! `crew project`: adding, changing, listing and removing projects.

use std::path::{Path, PathBuf};

use crew_agents::shared_folder;
use crew_evidence::{Code, Failure, Result, real_path};
use crew_store::queue::ProjectRow;
use serde::Serialize;

use crate::crew::Crew;
use crate::git;
use crate::project::{PUBLISHED, Project, ProjectFields, Settings, invalid};

#[derive(Clone, Debug, Serialize)]
pub struct RemovedProject {
    pub id: String,
}

impl Crew {
    /// Checks what the fields point to, and finds the default branch.
    fn check_and_resolve(
        &self,
        id: &str,
        mut settings: Settings,
        given: &ProjectFields,
    ) -> Result<Settings> {
        if given.has("repo") || given.has("branch") {
            settings.branch = git::check_remote(self.env(), &settings)
                .map_err(|(field, why)| invalid(field, why))?;
            git::check_support(self.env(), &settings).map_err(|why| invalid("repo", why))?;
        }
        if given.has("qa_prelude")
            && let Some(journey) = &settings.qa_prelude
        {
            crew_judge::check_journey(journey).map_err(|failure| invalid("qa_prelude", failure))?;
        }
        if given.has("publish_dir")
            && let Some(dir) = &settings.publish_dir
        {
            self.check_publish_dir(id, dir, &settings)?;
        }
        let repo = settings.local_repo().unwrap_or(Path::new(""));
        match settings
            .copy
            .iter()
            .find(|file| given.has("copy") && !repo.join(file).is_file())
        {
            Some(file) => Err(invalid(
                "copy",
                format!("{} has no file {file}", repo.display()),
            )),
            None => Ok(settings),
        }
    }

    /// All that is in it will be replaced.
    fn check_publish_dir(&self, id: &str, dir: &Path, project: &Settings) -> Result<()> {
        let shared = shared_folder(&self.context);
        let persons_home = self.env().variable("HOME");
        let others = self.projects()?.into_iter().filter(|other| other.id != id);
        let mut taken: Vec<PathBuf> = others
            .filter_map(|other| other.settings.publish_dir)
            .collect();
        if let Some(repo) = project.local_repo() {
            taken.push(real_path(repo));
        }
        if !dir.starts_with(shared.join(PUBLISHED)) {
            taken.push(self.home().to_owned());
            taken.push(shared);
        }
        let overlaps = |other: &PathBuf| other.starts_with(dir) || dir.starts_with(other);
        let holds_the_home = || {
            persons_home
                .map(|home| real_path(home.as_ref()))
                .filter(|home| home.starts_with(dir))
        };
        let fault = match taken.into_iter().find(overlaps).or_else(holds_the_home) {
            Some(other) => format!("it overlaps {}", other.display()),
            None if dir.exists() && !dir.is_dir() => format!("{} is a file", dir.display()),
            None => return Ok(()),
        };
        Err(invalid(
            "publish_dir",
            format!("{fault}; give a folder of its own"),
        ))
    }

    /// What a person should know of how the crew will treat its repo.
    pub fn warnings_for(&self, project: &Project) -> Vec<String> {
        git::warnings(self.env(), &project.settings)
    }

    pub fn add_project(&self, id: &str, fields: &ProjectFields) -> Result<Project> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if id.len() > 64
            || !id.starts_with(|c: char| c.is_ascii_alphanumeric())
            || !id.chars().all(is_plain)
        {
            return Err(invalid(
                "id",
                "give up to 64 letters, digits, `-`, `_` and `.`, beginning with a letter or a digit",
            ));
        }
        let settings = self.check_and_resolve(
            id,
            Settings::default().with(fields, self.env().folder())?,
            fields,
        )?;
        let project = Project {
            id: id.to_owned(),
            settings,
        };
        if !self.queue(|queue| queue.add_project(&project.row()))? {
            return Err(Code::BadInput.because(
                format!("there is a project {id} already"),
                "Change it with `crew project update`, or choose another id.",
            ));
        }
        Ok(project)
    }

    pub fn update_project(&self, id: &str, fields: &ProjectFields) -> Result<Project> {
        let folder = self.env().folder();
        // The remote is asked before the project is locked, as that may take long.
        let branch = self
            .check_and_resolve(id, self.project(id)?.settings.with(fields, folder)?, fields)?
            .branch;
        let amend = |row: ProjectRow, running: Option<i64>| {
            let old = Project::of(&row)?.settings;
            let mut new = old.with(fields, folder)?;
            if new.branch.is_empty() {
                new.branch = branch;
            }
            if let Some(task) = running
                && let Some(field) = old.changed_fixed_field(&new)
            {
                return Err(in_use(&format!("{field} cannot change"), task));
            }
            let project = Project {
                id: row.id,
                settings: new,
            };
            Ok(Some(project.row()))
        };
        self.queue(|queue| queue.amend_project(id, amend))?
            .ok_or_else(|| no_project(id))??;
        self.project(id)
    }

    /// Its tasks launch again.
    pub fn unpause_project(&self, id: &str) -> Result<Project> {
        let fields = serde_json::Map::from_iter([("quiesced".to_owned(), false.into())]);
        self.update_project(id, &fields.into())
    }

    /// Its queued and parked tasks are cancelled. Their evidence stays.
    pub fn remove_project(&self, id: &str) -> Result<RemovedProject> {
        let remove = |_, running: Option<i64>| {
            running.map_or(Ok(None), |task| {
                Err(in_use("the project cannot be removed", task))
            })
        };
        self.queue(|queue| queue.amend_project(id, remove))?
            .ok_or_else(|| no_project(id))??;
        Ok(RemovedProject { id: id.to_owned() })
    }

    pub fn project(&self, id: &str) -> Result<Project> {
        Project::of(
            &self
                .queue(|queue| queue.project(id))?
                .ok_or_else(|| no_project(id))?,
        )
    }

    pub fn projects(&self) -> Result<Vec<Project>> {
        self.queue(|queue| queue.projects())?
            .iter()
            .map(Project::of)
            .collect()
    }
}

fn in_use(what: &str, task: i64) -> Failure {
    Code::Busy.because(
        format!("{what} while task {task} runs"),
        format!("Wait for it, or run `crew task cancel {task}`."),
    )
}

fn no_project(id: &str) -> Failure {
    Code::Missing.because(
        format!("there is no project {id}"),
        "`crew project list` lists them, and `crew project add` adds one.",
    )
}
