//! One worker of the search: it chooses what to try, travels there, and learns from each step.

mod follow_ups;
mod learning;
mod lists;
mod screen_frames;
mod submitting;
mod travel;
mod wizards;

use std::collections::HashSet;
use std::time::SystemTime;

use chrono::DateTime;
use crew_evidence::{Failure, Result};
use see_act::Viewport;

use self::screen_frames::ScreenFrames;
use super::Shared;
use super::actions::Task;
use super::graph::{ActionId, Graph, StateId};
use super::screens::ScreenId;
use super::step::{Move, Start};
use super::values::Values;
use super::visit::Visit;
use crate::explore::app::App;
use crate::explore::clock::Clock;
use crate::explore::outcome::Outcome;

/// A visit this long is ended, which keeps the way to a fault short.
const LONGEST_VISIT: usize = 25;
/// With nothing left to try, moves at random that reach no new state end the search:
/// so many for each action that is known, within these bounds.
const IDLE_MOVES_FOR_AN_ACTION: usize = 3;
const FEWEST_IDLE_MOVES: usize = 24;
const MOST_IDLE_MOVES: usize = 120;
/// The first viewport gets so many moves for each one on another.
const SHARE_OF_THE_FIRST: usize = 3;

pub struct Explorer<'a, 'b> {
    app: &'a mut App<'b>,
    shared: &'a Shared,
    clock: &'a Clock,
    report: &'a mut dyn FnMut(),
    random: fastrand::Rng,
    values: Values,
    visit: Visit,
    /// The state after each step of the visit.
    trail: Vec<StateId>,
    /// The state of the page as it stands.
    here: StateId,
    /// The form at hand holds something odd, so where it leads is no way to be taken again.
    is_varying: bool,
    frames: ScreenFrames,
    /// The pairs of screens between which Back has been tried.
    backs: HashSet<(ScreenId, ScreenId)>,
    /// The moves of a change that was made when the browser held no data, so that a reload would have proved nothing.
    unstored_change: Option<Vec<Move>>,
    /// The places in the plan of the user's journeys that did not reach their ends.
    broken_journeys: HashSet<usize>,
    /// Since a new state was last seen, on each viewport.
    idle_moves: Vec<(Viewport, usize)>,
}

/// What a worker leaves for the record.
pub struct Work {
    frames: ScreenFrames,
    obstacle: Option<Failure>,
}

impl Work {
    pub fn hand_over(self, outcome: &mut Outcome) {
        for run in self.frames.into_runs() {
            outcome.keep_screens(run);
        }
        if let Some(failure) = self.obstacle {
            outcome.block(failure);
        }
    }
}

impl<'a, 'b> Explorer<'a, 'b> {
    /// `worker` counts from 1. The first also follows the user's journeys.
    pub fn run(
        app: &'a mut App<'b>,
        worker: usize,
        shared: &'a Shared,
        clock: &'a Clock,
        report: &'a mut dyn FnMut(),
    ) -> Work {
        let seed = app.side.plan.request.exploring.seed();
        let mut random = fastrand::Rng::with_seed(
            seed.wrapping_add(worker as u64 - 1)
                .wrapping_mul(0x9E37_79B9),
        );
        let seconds = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        let today = DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default();
        let viewports: Vec<Viewport> = app.side.plan.viewports.iter().flatten().copied().collect();
        let mut explorer = Self {
            values: Values::new(random.u64(..5000), today.date_naive()),
            visit: Visit::not_begun(Start::first_page(viewports[0])),
            idle_moves: viewports.iter().map(|viewport| (*viewport, 0)).collect(),
            app,
            shared,
            clock,
            report,
            random,
            trail: Vec::new(),
            here: StateId::default(),
            is_varying: false,
            frames: ScreenFrames::default(),
            backs: HashSet::new(),
            unstored_change: None,
            broken_journeys: HashSet::new(),
        };
        let ended = explorer.explore(worker == 1);
        let obstacle = match ended {
            Ok(()) => explorer.app.exit(),
            Err(failure) => Some(explorer.app.explain(failure)),
        };
        Work {
            obstacle: obstacle.map(|failure| explorer.with_last_moves(failure)),
            frames: explorer.frames,
        }
    }

    /// They may be what ended the app.
    fn with_last_moves(&self, mut failure: Failure) -> Failure {
        let moves: Vec<String> = self.visit.moves().iter().map(Move::to_string).collect();
        if !moves.is_empty() {
            let last = &moves[moves.len().saturating_sub(3)..];
            failure.error += &format!("\nThe last moves were: {}.", last.join("; "));
        }
        failure
    }

    fn explore(&mut self, follows_journeys: bool) -> Result<()> {
        self.restart(self.visit.start)?;
        if follows_journeys {
            self.clock.pause_for(|| self.follow_users_journeys())?;
        }
        while !self.clock.is_spent() {
            if self.visit.steps.len() > LONGEST_VISIT || !self.visit.can_go_on() || self.is_idle() {
                let Some(viewport) = self.next_viewport() else {
                    break;
                };
                let start = self.next_start(viewport);
                self.restart(start)?;
            }
            if !self.visit.can_go_on() {
                self.note_dead_end();
                continue;
            }
            let here = self.here;
            let mut random = self.random.fork();
            match self.graph(|graph| graph.choose(here, || random.u32(..6))) {
                Some(goal) if self.travel(&goal)? => self.try_action(goal.action)?,
                Some(_) => {}
                None => self.wander()?,
            }
        }
        Ok(())
    }

    /// They are run whole whatever the budget, as a PASS says that they passed.
    fn follow_users_journeys(&mut self) -> Result<()> {
        let plan = self.app.side.plan;
        for (index, journey) in plan.journeys.iter().enumerate() {
            for viewport in plan.viewports.iter().flatten() {
                let lines = journey.lines_on(Some(*viewport)).count();
                if lines > 0 && !self.clock.is_interrupted() {
                    self.restart(Start {
                        viewport: *viewport,
                        journey: Some((index, lines)),
                    })?;
                    self.visit.await_idle(self.app)?;
                    self.learn()?;
                }
            }
        }
        self.visit.is_spoilt = self.visit.start.journey.is_some();
        Ok(())
    }

    fn graph<T>(&self, use_it: impl FnOnce(&mut Graph) -> T) -> T {
        use_it(self.shared.lock().graph(self.visit.start.viewport))
    }

    fn idle_moves(&mut self) -> &mut usize {
        let viewport = self.visit.start.viewport;
        let place = self.idle_moves.iter().position(|(own, _)| *own == viewport);
        &mut self.idle_moves[place.unwrap_or(0)].1
    }

    /// Four of these with no new state between them end the search.
    fn note_dead_end(&mut self) {
        *self.idle_moves() += self.graph(|graph| idle_limit(graph)).div_ceil(4);
    }

    fn is_idle(&mut self) -> bool {
        *self.idle_moves() >= self.graph(|graph| idle_limit(graph))
    }

    /// Half of the visits begin where one of the user's journeys ends, or part of the way along it.
    fn next_start(&mut self, viewport: Viewport) -> Start {
        let journeys = self.app.side.plan.journeys.iter().enumerate();
        let lengths =
            journeys.map(|(index, journey)| (index, journey.lines_on(Some(viewport)).count()));
        let usable: Vec<_> = lengths
            .filter(|(index, lines)| *lines > 0 && !self.broken_journeys.contains(index))
            .collect();
        let chosen = self.random.choice(usable).filter(|_| self.random.bool());
        Start {
            viewport,
            journey: chosen
                .map(|(index, lines)| (index, self.random.usize(1..=2 * lines).min(lines))),
        }
    }

    /// The one that is furthest behind its share. None if all have been exhausted.
    fn next_viewport(&self) -> Option<Viewport> {
        let knowledge = self.shared.lock();
        let graphs = knowledge.graphs.iter().zip(&self.idle_moves).enumerate();
        let live = graphs.filter(|(_, ((_, graph), (_, idle)))| *idle < idle_limit(graph));
        let behind = live.min_by_key(|(place, ((_, graph), _))| {
            graph.moves_made * if *place == 0 { 1 } else { SHARE_OF_THE_FIRST }
        });
        behind.map(|(_, ((viewport, _), _))| *viewport)
    }

    /// Combines what has been tried, in case that reaches something new.
    fn wander(&mut self) -> Result<()> {
        *self.idle_moves() += 1;
        let here = self.here;
        let offers: Vec<ActionId> = self.graph(|graph| {
            let usable = graph.offers(here).filter(|(_, action)| !action.is_given_up);
            usable.map(|(id, _)| id).collect()
        });
        match self.random.choice(offers) {
            Some(action) => self.try_action(action),
            None => {
                self.note_dead_end();
                self.visit.is_spoilt = true;
                Ok(())
            }
        }
    }

    fn try_action(&mut self, id: ActionId) -> Result<()> {
        // A refusal leaves the form at hand, and saves coming back to it.
        if let Some(refusal) = self.refusal_to_try_before(id) {
            return self.try_action(refusal);
        }
        let from = self.here;
        let (task, is_first) = self.graph(|graph| {
            graph.note_try(from, id);
            let action = graph.action(id);
            (action.task.clone(), !action.has_been_made)
        });
        tracing::debug!(?task, "action");
        let was_made = match &task {
            Task::Click(control) => self.make(&Move::Click(control.clone()))?,
            Task::DoubleClick(control) => self.make(&Move::DoubleClick(control.clone()))?,
            Task::Hover(row) => self.make(&Move::Hover(row.clone()))?,
            Task::Escape => self.make(&Move::Escape)?,
            Task::Choose(list, option) => self.make(&Move::Fill {
                values: vec![(list.clone(), option.clone())],
                enter: false,
            })?,
            Task::Submit(form, variation) => self.submit(form, variation)?,
        };
        let is_spoilt = self.visit.is_spoilt;
        let step = self.visit.last();
        let is_useful =
            was_made && step.idle_click.is_none() && !step.is_turned_back() && !step.is_refused();
        let is_a_link = was_made && !step.is_lasting() && matches!(task, Task::Click(_));
        let is_a_tab = step
            .control
            .as_ref()
            .is_some_and(|control| control.role == "tab");
        let to = self.here;
        self.graph(|graph| {
            let screens = [from, to].map(|state| graph.state(state).screen);
            let action = graph.action(id);
            action.has_been_made |= was_made;
            action.is_useful |= is_useful;
            action.is_given_up = is_spoilt || (!action.has_been_made && action.tries > 1);
            if is_a_link && screens[0] != screens[1] && !is_a_tab {
                action.leads_to = Some(screens[1]);
            }
        });
        if was_made && self.visit.can_go_on() {
            self.follow_up(&task, from, is_first)?;
        }
        self.is_varying = false;
        self.check_an_unstored_change()
    }
}

fn idle_limit(graph: &Graph) -> usize {
    (graph.action_count() * IDLE_MOVES_FOR_AN_ACTION).clamp(FEWEST_IDLE_MOVES, MOST_IDLE_MOVES)
}
