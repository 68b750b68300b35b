//! Reproduce and QA: the phases in which a judge uses the product.

use std::fs;
use std::path::Path;

use crew_agents::{Prompt, Role, Sandbox, SandboxKind, Secrecy, prompt, read_settings};
use crew_evidence::record::{self, AttemptRecord, VerdictLine};
use crew_evidence::{Code, Context, Fencing, IoContext, Result, Surface, real_path};
use crew_judge::AppSession;
use crew_judge::agent::{self, AgentAttempt, AgentOutcome, Requirements};
use crew_report::{Format, Report};
use crew_session::origin_of_url;

use super::product::{Product, no_baseline, program_name};
use super::{PhaseResult, PhaseRun};
use crate::pipeline::{Layer, Outcome, ParkCode, Pass, PhaseError, Snapshot, listed};

const INVESTIGATORS_STEPS: u32 = 100;

const REPRODUCE_IN_PRODUCT: &str =
    "This is the product before any fix. Make the bug happen, in as few steps as you can.";
const REPRODUCE_IN_DOCS: &str = "Show that the docs are wrong, by printing the passage, and what contradicts it, with `term-act run`.";
const REPRODUCE_IN_CODE: &str = "This checkout is the code before any fix. Make the bug happen, by shell commands that you run with `term-act run`.";

impl PhaseRun<'_> {
    pub(super) fn reproduce(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let project = self.input.task.project;
        let base = self.progress.base.clone();
        let surface = project
            .surface()
            .filter(|_| progress.layer == Some(Layer::Artifact));
        let requirements = Requirements {
            surface: surface.unwrap_or(Surface::Terminal),
            is_full: false,
            steps: if surface.is_some() {
                project.qa_steps
            } else {
                INVESTIGATORS_STEPS
            },
        };
        let context = self.begin_attempt("reproduce", "repro-")?;
        let (role, job) = match (surface, progress.layer) {
            (Some(_), _) => (Role::Hazel, REPRODUCE_IN_PRODUCT),
            (None, Some(Layer::Docs)) => (Role::Investigator, REPRODUCE_IN_DOCS),
            (None, _) => (Role::Investigator, REPRODUCE_IN_CODE),
        };
        let prompt = self
            .judges_prompt(role, requirements)?
            .section("Your job", job)
            .asking_for(&[prompt::JUDGEMENT]);
        let outcome = match surface {
            Some(surface) => {
                let product = self
                    .start_product("base", &base, surface)?
                    .map_err(|why| no_baseline(&why))?;
                self.run_hazel(product, &base, requirements, &context, prompt)?
            }
            None => self.run_investigator(&base, requirements, &context, prompt)?,
        };
        self.write_report(&context);
        phase_outcome(outcome, &context, requirements.surface, &base)
    }

    pub(super) fn qa(&mut self) -> PhaseResult {
        let candidate = &self.input.progress.candidate;
        let project = self.input.task.project;
        let Some(surface) = project.surface() else {
            let why = "the project has lost its surface since this task reached QA";
            return Err(PhaseError::Parked(
                ParkCode::QaTerminalLoopUnavailable.because(why),
            ));
        };
        let requirements = Requirements {
            surface,
            is_full: true,
            steps: project.qa_steps,
        };
        let context = self.begin_attempt("qa", "")?;
        let prompt = self.qa_prompt(requirements)?;
        let outcome = match self.start_product("candidate", candidate, surface)? {
            Ok(product) => self.run_hazel(product, candidate, requirements, &context, prompt)?,
            Err(why) => {
                AgentOutcome::Impossible(surface, format!("the candidate cannot be used: {why}"))
            }
        };
        if let (AgentOutcome::Passed(_), Some(attempt)) = (&outcome, context.attempt()) {
            self.note(format!(
                "visual_verdict: PASS, in attempt {attempt} on tree {}",
                candidate.tree
            ));
        }
        self.write_report(&context);
        phase_outcome(outcome, &context, surface, candidate)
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

    fn judges_prompt(&self, role: Role, requirements: Requirements) -> Result<Prompt> {
        let project = self.task.project;
        let notes = project.qa_notes.as_deref().map(read_settings).transpose()?;
        let mut product = String::new();
        if let Some(name) = program_name(project) {
            product += &format!("It is on term-act's PATH as `{name}`.\n");
        }
        for target in &self.progress.targets {
            product += &format!("- Begin with `{target}`\n");
        }
        Ok(self
            .prompt(role)?
            .quoting("Notes on the product", notes.unwrap_or_default())
            .section("The product", product)
            .section("Your instruments", agent::instructions(requirements)))
    }

    fn qa_prompt(&self, requirements: Requirements) -> Result<String> {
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
            .filter(|finding| finding.id.starts_with("qa:"))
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
            .section("The baseline: the product before this change", baseline)
            .asking_for(&[prompt::JUDGEMENT]))
    }

    /// `crew report` can make it again, so a failure loses nothing.
    fn write_report(&self, context: &Context) {
        let mut report = Report::new(Format::Html);
        report.baseline = Some(self.context.in_dir(&self.task_path("baseline")));
        let _ = report.write(context, None);
    }

    fn run_hazel(
        &mut self,
        product: Product,
        tree: &Snapshot,
        requirements: Requirements,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<AgentOutcome> {
        let project = self.input.task.project;
        let Product {
            session,
            checkout,
            sandbox: _app,
        } = product;
        let mut hers = self.sandbox(SandboxKind::Blind)?;
        let mut programs = self.with_product(self.sandbox(SandboxKind::Blind)?, &checkout);
        let docs = hers.path("docs");
        let files = self.git.files(tree)?;
        agent::copy_public_docs(&checkout.root, &files, &docs)?;
        programs.may_write(&docs);
        programs.may_write(hers.path("tmp"));
        let serves_the_root = requirements.surface == Surface::Artifact && project.serve.is_none();
        if let Some(folder) = project
            .product()
            .or(serves_the_root.then_some(Path::new("")))
        {
            grant_product(&mut programs, &checkout.root, folder, &files);
        }

        let fencing = hers.fencing().min(programs.fencing());
        if project.require_fence && fencing != Fencing::Enforced {
            let why = "the project requires an enforced fence, but its product or a toolchain that it names holds source. Build into a folder that git ignores";
            return Err(PhaseError::Parked(ParkCode::FenceUnavailable.because(why)));
        }
        let tree_before = match fencing {
            Fencing::Checked => Some(checkout.tree()?),
            _ => None,
        };
        let mut reads = vec![self.task_path("baseline")];
        if self.progress.layer == Some(Layer::Artifact) {
            reads.push(self.task_path("reproduce"));
        }
        reads.retain(|path| path.exists());

        let attempt = AgentAttempt {
            session,
            requirements,
            context: context.clone(),
            terminal: programs.env(&docs, Secrecy::Plain, |_| false),
            other_origins: project
                .allow_origin
                .iter()
                .filter_map(|url| origin_of_url(url))
                .collect(),
            fencing,
            prelude_dir: &self.task_path("prelude"),
        };
        let (usage, outcome) = attempt.run(self.turn(Role::Hazel, prompt, &docs, reads), &mut hers);
        if let Some(usage) = usage {
            self.account_for(Role::Hazel, usage);
        }
        if let Some(before) = tree_before
            && checkout.tree()? != before
        {
            return Ok(AgentOutcome::Tampered(
                "the tree was edited while it was being judged".to_owned(),
            ));
        }
        Ok(outcome?)
    }

    fn run_investigator(
        &mut self,
        base: &Snapshot,
        requirements: Requirements,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<AgentOutcome> {
        let checkout = self.checkout("investigation");
        if let Some(red) = self.make_product(&checkout, base, &self.sandbox_in(&checkout)?)? {
            return Err(no_baseline(&red.text));
        }
        let mut own = self.sandbox_in(&checkout)?;
        let programs = self.with_product(self.sandbox_in(&checkout)?, &checkout);
        let attempt = AgentAttempt {
            session: AppSession::default(),
            requirements,
            context: context.clone(),
            terminal: programs.env(&checkout.root, Secrecy::Plain, |_| false),
            other_origins: Vec::new(),
            fencing: own.fencing(),
            prelude_dir: &self.task_path("prelude"),
        };
        let turn = self.turn(Role::Investigator, prompt, &checkout.root, Vec::new());
        let (usage, outcome) = attempt.run(turn, &mut own);
        if let Some(usage) = usage {
            self.account_for(Role::Investigator, usage);
        }
        Ok(outcome?)
    }
}

/// Lets Hazel's programs read the built product.
/// If that shows her source, her fence no longer counts as enforced.
fn grant_product(programs: &mut Sandbox, root: &Path, folder: &Path, source_files: &[String]) {
    let folder = real_path(&root.join(folder));
    let holds_source = source_files
        .iter()
        .any(|file| root.join(file).starts_with(&folder));
    if holds_source || !folder.starts_with(root) {
        programs.breach();
    }
    programs.may_read(folder);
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
        AgentOutcome::Impossible(Surface::Artifact, why) => (ParkCode::QaRenderingImpossible, why),
        AgentOutcome::Impossible(Surface::Terminal, why) => (ParkCode::QaExecutionImpossible, why),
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
