//! A project: its settings, and how given fields change them.

mod fields;
mod settings;

use std::fmt::{self, Display};
use std::path::{Component, Path, PathBuf};

use crew_evidence::{Code, Failure, IoContext, Result, real_path};
use crew_store::queue::ProjectRow;
use serde::Serialize;
use serde_json::json;

pub use self::fields::ProjectFields;
pub(crate) use self::settings::{Channel, Land, Settings, is_within};
use crate::json::{from_store, parse_strictly, to_store};
use crate::repo_address::without_password;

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

pub(crate) fn invalid(field: &str, rule: impl Display) -> Failure {
    Code::BadInput.because(
        format!("{field} is not valid: {rule}"),
        "Nothing was changed. `crew project add --help` describes each field.",
    )
}

impl Project {
    pub(crate) fn of(row: &ProjectRow) -> Result<Self> {
        Ok(Self {
            id: row.id.clone(),
            settings: from_store(&row.settings)?,
        })
    }

    pub(crate) fn row(&self) -> ProjectRow {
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
            without_password(repo),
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
                    value.as_str().map_or(value.to_string(), without_password)
                )?;
            }
        }
        Ok(())
    }
}

impl Settings {
    /// With these fields changed. Paths in them are taken from `folder`.
    pub(crate) fn with(&self, fields: &ProjectFields, folder: &Path) -> Result<Self> {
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
        match settings.first_invalid_field() {
            Some((field, rule)) => Err(invalid(field, rule)),
            None => Ok(settings),
        }
    }

    /// From the root of the repo, so that each build has its own, unless it is one of the person's other files.
    fn journey_path(&self, given: &Path, folder: &Path) -> PathBuf {
        let path = real_path(&folder.join(given));
        let in_repo = self
            .local_repo()
            .and_then(|repo| path.strip_prefix(repo).ok());
        match in_repo {
            Some(in_repo) => in_repo.to_owned(),
            None if path.exists() => path,
            None => given
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect(),
        }
    }

    fn anchor_paths(&mut self, given: &ProjectFields, folder: &Path) -> Result<()> {
        if given.has("repo") && !self.repo.is_empty() && folder.join(&self.repo).exists() {
            self.repo = real_path(&folder.join(&self.repo))
                .to_string_lossy()
                .into_owned();
        }
        if given.has("publish_dir") {
            self.publish_dir = self
                .publish_dir
                .take()
                .map(|dir| real_path(&folder.join(dir)));
        }
        if given.has("journey") {
            let anchored = self
                .journey
                .iter()
                .map(|path| self.journey_path(path, folder));
            self.journey = anchored.collect();
        }
        let paths: [(&str, Vec<&mut PathBuf>); 5] = [
            ("qa_accept", self.qa_accept.iter_mut().collect()),
            ("qa_prelude", self.qa_prelude.iter_mut().collect()),
            ("qa_notes", self.qa_notes.iter_mut().collect()),
            ("toolchain", self.toolchain.iter_mut().collect()),
            ("cache", self.cache.iter_mut().collect()),
        ];
        for (field, paths) in paths.into_iter().filter(|(field, _)| given.has(field)) {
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
