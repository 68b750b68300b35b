//! One claimed phase of one task: the work, and what it found. It decides nothing.

mod capture;
mod commands;
mod editing;
mod judging;
mod landing;
mod locks;
mod on_land;
mod planning;
mod product;
mod publishing;
mod reviewing;
mod set_up;
mod set_up_files;
mod summary;
mod upgrading;

use std::path::PathBuf;

use crew_evidence::{Context, Fencing, Result};

use self::locks::{Lock, Slot};
use crate::agent::{Answer, Turn, Usage};
use crate::config::Cast;
use crate::crew::Crew;
use crate::fence::{self, Quarters, Tenant};
use crate::git::{Checkout, Git};
use crate::markers::Nonsense;
use crate::measure::Spending;
use crate::pipeline::{Halt, Outcome, ParkCode, Phase, Progress, Snapshot, Spent, Terms};
use crate::prompt::Prompt;
use crate::role::Role;
use crate::task::Note;

type Worked<T = Outcome> = Result<T, Halt>;

/// What a worker gives a shift.
#[derive(Clone, Copy)]
pub struct Orders<'a> {
    pub crew: &'a Crew,
    pub cast: &'a Cast,
    pub terms: Terms<'a>,
    pub project_id: &'a str,
    pub progress: &'a Progress,
    /// Its cancel is set once the lease is lost.
    pub context: &'a Context,
    /// Stores progress at once. False if the lease is lost.
    pub checkpoint: &'a dyn Fn(&Progress) -> bool,
}

/// What a shift leaves besides its outcome.
#[derive(Default)]
pub struct Leavings {
    pub notes: Vec<String>,
    pub spent: Spent,
    /// For the worker to print as it is.
    pub printed: Option<String>,
}

struct Shift<'a> {
    orders: Orders<'a>,
    git: Git,
    slot: Slot,
    leavings: &'a mut Leavings,
}

impl<'a> std::ops::Deref for Shift<'a> {
    type Target = Orders<'a>;

    fn deref(&self) -> &Orders<'a> {
        &self.orders
    }
}

pub fn work(orders: Orders, leavings: &mut Leavings) -> Outcome {
    let (crew, project) = (orders.crew, orders.terms.project);
    let mut work = || {
        if project.require_fence && fence::ceiling(&orders.cast.config) != Fencing::Enforced {
            return Err(Halt::Parked(ParkCode::FenceUnavailable.because(
                "the project requires an enforced fence, and Landlock is missing or turned off in crew.toml",
            )));
        }
        let git = crew.git(project, orders.context.cancel())?;
        let mut shift = Shift {
            orders,
            git,
            slot: Slot::take(crew, orders.terms.task)?,
            leavings,
        };
        if crew.is_shared() {
            shift.work_among_others()
        } else {
            shift.work()
        }
    };
    work().unwrap_or_else(Outcome::Halted)
}

fn nonsense(role: Role) -> impl Fn(Nonsense) -> Halt {
    move |why| Halt::Failed(format!("{} {why}", role.name()))
}

impl<'a> Shift<'a> {
    fn work(&mut self) -> Worked {
        match self.progress.phase {
            Phase::Triage => self.triage(),
            Phase::Capture => self.capture(),
            Phase::Reproduce => self.reproduce(),
            Phase::Map => self.map(),
            Phase::Build => self.build(),
            Phase::Docs => self.docs(),
            Phase::Gates => self
                .run_gates(&self.progress.candidate)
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
    fn work_among_others(&mut self) -> Worked {
        let (
            Terms {
                task,
                brief,
                project,
            },
            known,
        ) = (self.terms, self.orders.progress.commits());
        self.git
            .gather(task, &known, &project.branch, &self.slot.name)?;
        let outcome = self.work()?;
        // All of a watched move is on its branch, which the crew may have no right to push to.
        if let Some(commit) = outcome
            .new_commit()
            .filter(|commit| !known.contains(commit) && brief.moved_to.is_none())
        {
            self.git
                .share(task, commit)
                .map_err(|failure| landing::refused(&failure))?;
        }
        Ok(outcome)
    }

    /// Stores progress at once, which also shows that the lease is still held.
    fn record(&self, progress: &Progress) -> Worked<()> {
        (self.checkpoint)(progress)
            .then_some(())
            .ok_or(Halt::Failed("its lease was lost".to_owned()))
    }

    /// A place among what is kept of the task.
    fn kept(&self, name: &str) -> PathBuf {
        self.crew.task_folder(self.terms.task).join(name)
    }

    fn checkout(&self, name: &str) -> Checkout {
        Checkout::at(&self.git, self.slot.folder.join(name))
    }

    fn tip(&self) -> Result<Snapshot> {
        self.git.fetch(
            &format!("refs/heads/{}", self.terms.project.branch),
            &self.slot.name,
        )
    }

    fn trusted_base(&self) -> Result<Option<String>> {
        self.crew.queue(|queue| queue.trusted_base(self.project_id))
    }

    fn note(&mut self, text: impl Into<String>) {
        self.leavings.notes.push(text.into());
    }

    fn mask(&self, text: &str) -> String {
        self.context.secrets().mask_long(text).into_owned()
    }

    fn quarters(&self, tenant: Tenant) -> Result<Quarters> {
        Quarters::new(self.context, &self.cast.config, self.terms.project, tenant)
    }

    /// Wren's fence, around one checkout.
    fn quarters_in(&self, checkout: &Checkout) -> Result<Quarters> {
        self.quarters_of(Tenant::Builder, checkout)
    }

    fn quarters_of(&self, tenant: Tenant, checkout: &Checkout) -> Result<Quarters> {
        let mut quarters = self.quarters(tenant)?;
        quarters.may_write(&checkout.root);
        quarters.may_read(self.git.objects());
        Ok(quarters)
    }

    /// What every role is told.
    fn prompt(&self, role: Role) -> Result<Prompt> {
        let notes = self.crew.notes(self.terms.task)?;
        let notes: Vec<_> = notes
            .iter()
            .filter(|note| note.is_for_roles())
            .map(Note::line)
            .collect();
        Ok(Prompt::new(
            self.cast.of(role),
            self.crew.home(),
            self.terms.project.surface(),
        )?
        .quoting(
            &format!("The task (a {})", self.terms.brief.workflow),
            &self.terms.brief.text,
        )
        .quoting("Notes on the task", notes.join("\n"))
        .quoting(
            "Why the last try at this came to nothing",
            self.progress.setback.as_deref().unwrap_or_default(),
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
            .terms
            .project
            .cost_cap
            .map(|cap| cap - self.progress.spent.dollars);
        let (phase, task) = (self.progress.phase.to_string(), Some(self.terms.task));
        Turn {
            casting: self.orders.cast.of(role),
            prompt,
            phase,
            task,
            folder,
            reads,
            archive: self.kept("turns"),
            dollars_left,
        }
    }

    /// Stored at once, as it was spent whatever becomes of the lease.
    fn account_for(&mut self, role: Role, usage: Usage) {
        self.leavings.spent.dollars += usage.dollars.unwrap_or(0.0);
        self.leavings.spent.tokens += usage.tokens.unwrap_or(0);
        let _ = self
            .crew
            .record_spending(self.terms.task, &Spending { role, usage });
    }

    /// Runs a role at the root of a checkout.
    fn ask(&mut self, role: Role, prompt: String, checkout: &Checkout) -> Worked<Answer> {
        let passed_on = [Some(&self.progress.triage), self.progress.spec.as_ref()]
            .into_iter()
            .flatten()
            .map(|passed| passed.whole.clone());
        let reads = ["baseline", "reproduce", "qa"]
            .map(|name| self.kept(name))
            .into_iter()
            .chain(passed_on)
            .filter(|path| path.exists())
            .collect();
        let (usage, answer) = self
            .turn(role, prompt, &checkout.root, reads)
            .take(&mut self.quarters_in(checkout)?, self.context);
        self.account_for(role, usage);
        answer
    }

    /// Runs a role that writes nothing, in a throwaway copy of a tree.
    fn consult(&mut self, role: Role, prompt: String, tree: &Snapshot) -> Worked<Answer> {
        let copy = self.checkout("copy");
        copy.reset(tree)?;
        self.ask(role, prompt, &copy)
    }
}
