//! Seeds an agent's private home with the person's settings and sign-in, less what leads
//! to their other tools and work.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crew_evidence::files::{self, Limit};
use crew_evidence::{Code, Context, IoContext, Result, Secrets};
use crew_process::ProcessEnv;
use json_comments::StripComments;

use super::credentials::{learn_credentials, without_withheld};
use super::sign_in_keeper::SignInCopy;
use super::{Launch, Preset, cloud_credentials};
use crate::sandbox::Sandbox;

/// Claude Code's own file of settings grows with use.
const SETTINGS: Limit = Limit {
    kind: "an agent's file of settings",
    megabytes: 256,
};

/// It must last until the agent has ended.
pub struct AgentHome {
    pub arguments: Vec<String>,
    _sign_in: Option<SignInCopy>,
}

impl Preset {
    fn persons_folder(self, env: &ProcessEnv) -> Option<PathBuf> {
        let (name, variable) = self.spec().folder;
        let moved = env
            .variable(variable)
            .filter(|moved| !moved.is_empty())
            .map(PathBuf::from);
        // Gemini's variable names the folder above.
        let moved = moved.map(|moved| {
            if self == Self::Gemini {
                moved.join(name)
            } else {
                moved
            }
        });
        moved.or_else(|| Some(Path::new(env.variable("HOME")?).join(name)))
    }

    /// Whether there is a key or a sign-in to try. Only the provider can say that it is good.
    pub fn has_credentials(self, env: &ProcessEnv) -> bool {
        has_any(env, self.spec().keys) || self.persons_sign_in(env).is_some()
    }

    fn persons_sign_in(self, env: &ProcessEnv) -> Option<PathBuf> {
        Some(self.persons_folder(env)?.join(self.spec().sign_in.file)).filter(|file| file.is_file())
    }

    pub(crate) fn prepare_home(
        self,
        launch: &Launch,
        sandbox: &mut Sandbox,
        context: &Context,
    ) -> Result<AgentHome> {
        let spec = self.spec();
        let env = context.env();
        let own = sandbox.home().join(spec.folder.0);
        let sign_in = self
            .persons_sign_in(env)
            .filter(|_| !has_any(env, spec.sign_in.unused_with));
        let lend = |file: PathBuf| {
            SignInCopy::begin(self, &file, launch.limit, context).or_cannot("lend", &file)
        };
        let lent = sign_in.map(lend).transpose()?;
        match &lent {
            Some(lent) => {
                sandbox.may_write(lent.agent_folder());
                std::os::unix::fs::symlink(lent.agent_folder(), &own).or_cannot("make", &own)?;
            }
            None => fs::create_dir_all(&own).or_cannot("make", &own)?,
        }
        sandbox.set(
            spec.folder.1,
            if self == Self::Gemini {
                sandbox.home()
            } else {
                own.clone()
            },
        );
        let mut lent_settings = Vec::new();
        for name in spec.settings {
            if let Some(original) = self.persons_settings(name, env) {
                let settings = self.settings_for_a_role(&original, context.secrets())?;
                files::replace_privately(&own.join(name), &settings).or_cannot("write in", &own)?;
                lent_settings.push(settings);
            }
        }
        cloud_credentials::lend(self, &lent_settings, sandbox, context)
            .or_cannot("write in", &own)?;
        let arguments = (spec.set_up)(launch, sandbox, env).or_cannot("write in", &own)?;
        Ok(AgentHome {
            arguments,
            _sign_in: lent,
        })
    }

    fn persons_settings(self, name: &str, env: &ProcessEnv) -> Option<PathBuf> {
        let folder = self.persons_folder(env)?;
        // Claude Code keeps one of its files beside its folder, unless that was moved.
        let beside = name
            .starts_with(self.spec().folder.0)
            .then(|| folder.with_file_name(name));
        [folder.join(name)]
            .into_iter()
            .chain(beside)
            .find(|file| file.is_file())
    }

    /// A file that cannot be understood is refused, as nothing could be withheld from it.
    fn settings_for_a_role(self, file: &Path, secrets: &Secrets) -> Result<String> {
        let text = files::read_text(file, file, SETTINGS)?;
        let unreadable = |why: &dyn std::fmt::Display| {
            Code::BadInput.because(format!("cannot read {}: {why}", file.display()), "Fix it.")
        };
        match file.extension().and_then(|extension| extension.to_str()) {
            _ if text.trim().is_empty() => Ok(text),
            Some("json") => {
                let plain = io::read_to_string(StripComments::new(text.as_bytes()))
                    .map_err(|why| unreadable(&why))?;
                let settings = without_withheld(
                    serde_json::from_str(&plain).map_err(|why| unreadable(&why))?,
                    self,
                );
                learn_credentials(&settings, secrets);
                Ok(settings.to_string())
            }
            Some("toml") => {
                let mut settings: toml::Table = text
                    .parse()
                    .map_err(|why: toml::de::Error| unreadable(&why.message()))?;
                settings.retain(|key, _| !self.spec().withheld.contains(&key));
                learn_credentials(&serde_json::json!(settings), secrets);
                Ok(settings.to_string())
            }
            _ => {
                secrets.learn_from(&text);
                let is_lent = |line: &&str| {
                    let name = line.split('=').next().unwrap_or_default();
                    self.may_have_variable(name.trim().trim_start_matches("export "))
                };
                Ok(text.split_inclusive('\n').filter(is_lent).collect())
            }
        }
    }
}

fn has_any(env: &ProcessEnv, variables: &[&str]) -> bool {
    variables
        .iter()
        .any(|name| env.variable(name).is_some_and(|value| !value.is_empty()))
}
