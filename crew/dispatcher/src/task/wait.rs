//! Why no work is being done on a task that is queued or running.

use crew_evidence::Result;
use crew_store::queue::{Attendance, Filter, State};

use super::{Task, TaskLine};
use crate::crew::Crew;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    ProjectIsPaused,
    /// As many of its project's tasks are running as may.
    ProjectIsFull,
    Follows(i64),
    FollowsACancelledTask(i64),
    ForAWorker,
    WorkerHasStopped,
    BeforeAnotherTry,
}

impl Crew {
    /// None if a worker has it, or if it is in any other state.
    pub fn wait_of(&self, task: &TaskLine) -> Result<Option<Wait>> {
        Ok(match (task.state, task.attendance) {
            (State::Queued, _) => Some(self.wait_in_the_queue(task)?),
            (State::Running, Attendance::Abandoned) => Some(Wait::WorkerHasStopped),
            (State::Running, Attendance::Pausing) => Some(Wait::BeforeAnotherTry),
            (State::Running, Attendance::Unclaimed) => Some(Wait::ForAWorker),
            _ => None,
        })
    }

    fn wait_in_the_queue(&self, task: &TaskLine) -> Result<Wait> {
        let earlier = task.after.map(|id| self.task_row(id)).transpose()?;
        let earlier = earlier.filter(|earlier| earlier.state != State::Done);
        let project = self.project(&task.project)?.row();
        let running = Filter {
            project: Some(task.project.clone()),
            state: Some(State::Running),
            limit: project.simultaneity,
            ..Filter::default()
        };
        Ok(match earlier {
            Some(earlier) if earlier.state == State::Cancelled => {
                Wait::FollowsACancelledTask(earlier.id)
            }
            _ if project.quiesced => Wait::ProjectIsPaused,
            Some(earlier) => Wait::Follows(earlier.id),
            None if self.queue(|queue| queue.tasks(&running))?.len() as i64
                >= project.simultaneity =>
            {
                Wait::ProjectIsFull
            }
            None => Wait::ForAWorker,
        })
    }

    /// The queued tasks that wait for this one, those that wait for them, and so on.
    pub fn all_followers(&self, id: i64) -> Result<Vec<Task>> {
        let mut waiting = self.task(id)?.followers;
        let mut all = Vec::new();
        while let Some(next) = waiting.pop() {
            let task = self.task(next)?;
            waiting.extend(&task.followers);
            all.push(task);
        }
        all.sort_by_key(|task| task.line.id);
        Ok(all)
    }

    /// The tasks that were filed to follow this one no longer wait for it.
    pub fn release_followers(&self, id: i64) -> Result<()> {
        self.queue(|queue| queue.release_followers(id))
    }
}
