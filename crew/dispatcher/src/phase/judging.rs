//! Reproduce and QA: the phases in which a judge uses the product.

use std::fs;
use std::path::Path;

use crew_agents::{Prompt, Role, SandboxKind, Secrecy, prompt, read_settings};
use crew_evidence::{Code, Context, Fencing, IoContext, Result, Surface, record};
use crew_judge::AppSession;
use crew_report::{Format, Report};

use super::product::{Product, no_baseline};
use super::{PhaseResult, PhaseRun};
use crate::hazel::{self, Closeout, Sitting, Standard};
use crate::pipeline::{Layer, ParkCode, PhaseError, Snapshot};
use crate::project::origin_of;

const INVESTIGATORS_STEPS: u32 = 100;

impl PhaseRun<'_> {
    /// A new attempt, in a record that verifies.
    fn begin_attempt(&self, name: &str, prefix: &str) -> PhaseResult<Context> {
        let (dir, context) = (
            self.task_path(name),
            self.context.in_dir(&self.task_path(name)),
        );
        // A worker that was killed may have left a torn line.
        match dir.exists().then(|| {
            record::repair(context.location()).and_then(|_| record::verify(context.location()))
        }) {
            Some(Err(failure))
                if failure.code == Code::Corrupt && self.progress.sets_record_aside =>
            {
                let aside = (1..)
                    .map(|number| dir.with_extension(format!("altered-{number}")))
                    .find(|aside| !aside.exists())
                    .unwrap_or_default();
                fs::rename(&dir, aside).or_cannot("move", &dir)?;
            }
            Some(Err(failure)) if failure.code == Code::Corrupt => {
                return Err(PhaseError::Parked(
                    ParkCode::EvidenceTampered.because(format!("in {}: {failure}", dir.display())),
                ));
            }
            _ => {}
        }
        Ok(hazel::next_attempt(self.context, &dir, prefix)?)
    }

    fn judges_prompt(&self, role: Role, standard: Standard) -> Result<Prompt> {
        let project = self.task.project;
        let notes = project.qa_notes.as_deref().map(read_settings).transpose()?;
        let program = project
            .cli
            .as_deref()
            .and_then(|cli| cli.rsplit('/').next())
            .map(|name| format!("It is on term-act's PATH as `{name}`.\n"));
        let places = self
            .progress
            .targets
            .iter()
            .map(|target| format!("- Begin with `{target}`\n"));
        Ok(self
            .prompt(role)?
            .quoting("Notes on the product", notes.unwrap_or_default())
            .section(
                "The product",
                program.into_iter().chain(places).collect::<String>(),
            )
            .section("Your instruments", hazel::guide(standard)))
    }

    pub(super) fn reproduce(&mut self) -> PhaseResult {
        let (progress, project, base) = (
            self.input.progress,
            self.input.task.project,
            self.progress.base.clone(),
        );
        let surface = project
            .surface()
            .filter(|_| progress.layer == Some(Layer::Artifact));
        let standard = Standard {
            surface: surface.unwrap_or(Surface::Terminal),
            is_full: false,
            steps: surface.map_or(INVESTIGATORS_STEPS, |_| project.qa_steps),
        };
        let (role, context) = (
            if surface.is_some() {
                Role::Hazel
            } else {
                Role::Investigator
            },
            self.begin_attempt("reproduce", "repro-")?,
        );
        let job = match (surface, progress.layer) {
            (Some(_), _) => {
                "This is the product before any fix. Make the bug happen, in as few steps as you can."
            }
            (None, Some(Layer::Docs)) => {
                "Show that the docs are wrong, by printing the passage, and what contradicts it, with `term-act run`."
            }
            (None, _) => {
                "This checkout is the code before any fix. Make the bug happen, by shell commands that you run with `term-act run`."
            }
        };
        let prompt = self
            .judges_prompt(role, standard)?
            .section("Your job", job)
            .asking_for(&[prompt::JUDGEMENT]);
        let closeout = if surface.is_some() {
            let product = self
                .start_product("base", &base, standard.surface)?
                .map_err(|why| no_baseline(&why))?;
            self.seat_hazel(product, &base, standard, &context, prompt)?
        } else {
            self.seat_investigator(&base, standard, &context, prompt)?
        };
        self.write_report(&context);
        closeout.outcome(&context, standard.surface, &base.tree)
    }

    pub(super) fn qa(&mut self) -> PhaseResult {
        let (progress, project) = (self.input.progress, self.input.task.project);
        let surface = project.surface().ok_or(PhaseError::Parked(
            ParkCode::QaTerminalLoopUnavailable
                .because("the project has lost its surface since this task reached QA"),
        ))?;
        let (standard, context) = (
            Standard {
                surface,
                is_full: true,
                steps: project.qa_steps,
            },
            self.begin_attempt("qa", "")?,
        );
        let baseline = if progress.baseline.is_empty() {
            "There is none. Say in your summary that you judged on the rubric alone.".to_owned()
        } else {
            progress.baseline.join("\n")
        };
        let earlier = progress
            .history()
            .iter()
            .flat_map(|round| &round.findings)
            .filter(|finding| finding.id.starts_with("qa:"))
            .cloned()
            .collect::<Vec<_>>();
        let prompt = self
            .judges_prompt(Role::Hazel, standard)?
            .quoting(
                "What should now be true",
                progress
                    .spec
                    .as_ref()
                    .map(|spec| &spec.block)
                    .or(progress.card.as_ref().map(|card| &card.goal))
                    .cloned()
                    .unwrap_or_default(),
            )
            .quoting(
                "The bug, as it was reproduced",
                progress
                    .reproduction
                    .as_deref()
                    .filter(|_| progress.layer == Some(Layer::Artifact))
                    .unwrap_or_default(),
            )
            .quoting(
                "What you found in earlier rounds",
                crate::pipeline::listed(&earlier),
            )
            .section("The baseline: the product before this change", baseline)
            .asking_for(&[prompt::JUDGEMENT]);
        let closeout = match self.start_product("candidate", &progress.candidate, surface)? {
            Ok(product) => {
                self.seat_hazel(product, &progress.candidate, standard, &context, prompt)?
            }
            Err(why) => Closeout::Impossible(format!("the candidate cannot be used: {why}")),
        };
        if matches!(closeout, Closeout::Passed(_)) {
            self.note(format!(
                "visual_verdict: PASS, in attempt {} on tree {}",
                context
                    .attempt()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
                progress.candidate.tree
            ));
        }
        self.write_report(&context);
        closeout.outcome(&context, surface, &progress.candidate.tree)
    }

    /// `crew report` can make it again, so a failure loses nothing.
    fn write_report(&self, context: &Context) {
        let mut report = Report::new(Format::Html);
        report.baseline = Some(self.context.in_dir(&self.task_path("baseline")));
        let _ = report.write(context, None);
    }

    fn seat_hazel(
        &mut self,
        product: Product,
        tree: &Snapshot,
        standard: Standard,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<Closeout> {
        let (
            project,
            Product {
                session,
                checkout,
                sandbox: _app,
            },
        ) = (self.input.task.project, product);
        let (mut hers, mut programs) = (
            self.sandbox(SandboxKind::Blind)?,
            self.with_product(self.sandbox(SandboxKind::Blind)?, &checkout),
        );
        let (docs, files) = (hers.path("docs"), self.git.files(tree)?);
        hazel::lay_out_docs(&checkout.root, &files, &docs)?;
        [docs.clone(), hers.path("tmp")]
            .into_iter()
            .for_each(|folder| programs.may_write(folder));
        let is_served = standard.surface == Surface::Artifact && project.serve.is_none();
        if let Some(folder) = project
            .product()
            .or(is_served.then_some(Path::new("")))
            .map(|folder| crew_evidence::real_path(&checkout.root.join(folder)))
        {
            if !folder.starts_with(&checkout.root)
                || files
                    .iter()
                    .any(|file| checkout.root.join(file).starts_with(&folder))
            {
                programs.breach();
            }
            programs.may_read(folder);
        }
        let fencing = hers.fencing().min(programs.fencing());
        if project.require_fence && fencing != Fencing::Enforced {
            return Err(PhaseError::Parked(ParkCode::FenceUnavailable.because("the project requires an enforced fence, but its product or a toolchain that it names holds source. Build into a folder that git ignores")));
        }
        let before = (fencing == Fencing::Checked)
            .then(|| checkout.tree())
            .transpose()?;
        let reads = [self.task_path("baseline")].into_iter().chain(
            (self.progress.layer == Some(Layer::Artifact)).then(|| self.task_path("reproduce")),
        );
        let turn = self.turn(
            Role::Hazel,
            prompt,
            &docs,
            reads.filter(|path| path.exists()).collect(),
        );
        let (terminal, other_origins) = (
            programs.env(&docs, Secrecy::Plain, |_| false),
            project
                .allow_origin
                .iter()
                .filter_map(|url| origin_of(url))
                .collect(),
        );
        let sitting = Sitting {
            session,
            standard,
            context: context.clone(),
            terminal,
            other_origins,
            fencing,
            prelude_dir: &self.task_path("prelude"),
        };
        let (usage, closeout) = sitting.hold(turn, &mut hers);
        usage
            .into_iter()
            .for_each(|usage| self.account_for(Role::Hazel, usage));
        match before {
            Some(before) if checkout.tree()? != before => Ok(Closeout::Tampered(
                "the tree was edited while it was being judged".to_owned(),
            )),
            _ => Ok(closeout?),
        }
    }

    fn seat_investigator(
        &mut self,
        base: &Snapshot,
        standard: Standard,
        context: &Context,
        prompt: String,
    ) -> PhaseResult<Closeout> {
        let checkout = self.checkout("investigation");
        self.make_product(&checkout, base, &self.sandbox_in(&checkout)?)?
            .map_or(Ok(()), |red| Err(no_baseline(&red.text)))?;
        let (mut own, programs) = (
            self.sandbox_in(&checkout)?,
            self.with_product(self.sandbox_in(&checkout)?, &checkout),
        );
        let terminal = programs.env(&checkout.root, Secrecy::Plain, |_| false);
        let sitting = Sitting {
            session: AppSession::default(),
            standard,
            context: context.clone(),
            terminal,
            other_origins: Vec::new(),
            fencing: own.fencing(),
            prelude_dir: &self.task_path("prelude"),
        };
        let (usage, closeout) = sitting.hold(
            self.turn(Role::Investigator, prompt, &checkout.root, Vec::new()),
            &mut own,
        );
        usage
            .into_iter()
            .for_each(|usage| self.account_for(Role::Investigator, usage));
        Ok(closeout?)
    }
}
