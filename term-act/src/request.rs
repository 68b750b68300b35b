//! Each verb, defined once.
//! The command line, the daemon's message, a journey's line and the JSON Schema follow.

mod route;
mod values;
mod verbs;

use std::time::Duration;

use crew_evidence::Secrets;
use crew_evidence::argument::{Assignment, ReadPath, Seconds};
use crew_evidence::record::{Action, Intent, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::route::{Input, LiveVerb, Route};
pub use self::values::*;
pub use self::verbs::*;

/// What `term-act` can be asked.
#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "kebab-case")]
pub enum Request {
    /// Run a command to its end, and record stdout and stderr apart
    #[command(
        after_help = "Examples:\n  term-act run -- git status\n  term-act run --expect-exit 2 --expect \"unknown\" -- mytool --no-such-flag"
    )]
    Run(Run),
    /// Start a program and keep it alive for the verbs below. Its whole life is one step
    #[command(
        after_help = "Example:\n  term-act start --size 100x30 --expect \"Your name?\" -- ./setup"
    )]
    Start(Start),
    /// Type text, once the program listens
    #[command(
        after_help = "Examples:\n  term-act type Ada --enter --expect Welcome\n  term-act type --from-env DB_PASSWORD --enter"
    )]
    Type(Type),
    /// Press keys, each once the program listens
    #[command(after_help = "Example:\n  term-act press Down Down Enter --expect Saved")]
    Press(Press),
    /// Paste text, bracketed if the program asked for that
    #[command(after_help = "Example:\n  term-act paste \"$(cat snippet.txt)\"")]
    Paste(Paste),
    /// Click on text or a cell, if the program has turned the mouse on
    #[command(after_help = "Examples:\n  term-act click Save\n  term-act click --at 10,3")]
    Click(Click),
    /// Turn the mouse wheel
    #[command(after_help = "Example:\n  term-act scroll down 3")]
    Scroll(Scroll),
    /// Send a signal to the terminal's foreground job
    #[command(after_help = "Example:\n  term-act signal TERM")]
    Signal(SendSignal),
    /// Change the terminal's size
    #[command(after_help = "Example:\n  term-act resize 40x12")]
    Resize(Resize),
    /// Show the screen
    #[command(after_help = "Example:\n  term-act screen --styles")]
    Screen(Look),
    /// Wait for text, a pattern, a file or the program's end
    #[command(
        after_help = "Examples:\n  term-act wait --regex \"built in \\d+\"\n  term-act wait --exit --expect-exit 0"
    )]
    Wait(Wait),
    /// End the program and all that it started, and finish its transcript
    #[command(after_help = "Example:\n  term-act stop")]
    Stop,
    /// Try a command's help, version and wrong-on-purpose invocations, and list what is amiss
    #[command(after_help = "Example:\n  term-act probe -- ./mytool")]
    Probe(Probe),
    /// Compare two transcripts. Times and temporary paths do not count
    #[command(after_help = "Example:\n  term-act diff step:1 step:2")]
    Diff(Diff),
    /// Print a step's timed bytes as asciicast
    #[command(after_help = "Example:\n  term-act cast 3 > demo.cast")]
    Cast(Cast),
}

impl Request {
    /// The variable that `--from-env` names.
    pub fn secret_variable(&self) -> Option<&str> {
        if let Self::Type(typing) = self {
            typing.from_env.as_deref()
        } else {
            None
        }
    }

    /// The program that it starts, with its arguments.
    pub fn command(&self) -> Option<&[String]> {
        match self {
            Self::Probe(probe) => Some(&probe.command),
            other => other.launch().map(|launch| launch.command.as_slice()),
        }
    }

    pub fn command_mut(&mut self) -> Option<&mut Vec<String>> {
        match self {
            Self::Probe(Probe { command, .. }) => Some(command),
            Self::Run(Run { launch, .. }) | Self::Start(Start { launch, .. }) => {
                Some(&mut launch.command)
            }
            _ => None,
        }
    }

    /// The names of the variables that `--env` sets.
    pub fn variables_set(&self) -> impl Iterator<Item = &str> {
        let variables = self.launch().into_iter().flat_map(|launch| &launch.env);
        variables.map(|variable| variable.name.as_str())
    }

    /// The same start or input, with nothing expected of it.
    pub(crate) fn without_expectations(&self) -> Self {
        let mut request = self.clone();
        match &mut request {
            Self::Run(run) => {
                run.expect.clear();
                run.expect_exit = None;
                run.expect_file.clear();
            }
            Self::Start(Start { then, .. })
            | Self::Type(Type { then, .. })
            | Self::Press(Press { then, .. })
            | Self::Paste(Paste { then, .. })
            | Self::Click(Click { then, .. })
            | Self::Scroll(Scroll { then, .. })
            | Self::Signal(SendSignal { then, .. })
            | Self::Resize(Resize { then, .. }) => {
                then.expect.clear();
                then.timeout = None;
            }
            Self::Screen(_)
            | Self::Wait(_)
            | Self::Stop
            | Self::Probe(_)
            | Self::Diff(_)
            | Self::Cast(_) => {}
        }
        request
    }

    /// Learns the secrets that its own words give away.
    pub fn register_secrets(&self, secrets: &Secrets) {
        self.intent().register_secrets(secrets);
        if let Some(launch) = self.launch() {
            for variable in &launch.env {
                secrets.learn_variable(&variable.name, &variable.value);
            }
        }
        if let Self::Type(typing) = self
            && typing.secret
            && let Some(text) = &typing.text
        {
            secrets.mark(text);
        }
    }

    /// The folders and files that the recorder itself looks into, which the program's own fence does not cover.
    pub fn files_read(&self) -> Vec<ReadPath> {
        let launch = self.launch();
        let cwd = launch.and_then(|launch| launch.cwd.as_ref());
        let mut files = Vec::new();
        for file in self.expected_files() {
            files.push(ReadPath::from(file.name.clone()));
            if let Some(cwd) = cwd {
                let in_cwd = cwd.as_given().join(&file.name);
                files.push(ReadPath::from(in_cwd.to_string_lossy().into_owned()));
            }
        }
        if let Some(cwd) = cwd {
            files.push(cwd.clone());
        }
        if let Some(launch) = launch {
            files.extend_from_slice(&launch.watch);
        }
        files
    }

    fn launch(&self) -> Option<&Launch> {
        match self.route() {
            Route::Run(Run { launch, .. }) | Route::Live(LiveVerb::Start(Start { launch, .. })) => {
                Some(launch)
            }
            Route::Live(
                LiveVerb::Input(..) | LiveVerb::Screen(_) | LiveVerb::Wait(_) | LiveVerb::Stop,
            )
            | Route::Probe(_)
            | Route::Diff(_)
            | Route::Cast(_) => None,
        }
    }

    fn expected_files(&self) -> &[Assignment] {
        match self.route() {
            Route::Run(run) => &run.expect_file,
            Route::Live(LiveVerb::Wait(wait)) => &wait.expect_file,
            Route::Live(
                LiveVerb::Start(_) | LiveVerb::Input(..) | LiveVerb::Screen(_) | LiveVerb::Stop,
            )
            | Route::Probe(_)
            | Route::Diff(_)
            | Route::Cast(_) => &[],
        }
    }

    /// What a verb of a live program must bring about.
    pub fn then(&self) -> Option<&Then> {
        match self.route().live_verb()? {
            LiveVerb::Start(start) => Some(&start.then),
            LiveVerb::Input(_, then) => Some(then),
            LiveVerb::Screen(_) | LiveVerb::Wait(_) | LiveVerb::Stop => None,
        }
    }

    pub fn time_limit(&self) -> Duration {
        let timeout = if let Self::Wait(wait) = self {
            wait.timeout
        } else {
            self.then().and_then(|then| then.timeout)
        };
        Seconds::or(timeout, 10)
    }

    pub fn wants_styles(&self) -> bool {
        match self.route().live_verb() {
            Some(LiveVerb::Screen(look)) => look.styles,
            Some(LiveVerb::Start(Start { then, .. }) | LiveVerb::Input(_, then)) => {
                then.look.styles
            }
            Some(LiveVerb::Wait(_) | LiveVerb::Stop) | None => false,
        }
    }

    pub fn intent(&self) -> Intent {
        Intent::new(Tool::TermAct, Action::Terminal, self)
    }
}
