//! The agents that the crew knows how to drive. Each is a [`PresetSpec`] in a file of its own.

mod agent_home;
mod claude;
mod cloud_credentials;
mod codex;
mod credentials;
mod gemini;
mod sign_in;
mod sign_in_keeper;

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_process::{Ending, Finished, ProcessEnv, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::sign_in::SignInFormat;
pub use self::sign_in_keeper::{SIGN_IN_MODE, keep_sign_in, recover_sign_ins};
use crate::excerpt::last_lines;
use crate::role::Rights;
use crate::sandbox::Sandbox;
use crate::usage::Usage;

/// The models that a role's file may ask for without naming one.
const TIERS: [&str; 3] = ["strong", "second", "quick"];
/// Commands that no role may run.
const DENIED: [&str; 12] = [
    "ssh",
    "scp",
    "sftp",
    "rsync",
    "sudo",
    "git push",
    "gh pr",
    "gh release",
    "npm publish",
    "cargo publish",
    "docker push",
    "twine upload",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
}

/// What a preset needs to know of one turn.
pub struct Launch<'a> {
    pub rights: Rights,
    pub model: Option<&'a str>,
    pub limit: Duration,
    /// Paths outside its folder that it will need to read.
    pub reads: &'a [PathBuf],
    pub dollars_left: Option<f64>,
}

impl Launch<'_> {
    fn folders_to_read(&self) -> impl Iterator<Item = &Path> {
        self.reads
            .iter()
            .map(PathBuf::as_path)
            .filter(|path| path.is_dir())
    }
}

struct PresetSpec {
    package: &'static str,
    /// One for each tier.
    models: [&'static str; 3],
    /// Its other models' names are one of these, or begin with one that ends in `-`.
    model_names: &'static [&'static str],
    /// The beginnings of the names of the variables that it reads.
    variables: &'static [&'static str],
    /// Its folder in a home, and the variable that moves it.
    folder: (&'static str, &'static str),
    /// Files in that folder.
    settings: &'static [&'static str],
    /// Keys of those files, and of its sign-in, that lead to the person's other tools and work. No role gets them.
    withheld: &'static [&'static str],
    sign_in: SignInFormat,
    /// Variables, any of which stands in for signing in.
    keys: &'static [&'static str],
    how_to_sign_in: &'static str,
    /// Writes what it needs in its private home, and gives its arguments.
    set_up: fn(&Launch, &mut Sandbox, &ProcessEnv) -> io::Result<Vec<String>>,
    /// Reads the JSON events of its stdout, and its stderr.
    read: fn(&[Value], &str) -> AgentOutput,
    /// Exit statuses that say what went wrong.
    exits: &'static [(i32, AgentError)],
}

#[derive(Debug, Default)]
pub struct AgentOutput {
    pub reply: String,
    pub usage: Usage,
    /// With its own words.
    pub error: Option<(AgentError, String)>,
}

impl AgentOutput {
    /// Of an agent that has no preset, whose whole stdout is its reply.
    pub fn plain(stdout: &str) -> Self {
        Self {
            reply: stdout.to_owned(),
            ..Self::default()
        }
    }
}

/// A failure that an agent reports of itself or of its provider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentError {
    SignIn,
    Model,
    /// It will not be back in minutes, as a rate limit is.
    Quota,
    RateLimit,
    Overload,
    TurnLimit,
    Spend,
    Other,
}

impl AgentError {
    /// None of the three gives a code for every failure, so its words are read too.
    fn of(status: Option<u64>, said: &str) -> (Self, String) {
        let text = said.to_lowercase();
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
        let is = |codes: &[u64], phrases: &[&str]| {
            let has_code = |code: &u64| {
                status.map_or_else(
                    || words.contains(&code.to_string().as_str()),
                    |status| status == *code,
                )
            };
            codes.iter().any(has_code) || phrases.iter().any(|phrase| text.contains(phrase))
        };
        let sign_in_phrases = [
            "api key",
            "not logged in",
            "/login",
            "sign in again",
            "log in again",
            "be refreshed",
            "refresh token",
            "token has expired",
            "token is expired",
            "session expired",
            "session has expired",
            "invalid_grant",
            "load credentials",
            "load the default credentials",
        ];
        let quota_phrases = [
            "credit balance",
            "out of credits",
            "insufficient_quota",
            "quota exceeded",
            "exceeded your current quota",
            "daily quota",
            "exhausted your",
            "terminalquotaerror",
            "usage limit",
            "weekly limit",
            "spend limit",
            "hit your limit",
            "hit your session limit",
            "out of extra usage",
        ];
        // Google calls its limit for each minute a quota too.
        let is_brief = is(&[], &["per minute", "perminute", "please retry in"])
            && !is(&[], &["perday", "per day"]);
        let error = if is(&[402], &quota_phrases) && !is_brief {
            Self::Quota
        } else if is(&[401, 403], &sign_in_phrases) {
            Self::SignIn
        } else if is(&[429], &["rate limit", "quota"]) {
            Self::RateLimit
        } else if is(
            &[500, 502, 503, 529],
            &["overloaded", "high demand", "at capacity"],
        ) {
            Self::Overload
        } else if is(&[404], &["model is not supported"]) && text.contains("model") {
            Self::Model
        } else {
            Self::Other
        };
        (error, said.to_owned())
    }
}

impl Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Preset {
    /// The variables that sign any of the agents in.
    pub(crate) fn all_keys() -> Vec<&'static str> {
        let presets = <Self as clap::ValueEnum>::value_variants().iter();
        presets
            .flat_map(|preset| preset.spec().keys)
            .copied()
            .collect()
    }

    fn spec(self) -> &'static PresetSpec {
        match self {
            Self::Claude => &claude::SPEC,
            Self::Codex => &codex::SPEC,
            Self::Gemini => &gemini::SPEC,
        }
    }

    pub(crate) fn package(self) -> &'static str {
        self.spec().package
    }

    /// The model that a name or a tier comes to. An agent with no preset has no tiers.
    pub(crate) fn model(preset: Option<Self>, asked: &str) -> Option<String> {
        match TIERS
            .iter()
            .position(|tier| tier.eq_ignore_ascii_case(asked))
        {
            Some(tier) => preset.map(|preset| preset.spec().models[tier].to_owned()),
            None => Some(asked.to_owned()),
        }
    }

    pub(crate) fn knows(self, model: &str) -> bool {
        let PresetSpec {
            models,
            model_names,
            ..
        } = self.spec();
        let model = model.trim_end_matches("[1m]");
        models
            .iter()
            .chain(*model_names)
            .any(|name| model == *name || (name.ends_with('-') && model.starts_with(name)))
    }

    pub(crate) fn examples(self) -> String {
        self.spec().models[..2].join(" or ")
    }

    pub(crate) fn owns_variable(self, name: &str) -> bool {
        name != self.spec().folder.1
            && self
                .spec()
                .variables
                .iter()
                .any(|start| name.starts_with(start))
    }

    pub fn how_to_sign_in(self) -> &'static str {
        self.spec().how_to_sign_in
    }

    pub(crate) fn read(self, finished: &Finished) -> AgentOutput {
        let mut output = self.read_output(&finished.stdout, &finished.stderr);
        if output.error.is_none() && !finished.has_succeeded() {
            let said = last_lines(&finished.stderr, 6);
            let exit = finished.ending;
            let by_exit = self
                .spec()
                .exits
                .iter()
                .find(|(code, _)| exit == Ending::Ended(Status::Exited(*code)));
            output.error = Some(by_exit.map_or_else(
                || AgentError::of(None, &format!("it {exit}: {said}")),
                |(_, error)| (*error, said.clone()),
            ));
        }
        output
    }

    fn read_output(self, stdout: &str, stderr: &str) -> AgentOutput {
        (self.spec().read)(
            &stdout
                .lines()
                .filter_map(|line| serde_json::from_str(line).ok())
                .collect::<Vec<_>>(),
            stderr,
        )
    }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn length(text: &Value) -> u64 {
    text.as_str().map_or(0, |text| text.chars().count() as u64)
}

#[cfg(test)]
mod tests;
