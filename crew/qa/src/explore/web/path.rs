//! The way to a suspect, and shorter ways that the graph suggests.

use super::graph::{Graph, Route, StateId};
use super::oracles::{Proof, Sighting};
use super::step::{Move, Start, Step};
use super::visit::Visit;
use crate::explore::app::App;
use crate::explore::case::JourneyText;

/// A move, and the state in which it was made.
#[derive(Clone)]
pub struct Waypoint {
    pub made: Move,
    pub from: StateId,
    /// It does more than get from one state to another.
    has_an_effect: bool,
}

impl PartialEq for Waypoint {
    fn eq(&self, other: &Self) -> bool {
        self.made == other.made
    }
}

/// A way that has shown a suspect.
#[derive(Clone)]
pub struct Path {
    pub start: Start,
    pub waypoints: Vec<Waypoint>,
    pub journey: JourneyText,
    pub proof: Proof,
    pub unless_useful: Option<String>,
    /// Of the page that showed it.
    pub route: String,
}

impl Path {
    /// `trail` has the state after each step of the visit.
    pub fn of(visit: &Visit, trail: &[StateId], sighting: &Sighting, app: &App) -> Self {
        let waypoint = |(step, states): (&Step, &[StateId])| {
            let has_stayed = states[0] == states[1] && step.before.url == step.after.url;
            let only_travels = step.is_a_click()
                && !step.is_lasting()
                && step.submitted_form().is_none()
                && !step.deletes();
            Some(Waypoint {
                made: step.made.clone()?,
                from: states[0],
                has_an_effect: (has_stayed && !step.new_lines().is_empty())
                    || !(only_travels || step.made == Some(Move::Escape)),
            })
        };
        let expectations = match &sighting.proof {
            Proof::Expectation(expectations) => Some(&**expectations),
            _ => None,
        };
        Self {
            start: visit.start,
            waypoints: visit.steps[1..]
                .iter()
                .zip(trail.windows(2))
                .filter_map(waypoint)
                .collect(),
            journey: visit.journey(app, expectations),
            proof: sighting.proof.clone(),
            unless_useful: sighting.unless_useful.clone(),
            route: visit.page.route(),
        }
    }

    /// Ever longer ends of the way, each after the graph's shortest way to it. The way itself comes last.
    pub fn shortcuts(&self, graph: &Graph) -> Vec<Route> {
        let Path {
            start, waypoints, ..
        } = self;
        let mut routes: Vec<Route> = Vec::new();
        let mut add = |start: Start, moves: Vec<Move>| {
            if routes
                .iter()
                .all(|known| known.start != start || known.moves != moves)
            {
                routes.push(Route { start, moves });
            }
        };
        for cut in (0..waypoints.len()).rev() {
            let follows_its_filling = cut > 0
                && matches!(waypoints[cut - 1].made, Move::Fill { enter: false, .. })
                && waypoints[cut].has_an_effect;
            let is_worth_trying = (waypoints[cut].has_an_effect || cut + 2 >= waypoints.len())
                && !follows_its_filling;
            if let Some(lead_in) = graph
                .moves_to(waypoints[cut].from)
                .filter(|_| is_worth_trying)
            {
                add(
                    Start::first_page(start.viewport),
                    [lead_in, straightened(&waypoints[cut..], graph)].concat(),
                );
            }
        }
        add(*start, straightened(waypoints, graph));
        add(*start, moves_of(waypoints));
        routes
    }

    pub fn moves(&self) -> Vec<Move> {
        moves_of(&self.waypoints)
    }
}

pub fn moves_of(waypoints: &[Waypoint]) -> Vec<Move> {
    waypoints
        .iter()
        .map(|waypoint| waypoint.made.clone())
        .collect()
}

/// With each stretch of mere travel replaced by the shortest. The last two moves stay as they are.
fn straightened(waypoints: &[Waypoint], graph: &Graph) -> Vec<Move> {
    let mut moves = Vec::new();
    let mut rest = waypoints;
    while let [first, ..] = rest {
        let free = &rest[..rest.len().saturating_sub(2)];
        let travel = free
            .iter()
            .take_while(|waypoint| !waypoint.has_an_effect)
            .count();
        let (stretch, later) = rest.split_at(travel.max(1));
        let way = later
            .first()
            .and_then(|next| graph.way(first.from, false, |state| state == next.from));
        let shortest = way.map(|way| {
            way.into_iter()
                .flat_map(|(_, edge)| edge.moves)
                .collect::<Vec<_>>()
        });
        moves.extend(
            shortest
                .filter(|way| way.len() < travel)
                .unwrap_or_else(|| moves_of(stretch)),
        );
        rest = later;
    }
    moves
}
