//! The edges between states, and the cheapest ways along them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Graph, StateId};
use crate::explore::web::step::Move;

#[derive(Clone)]
pub struct Edge {
    pub moves: Vec<Move>,
    pub is_lasting: bool,
}

impl Edge {
    fn cost(&self) -> u32 {
        self.moves.len() as u32 + 2 * u32::from(self.is_lasting)
    }
}

impl Graph {
    pub fn note_edge(&mut self, from: StateId, to: StateId, edge: Edge) {
        let known = self.states[from.0].edges.entry(to).or_insert(edge.clone());
        if edge.cost() < known.cost() {
            *known = edge;
        }
    }

    pub fn forget_edge(&mut self, from: StateId, to: StateId) {
        self.states[from.0].edges.remove(&to);
    }

    pub fn edges(&self, from: StateId) -> impl Iterator<Item = (StateId, &Edge)> {
        self.states[from.0]
            .edges
            .iter()
            .map(|(to, edge)| (*to, edge))
    }

    /// For each state that can be reached: the cost, and the state before it.
    pub(super) fn distances(
        &self,
        from: StateId,
        may_change_data: bool,
    ) -> Vec<Option<(u32, StateId)>> {
        let mut found = vec![None; self.states.len()];
        let mut queue = BinaryHeap::from([Reverse((0, from, from))]);
        while let Some(Reverse((cost, state, previous))) = queue.pop() {
            if found[state.0].is_some() {
                continue;
            }
            found[state.0] = Some((cost, previous));
            for (to, edge) in self
                .edges(state)
                .filter(|(_, edge)| may_change_data || !edge.is_lasting)
            {
                queue.push(Reverse((cost + edge.cost(), to, state)));
            }
        }
        found
    }

    /// The cheapest way to any state that `is_goal` takes: each edge, with the state that it leads to.
    pub fn way(
        &self,
        from: StateId,
        may_change_data: bool,
        is_goal: impl Fn(StateId) -> bool,
    ) -> Option<Vec<(StateId, Edge)>> {
        let distances = self.distances(from, may_change_data);
        let reached = self
            .states()
            .filter(|state| distances[state.0].is_some() && is_goal(*state));
        let mut state = reached.min_by_key(|state| distances[state.0])?;
        let mut way = Vec::new();
        while state != from {
            let (_, previous) = distances[state.0]?;
            way.push((state, self.states[previous.0].edges.get(&state)?.clone()));
            state = previous;
        }
        way.reverse();
        Some(way)
    }

    /// The moves of the cheapest way from the first page.
    pub fn moves_to(&self, goal: StateId) -> Option<Vec<Move>> {
        let way = self.way(self.first?, true, |state| state == goal)?;
        Some(way.into_iter().flat_map(|(_, edge)| edge.moves).collect())
    }
}
