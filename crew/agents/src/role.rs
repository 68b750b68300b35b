//! The roles. Each is a Markdown file with its model and rights in front matter, which
//! the crew home may override.

use std::fmt::{self, Display};
use std::path::Path;

use crew_evidence::{Code, Result};
use serde::{Deserialize, Serialize};

use crate::home::read_settings;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Sage,
    Mara,
    Wren,
    Tate,
    Cass,
    Hazel,
    Security,
    Researcher,
    Investigator,
}

impl Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The tools that a preset gives a role besides reading. Its fence decides what they can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rights {
    pub run: bool,
    pub edit: bool,
    pub web: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoleDefinition {
    /// A model's name, or a tier that each preset has a model for.
    pub model: String,
    pub rights: Rights,
    pub text: String,
}

impl Role {
    /// The file that is built in.
    pub fn file(self) -> &'static str {
        match self {
            Self::Sage => include_str!("../roles/sage.md"),
            Self::Mara => include_str!("../roles/mara.md"),
            Self::Wren => include_str!("../roles/wren.md"),
            Self::Tate => include_str!("../roles/tate.md"),
            Self::Cass => include_str!("../roles/cass.md"),
            Self::Hazel => include_str!("../roles/hazel.md"),
            Self::Security => include_str!("../roles/security.md"),
            Self::Researcher => include_str!("../roles/researcher.md"),
            Self::Investigator => include_str!("../roles/investigator.md"),
        }
    }

    /// As it stands in a sentence.
    pub fn name(self) -> String {
        match self {
            Self::Security => self.to_string(),
            Self::Researcher | Self::Investigator => format!("the {self}"),
            _ => format!("{self:?}"),
        }
    }

    pub(crate) fn definition(self, home: &Path) -> Result<RoleDefinition> {
        let path = home.join("roles").join(format!("{self}.md"));
        let own = path.exists().then(|| read_settings(&path)).transpose()?;
        let blank = RoleDefinition {
            model: String::new(),
            rights: Rights::default(),
            text: String::new(),
        };
        [Some(self.file()), own.as_deref()]
            .into_iter()
            .flatten()
            .try_fold(blank, RoleDefinition::overridden_by)
            .map_err(|why| {
                Code::BadInput.because(
                    format!("{}: {why}", path.display()),
                    format!("`crew role {self}` prints the file that is built in."),
                )
            })
    }
}

impl RoleDefinition {
    fn overridden_by(mut self, file: &str) -> Result<Self, String> {
        let (front, text) = match file.trim_start().strip_prefix("---") {
            Some(rest) => rest
                .split_once("\n---")
                .ok_or("its front matter has no closing ---")?,
            None => ("", file),
        };
        for line in front
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.trim().trim_matches(['"', '\'', '[', ']']);
            match key.trim().to_lowercase().as_str() {
                "model" => value.clone_into(&mut self.model),
                "rights" => self.rights = rights(value)?,
                _ => {
                    return Err(format!(
                        "its front matter has `{key}`, and only `model` and `rights` are known"
                    ));
                }
            }
        }
        if !text.trim().is_empty() {
            text.trim().clone_into(&mut self.text);
        }
        Ok(self)
    }
}

fn rights(list: &str) -> Result<Rights, String> {
    let mut rights = Rights::default();
    for word in list.to_lowercase().split([' ', ',']) {
        match word {
            "run" => rights.run = true,
            "edit" => rights.edit = true,
            "web" => rights.web = true,
            "" => {}
            _ => {
                return Err(format!(
                    "`{word}` is not a right; the rights are `run`, `edit` and `web`"
                ));
            }
        }
    }
    Ok(rights)
}
