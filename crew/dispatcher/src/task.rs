//! Tasks, as a person files, reads, resumes and cancels them.

mod listing;
mod notes;
mod view;
mod wait;

use crew_evidence::argument::ReadPath;
use crew_evidence::{Code, Failure, Result};
use crew_store::queue::{self, State, TaskRow};
use serde::Deserialize;

pub use self::listing::Listing;
pub use self::notes::{Author, Entry, Note};
pub use self::view::{Objections, Task, TaskLine, TaskPage};
pub use self::wait::Wait;
use crate::card::{Card, LONGEST_TEXT};
use crate::crew::Crew;
use crate::json::{from_store, to_store};
use crate::pipeline::{self, Progress, ResumeMode, TaskInfo, TaskRequest, Workflow};
use crate::project::Settings;

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    /// The project's id
    pub project: String,
    /// What is wanted, or what is wrong
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// A bugfix is reproduced first. A chore skips map and docs. An upgrade installs a release of the crew
    #[arg(long, default_value = "change", ignore_case = true)]
    #[serde(default)]
    pub workflow: Workflow,
    /// A card of your own, as JSON. Map is then skipped
    #[arg(long, value_name = "FILE")]
    pub card: Option<ReadPath>,
    /// Stay queued until this task is done
    #[arg(long, value_name = "TASK")]
    pub after: Option<i64>,
    /// Let the gates that need hardware run
    #[arg(long)]
    #[serde(default)]
    pub hardware: bool,
}

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resume {
    #[arg(value_name = "TASK")]
    pub id: i64,
    /// Hand the reason to Wren as a new round, in place of trying the parked phase again
    #[arg(long)]
    #[serde(default)]
    pub rework: bool,
    /// Land it in spite of security's findings
    #[arg(long, conflicts_with_all = ["rework", "card"])]
    #[serde(default)]
    pub accept: bool,
    /// Replace its card
    #[arg(long, value_name = "FILE")]
    pub card: Option<ReadPath>,
}

fn no_task(id: i64) -> Failure {
    Code::Missing.because(
        format!("there is no task {id}"),
        "`crew task list` lists them.",
    )
}

pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() || text.contains('\0') || text.chars().count() > LONGEST_TEXT {
        return Err(Code::BadInput.because(
            "the text is empty, too long or not text",
            format!("Give 1 to {LONGEST_TEXT} characters."),
        ));
    }
    Ok(())
}

impl Crew {
    fn read_card(&self, file: Option<&ReadPath>, project: &Settings) -> Result<Option<Card>> {
        file.map(|file| Card::read(&file.resolve(&self.context), project))
            .transpose()
    }

    pub(crate) fn task_row(&self, id: i64) -> Result<TaskRow> {
        self.queue(|queue| queue.task(id))?
            .ok_or_else(|| no_task(id))
    }

    pub fn add_task(&self, request: NewTask) -> Result<Task> {
        let NewTask {
            project,
            text,
            workflow,
            card,
            after,
            hardware,
        } = request;
        check_text(&text)?;
        let progress = Progress {
            card: self.read_card(card.as_ref(), &self.project(&project)?.settings)?,
            ..Progress::default()
        };
        if let Some(earlier) = after
            && self.task_row(earlier)?.state == State::Cancelled
        {
            return Err(Code::BadInput.because(
                format!("task {earlier} is cancelled, and will never be done"),
                "Leave out --after.",
            ));
        }
        let text = self.context.secrets().mask_long(&text).into_owned();
        let task_request = TaskRequest {
            text,
            workflow,
            hardware,
            moved_to: None,
        };
        let id = self.file(&project, &task_request, progress, after, None)?;
        self.task(id.ok_or_else(|| {
            Code::Missing.because(
                format!("the project {project} has just been removed"),
                "Add it again.",
            )
        })?)
    }

    /// None if the project has gone, or a task has been filed under that name.
    pub(crate) fn file(
        &self,
        project: &str,
        task_request: &TaskRequest,
        progress: Progress,
        follows: Option<i64>,
        filed_as: Option<String>,
    ) -> Result<Option<i64>> {
        let progress = Progress {
            phase: task_request.workflow.phases()[0],
            ..progress
        };
        let task = queue::NewTask {
            project: project.to_owned(),
            brief: to_store(task_request),
            progress: to_store(&progress),
            follows,
            filed_as,
            is_parked: progress.park.is_some(),
            is_alone: progress.phase.is_alone(),
        };
        self.queue(|queue| queue.add_task(&task))
    }

    /// Roles read it from their next turn on.
    pub fn note_task(&self, id: i64, text: &str) -> Result<Task> {
        check_text(text)?;
        self.task_row(id)?;
        self.queue(|queue| {
            queue.add_event(
                id,
                &Author::Person.note(&self.context.secrets().mask_long(text)),
            )
        })?;
        self.task(id)
    }

    pub fn resume_task(&self, request: &Resume) -> Result<Task> {
        self.resume_if(request, |_| Ok(()))
    }

    /// What a person must see before a task lands in spite of it.
    pub fn objections(&self, id: i64) -> Result<Objections> {
        Objections::of(id, &from_store(&self.task_row(id)?.progress)?)
    }

    /// Lands a task in spite of security's findings, if they are still those whose fingerprint the person was shown.
    pub fn accept_task(&self, id: i64, fingerprint: &str) -> Result<Task> {
        self.resume_if(
            &Resume {
                id,
                rework: false,
                accept: true,
                card: None,
            },
            |progress| {
                if Objections::of(id, progress)?.fingerprint == fingerprint {
                    return Ok(());
                }
                let error = format!("the findings of task {id} are not those that were confirmed");
                Err(Code::Refused.because(
                    error,
                    "Nothing has landed. Open the task, and read them again.",
                ))
            },
        )
    }

    fn resume_if(
        &self,
        request: &Resume,
        check: impl FnOnce(&Progress) -> Result<()>,
    ) -> Result<Task> {
        let id = request.id;
        let mode = if request.rework {
            ResumeMode::Rework
        } else if request.accept {
            ResumeMode::Accept
        } else {
            ResumeMode::Retry
        };
        let project = self.project(&self.task_row(id)?.project)?.settings;
        let card = self.read_card(request.card.as_ref(), &project)?;
        let resume = |task: &mut TaskRow| {
            if task.state != State::Parked {
                return Err(Code::Refused.because(
                    format!("task {id} is {}, not parked", task.state.name()),
                    "Only a parked task can be resumed.",
                ));
            }
            let task_request: TaskRequest = from_store(&task.brief)?;
            let progress: Progress = from_store(&task.progress)?;
            check(&progress)?;
            let from = progress
                .park
                .as_ref()
                .map(|park| park.code.to_string())
                .unwrap_or_default();
            let progress = pipeline::resume(
                progress,
                mode,
                card,
                TaskInfo {
                    id,
                    request: &task_request,
                    project: &project,
                },
            );
            let progress = progress.map_err(|why| {
                Code::Refused.because(why, format!("`crew task show {id}` says what to do next."))
            })?;
            task.state = State::Queued;
            task.progress = to_store(&progress);
            task.is_alone = progress.phase.is_alone();
            let verb = if mode == ResumeMode::Accept {
                "accepted its"
            } else {
                "resumed it from"
            };
            Ok(Author::Crew.note(&format!("a person {verb} {from}, at {}", progress.phase)))
        };
        self.queue(|queue| queue.amend_task(id, resume))?
            .ok_or_else(|| no_task(id))??;
        self.task(id)
    }

    /// Its agent ends, and nothing of it lands. Its evidence stays.
    pub fn cancel_task(&self, id: i64) -> Result<Task> {
        let cancel = |task: &mut TaskRow| {
            let progress: Progress = from_store(&task.progress)?;
            let is_landing = task.state == State::Running && progress.is_landing();
            if task.state.is_finished() || is_landing {
                let what = if is_landing {
                    "landing"
                } else {
                    task.state.name()
                };
                return Err(Code::Refused.because(
                    format!("task {id} is {what} already"),
                    "To undo a change that has landed, revert its commit.",
                ));
            }
            task.state = State::Cancelled;
            Ok(Author::Crew.note("a person cancelled it"))
        };
        self.queue(|queue| queue.amend_task(id, cancel))?
            .ok_or_else(|| no_task(id))??;
        self.task(id)
    }
}
