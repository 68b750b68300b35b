//! Capture: records the base, before anything is changed. No model takes part.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crew_evidence::text::counted;
use crew_evidence::{Code, Failure, FailureKind, Result, Surface};
use crew_judge::agent::next_attempt;
use crew_session::{CommandReply, Observation, RunValues, Step, StepLoop, StepPosition, TakenStep};
use see_act::Viewport;

use super::product::{User, no_baseline};
use super::{PhaseResult, PhaseRun};
use crate::pipeline::{Outcome, Snapshot};

/// Why a target has no capture.
enum NoCapture {
    /// The base lacks it, as the task is to add it.
    IsNew(Failure),
    Failed(String),
}

impl PhaseRun<'_> {
    pub(super) fn capture(&mut self) -> PhaseResult {
        let progress = self.input.progress;
        let project = self.input.task.project;
        let base = if progress.renews_base {
            self.tip()?
        } else {
            self.progress.base.clone()
        };
        let targets = &progress.targets[progress.captured..];
        let surface = match project.surface() {
            None => Err("the project has no surface"),
            _ if !progress.is_experiential => Err("the task is not experiential"),
            Some(Surface::Artifact) if project.visual_protocol != Some(true) => {
                Err("the visual protocol is off")
            }
            _ if targets.is_empty() => Err("no targets were named"),
            Some(surface) => Ok(surface),
        };
        let baseline = match surface {
            Ok(surface) => self.capture_targets(targets, &base, surface)?,
            Err(why) => {
                if progress.captured == 0 && progress.spec.is_none() {
                    self.output.notes.push(format!("baseline: none, as {why}"));
                }
                Vec::new()
            }
        };
        Ok(Outcome::Captured { base, baseline })
    }

    /// Returns a line for each frame or transcript, for Hazel's prompt.
    fn capture_targets(
        &mut self,
        targets: &[String],
        base: &Snapshot,
        surface: Surface,
    ) -> PhaseResult<Vec<String>> {
        let mut product = self
            .build_and_start("base", base, surface, User::Code)?
            .map_err(|why| no_baseline(&why))?;
        let context = next_attempt(self.context, &self.task_path("baseline"), "base-")?;
        product
            .begin_run(self.context, &[])
            .map_err(|failure| no_baseline(&failure.error))?;

        let origin = product.session.origin().map(str::to_owned);
        let mut step_loop = StepLoop {
            drivers: product.session.drivers(),
            context_for: &|command| product.terminals.context_for(&context, command),
            observation: Observation::Fixed("Captured as the baseline."),
            last_number: 0,
            values: RunValues::fresh()?,
        };
        let mut lines = Vec::new();
        for target in targets {
            let steps = steps_for(target, origin.as_deref())?;
            let no_capture =
                step_loop.run(steps, |taken, _| match captured_file(&taken, target) {
                    Ok(file) => {
                        lines.push(format!("- {}: {}", taken.step.position, file.display()));
                        ControlFlow::Continue(())
                    }
                    Err(why) => ControlFlow::Break(why),
                })?;
            match no_capture {
                Some(NoCapture::IsNew(failure)) => self.note(format!(
                    "baseline: none for {target}, which is new: {failure}"
                )),
                Some(NoCapture::Failed(why)) => return Err(no_baseline(&why)),
                None => {}
            }
        }
        drop(product);
        if !lines.is_empty() {
            let captures = counted(lines.len(), "capture");
            self.output.notes.push(format!(
                "baseline: {captures} in {}",
                context.dir().display()
            ));
        }
        Ok(lines)
    }
}

fn captured_file(taken: &TakenStep, target: &str) -> Result<PathBuf, NoCapture> {
    let file = taken.reply.body().and_then(CommandReply::file);
    match (taken.reply.failure(), file) {
        (Some(failure), _) if matches!(failure.code, Code::HttpStatus | Code::WouldNotStart) => {
            Err(NoCapture::IsNew(failure.clone()))
        }
        (Some(failure), file) if file.is_none() || failure.kind() == FailureKind::NotPossible => {
            Err(NoCapture::Failed(failure.to_string()))
        }
        (_, Some(file)) => Ok(file.to_owned()),
        (_, None) => Err(NoCapture::Failed(format!("{target} gave no frame"))),
    }
}

/// The steps that record a target. A web app has an origin.
fn steps_for(target: &str, origin: Option<&str>) -> Result<Vec<Step>> {
    let Some(origin) = origin else {
        let position = StepPosition::Target(format!("`{target}`"));
        return Ok(vec![Step::run(position, target)?]);
    };
    let open = |viewport| {
        let position = StepPosition::Target(format!("{target} on {viewport}"));
        Step::open(position, &format!("{origin}{target}"), viewport)
    };
    Ok(vec![open(Viewport::Desktop), open(Viewport::Mobile)])
}
