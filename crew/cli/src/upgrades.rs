//! `crew watch` and `crew release`.

use std::process::ExitCode;
use std::time::Duration;

use crew_dispatcher::{Crew, Releases};
use crew_evidence::{Context, FailureKind};

use crate::output::Output;

#[derive(clap::Args)]
pub struct WatchRequest {
    /// Poll again after this long, such as 30s or 5m, until Ctrl+C [default: poll once]
    #[arg(long, value_name = "TIME", value_parser = interval, conflicts_with = "record_dashboard_sha")]
    every: Option<Duration>,
    /// Only this project [default: all; when enrolling, dashboard]
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    /// Enrol this commit as the trusted base, which later ones must descend from
    #[arg(long, value_name = "SHA")]
    record_dashboard_sha: Option<String>,
    /// Move a base that is enrolled already
    #[arg(long, requires = "record_dashboard_sha")]
    force: bool,
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text)
        .ok()
        .filter(|time| time.as_secs() > 0)
        .ok_or("give 1s or more, with its unit")
}

impl WatchRequest {
    pub fn run(self, crew: &Crew, output: &Output) -> ExitCode {
        let project = self.project.as_deref();
        if let Some(sha) = &self.record_dashboard_sha {
            return output.shown(crew.enrol(project, sha, self.force));
        }
        let mut last = None;
        loop {
            let reply = crew.watch(project);
            let is_bad_input = reply.failure_kind() == Some(FailureKind::BadInput);
            let Some(pause) = self.every.filter(|_| !is_bad_input) else {
                return output.reply(&reply, ToString::to_string);
            };
            let answer = Some(output.answer_in_words(&reply, ToString::to_string));
            if answer != last {
                output.reply(&reply, ToString::to_string);
                last = answer;
            }
            std::thread::sleep(pause);
        }
    }
}

#[derive(clap::Subcommand)]
pub enum ReleaseVerb {
    /// Name the release that launches tasks. Before any upgrade, it is `installed`
    Current,
    /// List the releases, oldest first
    List,
    /// Check that this program can load the home's settings, roles, agents and store
    Check,
    /// Launch tasks on the previous release again. Those that are running finish where they are
    Rollback {
        /// Another release to go to
        name: Option<String>,
    },
}

impl ReleaseVerb {
    pub fn run(self, context: &Context, output: &Output) -> ExitCode {
        let releases = Releases::of(context);
        match self {
            Self::Current => output.result(releases.current(), |release| release.name.clone()),
            Self::List => output.shown(Ok(releases.list())),
            Self::Check => output.result(releases.check(), |release| {
                format!("release {} can run every workflow", release.name)
            }),
            Self::Rollback { name } => output
                .result(releases.roll_back(name.as_deref()), |release| {
                    format!("tasks now launch on release {}", release.name)
                }),
        }
    }
}
