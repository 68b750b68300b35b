//! Projects: adding, changing and removing them.

mod fields;
mod settings;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crew_agents::shared_folder;
use crew_evidence::{Code, Failure, IoContext, Result, real_path};
use crew_store::queue::ProjectRow;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::fields::ProjectFields;
pub(crate) use self::settings::{Channel, Land, Settings, is_within, origin_of};
use crate::crew::{Crew, from_store, parse_strictly, to_store};
use crate::git;

/// The id of the project that is watched by default.
pub(crate) const DASHBOARD: &str = "dashboard";
/// The one part of the shared folder that a project may publish in.
pub(crate) const PUBLISHED: &str = "published";

#[derive(Clone, Debug, Serialize)]
pub struct Project {
    pub id: String,
    #[serde(flatten)]
    pub(crate) settings: Settings,
}

fn invalid(field: &str, rule: impl Display) -> Failure {
    Code::BadInput.because(
        format!("{field} is not valid: {rule}"),
        "Nothing was changed. `crew project add --help` describes each field.",
    )
}

fn no_project(id: &str) -> Failure {
    Code::Missing.because(
        format!("there is no project {id}"),
        "`crew project list` lists them, and `crew project add` adds one.",
    )
}

impl Project {
    fn of(row: &ProjectRow) -> Result<Self> {
        Ok(Self {
            id: row.id.clone(),
            settings: from_store(&row.settings)?,
        })
    }

    fn row(&self) -> ProjectRow {
        let Settings {
            simultaneity,
            quiesced,
            ..
        } = self.settings;
        ProjectRow {
            id: self.id.clone(),
            simultaneity: simultaneity.into(),
            quiesced,
            settings: to_store(&self.settings),
        }
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.settings
            .watch
            .unwrap_or(self.id == DASHBOARD && self.settings.upgrade_from.is_none())
    }

    /// Where its changes land, and what sort of product it is.
    pub fn in_brief(&self) -> String {
        let Settings {
            repo,
            branch,
            quiesced,
            ..
        } = &self.settings;
        let surface = self
            .settings
            .surface()
            .map_or("no surface".to_owned(), |surface| surface.to_string());
        format!(
            "{} {branch}, {surface}{}",
            git::without_password(repo),
            if *quiesced { ", quiesced" } else { "" }
        )
    }
}

/// Its id, and the fields that it does not have by default.
impl Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = json!(self.settings);
        let usual = json!(Settings::default());
        writeln!(f, "project {}", self.id)?;
        for (key, value) in own
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| usual[key] != **value)
        {
            for value in value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
            {
                writeln!(
                    f,
                    "  {:<17} {}",
                    key.replace('_', "-"),
                    value
                        .as_str()
                        .map_or(value.to_string(), git::without_password)
                )?;
            }
        }
        Ok(())
    }
}

impl Settings {
    /// With these fields changed. Paths in them are taken from `folder`.
    fn with(&self, fields: &ProjectFields, folder: &Path) -> Result<Self> {
        let mut json = json!(self);
        let usual = json!(Self::default());
        for (key, value) in &fields.0 {
            let usual = usual
                .get(key)
                .ok_or_else(|| invalid(key, "a project has no such field"))?;
            json[key] = if value.is_null() {
                usual.clone()
            } else {
                value.clone()
            };
            if value.to_string().contains("\\u0000") {
                return Err(invalid(key, "it holds a NUL"));
            }
            parse_strictly::<Self>(json!({ key: json[key] }))
                .map_err(|why| invalid(key, why.split_once(": ").map_or(&*why, |(_, why)| why)))?;
        }
        let mut settings: Self = parse_strictly(json).map_err(|why| invalid("the project", why))?;
        settings.anchor_paths(fields, folder)?;
        settings
            .first_invalid_field()
            .map_or(Ok(settings), |(field, rule)| Err(invalid(field, rule)))
    }

    fn anchor_paths(&mut self, given: &ProjectFields, folder: &Path) -> Result<()> {
        if given.0.contains_key("repo") && !self.repo.is_empty() && folder.join(&self.repo).exists()
        {
            self.repo = real_path(&folder.join(&self.repo))
                .to_string_lossy()
                .into_owned();
        }
        if given.0.contains_key("publish_dir") {
            self.publish_dir = self
                .publish_dir
                .take()
                .map(|dir| real_path(&folder.join(dir)));
        }
        let paths: [(&str, Vec<&mut PathBuf>); 4] = [
            ("qa_prelude", self.qa_prelude.iter_mut().collect()),
            ("qa_notes", self.qa_notes.iter_mut().collect()),
            ("toolchain", self.toolchain.iter_mut().collect()),
            ("cache", self.cache.iter_mut().collect()),
        ];
        for (field, paths) in paths
            .into_iter()
            .filter(|(field, _)| given.0.contains_key(*field))
        {
            for path in paths {
                *path = folder
                    .join(&path)
                    .canonicalize()
                    .or_bad_path("find", path)
                    .map_err(|failure| invalid(field, failure))?;
            }
        }
        Ok(())
    }
}

impl Crew {
    /// Checks what the fields point to, and finds the default branch.
    fn check_and_resolve(
        &self,
        id: &str,
        mut settings: Settings,
        given: &ProjectFields,
    ) -> Result<Settings> {
        let is_given = |field: &str| given.0.contains_key(field);
        if is_given("repo") || is_given("branch") {
            settings.branch = git::check_remote(self.env(), &settings)
                .map_err(|(field, why)| invalid(field, why))?;
        }
        if let Some(journey) = settings
            .qa_prelude
            .as_deref()
            .filter(|_| is_given("qa_prelude"))
        {
            crew_judge::check_journey(journey).map_err(|failure| invalid("qa_prelude", failure))?;
        }
        if let Some(dir) = settings
            .publish_dir
            .as_deref()
            .filter(|_| is_given("publish_dir"))
        {
            self.check_publish_dir(id, dir, &settings)?;
        }
        let repo = settings.local_repo().unwrap_or(Path::new(""));
        match settings
            .copy
            .iter()
            .find(|file| is_given("copy") && !repo.join(file).is_file())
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
        taken.extend(project.local_repo().map(real_path));
        taken.extend(
            [self.home(), &shared]
                .map(Path::to_owned)
                .into_iter()
                .filter(|_| !dir.starts_with(shared.join(PUBLISHED))),
        );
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
        let taken = || {
            Code::BadInput.because(
                format!("there is a project {id} already"),
                "Change it with `crew project update`, or choose another id.",
            )
        };
        self.queue(|queue| queue.add_project(&project.row()))?
            .then_some(project)
            .ok_or_else(taken)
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
            let before = json!(old);
            let after = json!(new);
            match (
                running,
                ["repo", "branch", "deploy_type", "publish_dir"]
                    .into_iter()
                    .find(|key| before[key] != after[key]),
            ) {
                (Some(task), Some(field)) => Err(in_use(&format!("{field} cannot change"), task)),
                _ => Ok(Some(
                    Project {
                        id: row.id,
                        settings: new,
                    }
                    .row(),
                )),
            }
        };
        self.queue(|queue| queue.amend_project(id, amend))?
            .ok_or_else(|| no_project(id))??;
        self.project(id)
    }

    /// Its queued and parked tasks are cancelled. Their evidence stays.
    pub fn remove_project(&self, id: &str) -> Result<Value> {
        let remove = |_, running: Option<i64>| {
            running.map_or(Ok(None), |task| Err(in_use("the project cannot go", task)))
        };
        self.queue(|queue| queue.amend_project(id, remove))?
            .ok_or_else(|| no_project(id))?
            .map(|()| json!({ "id": id }))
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
