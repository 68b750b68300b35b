use std::path::{Path, PathBuf};

use crew_process::ProcessEnv;
use crew_process::daemon::{Address, Cancel};
use serde::{Deserialize, Serialize};

use crate::argument::{ReadPath, WritePath};
use crate::files::{self, Limit};
use crate::hash::sha256;
use crate::{AttemptId, Code, Fencing, IoContext, Policy, Result, Secrets, real_path};

/// Everything that a request needs besides its own words.
/// Only the command line builds one from the environment.
#[derive(Clone, Serialize, Deserialize)]
pub struct Context {
    location: RecordLocation,
    env: ProcessEnv,
    #[serde(default)]
    policy: Option<Policy>,
    #[serde(skip)]
    cancel: Cancel,
}

/// Where a step goes in the record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordLocation {
    pub(crate) home: PathBuf,
    pub(crate) dir: PathBuf,
    pub(crate) attempt: Option<AttemptId>,
    pub(crate) saw: Option<String>,
    #[serde(default)]
    pub(crate) fencing: Fencing,
    pub(crate) secrets: Secrets,
}

impl Context {
    /// Without a `dir`, evidence goes to the home's folder for the enclosing git root, else
    /// for the working directory.
    pub fn new(env: ProcessEnv, home: &Path, dir: Option<&Path>) -> Self {
        let home = real_path(&env.folder().join(home));
        let dir = match dir {
            Some(dir) => real_path(&env.folder().join(dir)),
            None => default_dir(&home, env.folder()),
        };
        let secrets = Secrets::default();
        secrets.learn_environment(&env);
        for folder in [&home, &dir, env.folder()] {
            secrets.spare_folder(folder);
        }
        Self {
            location: RecordLocation {
                home,
                dir,
                attempt: None,
                saw: None,
                fencing: Fencing::None,
                secrets,
            },
            env,
            policy: None,
            cancel: Cancel::default(),
        }
    }

    /// For another phase directory, with no attempt and no policy. It shares this one's secrets.
    #[must_use]
    pub fn in_dir(&self, dir: &Path) -> Self {
        let dir = self.resolve(dir);
        self.secrets().spare_folder(&dir);
        let location = RecordLocation {
            dir,
            attempt: None,
            saw: None,
            fencing: Fencing::None,
            ..self.location.clone()
        };
        Self {
            location,
            policy: None,
            ..self.clone()
        }
    }

    /// For a phase directory inside this one.
    pub(crate) fn below(&self, dir: PathBuf, attempt: AttemptId) -> Self {
        let mut context = self.clone().with_attempt(Some(attempt)).with_saw(None);
        context.location.dir = dir;
        context
    }

    #[must_use]
    pub fn with_secrets(mut self, secrets: Secrets) -> Self {
        self.location.secrets = secrets;
        self
    }

    pub fn secrets(&self) -> &Secrets {
        &self.location.secrets
    }

    /// Learns to recognise the secrets that earlier commands met in this phase directory.
    pub fn recall_secrets(&self) {
        if let Ok(file) = self.digest_file() {
            self.secrets().load_digests(&file);
        }
    }

    /// Lets later commands in this phase directory recognise the secrets that this one has met.
    pub fn pass_secrets_on(&self) {
        // Without a runtime folder there is no browser or terminal either, and so
        // no later step to tell.
        let _ = self
            .digest_file()
            .and_then(|file| self.secrets().save_digests(&file));
    }

    fn digest_file(&self) -> std::io::Result<PathBuf> {
        Ok(crew_process::runtime_folder(Some(&self.env))?
            .join("digests")
            .join(self.short_name()))
    }

    /// A name for this phase directory that fits in a socket's path.
    fn short_name(&self) -> String {
        sha256(self.dir().as_os_str().as_encoded_bytes())[..24].to_owned()
    }

    #[must_use]
    pub fn with_policy(self, policy: Policy) -> Self {
        Self {
            policy: Some(policy),
            ..self
        }
    }

    /// What a verdict records of the fence around whoever gives it.
    #[must_use]
    pub fn with_fencing(mut self, fencing: Fencing) -> Self {
        self.location.fencing = fencing;
        self
    }

    /// A step that runs in this process ends early once this is set.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn policy(&self) -> Option<&Policy> {
        self.policy.as_ref()
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// The attempt that was named, if one was.
    pub fn attempt(&self) -> Option<&AttemptId> {
        self.location.attempt.as_ref()
    }

    /// The observation of the step before.
    pub fn saw(&self) -> Option<&str> {
        self.location.saw.as_deref()
    }

    #[must_use]
    pub fn with_attempt(mut self, attempt: Option<AttemptId>) -> Self {
        self.location.attempt = attempt;
        self
    }

    /// Sets the observation of the step before.
    #[must_use]
    pub fn with_saw(mut self, saw: Option<String>) -> Self {
        self.location.saw = saw;
        self
    }

    #[must_use]
    pub fn with_env(mut self, env: ProcessEnv) -> Self {
        self.env = env;
        self
    }

    pub fn location(&self) -> &RecordLocation {
        &self.location
    }

    /// The phase directory.
    pub fn dir(&self) -> &Path {
        &self.location.dir
    }

    /// The crew home.
    pub fn home(&self) -> &Path {
        &self.location.home
    }

    pub fn env(&self) -> &ProcessEnv {
        &self.env
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        real_path(&self.env.folder().join(path))
    }

    /// The value behind `--from-env NAME`, which is masked from now on.
    pub fn secret(&self, name: &str) -> Result<String> {
        let value = self.env.variable(name).filter(|value| !value.is_empty());
        let value = value.ok_or_else(|| {
            Code::BadInput.because(
                format!("the variable {name} is not set"),
                format!("Export {name} with the text to type."),
            )
        })?;
        self.secrets().mark(value);
        Ok(value.to_owned())
    }

    /// Where this phase directory's daemon of one kind listens.
    pub fn daemon(&self, kind: &str) -> Result<Address> {
        let name = format!("{kind}-{}", self.short_name());
        Address::in_env(&self.env, &name).or_cannot("make a socket for", self.dir())
    }
}

impl ReadPath {
    /// Where it is, taken from the context's working directory.
    pub fn resolve(&self, context: &Context) -> PathBuf {
        context.resolve(self.as_given())
    }

    /// Where it is, if the context's policy lets it be read.
    pub fn readable(&self, context: &Context) -> Result<PathBuf> {
        let path = self.resolve(context);
        match context.policy() {
            Some(policy) if !policy.may_read(&path) => Err(policy.refusal(self)),
            _ => Ok(path),
        }
    }

    pub fn read_bytes(&self, context: &Context, limit: Limit) -> Result<Vec<u8>> {
        files::read_bytes(&self.readable(context)?, self.as_given(), limit)
    }

    pub fn read_text(&self, context: &Context, limit: Limit) -> Result<String> {
        files::read_text(&self.readable(context)?, self.as_given(), limit)
    }
}

impl WritePath {
    /// Where it is, taken from the context's working directory.
    pub fn resolve(&self, context: &Context) -> PathBuf {
        context.resolve(self.as_given())
    }
}

fn default_dir(home: &Path, folder: &Path) -> PathBuf {
    let folder = real_path(folder);
    let project = folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&folder);
    let name = crate::text::slug(
        &project.file_name().unwrap_or_default().to_string_lossy(),
        "root",
    );
    home.join("evidence").join(format!(
        "{name}-{}",
        &sha256(project.as_os_str().as_encoded_bytes())[..8]
    ))
}
