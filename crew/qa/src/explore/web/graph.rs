//! The states that one viewport has shown, the ways between them, and what is still untried. Pure.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

use super::actions::{LAST, LATER, Offer, SOON, Task, offers_of};
use super::guard::{Guard, Reason};
use super::page::{Page, PageControl};
use super::screens::{ScreenId, Screens};
use super::step::{Move, Start};

/// Past these, a new page is taken for the latest state of its screen, and its controls are not tried.
const MOST_STATES: usize = 3000;
const MOST_ACTIONS: usize = 20_000;
/// So many of one family are tried.
const MOST_MEMBERS: usize = 8;
/// An action is tried in so many states.
const MOST_TRIES: u32 = 4;
/// In steps, what it costs to begin again.
const COST_OF_A_RESTART: u32 = 4;
const MOST_FAILED_TRIPS: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ActionId(usize);

/// A way from a fresh start.
#[derive(Clone)]
pub struct Route {
    pub start: Start,
    pub moves: Vec<Move>,
}

pub struct State {
    pub screen: ScreenId,
    /// Of its controls.
    kinds: BTreeSet<u32>,
    offers: Vec<ActionId>,
    tried_here: BTreeSet<ActionId>,
    edges: BTreeMap<StateId, Edge>,
    /// The shortest way that was seen to reach it.
    pub route: Route,
    failed_trips: u32,
    /// A list has just been emptied, so what worked before may not now.
    is_emptied: bool,
}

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

/// What became of the controls of one kind. The later says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Disabled,
    Untried,
    Refused,
    LeftAlone(Reason),
    Tried,
}

/// What to try next, and where.
pub struct Goal {
    pub state: StateId,
    pub action: ActionId,
    pub needs_a_restart: bool,
}

#[derive(Default)]
pub struct Graph {
    pub screens: Screens,
    states: Vec<State>,
    state_ids: HashMap<(ScreenId, BTreeSet<(u32, u8)>), StateId>,
    actions: Vec<Action>,
    action_ids: HashMap<(Option<ScreenId>, String), Vec<(String, ActionId)>>,
    /// On how many screens each family has been offered.
    families: HashMap<String, usize>,
    kind_numbers: HashMap<String, u32>,
    /// By kind: a name for a person, and what became of it.
    pub controls: BTreeMap<String, (String, Usage)>,
    /// Of the lists that are drawn, by screen and kind.
    options: HashMap<(ScreenId, String), Vec<String>>,
    /// The kinds of control that have been seen to do something.
    pub useful_kinds: HashSet<String>,
    /// The keys of the forms that have refused our first idea of what is valid.
    pub refused_forms: HashSet<String>,
    /// The keys of the forms that took only our second idea of what is valid.
    pub alternative_forms: HashSet<String>,
    /// For each form that was accepted: where it was, and the moves that filled and submitted it.
    pub submissions: Vec<(StateId, Vec<Move>)>,
    /// The states whose layout has been inspected, and whether they showed long text.
    pub inspected: HashSet<(StateId, bool)>,
    pub pictured: HashSet<ScreenId>,
    pub begins_at_a_sign_in_form: bool,
    /// The state of the first page.
    pub first: Option<StateId>,
    /// How many moves have been made, with each field of a form as one.
    pub moves_made: usize,
    /// How many of them were only to look at other screens.
    pub moves_to_look: usize,
}

impl Graph {
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0]
    }

    pub fn states(&self) -> impl Iterator<Item = StateId> {
        (0..self.states.len()).map(StateId)
    }

    pub fn action(&mut self, id: ActionId) -> &mut Action {
        &mut self.actions[id.0]
    }

    pub fn options_of(&self, screen: ScreenId, list: &PageControl) -> Vec<String> {
        let native = list.facts.field.as_ref().map(|field| &field.options);
        let options = native
            .filter(|options| !options.is_empty())
            .or_else(|| self.options.get(&(screen, list.id.kind.clone())));
        options.cloned().unwrap_or_default()
    }

    /// Returns whether the list is yet to be opened.
    pub fn begin_learning_options(&mut self, screen: ScreenId, list: &str) -> bool {
        let key = (screen, list.to_owned());
        let is_new = !self.options.contains_key(&key);
        self.options.entry(key).or_default();
        is_new
    }

    pub fn learn_options(&mut self, screen: ScreenId, list: &str, options: Vec<String>) {
        self.options.insert((screen, list.to_owned()), options);
    }

    fn kind_number(&mut self, kind: &str) -> u32 {
        let next = self.kind_numbers.len() as u32;
        *self.kind_numbers.entry(kind.to_owned()).or_insert(next)
    }

    /// Learns of a page, which `route` led to. Also returns whether its state is new.
    pub fn note_page(&mut self, page: &Page, route: Route, guard: &Guard) -> (StateId, bool) {
        let screen = self.screens.note(page);
        let mut marks = BTreeSet::new();
        for control in page.controls.iter().chain(&page.hover_rows) {
            // "Basket (0)" and "Basket (2)" lead to different pages.
            let digits = || control.id.name.matches(|c: char| c.is_ascii_digit());
            let is_zero = control.facts.row.is_none()
                && digits().next().is_some()
                && digits().all(|digit| digit == "0");
            marks.insert((
                self.kind_number(&control.id.kind),
                u8::from(is_zero) + 2 * u8::from(control.facts.is_disabled),
            ));
        }
        let key = (screen, marks);
        let is_full = self.states.len() >= MOST_STATES;
        let like_it = || {
            self.states
                .iter()
                .rposition(|state| state.screen == screen)
                .or(Some(0))
                .map(StateId)
        };
        let known = self
            .state_ids
            .get(&key)
            .copied()
            .or_else(|| like_it().filter(|_| is_full));
        let id = known.unwrap_or(StateId(self.states.len()));
        let length = |route: &Route| route.start.lines() + route.moves.len();
        if known.is_none() {
            self.states.push(State {
                screen,
                kinds: key
                    .1
                    .iter()
                    .filter(|(_, mark)| *mark < 2)
                    .map(|(kind, _)| *kind)
                    .collect(),
                offers: Vec::new(),
                tried_here: BTreeSet::new(),
                edges: BTreeMap::new(),
                route,
                failed_trips: 0,
                is_emptied: false,
            });
            self.state_ids.insert(key, id);
        } else if length(&route) < length(&self.states[id.0].route) {
            self.states[id.0].route = route;
        }
        self.note_controls(page, guard);
        for offer in offers_of(page, &|list| self.options_of(screen, list)) {
            if !self.is_left_alone(&offer.task, page) {
                self.offer(id, offer);
            }
        }
        (id, known.is_none())
    }

    fn note_controls(&mut self, page: &Page, guard: &Guard) {
        let is_a_control = |control: &&PageControl| {
            control.facts.role != "listbox" || control.facts.is_a_native_list()
        };
        for PageControl { id, facts } in page.controls.iter().filter(is_a_control) {
            let known = self.controls.get(&id.kind).map(|(_, usage)| *usage);
            if known.is_some_and(|usage| usage != Usage::Disabled)
                || self.controls.len() >= MOST_ACTIONS
            {
                continue;
            }
            let usage = match guard.reason_to_leave(facts) {
                Some(reason) => Usage::LeftAlone(reason),
                None if facts.is_disabled => Usage::Disabled,
                None => Usage::Untried,
            };
            let name = if facts.name.is_empty() {
                &facts.role
            } else {
                &facts.name
            };
            self.controls.insert(id.kind.clone(), (name.clone(), usage));
        }
    }

    fn is_left_alone(&self, task: &Task, page: &Page) -> bool {
        let id = match task {
            Task::Click(id) | Task::DoubleClick(id) | Task::Choose(id, _) => Some(id),
            Task::Submit(form, _) => page.form(form).and_then(|form| form.submit.as_ref()),
            Task::Hover(_) | Task::Escape => None,
        };
        let usage = id.and_then(|id| self.controls.get(&id.kind));
        matches!(usage, Some((_, Usage::LeftAlone(_))))
    }

    pub fn note_usage(&mut self, made: &Move, usage: Usage) {
        for id in made.controls() {
            if let Some((_, known)) = self.controls.get_mut(&id.kind) {
                *known = usage.max(*known);
            }
        }
    }

    /// Adds something to try in a state. None if enough of its like are known.
    pub fn offer(&mut self, state: StateId, offer: Offer) -> Option<ActionId> {
        let screen =
            (!offer.is_global).then(|| self.screens.without_tabs(self.states[state.0].screen));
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

    pub fn can_make(&self, state: StateId, wanted: &Move) -> bool {
        let kinds = &self.states[state.0].kinds;
        let is_there = |kind: &str| {
            self.kind_numbers
                .get(kind)
                .is_some_and(|number| kinds.contains(number))
        };
        wanted.controls().iter().all(|id| is_there(&id.kind))
    }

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
    fn distances(&self, from: StateId, may_change_data: bool) -> Vec<Option<(u32, StateId)>> {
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

    /// The most promising action, given the way to it. `jitter` breaks ties.
    pub fn choose(&self, here: StateId, mut jitter: impl FnMut() -> u32) -> Option<Goal> {
        let from_here = self.distances(here, true);
        let from_the_start = self.distances(self.first.unwrap_or(here), true);
        let mut best: Option<(u32, Goal)> = None;
        for (index, state) in self.states.iter().enumerate() {
            if state.failed_trips >= MOST_FAILED_TRIPS && index != here.0 {
                continue;
            }
            let by_its_route = (state.route.start.lines() + state.route.moves.len()) as u32;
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
            Task::Click(_) | Task::Submit(_, super::values::Variation::Valid)
        );
        match action.tries {
            0 => Some(action.rank),
            _ if state.is_emptied && can_be_repeated => Some(action.rank + SOON + 2),
            tries if tries < MOST_TRIES && can_be_repeated => Some(action.rank + LAST + 2 * tries),
            _ => None,
        }
    }
}
