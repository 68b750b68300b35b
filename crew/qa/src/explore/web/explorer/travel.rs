//! Getting to the state in which something is to be tried.

use crew_evidence::Result;

use super::Explorer;
use crate::explore::web::graph::{Goal, Graph, StateId};
use crate::explore::web::step::{Move, Start};
use crate::explore::web::visit::Visit;

/// How often a way is planned anew, when a move leads elsewhere than it did before.
const MOST_PLANS: usize = 3;
const LONGEST_WAY_AFTER_BACK: usize = 3;

impl Explorer<'_, '_> {
    /// Begins a new visit, and runs as many of the user's lines as `start` names.
    pub(super) fn restart(&mut self, start: Start) -> Result<()> {
        self.visit = Visit::begin(self.app, start)?;
        self.trail.clear();
        self.learn()?;
        let first = self.here;
        let is_sign_in_form = self.visit.page.is_sign_in_form;
        self.graph(|graph| {
            graph.moves_made += 1;
            if start.journey.is_none() {
                graph.first = Some(first);
                graph.begins_at_a_sign_in_form = is_sign_in_form;
            }
        });
        while self.visit.start.lines() < start.lines() && self.visit.can_go_on() {
            self.visit.take_users_line(self.app)?;
            self.learn()?;
        }
        if let Some((journey, _)) = start.journey.filter(|_| !self.visit.can_go_on()) {
            self.broken_journeys.insert(journey);
        }
        Ok(())
    }

    /// Returns whether the goal's action can now be tried.
    pub(super) fn travel(&mut self, goal: &Goal) -> Result<bool> {
        if self.will_do_for(goal) {
            return Ok(true);
        }
        if goal.needs_a_restart && !self.go_back_towards(goal)? {
            self.restart(Start::first_page(self.visit.start.viewport))?;
        }
        if self.walk_to(true, |state| state == goal.state)? || self.will_do_for(goal) {
            return Ok(true);
        }
        // What the graph does not show, such as a full basket, comes of doing it all again.
        let route = self.graph(|graph| graph.state(goal.state).route.clone());
        self.restart(route.start)?;
        for planned in &route.moves {
            if !self.make(planned)? {
                break;
            }
        }
        let has_arrived =
            self.visit.can_go_on() && (self.here == goal.state || self.will_do_for(goal));
        if !has_arrived {
            self.graph(|graph| graph.note_failed_trip(goal.state));
        }
        Ok(has_arrived)
    }

    /// Back leaves a page that leads nowhere more quickly than a reset does. Returns whether it did.
    fn go_back_towards(&mut self, goal: &Goal) -> Result<bool> {
        let step = self.visit.last();
        let [.., previous, _] = self.trail[..] else {
            return Ok(false);
        };
        let has_only_followed_a_link = step.is_a_click()
            && step.has_loaded_a_document
            && step.before.url != step.after.url
            && !step.is_lasting()
            && !step.before.is_from_a_post;
        let is_near = |graph: &mut Graph| {
            let way = graph.way(previous, true, |state| state == goal.state);
            way.is_some_and(|way| way.len() <= LONGEST_WAY_AFTER_BACK)
        };
        if !has_only_followed_a_link || !self.graph(is_near) {
            return Ok(false);
        }
        Ok(self.make(&Move::Back)? && self.here == previous)
    }

    /// An action that has never been tried is as well tried here.
    fn will_do_for(&self, goal: &Goal) -> bool {
        let is_untried_here = self.graph(|graph| {
            let mut offers = graph.offers(self.here);
            offers.any(|(id, action)| id == goal.action && action.tries == 0)
        });
        is_untried_here && self.visit.can_go_on()
    }

    /// Goes by the graph's edges. Returns whether it got there.
    pub(super) fn walk_to(
        &mut self,
        may_change_data: bool,
        is_goal: impl Fn(StateId) -> bool,
    ) -> Result<bool> {
        'planning: for _ in 0..MOST_PLANS {
            let here = self.here;
            let way = self.graph(|graph| graph.way(here, may_change_data, &is_goal));
            let Some(way) = way.filter(|_| self.visit.can_go_on()) else {
                return Ok(false);
            };
            for (to, edge) in way {
                let from = self.here;
                for planned in &edge.moves {
                    self.make(planned)?;
                }
                if self.here != to {
                    self.graph(|graph| graph.forget_edge(from, to));
                    continue 'planning;
                }
            }
            return Ok(self.visit.can_go_on());
        }
        Ok(false)
    }
}
