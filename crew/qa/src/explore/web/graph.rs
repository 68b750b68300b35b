//! The states that one viewport has shown, the ways between them, and what is still untried. Pure.

mod agenda;
mod usage;
mod ways;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use self::agenda::Action;
pub use self::agenda::{ActionId, Goal};
pub use self::usage::Usage;
pub use self::ways::Edge;
use super::actions::offers_of;
use super::guard::Guard;
use super::page::{Page, PageControl};
use super::screens::{ScreenId, Screens};
use super::step::{Move, Start};

/// Past these, a new page is taken for the latest state of its screen, and its controls are not tried.
const MOST_STATES: usize = 3000;
const MOST_ACTIONS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(usize);

/// A way from a fresh start.
#[derive(Clone)]
pub struct Route {
    pub start: Start,
    pub moves: Vec<Move>,
}

impl Route {
    fn length(&self) -> usize {
        self.start.lines() + self.moves.len()
    }
}

/// What one control adds to the identity of a state.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ControlMark {
    kind: u32,
    is_disabled: bool,
    /// "Basket (0)" and "Basket (2)" lead to different pages.
    counts_zero: bool,
}

/// A family of actions, with its screen unless it does the same on each.
type FamilyKey = (Option<ScreenId>, String);
type StateKey = (ScreenId, BTreeSet<ControlMark>);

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

impl State {
    fn new(screen: ScreenId, marks: &BTreeSet<ControlMark>, route: Route) -> Self {
        let enabled = marks.iter().filter(|mark| !mark.is_disabled);
        Self {
            screen,
            kinds: enabled.map(|mark| mark.kind).collect(),
            offers: Vec::new(),
            tried_here: BTreeSet::new(),
            edges: BTreeMap::new(),
            route,
            failed_trips: 0,
            is_emptied: false,
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub screens: Screens,
    states: Vec<State>,
    state_ids: HashMap<StateKey, StateId>,
    actions: Vec<Action>,
    action_ids: HashMap<FamilyKey, Vec<(String, ActionId)>>,
    /// On how many screens each family has been offered.
    families: HashMap<String, usize>,
    kind_numbers: HashMap<String, u32>,
    /// By kind: a name for a person, and what became of it.
    pub controls: BTreeMap<String, (String, Usage)>,
    /// Of the lists that are drawn, by screen and kind.
    options: HashMap<(ScreenId, String), Vec<String>>,
    /// The kinds of control that have been seen to do something.
    pub useful_kinds: HashSet<String>,
    /// The kinds of each "Clear" that has been pressed, and of the filter that had been set.
    pub cleared_with: HashSet<(String, String)>,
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
        let key = (screen, self.outline_of(page));
        let known = self.known_state(&key);
        let id = known.unwrap_or(StateId(self.states.len()));
        if known.is_none() {
            self.states.push(State::new(screen, &key.1, route));
            self.state_ids.insert(key, id);
        } else if route.length() < self.states[id.0].route.length() {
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

    fn outline_of(&mut self, page: &Page) -> BTreeSet<ControlMark> {
        let mark = |control: &PageControl| {
            let digits = || control.id.name.matches(|c: char| c.is_ascii_digit());
            ControlMark {
                kind: self.kind_number(&control.id.kind),
                is_disabled: control.facts.is_disabled,
                counts_zero: control.facts.row.is_none()
                    && digits().next().is_some()
                    && digits().all(|digit| digit == "0"),
            }
        };
        page.controls
            .iter()
            .chain(&page.hover_rows)
            .map(mark)
            .collect()
    }

    fn known_state(&self, key: &StateKey) -> Option<StateId> {
        let known = self.state_ids.get(key).copied();
        if known.is_some() || self.states.len() < MOST_STATES {
            return known;
        }
        let latest = self.states.iter().rposition(|state| state.screen == key.0);
        Some(StateId(latest.unwrap_or(0)))
    }

    pub fn states_of(&self, screen: ScreenId) -> Vec<StateId> {
        let is_of_it = |state: &StateId| self.state(*state).screen == screen;
        self.states().filter(is_of_it).collect()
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
}
