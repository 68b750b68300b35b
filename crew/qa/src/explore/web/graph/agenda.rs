//! What there is to try in each state, and which of it comes next.

use super::{Graph, MOST_ACTIONS, State, StateId};
use crate::explore::web::actions::{LAST, LATER, Offer, SOON, Task};
use crate::explore::web::screens::ScreenId;
use crate::explore::web::values::Variation;

/// So many of one family are tried.
const MOST_MEMBERS: usize = 8;
/// An action is tried in so many states.
const MOST_TRIES: u32 = 4;
/// In steps, what it costs to begin again.
const COST_OF_A_RESTART: u32 = 4;
const MOST_FAILED_TRIPS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ActionId(usize);

pub struct Action {
    pub task: Task,
    rank: u32,
    pub tries: u32,
    /// How often it has been used to look at the screen that it leads to.
    pub looks: u32,
    pub has_been_made: bool,
    /// It has been seen to do something.
    pub is_useful: bool,
    /// It changed no data on the way there.
    pub leads_to: Option<ScreenId>,
    pub is_given_up: bool,
}

/// What to try next, and where.
pub struct Goal {
    pub state: StateId,
    pub action: ActionId,
    pub needs_a_restart: bool,
}

impl Graph {
    pub fn action(&mut self, id: ActionId) -> &mut Action {
        &mut self.actions[id.0]
    }

    pub fn action_count(&self) -> usize {
        self.actions.len()
    }

    /// Adds something to try in a state. None if enough of its like are known.
    pub fn offer(&mut self, state: StateId, offer: Offer) -> Option<ActionId> {
        let screen =
            (!offer.is_global).then(|| self.screens.without_tabs(self.states[state.0].screen));
        let is_an_option_of_a_field = matches!(&offer.task, Task::Click(id)
            if id.kind == "option" && self.options.values().any(|names| names.contains(&id.name)));
        let members = self
            .action_ids
            .entry((screen, offer.family.clone()))
            .or_default();
        let id = match members.iter().find(|(member, _)| *member == offer.member) {
            Some((_, id)) => *id,
            None if members.len() >= MOST_MEMBERS && !offer.member.contains('*') => return None,
            None if self.actions.len() >= MOST_ACTIONS => return None,
            None => {
                let screens = self.families.entry(offer.family).or_default();
                *screens += usize::from(members.is_empty());
                // A button that is on every screen does the same on each.
                let is_everywhere =
                    *screens > 2 && !self.screens.is_modal(self.states[state.0].screen);
                let delay = match members.len() {
                    0 if is_everywhere => LATER,
                    0 => 0,
                    // What we have made ourselves may be treated otherwise than the rest.
                    _ if offer.member.contains('*') => SOON + 1,
                    // Choosing it in its field does the same.
                    _ if is_an_option_of_a_field => LATER,
                    1..5 if !offer.is_in_a_row => SOON,
                    1 | 2 => LATER,
                    _ => LAST,
                };
                let id = ActionId(self.actions.len());
                members.push((offer.member, id));
                self.actions.push(Action {
                    task: offer.task,
                    rank: offer.rank + delay,
                    tries: 0,
                    looks: 0,
                    has_been_made: false,
                    is_useful: false,
                    leads_to: None,
                    is_given_up: false,
                });
                id
            }
        };
        let offers = &mut self.states[state.0].offers;
        if !offers.contains(&id) {
            offers.push(id);
        }
        Some(id)
    }

    pub fn offers(&self, state: StateId) -> impl Iterator<Item = (ActionId, &Action)> {
        self.states[state.0]
            .offers
            .iter()
            .map(|id| (*id, &self.actions[id.0]))
    }

    /// The first action of that kind that the state offers, and that has been tried nowhere.
    pub fn untried(&self, state: StateId, is_wanted: impl Fn(&Task) -> bool) -> Option<ActionId> {
        self.offers(state)
            .find(|(_, action)| action.tries == 0 && is_wanted(&action.task))
            .map(|(id, _)| id)
    }

    pub fn note_try(&mut self, state: StateId, action: ActionId) {
        self.actions[action.0].tries += 1;
        self.states[state.0].tried_here.insert(action);
    }

    pub fn note_emptied(&mut self, state: StateId) {
        self.states[state.0].is_emptied = true;
    }

    pub fn note_failed_trip(&mut self, state: StateId) {
        self.states[state.0].failed_trips += 1;
    }

    /// The most promising action, given the way to it. `jitter` breaks ties.
    pub fn choose(&self, here: StateId, mut jitter: impl FnMut() -> u32) -> Option<Goal> {
        let from_here = self.distances(here, true);
        let from_the_start = self.distances(self.first.unwrap_or(here), true);
        let mut best: Option<(u32, Goal)> = None;
        for (index, state) in self.states.iter().enumerate() {
            if state.failed_trips >= MOST_FAILED_TRIPS && index != here.0 {
                continue;
            }
            let by_its_route = state.route.length() as u32;
            let afresh =
                COST_OF_A_RESTART + from_the_start[index].map_or(by_its_route, |(cost, _)| cost);
            let direct = from_here[index].map_or(u32::MAX, |(cost, _)| cost);
            for id in &state.offers {
                let Some(rank) = self.rank_in(state, *id) else {
                    continue;
                };
                let cost = 4 * (rank + direct.min(afresh));
                if best.as_ref().is_some_and(|(least, _)| cost >= *least) {
                    continue;
                }
                let cost = cost + jitter();
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    let goal = Goal {
                        state: StateId(index),
                        action: *id,
                        needs_a_restart: afresh < direct,
                    };
                    best = Some((cost, goal));
                }
            }
        }
        best.map(|(_, goal)| goal)
    }

    /// None if it is not worth trying there.
    fn rank_in(&self, state: &State, id: ActionId) -> Option<u32> {
        let action = &self.actions[id.0];
        if action.is_given_up || state.tried_here.contains(&id) {
            return None;
        }
        let can_be_repeated = matches!(
            action.task,
            Task::Click(_) | Task::Submit(_, Variation::Valid)
        );
        match action.tries {
            0 => Some(action.rank),
            _ if state.is_emptied && can_be_repeated => Some(action.rank + SOON + 2),
            tries if tries < MOST_TRIES && can_be_repeated => Some(action.rank + LAST + 2 * tries),
            _ => None,
        }
    }
}
