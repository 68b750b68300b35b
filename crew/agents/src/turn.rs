//! One turn of an agent: it gets a prompt on stdin and answers on stdout, within its
//! time limit and its sandbox.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::text::{self, clipped};
use crew_evidence::{Code, Context, Failure, IoContext, Secrets};
use crew_process::{BoundedCommand, Ending, Finished};
use tracing::{debug, debug_span};

use crate::config::AgentConfig;
use crate::excerpt::{last_lines, printable_reason};
use crate::markers::{Handoff, Markers};
use crate::preset::{AgentError, AgentOutput, Launch, Preset};
use crate::sandbox::Sandbox;
use crate::usage::Usage;
use crate::variables::Secrecy;

const PAUSE_WHEN_LIMITED: Duration = Duration::from_secs(300);
const PAUSE_WHEN_OVERLOADED: Duration = Duration::from_secs(60);

/// One run of an agent.
pub struct Turn<'a> {
    pub agent_config: &'a AgentConfig,
    pub prompt: String,
    /// The value of CREW_PHASE.
    pub phase: String,
    pub task: Option<i64>,
    /// Where it starts.
    pub folder: &'a Path,
    /// Folders elsewhere that it will need to read.
    pub reads: Vec<PathBuf>,
    /// Where its prompt, reply and log are kept.
    pub archive: PathBuf,
    pub dollars_left: Option<f64>,
}

pub struct Answer {
    pub text: String,
    pub whole: PathBuf,
}

impl Answer {
    pub fn markers(&self) -> Markers<'_> {
        Markers::of(&self.text)
    }

    pub fn handoff(&self) -> Handoff {
        Handoff {
            block: self.markers().return_block(),
            whole: self.whole.clone(),
        }
    }
}

/// Why a turn gave no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum TurnError {
    /// Another try may succeed.
    Failed(String),
    /// The provider is busy, so the next try should wait.
    Postponed { pause: Duration, why: String },
    /// No try will succeed until a person acts.
    NeedsPerson(Blocker, String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blocker {
    NotSignedIn,
    QuotaSpent,
    UnusableModel,
    CostCap,
    /// The role gave a `BLOCKED:` line.
    RoleBlocked,
}

impl From<Failure> for TurnError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.error)
    }
}

/// For a turn that belongs to no task.
impl From<TurnError> for Failure {
    fn from(error: TurnError) -> Self {
        let why = match error {
            TurnError::Failed(why) | TurnError::Postponed { why, .. } => why,
            TurnError::NeedsPerson(_, why) => printable_reason(&why),
        };
        Code::NotPossible.because(why, "`crew doctor` checks the set-up.")
    }
}

impl Turn<'_> {
    /// The agent and all that it started are gone when this returns.
    pub fn take(
        &self,
        sandbox: &mut Sandbox,
        context: &Context,
    ) -> (Usage, Result<Answer, TurnError>) {
        let _span =
            debug_span!("turn", role = %self.agent_config.role, phase = self.phase).entered();
        let began = Instant::now();
        let mut usage = Usage::default();
        let answer = self.run(sandbox, context, &mut usage);
        usage.milliseconds = began.elapsed().as_millis() as u64;
        (usage, answer)
    }

    fn run(
        &self,
        sandbox: &mut Sandbox,
        context: &Context,
        usage: &mut Usage,
    ) -> Result<Answer, TurnError> {
        let mask = |text: &str| context.secrets().mask_long(text).into_owned();
        let prompt = mask(&self.prompt);
        let stem = self
            .archive_prompt(&prompt)
            .or_cannot("write in", &self.archive)?;
        self.prepare_sandbox(sandbox);
        let finished = self.run_agent(&prompt, sandbox, context)?;
        debug!(ending = %finished.ending, "the agent ended");

        let (output, log) = match self.agent_config.preset {
            Some(preset) => (
                preset.read(&finished),
                finished.stdout.clone() + &finished.stderr,
            ),
            None => (
                AgentOutput::plain(&finished.stdout),
                finished.stderr.clone(),
            ),
        };
        let answer = Answer {
            text: mask(&output.reply),
            whole: stem.with_extension("reply.md"),
        };
        fs::write(&answer.whole, &answer.text).or_cannot("write in", &self.archive)?;
        fs::write(stem.with_extension("log"), mask(&log)).or_cannot("write in", &self.archive)?;
        *usage = output.usage;
        usage.characters += prompt.chars().count() as u64;
        usage.passed_up = answer.markers().return_block().chars().count() as u64;

        // An agent that was stopped or ran out of time may have been cut off in mid-report.
        if let Some(preset) = self.agent_config.preset
            && let Some((error, said)) = output.error
            && matches!(finished.ending, Ending::Ended(_))
        {
            return Err(self.reported_error(preset, error, &mask(&said)));
        }
        if !finished.has_succeeded() {
            return Err(self.exit_error(&answer, &finished, context.secrets()));
        }
        if let Some(why) = answer.markers().all("BLOCKED").next() {
            let reason = format!("{} is blocked: {why}", self.agent_config.role.name());
            return Err(TurnError::NeedsPerson(Blocker::RoleBlocked, reason));
        }
        Ok(answer)
    }

    fn prepare_sandbox(&self, sandbox: &mut Sandbox) {
        let agent = self.agent_config;
        sandbox.may_run(&agent.program);
        for argument in agent.arguments.iter().map(Path::new) {
            if argument.is_absolute() && argument.is_file() {
                sandbox.may_run(argument);
            }
        }
        for path in &self.reads {
            sandbox.may_read(path);
        }
        sandbox.set("CREW_ROLE", agent.role.to_string());
        sandbox.set("CREW_PHASE", &self.phase);
        sandbox.set(
            "CREW_TASK",
            self.task.map(|task| task.to_string()).unwrap_or_default(),
        );
        if let Some(model) = &agent.model {
            sandbox.set("CREW_MODEL", model);
        }
    }

    fn run_agent(
        &self,
        prompt: &str,
        sandbox: &mut Sandbox,
        context: &Context,
    ) -> Result<Finished, TurnError> {
        let agent = self.agent_config;
        let launch = Launch {
            rights: agent.definition.rights,
            model: agent.model.as_deref(),
            limit: agent.limit,
            reads: &self.reads,
            dollars_left: self.dollars_left,
        };
        // Dropping the home takes the sign-in back, so it must outlive the agent.
        let home = match agent.preset {
            Some(preset) => Some(preset.prepare_home(&launch, sandbox, context)?),
            None => None,
        };
        let env = match agent.preset {
            Some(preset) => sandbox.env(self.folder, Secrecy::Password, |name| {
                preset.owns_variable(name)
            }),
            // Nothing says which keys an unknown agent needs.
            None => sandbox.env(self.folder, Secrecy::Key, |_| false),
        };
        let mut command = vec![agent.program.as_os_str()];
        command.extend(agent.arguments.iter().map(OsStr::new));
        if let Some(home) = &home {
            command.extend(home.arguments.iter().map(OsStr::new));
        }
        BoundedCommand::new(&env, agent.limit, context.cancel())
            .with_input(prompt)
            .run(&command)
            .map_err(|error| {
                let why = text::in_words(&error);
                TurnError::Failed(format!(
                    "{} would not start: {why}",
                    agent.program.display()
                ))
            })
    }

    /// Returns the path that the turn's files share, but for their extensions.
    fn archive_prompt(&self, prompt: &str) -> std::io::Result<PathBuf> {
        fs::create_dir_all(&self.archive)?;
        let earlier = fs::read_dir(&self.archive)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().ends_with(".prompt.md"))
            .count();
        let stem = self.archive.join(format!(
            "{:02}-{}-{}",
            earlier + 1,
            self.phase,
            self.agent_config.role
        ));
        fs::write(stem.with_extension("prompt.md"), prompt).map(|()| stem)
    }

    fn reported_error(&self, preset: Preset, error: AgentError, said: &str) -> TurnError {
        let who = self.agent_config.role.name();
        let said = format!("{preset} said: {}", clipped(said.trim(), 600));
        match error {
            AgentError::SignIn => TurnError::NeedsPerson(
                Blocker::NotSignedIn,
                format!(
                    "{who}'s agent is not signed in. {said}\n{}",
                    preset.how_to_sign_in()
                ),
            ),
            AgentError::Quota => TurnError::NeedsPerson(
                Blocker::QuotaSpent,
                format!("{who}'s account has no quota left. {said}"),
            ),
            AgentError::Model => TurnError::NeedsPerson(
                Blocker::UnusableModel,
                format!("{who}'s model cannot be used. {said}\nName another in crew.toml."),
            ),
            AgentError::Spend => TurnError::NeedsPerson(
                Blocker::CostCap,
                format!("{who} reached the task's cost cap. {said}"),
            ),
            AgentError::RateLimit => TurnError::Postponed {
                pause: PAUSE_WHEN_LIMITED,
                why: format!("{who} hit a rate limit. {said}"),
            },
            AgentError::Overload => TurnError::Postponed {
                pause: PAUSE_WHEN_OVERLOADED,
                why: format!("{who}'s provider is overloaded. {said}"),
            },
            AgentError::TurnLimit => TurnError::Failed(format!("{who} ran out of turns. {said}")),
            AgentError::Other => TurnError::Failed(format!("{who}'s agent failed. {said}")),
        }
    }

    fn exit_error(&self, answer: &Answer, finished: &Finished, secrets: &Secrets) -> TurnError {
        let output = if finished.stderr.trim().is_empty() {
            &answer.text
        } else {
            &finished.stderr
        };
        let said = last_lines(&secrets.mask_long(output), 5);
        let mut why = format!(
            "{}'s agent {}",
            self.agent_config.role.name(),
            finished.ending
        );
        if !said.is_empty() {
            why += &format!(". It said:\n{said}");
        }
        TurnError::Failed(why)
    }
}
