//! What `run` and `start` share:
//! a step, its files, and a program started in its folder and environment.

use std::fs::File;
use std::io;
use std::path::Path;

use crew_evidence::record::{Outcome, Step};
use crew_evidence::secrets::{Credential, MASK, credential_in};
use crew_evidence::{Code, Failure, Reply, Result, Secrets, text, words};
use crew_process::ProcessEnv;

use crate::program::{Program, Wiring};
use crate::recording::Transcript;
use crate::reply::TerminalReply;
use crate::request::Launch;

/// By these a program learns that no person is watching, or is told what to do about colour.
const SETTINGS_OF_THE_CALLER: [&str; 22] = [
    "CI",
    "CI_NAME",
    "CONTINUOUS_INTEGRATION",
    "BUILD_ID",
    "BUILD_NUMBER",
    "GITHUB_ACTIONS",
    "GITEA_ACTIONS",
    "GITLAB_CI",
    "CIRCLECI",
    "TRAVIS",
    "BUILDKITE",
    "DRONE",
    "APPVEYOR",
    "TF_BUILD",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "NO_COLOR",
    "FORCE_COLOR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "CARGO_TERM_COLOR",
    "PY_COLORS",
];

/// For a program that is judged, so that the verdict is the same in CI as on a person's machine.
pub fn as_at_a_desk(mut env: ProcessEnv) -> ProcessEnv {
    for name in SETTINGS_OF_THE_CALLER {
        env = env.without_variable(name);
    }
    env
}

impl Launch {
    /// As it may be recorded, and as its files are named.
    pub fn masked(&self, secrets: &Secrets) -> Self {
        let mut masked = self.clone();
        for word in &mut masked.command {
            *word = secrets.mask_long(word).into_owned();
        }
        for variable in &mut masked.env {
            variable.value = match credential_in(&variable.name) {
                Some(Credential::Password) => MASK.to_owned(),
                _ => secrets.mask_long(&variable.value).into_owned(),
            };
        }
        masked
    }

    /// As it is done again. A variable that held a secret is left out, so the program
    /// takes it from the environment.
    pub fn for_replay(&self, secrets: &Secrets) -> Self {
        let mut replayed = self.masked(secrets);
        replayed.env.retain(|variable| self.env.contains(variable));
        replayed
    }

    pub fn command_line(&self) -> String {
        words::line(self.command.iter().map(String::as_str))
    }

    /// The caller's own terminal must not show through.
    pub fn env(&self, callers: &ProcessEnv) -> ProcessEnv {
        let cwd = self
            .cwd
            .as_ref()
            .map_or(Path::new(""), |cwd| cwd.as_given());
        let mut env = callers.clone().in_folder(cwd);
        for name in ["COLUMNS", "LINES", "TMUX", "TERM_PROGRAM"] {
            env = env.without_variable(name);
        }
        let has_locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .any(|name| env.variable(name).is_some_and(|value| !value.is_empty()));
        if !has_locale {
            env = env.with_variable("LANG", "C.UTF-8");
        }
        let folder = env.folder().to_owned();
        env = env
            .with_variable("TERM", "xterm-256color")
            .with_variable("PWD", folder);
        for variable in &self.env {
            env = env.with_variable(&variable.name, &variable.value);
        }
        env
    }

    /// The transcript's first lines.
    pub fn heading(&self, env: &ProcessEnv, wiring: Wiring) -> String {
        let streams = match wiring {
            Wiring::TwoTerminals => {
                "a terminal each, so their order is not kept; /dev/tty is with stderr"
            }
            Wiring::OneTerminal => "one terminal",
            Wiring::Pipes => "pipes",
            Wiring::ClosedPipe => "pipes, and nothing reads stdout",
        };
        let variables: String = self.env.iter().map(|set| format!("env: {set}\n")).collect();
        let folder = env.folder().display();
        let size = self.size.unwrap_or_default();
        text::escape_controls(&format!(
            "$ {}\nfolder: {folder}\n{variables}size: {size}\nstreams: {streams}\n",
            self.command_line()
        ))
        .into_owned()
    }

    pub fn start(&self, env: &ProcessEnv, wiring: Wiring, stdin: Option<File>) -> Result<Program> {
        let _span = tracing::debug_span!("spawn").entered();
        if !env.folder().is_dir() {
            let error = format!("there is no folder {} to run in", env.folder().display());
            return Err(Code::WouldNotStart.because(error, "Make it first, or correct --cwd."));
        }
        Program::start(
            env,
            &self.command,
            wiring,
            self.size.unwrap_or_default(),
            stdin,
        )
        .map_err(|error| self.start_failure(env, &error))
    }

    fn start_failure(&self, env: &ProcessEnv, error: &io::Error) -> Failure {
        let program = self.command.first().map_or("", String::as_str);
        let (why, hint) = match error.kind() {
            io::ErrorKind::NotFound if env.find(program).is_some() => (
                "its interpreter is missing".to_owned(),
                "Check its #! line.",
            ),
            io::ErrorKind::NotFound if program.contains(' ') => (
                "there is no such program".to_owned(),
                "No shell is implied: give each word apart, or use `-- sh -c '…'`.",
            ),
            io::ErrorKind::NotFound => (
                "there is no such program".to_owned(),
                "Check the name and PATH, and build it first.",
            ),
            io::ErrorKind::PermissionDenied => (
                "it is not executable".to_owned(),
                "Run `chmod +x` on it, or name its interpreter first.",
            ),
            _ => (text::in_words(error), "Check that it runs from a shell."),
        };
        Code::WouldNotStart.because(format!("{program} would not start: {why}"), hint)
    }

    /// Records a program that would not start, with a transcript that says why.
    pub fn record_no_start(
        &self,
        mut step: Step,
        mut transcript: Transcript,
        failure: Failure,
    ) -> Result<Reply<TerminalReply>> {
        let mut reply = TerminalReply::default();
        let outcome = Outcome::new(self.command_line(), &reply, Some(failure.clone()));
        transcript.write(&text::escape_controls(&format!(
            "--- end\nstatus: NOT POSSIBLE: {failure}\n"
        )))?;
        reply.transcript = Some(transcript.finish(&mut step)?);
        Ok(Reply::new(
            Some(step.finish(outcome)?),
            Some(reply),
            Some(failure),
        ))
    }

    /// What the step's files are named after.
    pub fn slug(&self) -> String {
        let name = |word: &String| {
            Path::new(word)
                .file_name()
                .map(|name| name.to_string_lossy().into_owned())
        };
        let names: Vec<String> = self.command.iter().take(4).filter_map(name).collect();
        text::slug(&names.join(" "), "run")
    }
}
