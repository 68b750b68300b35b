use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::Fence;

/// The folder and environment that children start in, and the program that runs
/// daemons and supervisors.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProcessEnv {
    helper: PathBuf,
    folder: PathBuf,
    variables: Vec<(OsString, OsString)>,
    #[serde(default)]
    fence: Option<Fence>,
}

impl ProcessEnv {
    /// `helper` is the file `crew`.
    pub fn new(
        helper: PathBuf,
        folder: PathBuf,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        Self {
            helper,
            folder,
            variables: variables.into_iter().collect(),
            fence: None,
        }
    }

    /// The program that runs daemons and supervisors.
    pub fn helper_program(&self) -> &Path {
        &self.helper
    }

    /// Every supervised program starts inside this fence.
    #[must_use]
    pub fn within(self, fence: Option<Fence>) -> Self {
        Self { fence, ..self }
    }

    pub fn fence(&self) -> Option<&Fence> {
        self.fence.as_ref()
    }

    /// The names of the variables.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().filter_map(|(name, _)| name.to_str())
    }

    #[must_use]
    pub fn keeping(mut self, is_kept: impl Fn(&str) -> bool) -> Self {
        self.variables
            .retain(|(name, _)| is_kept(&name.to_string_lossy()));
        self
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A variable's value, if it is set and is text.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.raw_variable(name)?.to_str()
    }

    #[must_use]
    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = self.folder.join(folder).components().collect();
        self
    }

    #[must_use]
    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self = self.without_variable(name);
        self.variables.push((name.into(), value.into()));
        self
    }

    #[must_use]
    pub fn without_variable(mut self, name: &str) -> Self {
        self.variables.retain(|(known, _)| known != name);
        self
    }

    /// Finds a program as a shell would here.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.raw_variable("PATH"), &self.folder).ok()
    }

    /// A command that sees this folder and environment, and nothing of the caller's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    fn raw_variable(&self, name: &str) -> Option<&OsString> {
        self.variables
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value)
    }

    /// The helper program, in one of its hidden modes.
    pub fn helper(&self, mode: &str) -> Command {
        let mut command = self.command(&self.helper);
        command.arg(mode);
        command
    }
}
