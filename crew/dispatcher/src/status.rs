//! `crew status`: what needs a person, what runs and what waits. Finished tasks cost it nothing.

use std::fmt::{self, Display};

use crew_evidence::Result;
use crew_store::queue::{Filter, Order, State};
use serde::Serialize;

use crate::crew::Crew;
use crate::project::Project;
use crate::task::{TaskLine, TaskPage};

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub projects: Vec<ProjectLine>,
    pub parked: Vec<TaskLine>,
    pub running: Vec<TaskLine>,
    pub queued: Vec<TaskLine>,
    /// The few that were finished last.
    pub done: Vec<TaskLine>,
    /// The states that have more tasks than are listed.
    pub more: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ProjectLine {
    pub id: String,
    pub about: String,
    #[serde(skip)]
    pub is_paused: bool,
}

impl Crew {
    pub fn project_lines(&self) -> Result<Vec<ProjectLine>> {
        let line = |project: Project| ProjectLine {
            about: project.in_brief(),
            is_paused: project.settings.quiesced,
            id: project.id,
        };
        Ok(self.projects()?.into_iter().map(line).collect())
    }

    /// The tasks of one project, or of all.
    pub fn status(&self, project: Option<&str>) -> Result<Status> {
        if let Some(id) = project {
            self.project(id)?;
        }
        let mut more = Vec::new();
        let mut list = |state: State, limit: usize| -> Result<Vec<TaskLine>> {
            let filter = Filter {
                project: project.map(str::to_owned),
                state: Some(state),
                before: None,
                limit: limit as i64 + 1,
                order: if state == State::Done {
                    Order::LastChangedFirst
                } else {
                    Order::LastFiledFirst
                },
            };
            let page = TaskPage::of(&self.queue(|queue| queue.tasks(&filter))?, limit)?;
            if page.next.is_some() {
                more.push(state.name());
            }
            Ok(page.tasks)
        };
        let mut parked = list(State::Parked, 20)?;
        for task in &mut parked {
            // A list has only the first line of each.
            task.reason = self.whole_reason(task.id)?;
        }
        let running = list(State::Running, 30)?;
        let queued = list(State::Queued, 20)?;
        let done = list(State::Done, 5)?;
        let projects = self.project_lines()?;
        Ok(Status {
            projects,
            parked,
            running,
            queued,
            done,
            more,
        })
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.projects.is_empty() {
            writeln!(
                f,
                "no projects yet: add one with `crew project add ID --repo PATH`"
            )?;
        }
        for project in &self.projects {
            writeln!(f, "project {}: {}", project.id, project.about)?;
        }
        let tasks = [&self.parked, &self.running, &self.queued, &self.done]
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        write!(f, "\n{}", TaskPage { tasks, next: None })?;
        for state in &self.more {
            writeln!(
                f,
                "… and more that are {state}: `crew task list --state {state}`"
            )?;
        }
        for task in &self.parked {
            writeln!(
                f,
                "\ntask {}: {}\n{}",
                task.id,
                task.reason.as_deref().unwrap_or_default(),
                task.next_step.as_deref().unwrap_or_default()
            )?;
        }
        Ok(())
    }
}
