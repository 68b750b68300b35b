//! `crew copy-store`: takes a home's own queue to PostgreSQL. The home is left as it was.

use std::fmt::{self, Display};

use crew_agents::{DATABASE_VARIABLE, SHARED_VARIABLE};
use crew_evidence::text::counted;
use crew_evidence::{Code, Context, Result};
use crew_store::queue::{CopyRefusal, Filter, Queue, State};
use serde::Serialize;

use crate::crew::Crew;
use crate::json::from_store;
use crate::pipeline::{Progress, TaskRequest};
use crate::publish::Manifest;
use crate::release::Releases;

#[derive(Clone, Debug, Serialize)]
pub struct CopiedStore {
    pub projects: usize,
    pub tasks: usize,
    pub events: usize,
    pub database: String,
}

impl Display for CopiedStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let projects = counted(self.projects, "project");
        let tasks = counted(self.tasks, "task");
        write!(
            f,
            "copied {projects} and {tasks}, with their notes and history, to {}",
            self.database
        )
    }
}

pub fn copy_store(context: &Context) -> Result<CopiedStore> {
    let target = Crew::open(context)?;
    if !target.is_shared() {
        return Err(Code::BadInput.because(
            "there is no database to copy to",
            format!("Set {DATABASE_VARIABLE} to an empty one."),
        ));
    }
    let not_empty = || {
        Code::Refused.because(
            format!("{} is in use already", target.store_in_words()),
            "Give an empty database.",
        )
    };
    if !target.projects()?.is_empty() {
        return Err(not_empty());
    }
    let env = context
        .env()
        .clone()
        .without_variable(DATABASE_VARIABLE)
        .without_variable(SHARED_VARIABLE);
    let source = Crew::open(&context.clone().with_env(env))?;
    let busy = |task| {
        Code::Busy.because(
            format!("a worker is on task {task}"),
            "Stop `crew run` first.",
        )
    };
    // The copy checks too, but only after the refs and the evidence have gone out.
    if let Some(task) = source.queue(Queue::leased_task)? {
        return Err(busy(task));
    }
    share_unfinished_work(&source)?;
    Releases::of(&source.context).copy_to(&Releases::of(context))?;
    let evidence = source.task_folders();
    if evidence != target.task_folders() && evidence.exists() {
        Manifest::of(&evidence, &[])?.copy_to(&target.task_folders())?;
    }
    let copied = target
        .queue(|to| Ok(source.queue(|from| from.copy_into(to))))??
        .map_err(|refusal| match refusal {
            CopyRefusal::NotEmpty => not_empty(),
            CopyRefusal::Leased(task) => busy(task),
        })?;
    let database = target.store_in_words();
    Ok(CopiedStore {
        projects: copied.projects,
        tasks: copied.tasks,
        events: copied.events,
        database,
    })
}

/// So far, only this home's clones have it.
fn share_unfinished_work(crew: &Crew) -> Result<()> {
    for state in State::ALL.into_iter().filter(|state| !state.is_finished()) {
        let filter = Filter {
            state: Some(state),
            limit: i64::MAX,
            ..Filter::default()
        };
        for task in crew.queue(|queue| queue.tasks(&filter))? {
            let task_request: TaskRequest = from_store(&task.brief)?;
            let progress: Progress = from_store(&task.progress)?;
            let git = crew.git(
                &crew.project(&task.project)?.settings,
                crew.context.cancel(),
            )?;
            if task_request.moved_to.is_none() {
                for commit in progress.commits() {
                    git.share(task.id, commit)?;
                }
            }
        }
    }
    Ok(())
}
