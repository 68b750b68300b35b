//! Sorts pages into screens: what a person would call one place in the app. Pure.

use std::collections::BTreeSet;

use crew_evidence::text::clipped;

use super::page::{Page, general_name};

/// Past this, a new page is taken for the last screen, and gets no frame.
const MOST_SCREENS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScreenId(pub usize);

struct Screen {
    name: String,
    route: String,
    is_modal: bool,
    /// The names of its selected tabs.
    tabs: Vec<String>,
    /// The names of all its tabs.
    tab_bar: Vec<String>,
    heading: String,
    /// Of its controls, but for those that lead to other pages from a bar.
    kinds: BTreeSet<String>,
}

#[derive(Default)]
pub struct Screens(Vec<Screen>);

impl Screen {
    fn of(page: &Page) -> Self {
        let own = page
            .controls
            .iter()
            .filter(|control| !control.facts.is_in_navigation);
        let tab_bar = page
            .controls
            .iter()
            .filter(|control| control.facts.role == "tab");
        let tabs = tab_bar.clone().filter(|tab| tab.facts.is_selected);
        let mut name = page.route_in_words();
        let mut details: Vec<&str> = tabs.clone().map(|tab| tab.facts.name.as_str()).collect();
        details.insert(0, &page.shown.heading);
        details.retain(|detail| !detail.is_empty());
        if page.shown.is_modal && details.is_empty() {
            details.push("a menu or a dialog");
        }
        if !details.is_empty() {
            name = format!("{} ({name})", clipped(&details.join(", "), 60));
        }
        Self {
            name,
            route: page.route(),
            is_modal: page.shown.is_modal,
            tabs: tabs.map(|tab| general_name(&tab.facts.name)).collect(),
            tab_bar: tab_bar.map(|tab| general_name(&tab.facts.name)).collect(),
            heading: general_name(&page.shown.heading),
            kinds: own.map(|control| control.id.kind.clone()).collect(),
        }
    }

    /// From 0 to 100. None if they are not one screen.
    fn likeness(&self, other: &Self) -> Option<usize> {
        if self.is_modal != other.is_modal || self.tabs != other.tabs {
            return None;
        }
        let shared = self.kinds.intersection(&other.kinds).count();
        let all = self.kinds.len() + other.kinds.len() - shared;
        let share = (100 * shared).checked_div(all).unwrap_or(100);
        let parent = |route: &str| {
            route
                .trim_end_matches('/')
                .rsplit_once('/')
                .map(|(parent, _)| parent.to_owned())
        };
        let least = if self.route != other.route {
            // Pages such as /posts/first and /posts/second.
            let are_siblings = parent(&self.route)
                .is_some_and(|own| own.len() > 2 && Some(own) == parent(&other.route));
            (are_siblings && all > 0).then_some(90)?
        } else if self.heading == other.heading {
            25
        } else {
            65
        };
        (share >= least).then_some(share)
    }
}

impl Screens {
    pub fn note(&mut self, page: &Page) -> ScreenId {
        let screen = Screen::of(page);
        let likeness = |(index, known): (usize, &Screen)| {
            Some((known.likeness(&screen)?, std::cmp::Reverse(index)))
        };
        if let Some((_, index)) = self.0.iter().enumerate().filter_map(likeness).max() {
            return ScreenId(index.0);
        }
        if self.0.len() < MOST_SCREENS {
            self.0.push(screen);
        }
        ScreenId(self.0.len() - 1)
    }

    /// The first screen that differs from this one only in which tab is selected.
    pub fn without_tabs(&self, id: ScreenId) -> ScreenId {
        let own = &self.0[id.0];
        let has_its_bar = |other: &Screen| {
            !own.tab_bar.is_empty()
                && other.tab_bar == own.tab_bar
                && other.route == own.route
                && other.is_modal == own.is_modal
        };
        self.0.iter().position(has_its_bar).map_or(id, ScreenId)
    }

    pub fn name(&self, id: ScreenId) -> &str {
        &self.0[id.0].name
    }

    pub fn is_modal(&self, id: ScreenId) -> bool {
        self.0[id.0].is_modal
    }
}
