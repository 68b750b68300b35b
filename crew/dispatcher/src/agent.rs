//! The agent seam: a command that gets a prompt on stdin and answers on stdout, within its time and its fence.

mod preset;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::text::{self, clipped};
use crew_evidence::{Context, IoContext, Secrets};
use crew_process::{BoundedCommand, Ending, Finished};
use serde::{Deserialize, Serialize};

pub use self::preset::{Preset, SIGN_IN_MODE, keep_sign_in, recover_sign_ins};
use self::preset::{Reading, Trouble};
use crate::fence::Quarters;
use crate::markers::Markers;
use crate::pipeline::{Halt, ParkCode, Passed};
use crate::role::{Definition, Role};
use crate::variables::Secrecy;

const PAUSE_WHEN_LIMITED: Duration = Duration::from_secs(300);
const PAUSE_WHEN_OVERLOADED: Duration = Duration::from_secs(60);

/// Who plays a role.
#[derive(Clone)]
pub struct Casting {
    pub role: Role,
    pub definition: Definition,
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
    pub casting: &'a Casting,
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

    pub fn passed(&self) -> Passed {
        Passed {
            block: self.markers().return_block(),
            whole: self.whole.clone(),
        }
    }
}

impl From<crew_evidence::Failure> for Halt {
    fn from(failure: crew_evidence::Failure) -> Self {
        Self::Failed(failure.error)
    }
}

impl Turn<'_> {
    /// The agent and all that it started are gone when this returns.
    pub fn take(
        &self,
        quarters: &mut Quarters,
        context: &Context,
    ) -> (Usage, Result<Answer, Halt>) {
        let (mut usage, began) = (Usage::default(), Instant::now());
        let answer = self.run(quarters, context, &mut usage);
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
        quarters: &mut Quarters,
        context: &Context,
        usage: &mut Usage,
    ) -> Result<Answer, Halt> {
        let Casting {
            role,
            preset,
            program,
            arguments,
            model,
            limit,
            ..
        } = self.casting;
        let mask = |text: &str| context.secrets().mask_long(text).into_owned();
        let prompt = mask(&self.prompt);
        let stem = self
            .archive_prompt(&prompt)
            .or_cannot("write in", &self.archive)?;
        quarters.may_run(program);
        arguments
            .iter()
            .map(Path::new)
            .filter(|word| word.is_absolute() && word.is_file())
            .for_each(|script| quarters.may_run(script));
        self.reads.iter().for_each(|path| quarters.may_read(path));
        quarters.set("CREW_ROLE", role.to_string());
        quarters.set("CREW_PHASE", &self.phase);
        quarters.set(
            "CREW_TASK",
            self.task.map(|task| task.to_string()).unwrap_or_default(),
        );
        model
            .iter()
            .for_each(|model| quarters.set("CREW_MODEL", model));
        let lodged = preset
            .map(|preset| preset.lodge(self, quarters, context))
            .transpose()?;
        // Nothing says which keys an unknown agent needs.
        let env = match preset {
            Some(preset) => quarters.env(self.folder, Secrecy::Password, |name| {
                preset.owns_variable(name)
            }),
            None => quarters.env(self.folder, Secrecy::Key, |_| false),
        };
        let words = arguments
            .iter()
            .chain(lodged.iter().flat_map(|lodged| &lodged.arguments))
            .map(std::ffi::OsStr::new);
        let command: Vec<_> = [program.as_os_str()].into_iter().chain(words).collect();
        let finished = BoundedCommand::new(&env, *limit, context.cancel())
            .with_input(prompt.as_str())
            .run(&command);
        drop(lodged);
        let finished = finished.map_err(|error| {
            Halt::Failed(format!(
                "{} would not start: {}",
                program.display(),
                text::in_words(&error)
            ))
        })?;
        let reading = preset.map_or_else(
            || Reading {
                reply: finished.stdout.clone(),
                ..Reading::default()
            },
            |preset| preset.read(&finished),
        );
        let answer = Answer {
            text: mask(&reading.reply),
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
        let (read, passed_up) = (
            prompt.chars().count() as u64,
            answer.markers().return_block().chars().count() as u64,
        );
        *usage = Usage {
            characters: reading.usage.characters + read,
            passed_up,
            ..reading.usage
        };
        let trouble = reading
            .trouble
            .map(|(trouble, said)| (trouble, mask(&said)));
        self.objection(&answer, &finished, trouble, context.secrets())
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
            self.casting.role
        ));
        fs::write(stem.with_extension("prompt.md"), prompt).map(|()| stem)
    }

    fn objection(
        &self,
        answer: &Answer,
        finished: &Finished,
        trouble: Option<(Trouble, String)>,
        secrets: &Secrets,
    ) -> Option<Halt> {
        let who = self.casting.role.name();
        if let (Some(preset), Some((trouble, said))) = (
            self.casting.preset,
            trouble.filter(|_| matches!(finished.ending, Ending::Ended(_))),
        ) {
            let said = format!("{preset} said: {}", clipped(said.trim(), 600));
            return Some(match trouble {
                Trouble::SignIn => Halt::Parked(ParkCode::AgentAuth.because(format!(
                    "{who}'s agent is not signed in. {said}\n{}",
                    preset.how_to_sign_in()
                ))),
                Trouble::Model => Halt::Parked(ParkCode::AgentModel.because(format!(
                    "{who}'s model cannot be used. {said}\nName another in crew.toml."
                ))),
                Trouble::Spend => Halt::Parked(
                    ParkCode::SpendExhausted
                        .because(format!("{who} reached the task's cost cap. {said}")),
                ),
                Trouble::RateLimit => Halt::Postponed {
                    pause: PAUSE_WHEN_LIMITED,
                    why: format!("{who} met a rate limit. {said}"),
                },
                Trouble::Overload => Halt::Postponed {
                    pause: PAUSE_WHEN_OVERLOADED,
                    why: format!("{who}'s provider is overloaded. {said}"),
                },
                Trouble::TurnLimit => Halt::Failed(format!("{who} ran out of turns. {said}")),
                Trouble::Other => Halt::Failed(format!("{who}'s agent failed. {said}")),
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
            return Some(Halt::Failed(format!(
                "{who}'s agent {}{}{said}",
                finished.ending,
                if said.is_empty() { "" } else { ". It said:\n" }
            )));
        }
        answer.markers().all("BLOCKED").next().map(|why| {
            Halt::Parked(ParkCode::RoleBlocked.because(format!("{who} is blocked: {why}")))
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
