//! One turn of an agent: it gets a prompt on stdin and answers on stdout, within its time limit and its sandbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::text::{self, clipped};
use crew_evidence::{Code, Context, Failure, IoContext, Secrets};
use crew_process::{BoundedCommand, Ending, Finished};
use serde::{Deserialize, Serialize};

use crate::markers::{Handoff, Markers};
use crate::preset::{AgentError, AgentOutput, Preset};
use crate::role::{Role, RoleDefinition};
use crate::sandbox::Sandbox;
use crate::variables::Secrecy;

const PAUSE_WHEN_LIMITED: Duration = Duration::from_secs(300);
const PAUSE_WHEN_OVERLOADED: Duration = Duration::from_secs(60);

/// Who plays a role.
#[derive(Clone)]
pub struct AgentConfig {
    pub role: Role,
    pub definition: RoleDefinition,
    pub preset: Option<Preset>,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub model: Option<String>,
    pub limit: Duration,
}

/// What a turn read and cost. What is None is unknown, which is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Of its prompt, and of whatever its tools are known to have shown it.
    pub characters: u64,
    pub images: Option<u64>,
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    /// The characters of its return block.
    pub passed_up: u64,
    pub milliseconds: u64,
}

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

/// An agent's or a command's words, short enough to store and safe to print.
pub fn printable_reason(reason: &str) -> String {
    let short = text::cut_in_the_middle(reason.trim(), 4000, "[…]");
    text::escape_controls(&short).into_owned()
}

impl Turn<'_> {
    /// The agent and all that it started are gone when this returns.
    pub fn take(
        &self,
        sandbox: &mut Sandbox,
        context: &Context,
    ) -> (Usage, Result<Answer, TurnError>) {
        let mut usage = Usage::default();
        let began = Instant::now();
        let answer = self.run(sandbox, context, &mut usage);
        (
            Usage {
                milliseconds: began.elapsed().as_millis() as u64,
                ..usage
            },
            answer,
        )
    }

    fn run(
        &self,
        sandbox: &mut Sandbox,
        context: &Context,
        usage: &mut Usage,
    ) -> Result<Answer, TurnError> {
        let AgentConfig {
            role,
            preset,
            program,
            arguments,
            model,
            limit,
            ..
        } = self.agent_config;
        let mask = |text: &str| context.secrets().mask_long(text).into_owned();
        let prompt = mask(&self.prompt);
        let stem = self
            .archive_prompt(&prompt)
            .or_cannot("write in", &self.archive)?;
        sandbox.may_run(program);
        arguments
            .iter()
            .map(Path::new)
            .filter(|word| word.is_absolute() && word.is_file())
            .for_each(|script| sandbox.may_run(script));
        self.reads.iter().for_each(|path| sandbox.may_read(path));
        sandbox.set("CREW_ROLE", role.to_string());
        sandbox.set("CREW_PHASE", &self.phase);
        sandbox.set(
            "CREW_TASK",
            self.task.map(|task| task.to_string()).unwrap_or_default(),
        );
        model
            .iter()
            .for_each(|model| sandbox.set("CREW_MODEL", model));
        let home = preset
            .map(|preset| preset.prepare_home(self, sandbox, context))
            .transpose()?;
        // Nothing says which keys an unknown agent needs.
        let env = match preset {
            Some(preset) => sandbox.env(self.folder, Secrecy::Password, |name| {
                preset.owns_variable(name)
            }),
            None => sandbox.env(self.folder, Secrecy::Key, |_| false),
        };
        let words = arguments
            .iter()
            .chain(home.iter().flat_map(|home| &home.arguments))
            .map(std::ffi::OsStr::new);
        let command: Vec<_> = [program.as_os_str()].into_iter().chain(words).collect();
        let finished = BoundedCommand::new(&env, *limit, context.cancel())
            .with_input(prompt.as_str())
            .run(&command);
        drop(home);
        let finished = finished.map_err(|error| {
            TurnError::Failed(format!(
                "{} would not start: {}",
                program.display(),
                text::in_words(&error)
            ))
        })?;
        let output = preset.map_or_else(
            || AgentOutput {
                reply: finished.stdout.clone(),
                ..AgentOutput::default()
            },
            |preset| preset.read(&finished),
        );
        let answer = Answer {
            text: mask(&output.reply),
            whole: stem.with_extension("reply.md"),
        };
        let log = mask(
            &[
                if preset.is_some() {
                    finished.stdout.as_str()
                } else {
                    ""
                },
                &finished.stderr,
            ]
            .concat(),
        );
        fs::write(&answer.whole, &answer.text)
            .and_then(|()| fs::write(stem.with_extension("log"), log))
            .or_cannot("write in", &self.archive)?;
        let read = prompt.chars().count() as u64;
        let passed_up = answer.markers().return_block().chars().count() as u64;
        *usage = Usage {
            characters: output.usage.characters + read,
            passed_up,
            ..output.usage
        };
        let error = output.error.map(|(error, said)| (error, mask(&said)));
        self.error_in(&answer, &finished, error, context.secrets())
            .map_or(Ok(answer), Err)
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

    fn error_in(
        &self,
        answer: &Answer,
        finished: &Finished,
        error: Option<(AgentError, String)>,
        secrets: &Secrets,
    ) -> Option<TurnError> {
        let who = self.agent_config.role.name();
        if let (Some(preset), Some((error, said))) = (
            self.agent_config.preset,
            error.filter(|_| matches!(finished.ending, Ending::Ended(_))),
        ) {
            let said = format!("{preset} said: {}", clipped(said.trim(), 600));
            return Some(match error {
                AgentError::SignIn => TurnError::NeedsPerson(
                    Blocker::NotSignedIn,
                    format!(
                        "{who}'s agent is not signed in. {said}\n{}",
                        preset.how_to_sign_in()
                    ),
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
                    why: format!("{who} met a rate limit. {said}"),
                },
                AgentError::Overload => TurnError::Postponed {
                    pause: PAUSE_WHEN_OVERLOADED,
                    why: format!("{who}'s provider is overloaded. {said}"),
                },
                AgentError::TurnLimit => {
                    TurnError::Failed(format!("{who} ran out of turns. {said}"))
                }
                AgentError::Other => TurnError::Failed(format!("{who}'s agent failed. {said}")),
            });
        }
        if !finished.has_succeeded() {
            let said = last_lines(
                &secrets.mask_long(if finished.stderr.trim().is_empty() {
                    &answer.text
                } else {
                    &finished.stderr
                }),
                5,
            );
            return Some(TurnError::Failed(format!(
                "{who}'s agent {}{}{said}",
                finished.ending,
                if said.is_empty() { "" } else { ". It said:\n" }
            )));
        }
        answer.markers().all("BLOCKED").next().map(|why| {
            TurnError::NeedsPerson(Blocker::RoleBlocked, format!("{who} is blocked: {why}"))
        })
    }
}

/// The end of some output, as plain text.
pub fn last_lines(output: &str, most: usize) -> String {
    let plain = term_act::plain_text(&output.as_bytes()[output.len().saturating_sub(32_000)..]);
    let lines: Vec<_> = plain
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| clipped(line, 300))
        .collect();
    lines[lines.len().saturating_sub(most)..].join("\n")
}
