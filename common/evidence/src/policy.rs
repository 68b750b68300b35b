//! The limits within which a request is performed on another's behalf.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Code, Failure, real_path};

/// What a context allows. A context without one allows everything.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// What pages may be loaded from and talk to, such as `http://127.0.0.1:3000`.
    pub origins: Vec<String>,
    /// Folders whose files may be named as input. So may those that are writable.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

/// How firmly the judge was kept from the source and from the record.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Fencing {
    #[default]
    None,
    /// Trees and the record were compared afterwards.
    Checked,
    /// By the kernel.
    Enforced,
}

impl Display for Fencing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Checked => "checked",
            Self::Enforced => "enforced",
        })
    }
}

fn holds(folders: &[PathBuf], path: &Path) -> bool {
    let path = real_path(path);
    let climbs = path
        .components()
        .any(|part| part == std::path::Component::ParentDir);
    !climbs && folders.iter().any(|folder| path.starts_with(folder))
}

impl Policy {
    pub fn may_read(&self, path: &Path) -> bool {
        holds(&self.readable, path) || self.may_write(path)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        holds(&self.writable, path)
    }

    pub fn may_load(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| match url.scheme() {
            "file" => url.to_file_path().is_ok_and(|path| self.may_read(&path)),
            _ => self.origins.contains(&url.origin().ascii_serialization()),
        })
    }

    pub(crate) fn refusal(&self, path: &impl Display) -> Failure {
        let own = self.writable.first().map_or(String::new(), |folder| {
            format!(" Use a file in {}.", folder.display())
        });
        Code::BadInput.because(
            format!("{path} is outside your fence"),
            format!("Only your own files are in reach.{own}"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_path_or_a_url_leads_out() {
        let root = tempfile::tempdir().unwrap();
        let own = real_path(&root.path().join("own"));
        let other = real_path(&root.path().join("owner"));
        std::fs::create_dir(&own).unwrap();
        std::fs::create_dir(&other).unwrap();
        std::os::unix::fs::symlink(&other, own.join("link")).unwrap();
        let policy = Policy {
            origins: vec!["http://127.0.0.1:81".to_owned()],
            readable: Vec::new(),
            writable: vec![own.clone()],
        };
        assert!(
            policy.may_write(&own.join("new/file")) && policy.may_load("http://127.0.0.1:81/a?b")
        );
        for path in ["../owner/file", "link/file", "missing/../../owner/file"] {
            assert!(!policy.may_read(&own.join(path)), "{path}");
            assert!(
                !policy.may_load(&format!("file://{}/{path}", own.display())),
                "{path}"
            );
        }
        for url in [
            "http://127.0.0.1:8100/",
            "http://127.0.0.1:81@elsewhere.test/",
            "data:text/html,Hi",
        ] {
            assert!(!policy.may_load(url), "{url}");
        }
    }
}
