//! The pages that ask before what cannot be undone. They never change while they are open.

use askama::Template;
use crew_dispatcher::{Crew, Objections, Phase, Task, TaskLine};
use crew_evidence::{Code, Result};

/// Asks whether a task is to land in spite of security's findings.
#[derive(Template)]
#[template(path = "acceptance.html")]
pub struct Acceptance {
    task: TaskLine,
    objections: Objections,
}

impl Acceptance {
    pub fn of(crew: &Crew, id: i64) -> Result<Self> {
        Ok(Self {
            task: crew.task(id)?.line,
            objections: crew.objections(id)?,
        })
    }
}

/// Asks whether a task is to be cancelled, and what becomes of those that wait for it.
#[derive(Template)]
#[template(path = "cancellation.html")]
pub struct Cancellation {
    task: TaskLine,
    followers: Vec<Task>,
}

impl Cancellation {
    pub fn of(crew: &Crew, id: i64) -> Result<Self> {
        let task = crew.task(id)?.line;
        if task.state.is_finished() {
            let error = format!("task {id} is {} already", task.state.name());
            return Err(Code::Refused.because(error, "There is nothing to cancel."));
        }
        Ok(Self {
            task,
            followers: crew.all_followers(id)?,
        })
    }
}
