//! Shrinks the way to a suspect, by trying shorter ones from a fresh start.

mod comparing;

use std::ops::Range;
use std::time::Instant;

use crew_evidence::Result;

use super::graph::{Graph, Route};
use super::oracles::{Proof, Sighting};
use super::path::{Path, Waypoint, moves_of};
use super::step::{Move, Start};
use super::values::TAG;
use super::visit::Visit;
use crate::checks::{self, EXCEPTION, FAILED_REQUEST};
use crate::explore::app::App;
use crate::explore::case::{Case, JourneyText, Shrunk};
use crate::explore::shrink::{Trial, shrink};
use crate::explore::suspect::{FILLER, FaultKey, MARKUP, Suspect, markers_in};
use crate::finding::KeyedFinding;

/// Each move of a path this short is tried without, whatever the graph says.
const SHORT_PATH: usize = 5;

pub struct Trials<'a, 'b> {
    suspect: &'a Suspect<Path>,
    graph: &'a mut Graph,
    app: &'a mut App<'b>,
    until: Instant,
    /// The shortest that is known, with the finding as it showed there.
    best: Path,
    found: KeyedFinding,
}

impl<'a, 'b> Trials<'a, 'b> {
    pub fn new(
        suspect: &'a Suspect<Path>,
        graph: &'a mut Graph,
        app: &'a mut App<'b>,
        until: Instant,
    ) -> Self {
        Self {
            best: suspect.path.clone(),
            found: suspect.found.clone(),
            suspect,
            graph,
            app,
            until,
        }
    }

    pub fn shrink(mut self) -> Result<Shrunk> {
        let mut has_shown = false;
        for route in self.suspect.path.shortcuts(self.graph) {
            has_shown = self.shows(route.start, &route.moves)?;
            if has_shown {
                break;
            }
        }
        // Most double clicks are harmless, which is quicker to find out first.
        let mut journey = self.journey()?;
        if has_shown && journey.is_some() {
            let moves = self.best.moves();
            self.drop_moves()?;
            self.join_fills()?;
            self.make_values_plain()?;
            self.drop_values()?;
            if self.best.moves() != moves {
                journey = self.journey()?.or(journey);
            }
        }
        let is_a_menu_item = matches!(&self.best.proof, Proof::Expectation(then) if then.expect_effect)
            && matches!(self.best.moves().last(), Some(Move::Click(id)) if id.kind.starts_with("menuitem"));
        if is_a_menu_item && self.item_shows_on_another_screen()? {
            return Ok(Shrunk::Doubtful(
                "what it does shows only on another screen",
            ));
        }
        Ok(match journey {
            Some(journey) => Shrunk::Case(Box::new(Case {
                found: self.found,
                fault: self.suspect.fault.clone(),
                journey,
                ends_in_an_expectation: !matches!(self.best.proof, Proof::Judge),
            })),
            None if matches!(self.best.proof, Proof::SingleClick { marker: None }) => {
                Shrunk::Doubtful("no page was seen to show it twice")
            }
            None => Shrunk::Sound,
        })
    }

    /// None if there is nothing that it could expect.
    fn journey(&mut self) -> Result<Option<JourneyText>> {
        match self.best.proof.clone() {
            Proof::SingleClick { marker } => self.expecting_what_one_click_gives(marker.as_deref()),
            Proof::Judge | Proof::Expectation(_) => Ok(Some(self.best.journey.clone())),
        }
    }

    fn drop_moves(&mut self) -> Result<()> {
        // The graph is asked before each round of trials, which add to it.
        let this = std::cell::RefCell::new(self);
        let may_go = |waypoints: &[Waypoint], span: Range<usize>| {
            let graph = &this.borrow().graph;
            waypoints.get(span.end).is_some_and(|next| {
                // A link may hold a filter, and so be of another kind in each state.
                let is_cheap = span.len() == 1 && waypoints.len() <= SHORT_PATH;
                is_cheap || graph.can_make(waypoints[span.start].from, &next.made)
            })
        };
        let waypoints = this.borrow().best.waypoints.clone();
        shrink(waypoints, may_go, |fewer| {
            let mut this = this.borrow_mut();
            let start = this.best.start;
            Ok::<_, crew_evidence::Failure>(match this.shows(start, &moves_of(fewer))? {
                true => Trial::Shows(this.best.waypoints.clone()),
                false if this.is_out_of_time() => Trial::OutOfTime,
                false => Trial::DoesNotShow,
            })
        })?;
        Ok(())
    }

    /// A form that was filled in two goes needs only one line.
    fn join_fills(&mut self) -> Result<()> {
        let mut joined: Vec<Move> = Vec::new();
        for made in self.best.moves() {
            match (joined.last_mut(), made) {
                (
                    Some(Move::Fill {
                        values,
                        enter: enters @ false,
                    }),
                    Move::Fill {
                        values: more,
                        enter,
                    },
                ) => {
                    values.retain(|(id, _)| more.iter().all(|(other, _)| other != id));
                    values.extend(more);
                    *enters = enter;
                }
                (_, made) => joined.push(made),
            }
        }
        if joined != self.best.moves() {
            self.shows(self.best.start, &joined)?;
        }
        Ok(())
    }

    /// Markup or long text that the fault does not need would mislead its reader.
    fn make_values_plain(&mut self) -> Result<()> {
        let mut moves = self.best.moves();
        for made in &mut moves {
            let Move::Fill { values, .. } = made else {
                continue;
            };
            for (_, value) in values
                .iter_mut()
                .filter(|(_, value)| value.contains(TAG) || value.contains(FILLER))
            {
                *value = markers_in(value).take(1).collect();
            }
        }
        if moves != self.best.moves() && self.found.finding.rule != MARKUP {
            self.shows(self.best.start, &moves)?;
        }
        Ok(())
    }

    /// A form needs only the fields that matter.
    fn drop_values(&mut self) -> Result<()> {
        for index in (0..self.best.waypoints.len()).rev() {
            let Some(Move::Fill { values, enter }) = self.best.moves().get(index).cloned() else {
                continue;
            };
            let mut kept = values.clone();
            for value in values.iter().rev() {
                let mut moves = self.best.moves();
                let Some(fill) = moves.get_mut(index).filter(|_| kept.len() > 1) else {
                    break;
                };
                let fewer: Vec<_> = kept
                    .iter()
                    .filter(|other| *other != value)
                    .cloned()
                    .collect();
                *fill = Move::Fill {
                    values: fewer.clone(),
                    enter,
                };
                if self.shows(self.best.start, &moves)? {
                    kept = fewer;
                }
            }
        }
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.until
    }

    /// Takes these moves as the best way if they show the suspect, at their end or sooner.
    fn shows(&mut self, start: Start, moves: &[Move]) -> Result<bool> {
        if self.is_out_of_time() {
            return Ok(false);
        }
        let mut visit = Visit::begin(self.app, start)?;
        visit.is_patient = true;
        let mut trail = Vec::new();
        let mut moves = moves.iter();
        let mut has_waited = false;
        loop {
            let route = Route {
                start: visit.start,
                moves: visit.moves(),
            };
            trail.push(self.graph.note_page(&visit.page, route, &self.app.guard).0);
            if let Some(sighting) = self.sighting_in(&visit) {
                self.best = Path::of(&visit, &trail, &sighting, self.app);
                self.found = sighting.found;
                return Ok(true);
            }
            if !visit.can_go_on() {
                return Ok(false);
            }
            // An error may come a moment after the move that leads to it.
            let may_come_late = [EXCEPTION, FAILED_REQUEST].contains(&&*self.found.finding.rule);
            if visit.start.lines() < start.lines() {
                visit.take_users_line(self.app)?;
            } else if let Some(next) = moves.next() {
                if visit.make(self.app, next)?.is_err() {
                    return Ok(false);
                }
            } else if may_come_late && !std::mem::replace(&mut has_waited, true) {
                visit.await_idle(self.app)?;
            } else {
                return Ok(false);
            }
        }
    }

    fn sighting_in(&mut self, visit: &Visit) -> Option<Sighting> {
        let wanted = &self.suspect.found.finding;
        let mut sightings = visit.sightings(self.app);
        if wanted.selector.is_some() && visit.page.route() == self.best.route {
            let inspection = self.app.session.drivers.browser.inspect_now()?;
            let findings = checks::in_layout(&inspection, None, 0, self.app.host.origin.as_deref());
            sightings = findings.into_iter().map(Sighting::of_the_judge).collect();
        }
        let shows_on_the_page =
            |proof: &Proof| !matches!(proof, Proof::SingleClick { marker: None });
        sightings.into_iter().find(|sighting| {
            FaultKey::of(&sighting.found) == self.suspect.fault
                && sighting.found.finding.severity <= wanted.severity
                && shows_on_the_page(&sighting.proof) >= shows_on_the_page(&self.best.proof)
        })
    }
}
