//! Where a task stands, in the words and colours of every page.

use std::cmp::Ordering;

use crew_dispatcher::{Crew, Phase, State, TaskLine, Wait};
use crew_evidence::Result;

pub struct TaskState {
    pub line: TaskLine,
    pub wait: Option<Wait>,
}

impl TaskState {
    pub fn of(crew: &Crew, line: TaskLine) -> Result<Self> {
        Ok(Self {
            wait: crew.wait_of(&line)?,
            line,
        })
    }

    pub fn of_each(crew: &Crew, lines: Vec<TaskLine>) -> Result<Vec<Self>> {
        lines.into_iter().map(|line| Self::of(crew, line)).collect()
    }

    pub fn is_worked_on(&self) -> bool {
        self.line.state == State::Running && self.wait.is_none()
    }

    /// The word on its badge, and the CSS class that colours that.
    pub fn badge(&self) -> (&'static str, &'static str) {
        match (self.line.state, self.wait) {
            (_, Some(Wait::WorkerHasStopped)) => ("stopped", "fail"),
            (_, Some(Wait::FollowsACancelledTask(_))) => ("stuck", "wait"),
            (_, Some(Wait::ProjectIsPaused)) => ("paused", "wait"),
            (State::Running, Some(_)) => ("waiting", "idle"),
            (State::Running, None) => ("running", "busy"),
            (State::Parked, _) => ("parked", "wait"),
            (State::Done, _) => ("done", "pass"),
            (state @ (State::Queued | State::Cancelled), _) => (state.name(), "idle"),
        }
    }

    pub fn why_it_waits(&self) -> Option<String> {
        let TaskLine { project, phase, .. } = &self.line;
        Some(match self.wait? {
            Wait::ProjectIsPaused => {
                format!("The project {project} is paused, and starts no task.")
            }
            Wait::ProjectIsFull => format!("It starts when another task of {project} ends."),
            Wait::Follows(id) => format!("It starts when task {id} is done."),
            Wait::FollowsACancelledTask(id) => {
                format!("It waits for task {id}, which is cancelled, so it will never start.")
            }
            Wait::ForAWorker if self.line.state == State::Queued => {
                "It starts when a worker is free. `crew run` starts one.".to_owned()
            }
            Wait::ForAWorker => {
                format!("No worker has taken up {phase} yet. `crew run` starts one.")
            }
            Wait::WorkerHasStopped => {
                format!("Its worker stopped during {phase}. The next `crew run` takes it up again.")
            }
            Wait::BeforeAnotherTry => {
                format!("A try at {phase} did not finish. The next one comes after a pause.")
            }
        })
    }

    /// Each phase, and whether the task is past it, at it or short of it.
    pub fn progress(&self) -> Vec<(Phase, &'static str)> {
        let place = |phase: &Phase| match phase.cmp(&self.line.phase) {
            Ordering::Less => "past",
            Ordering::Equal => "now",
            Ordering::Greater => "",
        };
        self.line
            .phases()
            .map(|phase| (phase, place(&phase)))
            .collect()
    }
}
