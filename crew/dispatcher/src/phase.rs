//! One claimed phase of one task: the work, and what it found. It decides nothing.

mod capture;
mod checks;
mod commands;
mod editing;
mod exploring;
mod fence_trial;
mod judging;
mod landing;
mod locks;
mod on_land;
mod planning;
mod product;
mod publishing;
mod registries;
mod replays;
mod reviewing;
mod saved_journeys;
mod set_up;
mod set_up_files;
mod summary;
mod upgrading;

use std::path::PathBuf;

use crew_agents::{Agents, Answer, Prompt, ReplyError, Role, Sandbox, SandboxKind, Turn, Usage};
use crew_evidence::{Context, Fencing, Result};

pub use self::fence_trial::FenceTrial;
use self::locks::{Lock, Slot};
use crate::crew::Crew;
use crate::git::{Checkout, Git};
use crate::measure::Spending;
use crate::pipeline::{Outcome, ParkCode, Phase, PhaseError, Progress, Snapshot, Spent, TaskInfo};
use crate::task::Note;

type PhaseResult<T = Outcome> = Result<T, PhaseError>;

/// What a worker gives a phase.
#[derive(Clone, Copy)]
pub struct PhaseInput<'a> {
    pub crew: &'a Crew,
    pub agents: &'a Agents,
    pub task: TaskInfo<'a>,
    pub project_id: &'a str,
    pub progress: &'a Progress,
    /// Its cancel is set once the lease is lost.
    pub context: &'a Context,
    /// Stores progress at once. False if the lease is lost.
    pub checkpoint: &'a dyn Fn(&Progress) -> bool,
}

/// What a phase produces besides its outcome.
#[derive(Default)]
pub struct PhaseOutput {
    pub notes: Vec<String>,
    pub spent: Spent,
    /// For the worker to print as it is.
    pub printed: Option<String>,
}

struct PhaseRun<'a> {
    input: PhaseInput<'a>,
    git: Git,
    slot: Slot,
    output: &'a mut PhaseOutput,
}

impl<'a> std::ops::Deref for PhaseRun<'a> {
    type Target = PhaseInput<'a>;

    fn deref(&self) -> &PhaseInput<'a> {
        &self.input
    }
}

pub fn work(input: PhaseInput, output: &mut PhaseOutput) -> Outcome {
    try_work(input, output).unwrap_or_else(Outcome::Error)
}

fn try_work(input: PhaseInput, output: &mut PhaseOutput) -> PhaseResult {
    let crew = input.crew;
    let project = input.task.project;
    if project.require_fence
        && input.agents.config.sandbox_rules().strongest_fence != Fencing::Enforced
    {
        let reason = "the project requires an enforced fence, \
                      and Landlock is missing or turned off in crew.toml";
        return Err(PhaseError::Parked(
            ParkCode::FenceUnavailable.because(reason),
        ));
    }
    let mut run = PhaseRun {
        input,
        git: crew.git(project, input.context.cancel())?,
        slot: Slot::take(crew, input.task.id)?,
        output,
    };
    if crew.is_shared() {
        run.work_with_shared_store()
    } else {
        run.work()
    }
}

/// For `crew doctor`, which has no task of its own. What it checks out is removed again.
pub fn try_product(input: PhaseInput) -> Result<FenceTrial> {
    let run = PhaseRun {
        input,
        git: input.crew.git(input.task.project, input.context.cancel())?,
        slot: Slot::take(input.crew, input.task.id)?,
        output: &mut PhaseOutput::default(),
    };
    let trial = run.tip().and_then(|tip| run.try_product_in_fence(&tip));
    run.checkout("base").remove()?;
    trial
}

fn bad_reply(role: Role) -> impl Fn(ReplyError) -> PhaseError {
    move |why| PhaseError::Failed(format!("{} {why}", role.name()))
}

impl<'a> PhaseRun<'a> {
    fn work(&mut self) -> PhaseResult {
        match self.progress.phase {
            Phase::Triage => self.triage(),
            Phase::Capture => self.capture(),
            Phase::Reproduce => self.reproduce(),
            Phase::Map => self.map(),
            Phase::Build => self.build(),
            Phase::Docs => self.docs(),
            Phase::Gates => self
                .run_gates(&self.input.progress.candidate, &self.input.progress.base)
                .map(Outcome::Examined),
            Phase::Review => self.review(),
            Phase::Qa => self.qa(),
            Phase::Security => self.security(),
            Phase::Merge => self.land(),
            Phase::Publish => self.publish(),
            Phase::Deploy => self.deploy(),
            Phase::Verify => self.verify(),
        }
    }

    /// The phase before may have run on another home, and so may the next.
    fn work_with_shared_store(&mut self) -> PhaseResult {
        let task = self.task;
        let known = self.input.progress.commits();
        self.git
            .fetch_shared(task.id, &known, &task.project.branch, &self.slot.name)?;
        let outcome = self.work()?;
        // All of a watched move is on its branch, which the crew may have no right to push to.
        if let Some(commit) = outcome.new_commit()
            && !known.contains(&commit)
            && task.request.moved_to.is_none()
        {
            self.git
                .share(task.id, commit)
                .map_err(|failure| landing::refused(&failure))?;
        }
        Ok(outcome)
    }

    /// Stores progress at once, which also shows that the lease is still held.
    fn save_progress(&self, progress: &Progress) -> PhaseResult<()> {
        if (self.checkpoint)(progress) {
            Ok(())
        } else {
            Err(PhaseError::Failed("its lease was lost".to_owned()))
        }
    }

    /// A path in the task's folder, which outlives its checkouts.
    fn task_path(&self, name: &str) -> PathBuf {
        self.crew.task_folder(self.task.id).join(name)
    }

    fn checkout(&self, name: &str) -> Checkout {
        Checkout::at(&self.git, self.slot.folder.join(name))
    }

    fn tip(&self) -> Result<Snapshot> {
        self.git.fetch_tags();
        self.git.fetch(
            &format!("refs/heads/{}", self.task.project.branch),
            &self.slot.name,
        )
    }

    fn trusted_base(&self) -> Result<Option<String>> {
        self.crew.queue(|queue| queue.trusted_base(self.project_id))
    }

    fn note(&mut self, text: impl Into<String>) {
        self.output.notes.push(text.into());
    }

    fn mask(&self, text: &str) -> String {
        self.context.secrets().mask_long(text).into_owned()
    }

    fn sandbox(&self, kind: SandboxKind) -> Result<Sandbox> {
        Sandbox::new(
            self.context,
            self.agents.config.sandbox_rules(),
            &self.task.project.sandbox(),
            kind,
        )
    }

    /// Wren's fence, around one checkout.
    fn sandbox_in(&self, checkout: &Checkout) -> Result<Sandbox> {
        let named = self.registry_variables(&self.progress.base);
        self.sandbox_of(SandboxKind::Builder, checkout, &named)
    }

    fn sandbox_of(
        &self,
        kind: SandboxKind,
        checkout: &Checkout,
        registry_variables: &[String],
    ) -> Result<Sandbox> {
        let mut settings = self.task.project.sandbox();
        settings.registry_variables = registry_variables.to_vec();
        let mut sandbox = Sandbox::new(
            self.context,
            self.agents.config.sandbox_rules(),
            &settings,
            kind,
        )?;
        sandbox.may_write(&checkout.root);
        sandbox.may_read(self.git.objects());
        Ok(sandbox)
    }

    /// What every role is told.
    fn prompt(&self, role: Role) -> Result<Prompt> {
        let notes = self.crew.notes(self.task.id)?;
        let notes: Vec<_> = notes
            .iter()
            .filter(|note| note.is_for_roles())
            .map(Note::line)
            .collect();
        Ok(Prompt::new(
            self.agents.of(role),
            self.crew.home(),
            self.task.project.surface(),
        )?
        .quoting(
            &format!("The task (a {})", self.task.request.workflow),
            &self.task.request.text,
        )
        .quoting("Notes on the task", notes.join("\n"))
        .quoting(
            "Why the last try at this failed",
            self.progress.last_failure.as_deref().unwrap_or_default(),
        ))
    }

    fn card_json(&self) -> String {
        let card = self.progress.card.clone().map(|mut card| {
            card.history.clear();
            card
        });
        serde_json::json!(card).to_string()
    }

    fn turn<'t>(
        &self,
        role: Role,
        prompt: String,
        folder: &'t std::path::Path,
        reads: Vec<PathBuf>,
    ) -> Turn<'t>
    where
        'a: 't,
    {
        let dollars_left = self
            .task
            .project
            .cost_cap
            .map(|cap| cap - self.progress.spent.dollars);
        let phase = self.progress.phase.to_string();
        let task = Some(self.task.id);
        Turn {
            agent_config: self.input.agents.of(role),
            prompt,
            phase,
            task,
            folder,
            reads,
            archive: self.task_path("turns"),
            dollars_left,
        }
    }

    /// Stored at once, as it was spent whatever becomes of the lease.
    fn account_for(&mut self, role: Role, usage: Usage) {
        self.output.spent.dollars += usage.dollars.unwrap_or(0.0);
        self.output.spent.tokens += usage.tokens.unwrap_or(0);
        let _ = self
            .crew
            .record_spending(self.task.id, &Spending { role, usage });
    }

    /// Runs a role at the root of a checkout.
    fn ask(&mut self, role: Role, prompt: String, checkout: &Checkout) -> PhaseResult<Answer> {
        let passed_on = [Some(&self.progress.triage), self.progress.spec.as_ref()]
            .into_iter()
            .flatten()
            .map(|passed| passed.whole.clone());
        let reads = ["baseline", "reproduce", "checks", "qa"]
            .map(|name| self.task_path(name))
            .into_iter()
            .chain(passed_on)
            .filter(|path| path.exists())
            .collect();
        let (usage, answer) = self
            .turn(role, prompt, &checkout.root, reads)
            .take(&mut self.sandbox_in(checkout)?, self.context);
        self.account_for(role, usage);
        Ok(answer?)
    }

    /// Runs a role that writes nothing, in a throwaway copy of a tree.
    fn ask_in_copy(&mut self, role: Role, prompt: String, tree: &Snapshot) -> PhaseResult<Answer> {
        let copy = self.checkout("copy");
        copy.reset(tree)?;
        self.ask(role, prompt, &copy)
    }
}
