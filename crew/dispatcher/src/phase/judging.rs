//! Reproduce and QA: the phases in which a judge uses the product.

use std::fs;
use std::path::PathBuf;

use crew_agents::{Prompt, Role, Sandbox, SandboxKind, prompt, read_settings};
use crew_evidence::record::{self, AttemptRecord, VerdictLine};
use crew_evidence::{Code, Context, Fencing, IoContext, Result, Surface};
use crew_judge::AppSession;
use crew_judge::agent::{
    self, AgentAttempt, AgentOutcome, CHECKS_PREFIX, ProductUnderTest, Requirements, Terminals,
};
use crew_report::{Format, Report};

use super::product::{User, no_baseline, program_name};
use super::{PhaseResult, PhaseRun};
use crate::git::Checkout;
use crate::pipeline::{Layer, Outcome, ParkCode, Pass, PhaseError, Snapshot, listed};

const INVESTIGATORS_STEPS: u32 = 100;

const REPRODUCE_IN_PRODUCT: &str =
    "This is the product before any fix. Make the bug happen, in as few steps as you can.";
const REPRODUCE_IN_DOCS: &str = "Show that the docs are wrong, by printing the passage, and what contradicts it, with `term-act run`.";
const REPRODUCE_IN_CODE: &str = "This checkout is the code before any fix. Make the bug happen, by shell commands that you run with `term-act run`.";

/// Hazel, and the product that she is about to use.
struct Hazel {
    product: ProductUnderTest,
    checkout: Checkout,
    /// Her own fence.
    sandbox: Sandbox,
}

impl PhaseRun<'_> {
    pub(super) fn reproduce(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let project = self.input.task.project;
        let base = &progress.base;
        let surface = project
            .surface()
            .filter(|_| progress.layer == Some(Layer::Artifact));
        let requirements = match surface {
            Some(surface) => self.hazels_requirements(surface, false),
            None => Requirements::new(Surface::Terminal, false, INVESTIGATORS_STEPS),
        };
        let judged_on = requirements.surface;
        let context = self.begin_attempt("reproduce", "repro-")?;
        let (role, job) = match (surface, progress.layer) {
            (Some(_), _) => (Role::Hazel, REPRODUCE_IN_PRODUCT),
            (None, Some(Layer::Docs)) => (Role::Investigator, REPRODUCE_IN_DOCS),
            (None, _) => (Role::Investigator, REPRODUCE_IN_CODE),
        };
        let prompt = self
            .judges_prompt(role, &requirements)?
            .section("Your job", job)
            .asking_for(&[prompt::JUDGEMENT]);
        let outcome = match surface {
            Some(surface) => {
                let hazel = self
                    .prepare_hazel("base", base, surface)?
                    .map_err(|why| no_baseline(&why))?;
                self.run_hazel(hazel, requirements, &context, prompt)?
            }
            None => self.run_investigator(base, requirements, &context, prompt)?,
        };
        self.write_report(&context);
        phase_outcome(outcome, &context, judged_on, base)
    }

    pub(super) fn qa(&mut self) -> PhaseResult {
        let candidate = &self.input.progress.candidate;
        let Some(surface) = self.task.project.surface() else {
            let why = "the project has lost its surface since this task reached QA";
            return Err(PhaseError::Parked(
                ParkCode::QaTerminalLoopUnavailable.because(why),
            ));
        };
        let mut requirements = self.hazels_requirements(surface, true);
        let context = self.begin_attempt("qa", "")?;
        let mut journey = None;
        let outcome = match self.prepare_hazel("candidate", candidate, surface)? {
            Ok(mut hazel) => {
                let replayed =
                    self.replay_for_hazel(&mut hazel.product, &hazel.checkout, surface)?;
                if !replayed.unfixed.is_empty() {
                    return Ok(Outcome::Faulted(replayed.unfixed));
                }
                requirements.reproduction = replayed.reproduction;
                journey = requirements
                    .reproduction
                    .as_ref()
                    .map(|replay| replay.journey.clone());
                let prompt = self.qa_prompt(&requirements, replayed.description)?;
                self.run_hazel(hazel, requirements, &context, prompt)?
            }
            Err(why) => {
                AgentOutcome::Impossible(surface, format!("the candidate cannot be used: {why}"))
            }
        };
        self.write_report(&context);
        let pass = match phase_outcome(outcome, &context, surface, candidate)? {
            Outcome::Passed(pass) => pass,
            other => return Ok(other),
        };
        self.note(format!(
            "visual_verdict: PASS, in attempt {} on tree {}",
            pass.attempt, candidate.tree
        ));
        let with_journey = match journey {
            Some(Some(lines)) => self.offer_journey(&lines, surface)?,
            Some(None) => {
                self.note("journey: none, as the reproduction shows nothing new that a journey could expect");
                None
            }
            None => None,
        };
        Ok(match with_journey {
            Some(snapshot) => Outcome::PassedWithJourney { pass, snapshot },
            None => Outcome::Passed(pass),
        })
    }

    fn hazels_requirements(&self, surface: Surface, is_full: bool) -> Requirements {
        let project = self.task.project;
        let program = program_name(project).filter(|_| is_full);
        let requirements = Requirements {
            commands: Vec::from_iter(program.map(|name| vec![name.to_owned()])),
            goal: self.task.request.text.clone(),
            ..Requirements::new(surface, is_full, project.qa_steps)
        };
        requirements.with_targets(&self.progress.targets)
    }

    /// A new attempt, in a record that verifies.
    fn begin_attempt(&self, name: &str, prefix: &str) -> PhaseResult<Context> {
        let dir = self.task_path(name);
        let context = self.context.in_dir(&dir);
        // A worker that was killed may have left a torn line.
        let check =
            || record::repair(context.location()).and_then(|_| record::verify(context.location()));
        if dir.exists()
            && let Err(failure) = check()
            && failure.code == Code::Corrupt
        {
            if !self.progress.sets_record_aside {
                let why = format!("in {}: {failure}", dir.display());
                return Err(PhaseError::Parked(ParkCode::EvidenceTampered.because(why)));
            }
            let aside = (1..)
                .map(|number| dir.with_extension(format!("altered-{number}")))
                .find(|aside| !aside.exists())
                .unwrap_or_default();
            fs::rename(&dir, aside).or_cannot("move", &dir)?;
        }
        Ok(agent::next_attempt(self.context, &dir, prefix)?)
    }

    fn judges_prompt(&self, role: Role, requirements: &Requirements) -> Result<Prompt> {
        let project = self.task.project;
        let notes = project.qa_notes.as_deref().map(read_settings).transpose()?;
        let mut product = String::new();
        if let Some(name) = program_name(project) {
            product += &format!("It is on term-act's PATH as `{name}`.\n");
        }
        for target in &self.progress.targets {
            let is_due = requirements.is_full && requirements.targets_due().contains(target);
            let rule = if is_due {
                ", which a PASS must reach"
            } else {
                ""
            };
            product += &format!("- Begin with `{target}`{rule}\n");
        }
        Ok(self
            .prompt(role)?
            .quoting("Notes on the product", notes.unwrap_or_default())
            .section("The product", product)
            .section("Your instruments", agent::instructions(requirements)))
    }

    fn qa_prompt(&self, requirements: &Requirements, replays: String) -> Result<String> {
        let progress = self.input.progress;
        let spec = progress.spec.as_ref().map(|spec| &spec.block);
        let goal = spec.or(progress.card.as_ref().map(|card| &card.goal));
        let reproduction = progress
            .reproduction
            .as_deref()
            .filter(|_| progress.layer == Some(Layer::Artifact));
        let earlier: Vec<_> = progress
            .history()
            .iter()
            .flat_map(|round| &round.findings)
            .filter(|finding| {
                finding.id.starts_with("qa:") || finding.id.starts_with(CHECKS_PREFIX)
            })
            .cloned()
            .collect();
        let baseline = if progress.baseline.is_empty() {
            "There is none. Say in your summary that you judged on the rubric alone.".to_owned()
        } else {
            progress.baseline.join("\n")
        };
        Ok(self
            .judges_prompt(Role::Hazel, requirements)?
            .quoting("What should now be true", goal.cloned().unwrap_or_default())
            .quoting(
                "The bug, as it was reproduced",
                reproduction.unwrap_or_default(),
            )
            .quoting("What you found in earlier rounds", listed(&earlier))
            .quoting(
                "Steps that code has just replayed for you, on this build. They cost you nothing. Look at them, and cite one beside a step of your own, as in 2,r3",
                replays,
            )
            .section("The baseline: the product before this change", baseline)
            .asking_for(&[prompt::JUDGEMENT]))
    }

    /// `crew report` can make it again, so a failure loses nothing.
    fn write_report(&self, context: &Context) {
        let mut report = Report::new(Format::Html);
        report.baseline = Some(self.context.in_dir(&self.task_path("baseline")));
        let _ = report.write(context, None);
    }

    /// The inner error says why the tree does not build or start.
    fn prepare_hazel(
        &self,
        name: &str,
        tree: &Snapshot,
        surface: Surface,
    ) -> Result<Result<Hazel, String>> {
        let mut sandbox = self.sandbox(SandboxKind::Blind)?;
        let user = User::Hazel(&[sandbox.path("tmp")]);
        Ok(self
            .build_and_start(name, tree, surface, user)?
            .map(|product| {
                sandbox.may_write(product.terminals.folder());
                Hazel {
                    product,
                    checkout: self.checkout(name),
                    sandbox,
                }
            }))
    }

    fn run_hazel(
        &mut self,
        hazel: Hazel,
        requirements: Requirements,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<AgentOutcome> {
        let Hazel {
            product,
            checkout,
            mut sandbox,
        } = hazel;
        let fencing = sandbox.fencing().min(product.fencing);
        if self.task.project.require_fence && fencing != Fencing::Enforced {
            let why = "the project requires an enforced fence, but its product or a toolchain that it names holds source. Build into a folder that git ignores";
            return Err(PhaseError::Parked(ParkCode::FenceUnavailable.because(why)));
        }
        let tree_before = match fencing {
            Fencing::Checked => Some(checkout.tree()?),
            _ => None,
        };
        let mut reads = vec![self.task_path("baseline"), self.task_path("replays")];
        if self.progress.layer == Some(Layer::Artifact) {
            reads.push(self.task_path("reproduce"));
        }
        reads.retain(|path| path.exists());

        let surface = requirements.surface;
        let folder = product.terminals.folder().to_owned();
        let her_folders = [sandbox.path("tmp"), folder.clone()];
        let mut open_base =
            || self.start_base(&self.progress.base, surface, User::Hazel(&her_folders));
        let inputs_dir: Option<PathBuf> = context.attempt().map(|id| self.inputs_dir(id));
        let attempt = AgentAttempt {
            product,
            requirements,
            context: context.clone(),
            open_base: &mut open_base,
            checks_dir: &self.task_path("qa-on-base"),
            inputs_dir: inputs_dir.as_deref(),
            steps_setting: &format!("`crew project update {} --qa-steps N`", self.project_id),
        };
        let end = attempt.run(self.turn(Role::Hazel, prompt, &folder, reads), &mut sandbox);
        if let Some(usage) = end.usage {
            self.account_for(Role::Hazel, usage);
        }
        if let Some(before) = tree_before
            && checkout.tree()? != before
        {
            return Ok(AgentOutcome::Tampered(
                "the tree was edited while it was being judged".to_owned(),
            ));
        }
        Ok(end.outcome?)
    }

    fn run_investigator(
        &mut self,
        base: &Snapshot,
        requirements: Requirements,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<AgentOutcome> {
        let build = self
            .build_product("investigation", base)?
            .map_err(|failure| no_baseline(&failure.text))?;
        let root = &build.checkout.root;
        let mut own = self.sandbox_in(&build.checkout)?;
        let product = ProductUnderTest {
            session: AppSession::default(),
            terminals: Terminals::all_in(build.env_for_programs()),
            other_origins: Vec::new(),
            prelude_dir: self.task_path("prelude"),
            fencing: build.sandbox.fencing(),
            sandboxes: vec![build.sandbox],
        };
        let attempt = AgentAttempt {
            product,
            requirements,
            context: context.clone(),

            open_base: &mut || Ok(None),
            checks_dir: &self.task_path("qa-on-base"),
            inputs_dir: None,
            steps_setting: "A note with the steps",
        };
        let end = attempt.run(
            self.turn(Role::Investigator, prompt, root, Vec::new()),
            &mut own,
        );
        if let Some(usage) = end.usage {
            self.account_for(Role::Investigator, usage);
        }
        Ok(end.outcome?)
    }
}

/// What the judge's outcome on `judged` means for the pipeline.
fn phase_outcome(
    outcome: AgentOutcome,
    context: &Context,
    surface: Surface,
    judged: &Snapshot,
) -> PhaseResult {
    let dir = context.dir().to_owned();
    let Some(attempt) = context.attempt().cloned() else {
        return Err(PhaseError::Failed("no attempt was begun".to_owned()));
    };
    let (code, why) = match outcome {
        AgentOutcome::Passed(sha256) => {
            return Ok(Outcome::Passed(Pass {
                tree: judged.tree.clone(),
                dir,
                attempt,
                sha256,
            }));
        }
        AgentOutcome::Failed(findings) => return Ok(Outcome::Faulted(findings)),
        AgentOutcome::Impossible(surface, why) => (ParkCode::impossible(surface), why),
        AgentOutcome::Unavailable(why) => (ParkCode::loop_unavailable(surface), why),
        AgentOutcome::Tampered(why) => (ParkCode::EvidenceTampered, why),
    };
    let why = format!("{why}\nThat is attempt {attempt} of {}", dir.display());
    Err(PhaseError::Parked(code.because(why)))
}

/// The verdict of a PASS, if its record is still as it was sealed.
pub fn confirm_pass(pass: &Pass, context: &Context) -> Result<VerdictLine, String> {
    let context = context
        .in_dir(&pass.dir)
        .with_attempt(Some(pass.attempt.clone()));
    let record = record::verify(context.location())
        .and_then(|_| AttemptRecord::read(context.location()))
        .map_err(|failure| failure.error)?;
    let is_the_same = agent::seal_hash(&record).as_ref() == Some(&pass.sha256);
    match record.verdict {
        Some(line) if is_the_same => Ok(line),
        _ => Err(format!(
            "{} is not sealed as it was when it passed",
            record.folder.display()
        )),
    }
}
