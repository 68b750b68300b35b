//! Capture: records the base, before anything is changed. No model takes part.

use crew_agents::Secrecy;
use crew_evidence::{Code, Result, Surface, record};
use crew_judge::Command;

use super::product::{Product, no_baseline};
use super::{PhaseResult, PhaseRun};
use crate::hazel;
use crate::pipeline::{Outcome, Snapshot};

impl PhaseRun<'_> {
    pub(super) fn capture(&mut self) -> PhaseResult {
        let (progress, project, base) = (
            self.input.progress,
            self.input.task.project,
            self.progress.base.clone(),
        );
        let base = if progress.renews_base {
            self.tip()?
        } else {
            base
        };
        let targets = &progress.targets[progress.captured..];
        let excuse = match project.surface() {
            None => Err("the project has no surface"),
            _ if !progress.is_experiential => Err("the task is not experiential"),
            Some(Surface::Artifact) if project.visual_protocol != Some(true) => {
                Err("the visual protocol is off")
            }
            _ if targets.is_empty() => Err("no targets were named"),
            Some(surface) => Ok(surface),
        };
        let baseline = match excuse {
            Ok(surface) => self.record_targets(targets, &base, surface)?,
            Err(why) => {
                self.output.notes.extend(
                    (progress.captured == 0 && progress.spec.is_none())
                        .then(|| format!("baseline: none, as {why}")),
                );
                Vec::new()
            }
        };
        Ok(Outcome::Captured { base, baseline })
    }

    fn record_targets(
        &mut self,
        targets: &[String],
        base: &Snapshot,
        surface: Surface,
    ) -> PhaseResult<Vec<String>> {
        let Product {
            mut session,
            checkout,
            sandbox,
        } = self
            .start_product("base", base, surface)?
            .map_err(|why| no_baseline(&why))?;
        let context = hazel::next_attempt(self.context, &self.task_path("baseline"), "base-")?;
        let fenced = sandbox.env(&sandbox.path("tmp"), Secrecy::Plain, |_| false);
        let prelude = self.context.in_dir(&self.task_path("prelude"));
        session
            .run_prelude(|command| hazel::context_for(&prelude, command, &fenced))
            .map_err(|failure| no_baseline(&format!("the prelude failed: {failure}")))?;
        let mut lines = Vec::new();
        for target in targets {
            for (label, command) in commands_for(target, session.origin())? {
                let reply = session.perform(
                    command.clone(),
                    &hazel::context_for(&context, &command, &fenced),
                );
                let _ = record::observe(context.location(), "Captured as the baseline.");
                let file = reply.body().and_then(|said| {
                    said.json["screenshot"]
                        .as_str()
                        .or(said.json["transcript"].as_str())
                });
                match (
                    reply.failure().filter(|failure| {
                        matches!(failure.code, Code::HttpStatus | Code::WouldNotStart)
                    }),
                    file,
                ) {
                    (Some(failure), _) => {
                        self.note(format!(
                            "baseline: none for {target}, which is new: {failure}"
                        ));
                        break;
                    }
                    (None, Some(file)) if reply.exit() != 3 => {
                        lines.push(format!("- {label}: {file}"))
                    }
                    (None, _) => {
                        return Err(no_baseline(
                            &reply
                                .failure()
                                .map_or(format!("{target} gave no frame"), ToString::to_string),
                        ));
                    }
                }
            }
        }
        drop((session, checkout));
        self.output.notes.extend((!lines.is_empty()).then(|| {
            format!(
                "baseline: {} in {}",
                crew_evidence::text::counted(lines.len(), "capture"),
                context.dir().display()
            )
        }));
        Ok(lines)
    }
}

/// The steps that record a target, each with a label. A web app has an origin.
fn commands_for(target: &str, origin: Option<&str>) -> Result<Vec<(String, Command)>> {
    let Some(origin) = origin else {
        let words = ["term-act", "run", "--"]
            .map(str::to_owned)
            .into_iter()
            .chain(shell_words::split(target).unwrap_or_default());
        return Ok(vec![(
            format!("`{target}`"),
            Command::parse(words.collect())?,
        )]);
    };
    let open = |viewport| {
        (
            format!("{target} on {viewport}"),
            Command::See(see_act::Request::open(
                &format!("{origin}{target}"),
                viewport,
            )),
        )
    };
    Ok([see_act::Viewport::Desktop, see_act::Viewport::Mobile]
        .map(open)
        .into())
}
