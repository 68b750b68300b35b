use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crew_process::ProcessEnv;
use crew_process::daemon::{Address, Cancel};
use serde::{Deserialize, Serialize};

use crate::argument::BadArgument;
use crate::record::sha256;
use crate::{Code, Fencing, IoContext, Policy, Result, Secrets, text_argument};

/// Everything that a request needs besides its own words. Only the command-line edge builds one from the environment.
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
    /// Without a `dir`, evidence goes to the home's folder for the enclosing git root, else for the working directory.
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
        let dir = real_path(&self.env.folder().join(dir));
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
        // Without a runtime folder there is no browser or terminal either, and so no later step to tell.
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

/// A path with its links resolved as far as it exists, so that two spellings of one place are equal.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real_path(parent).join(name),
            _ => path.to_owned(),
        })
}

/// The name of an attempt: letters, digits, `-` and `_`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttemptId(String);

text_argument!(AttemptId);

impl AttemptId {
    pub(crate) fn numbered(number: u64) -> Self {
        Self(number.to_string())
    }

    pub(crate) fn number(&self) -> Option<u64> {
        self.0.parse().ok()
    }
}

impl FromStr for AttemptId {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if (1..=64).contains(&text.len()) && text.chars().all(allowed) {
            Ok(Self(text.to_owned()))
        } else {
            Err("an attempt's name is 1 to 64 letters, digits, `-` and `_`, such as `1` or `repro-1`".into())
        }
    }
}

impl Display for AttemptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
