//! One claim, from its row to its completion.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crew_agents::Agents;
use crew_evidence::{Context, Result, Secrets, files};
use crew_process::daemon::Cancel;
use crew_store::queue::{Completion, Lease, Queue, State, TaskRow};
use tracing::{debug, debug_span};

use super::log_line::{LogLine, outcome_text, start_text};
use crate::crew::Crew;
use crate::json::{from_store, to_store};
use crate::phase::{self, PhaseInput, PhaseOutput};
use crate::pipeline::{self, Next, Outcome, Park, PhaseError, Progress, TaskInfo, TaskRequest};
use crate::project::Settings;
use crate::task::{Author, Entry};

pub struct Claim {
    pub crew: Arc<Crew>,
    pub agents: Arc<Agents>,
    pub lease: Lease,
    pub task: TaskRow,
    pub cancel: Cancel,
    pub lease_length: Duration,
    /// Held from a completion until it has been logged, so that the next phase logs after it.
    pub log_order: Arc<Mutex<()>>,
}

impl Claim {
    pub fn work(&self, log: &dyn Fn(LogLine)) {
        if let Err(failure) = self.work_and_complete(log) {
            log(LogLine::for_worker(format!(
                "task {}: {failure}",
                self.task.id
            )));
        }
        if let Ok(task) = self.crew.task_row(self.task.id)
            && task.state.is_finished()
        {
            self.crew.clear_work(&task);
        }
    }

    fn work_and_complete(&self, log: &dyn Fn(LogLine)) -> Result<()> {
        let task_request: TaskRequest = from_store(&self.task.brief)?;
        let project: Settings = from_store(self.task.settings.as_deref().unwrap_or("{}"))?;
        let mut progress: Progress = from_store(&self.task.progress)?;
        let began = Instant::now();
        let task = TaskInfo {
            id: self.task.id,
            request: &task_request,
            project: &project,
        };
        let phase = progress.phase;
        let _span =
            debug_span!("phase", task = self.task.id, %phase, tries = self.task.tries).entered();
        let mut output = PhaseOutput::default();
        // What one task types must not be masked in every later one.
        let context = self
            .crew
            .context
            .clone()
            .with_secrets(self.crew.context.secrets().fork());
        project.register_secrets(context.secrets());
        let mask = |text: &str| context.secrets().mask_long(text).into_owned();
        let log_phase = |text: String| log(LogLine::for_task(self.task.id, phase, mask(&text)));
        // Waits for the phase before to finish its lines.
        drop(self.log_order.lock());
        let outcome = match pipeline::reason_to_park(&progress, self.task.tries, task) {
            Some(park) => Outcome::Error(PhaseError::Parked(park)),
            None => {
                if let Some(text) = start_text(&progress, self.task.tries) {
                    log_phase(text);
                }
                self.run_phase(task, &progress, &context, &mut output)
            }
        };
        // What a stopped phase found is not to be trusted: its gates were cut short, say.
        if self.cancel.is_set() && !matches!(outcome, Outcome::Landed(_)) {
            debug!("the phase was stopped");
            log_phase("stopped".to_owned());
            return self
                .crew
                .queue(|queue| queue.release(&self.lease))
                .map(drop);
        }
        progress.spent.dollars += output.spent.dollars;
        progress.spent.tokens += output.spent.tokens;
        let found = outcome_text(&outcome, phase, &project);
        let (mut progress, next) = pipeline::step(progress, outcome, self.task.tries, task);
        debug!(?next, "the phase ended");
        if let Some(park) = &mut progress.park {
            park.reason = mask(&park.reason);
        }
        if let Some(why) = &mut progress.last_failure {
            *why = mask(why);
        }
        let (state, tries, pause) = match next {
            Next::Advance => (State::Running, 0, Duration::ZERO),
            Next::Again { tries, pause } => (State::Running, tries, pause),
            Next::Park => (State::Parked, 0, Duration::ZERO),
            Next::Done => (State::Done, 0, Duration::ZERO),
        };
        let mut events: Vec<_> = output
            .notes
            .iter()
            .map(|note| Author::Crew.note(&mask(note)))
            .collect();
        if let Some(text) = &found {
            let entry = Entry {
                phase,
                text: mask(text),
                milliseconds: began.elapsed().as_millis() as u64,
            };
            events.push(entry.event());
        }
        self.save_card(&progress, context.secrets());
        let completion = Completion {
            state,
            progress: to_store(&progress),
            tries,
            is_alone: progress.phase.is_alone(),
            pause,
            events,
        };
        let _log_order = self.log_order.lock();
        if !self.retry_write(|queue| queue.complete(&self.lease, &completion))? {
            return Ok(());
        }
        if let Some(text) = output.printed {
            log(LogLine::for_worker(text));
        }
        for note in output.notes {
            log_phase(note);
        }
        if let Some(text) = found {
            log_phase(text);
        }
        if let Some(Park { code, reason }) = progress.park {
            let next_step = code.next_step(self.task.id, &self.task.project);
            log_phase(format!("parked as {code}: {reason}\n{next_step}"));
        }
        Ok(())
    }

    fn run_phase(
        &self,
        task: TaskInfo,
        progress: &Progress,
        context: &Context,
        output: &mut PhaseOutput,
    ) -> Outcome {
        let context = context.clone().with_cancel(self.cancel.clone());
        let checkpoint = |progress: &Progress| {
            let store = |queue: &mut Queue| {
                queue.checkpoint(&self.lease, &to_store(progress), self.lease_length)
            };
            !self.cancel.is_set() && self.retry_write(store).unwrap_or(false)
        };
        let input = PhaseInput {
            crew: &self.crew,
            agents: &self.agents,
            task,
            project_id: &self.task.project,
            progress,
            context: &context,
            checkpoint: &checkpoint,
        };
        catch_unwind(AssertUnwindSafe(|| phase::work(input, output))).unwrap_or_else(|_| {
            Outcome::Error(PhaseError::Failed(
                "the dispatcher hit an internal bug".to_owned(),
            ))
        })
    }

    /// The store has it too, so a failure loses nothing.
    fn save_card(&self, progress: &Progress, secrets: &Secrets) {
        let Some(card) = &progress.card else { return };
        let folder = self.crew.task_folder(self.task.id);
        let mut json = serde_json::json!(card);
        secrets.mask_long_in_json(&mut json);
        let _ = fs::create_dir_all(&folder)
            .and_then(|()| files::replace(&folder.join("card.json"), format!("{json:#}\n")));
    }

    /// Retries while the store is unreachable. False if the lease is lost.
    fn retry_write(
        &self,
        write: impl Fn(&mut Queue) -> Result<bool, crew_store::Error>,
    ) -> Result<bool> {
        loop {
            match self.crew.queue(&write) {
                Err(_) if !self.cancel.is_set() => std::thread::sleep(Duration::from_millis(250)),
                completed => return completed,
            }
        }
    }
}
