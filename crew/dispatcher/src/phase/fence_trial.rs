//! Tries a project's program inside Hazel's fence, before any model is paid to change it.

use std::fs;

use std::time::Duration;

use crew_agents::last_lines;
use crew_evidence::record::sha256;
use crew_evidence::{Code, Failure, IoContext, Result, Surface, text};
use crew_process::{BoundedCommand, Ending, ProcessEnv, Status};

use super::product::program_name;
use super::{PhaseResult, PhaseRun};
use crate::json::to_store;
use crate::pipeline::{ParkCode, PhaseError, Snapshot};

const TIME_FOR_HELP: Duration = Duration::from_secs(20);
/// What a shell exits with when it may not run a file.
const NOT_ALLOWED: Ending = Ending::Ended(Status::Exited(126));

pub enum FenceTrial {
    Runs,
    /// The branch has no program that runs anywhere, which may be what a task is to mend.
    NothingToTry(String),
    /// It fails in the same way outside her fence, perhaps as it has no `--help`.
    FailsAnywhere(String),
    Fails(Failure),
}

impl PhaseRun<'_> {
    /// It takes a build, so a trial that went well is remembered until the project's settings change.
    pub(super) fn require_fenced_product(&self, tip: &Snapshot) -> PhaseResult<()> {
        let settings = sha256(to_store(self.task.project).as_bytes());
        let mark = self.crew.home().join("caches/fence-trials").join(settings);
        if mark.exists() {
            return Ok(());
        }
        match self.try_product_in_fence(tip)? {
            FenceTrial::Runs | FenceTrial::FailsAnywhere(_) => {
                Ok(fs::create_dir_all(&mark).or_cannot("make", &mark)?)
            }
            FenceTrial::NothingToTry(_) => Ok(()),
            FenceTrial::Fails(Failure { error, hint, .. }) => {
                let why = format!("{error}\n{hint}");
                Err(PhaseError::Parked(ParkCode::FenceUnavailable.because(why)))
            }
        }
    }

    /// Its `--help` must end there as it does in the builder's fence.
    pub(super) fn try_product_in_fence(&self, tip: &Snapshot) -> Result<FenceTrial> {
        let project = self.task.project;
        let (Some(Surface::Terminal), Some(cli), Some(name)) =
            (project.surface(), &project.cli, program_name(project))
        else {
            return Ok(FenceTrial::NothingToTry("it has no program".to_owned()));
        };
        let build = match self.build_product("base", tip)? {
            Ok(build) => build,
            Err(failure) => return Ok(FenceTrial::NothingToTry(failure.text)),
        };
        let program = build.checkout.root.join(cli);
        if self
            .context
            .env()
            .find(&program.to_string_lossy())
            .is_none()
        {
            return Ok(FenceTrial::NothingToTry(format!(
                "the build made no program {cli}"
            )));
        }
        let (terminals, _sandbox) =
            self.hazels_terminals(&build.checkout, tip, Surface::Terminal, &[])?;
        let help = |env: &ProcessEnv| {
            let command = BoundedCommand::new(env, TIME_FOR_HELP, self.context.cancel());
            match command
                .logged()
                .run(&[program.as_os_str(), "--help".as_ref()])
            {
                Ok(done) => (done.ending, last_lines(&self.mask(&done.stderr), 8)),
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                    (NOT_ALLOWED, text::in_words(&error))
                }
                Err(error) => (Ending::Ended(Status::Exited(127)), text::in_words(&error)),
            }
        };
        let (hers, said) = help(
            &terminals
                .product
                .map_or(terminals.others, |fence| fence.env),
        );
        let builders = || help(&build.env_for_programs()).0;
        let has_succeeded = hers == Ending::Ended(Status::Exited(0));
        if has_succeeded {
            return Ok(FenceTrial::Runs);
        }
        if hers != NOT_ALLOWED && hers == builders() {
            return Ok(FenceTrial::FailsAnywhere(format!(
                "`{name} --help` {hers}, outside her fence too"
            )));
        }
        let error = format!("{name} cannot run in Hazel's fence: `{name} --help` {hers}.\n{said}");
        let hint = format!(
            "It may read its checkout and the usual toolchains. Name any other folder that it needs with `crew project update {} --toolchain DIR`",
            self.project_id
        );
        Ok(FenceTrial::Fails(Code::NotPossible.because(error, hint)))
    }
}
