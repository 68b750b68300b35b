//! Records one frame of each screen, on which a PASS rests.

use std::sync::Arc;

use crew_evidence::record::{ExploredScreen, Run};
use crew_evidence::{Context, Result};
use crew_session::{Command, Observation, RunValues, Step, StepLoop, StepPosition};
use see_act::request::Shot;
use see_act::{Inspection, Request, Viewport};

use super::Explorer;
use crate::explore::outcome::ScreenRun;
use crate::explore::web::screens::ScreenId;
use crate::run_result::{RecordedRun, RunResult};

/// One run for each viewport.
#[derive(Default)]
pub struct ScreenFrames(Vec<Frames>);

struct Frames {
    viewport: Viewport,
    context: Context,
    last_number: u32,
    screens: Vec<(ScreenId, ExploredScreen)>,
}

impl ScreenFrames {
    pub fn into_runs(self) -> impl Iterator<Item = ScreenRun> {
        self.0.into_iter().map(|frames| {
            let mut run = Run::new("screens".to_owned(), Some(frames.viewport.to_string()));
            run.steps = (1..=frames.last_number).collect();
            ScreenRun {
                recorded: RecordedRun {
                    result: RunResult::new(run),
                    context: frames.context,
                },
                screens: frames
                    .screens
                    .into_iter()
                    .map(|(_, screen)| screen)
                    .collect(),
            }
        })
    }
}

impl Explorer<'_, '_> {
    /// Returns the layout that it found on the way.
    pub(super) fn picture_if_new(&mut self) -> Result<Option<Arc<Inspection>>> {
        let viewport = self.visit.start.viewport;
        let earlier = self.trail.iter().rev().nth(1).copied();
        let (id, name, parent, is_new) = self.graph(|graph| {
            let id = graph.state(self.here).screen;
            let parent = earlier.map(|state| graph.state(state).screen);
            (
                id,
                graph.screens.name(id).to_owned(),
                parent,
                graph.pictured.insert(id),
            )
        });
        if !is_new {
            return Ok(None);
        }
        let runs = &mut self.frames.0;
        if runs.iter().all(|frames| frames.viewport != viewport) {
            runs.push(Frames {
                viewport,
                context: self.app.side.attempt.begin_run(&self.app.context)?,
                last_number: 0,
                screens: Vec::new(),
            });
        }
        let Some(frames) = runs.iter_mut().find(|frames| frames.viewport == viewport) else {
            return Ok(None);
        };
        let mut step_loop = StepLoop {
            drivers: &mut self.app.session.drivers,
            values: RunValues::fresh()?,
            context_for: &|_| frames.context.clone(),
            observation: Observation::FromReply,
            last_number: frames.last_number,
        };
        let taken = step_loop.take(Step {
            position: StepPosition::Target(name.clone()),
            command: Command::See(Request::Shot(Shot::default())),
        })?;
        frames.last_number = taken.last_number();
        let reached_by = match &self.visit.last().made {
            Some(made) => made.to_string(),
            None if self.visit.start.lines() > 0 => "a journey".to_owned(),
            None => String::new(),
        };
        let screen = ExploredScreen {
            name,
            viewport: Some(viewport.to_string()),
            step: frames.last_number,
            parent: frames
                .screens
                .iter()
                .position(|(known, _)| Some(*known) == parent),
            reached_by,
        };
        frames.screens.push((id, screen));
        Ok(taken
            .reply
            .body()
            .and_then(|body| body.browser()?.inspection.clone()))
    }
}
