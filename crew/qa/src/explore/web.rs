//! Explores a web app.
//!
//! An `explorer` makes moves in a `visit`, within what the `guard` allows. It learns a `graph` of
//! states, and tries the `actions` that are untried. The `oracles` judge each step, and `trials`
//! shrink the way to what they see.

mod actions;
mod coverage;
mod explorer;
mod forms;
mod graph;
mod guard;
mod lines;
mod oracles;
mod page;
mod path;
mod screens;
mod step;
mod trials;
mod values;
mod visit;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crew_evidence::Result;
use crew_evidence::record::Explored;
use see_act::Viewport;

use self::explorer::Explorer;
use self::graph::Graph;
pub use self::guard::Guard;
use self::path::Path;
use self::trials::Trials;
use super::Search;
use super::app::App;
use super::case::{JourneyText, Shrunk};
use super::clock::Clock;
use super::outcome::Outcome;
use super::suspect::{Suspect, Suspects};
use crate::jobs;
use crate::progress::Progress;

/// All that the explorers have learnt.
pub struct Knowledge {
    /// The first viewport gets most of the time.
    graphs: Vec<(Viewport, Graph)>,
    suspects: Suspects<Path>,
    time_spent: Duration,
}

struct Shared(Mutex<Knowledge>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Knowledge> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Knowledge {
    fn graph(&mut self, viewport: Viewport) -> &mut Graph {
        let place = self.graphs.iter().position(|(own, _)| *own == viewport);
        &mut self.graphs[place.unwrap_or(0)].1
    }

    fn progress(&self, clock: &Clock) -> Progress {
        Progress::Exploring {
            states: self
                .graphs
                .iter()
                .map(|(_, graph)| graph.states().count())
                .sum(),
            findings: self.suspects.defects(),
            time_left: clock.budget_left(),
        }
    }
}

/// Explores until the budget is spent, or nothing is left to try. `app` is the first worker's.
pub fn search(
    app: &mut App,
    clock: &Clock,
    outcome: &mut Outcome,
    progress: &mut dyn FnMut(Progress),
) -> Knowledge {
    let side = app.side;
    let viewports = side.plan.viewports.iter().flatten();
    let shared = Shared(Mutex::new(Knowledge {
        graphs: viewports
            .map(|viewport| (*viewport, Graph::default()))
            .collect(),
        suspects: Suspects::default(),
        time_spent: Duration::ZERO,
    }));
    let shared = thread::scope(|scope| {
        let shared = &shared;
        let help = move |worker: usize| {
            let mut app = App::start(side, worker)?;
            app.reset()?;
            Ok(Explorer::run(&mut app, worker, shared, clock, &mut || {}))
        };
        let helpers: Vec<_> = (2..=jobs::for_exploring(side.plan))
            .map(|worker| scope.spawn(move || help(worker)))
            .collect();
        let mut report = || clock.now_and_then(|| progress(shared.lock().progress(clock)));
        let mut ended = vec![Explorer::run(app, 1, shared, clock, &mut report)];
        for helper in helpers {
            let joined: Result<_> = helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            match joined {
                Ok(work) => ended.push(work),
                Err(failure) => progress(Progress::Hint(format!(
                    "a worker did not start, because {failure}"
                ))),
            }
        }
        for work in ended {
            work.hand_over(outcome);
        }
        shared
    });
    let mut knowledge = shared.lock();
    Knowledge {
        graphs: std::mem::take(&mut knowledge.graphs),
        suspects: std::mem::take(&mut knowledge.suspects),
        time_spent: clock.elapsed(),
    }
}

impl Search for Knowledge {
    type Path = Path;

    fn explored(&self) -> Explored {
        coverage::counts(self)
    }

    fn unexamined(&self) -> Vec<String> {
        coverage::gaps(self)
    }

    fn take_suspects(&mut self) -> Vec<Suspect<Path>> {
        let mut suspects = self.suspects.take();
        suspects.retain_mut(|suspect| {
            let Some(kind) = &suspect.path.unless_useful else {
                return true;
            };
            let mut graphs = self.graphs.iter();
            let is_useful = graphs.any(|(_, graph)| graph.useful_kinds.contains(kind));
            let was_a_defect = suspect.found.finding.is_defect();
            if is_useful {
                suspect.found.excuse("at other times it did something");
            }
            was_a_defect || !is_useful
        });
        suspects
    }

    fn shrink(&mut self, suspect: &Suspect<Path>, app: &mut App, until: Instant) -> Result<Shrunk> {
        let graph = self.graph(suspect.path.start.viewport);
        Trials::new(suspect, graph, app, until).shrink()
    }

    fn covering_journeys(&mut self, app: &mut App) -> Result<Vec<JourneyText>> {
        let (viewport, graph) = &mut self.graphs[0];
        coverage::covering_journeys(*viewport, graph, app)
    }
}
