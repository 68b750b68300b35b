//! Tabs. They count from 1 and keep their numbers.

use std::collections::HashMap;
use std::time::Instant;

use crate::cdp::SessionId;
use crate::cdp::events::DialogOpened;
use crate::request::Viewport;

#[derive(Clone)]
pub struct Tab {
    pub number: u32,
    /// Also the id of its main frame.
    pub target: String,
    pub session: SessionId,
    opener: Option<u32>,
    pub url: String,
    /// The device that it was last set up as.
    pub viewport: Viewport,
    /// Changes with each new document.
    pub loader: String,
    /// It shows the browser's own error page.
    pub is_unreachable: bool,
    pub has_crashed: bool,
    pub dialog: Option<DialogOpened>,
    /// The page that it has asked for and not got yet. Until then it answers no script.
    pub pending_url: Option<String>,
    /// The frames that are loading, and since when.
    pub loading: HashMap<String, Instant>,
}

#[derive(Default)]
pub struct Tabs {
    open: Vec<Tab>,
    current: u32,
    last_number: u32,
}

impl Tabs {
    /// The newest tab becomes the current one.
    pub fn add(
        &mut self,
        target: String,
        session: SessionId,
        opener: Option<&str>,
        viewport: Viewport,
    ) -> &mut Tab {
        self.last_number = if self.open.is_empty() {
            1
        } else {
            self.last_number + 1
        };
        let opener = self
            .open
            .iter()
            .find(|tab| Some(tab.target.as_str()) == opener)
            .map_or(self.current, |tab| tab.number);
        self.current = self.last_number;
        let place = self.open.len();
        self.open.push(Tab {
            number: self.current,
            target,
            session,
            opener: Some(opener),
            url: "about:blank".to_owned(),
            viewport,
            loader: String::new(),
            is_unreachable: false,
            has_crashed: false,
            dialog: None,
            pending_url: None,
            loading: HashMap::new(),
        });
        &mut self.open[place]
    }

    /// The current tab hands back to its opener.
    pub fn remove(&mut self, session: &str) {
        let Some(place) = self.open.iter().position(|tab| tab.session == session) else {
            return;
        };
        let closed = self.open.remove(place);
        if closed.number == self.current {
            let opener = self
                .open
                .iter()
                .find(|tab| Some(tab.number) == closed.opener);
            self.current = opener.or(self.open.last()).map_or(0, |tab| tab.number);
        }
    }

    /// Gives back the number of a tab that the user never saw.
    pub fn release_last_number(&mut self) {
        self.last_number = self.last_number.saturating_sub(1);
    }

    pub fn switch_to(&mut self, number: u32) {
        self.current = number;
    }

    pub fn current(&self) -> Option<&Tab> {
        self.numbered(self.current)
    }

    pub fn numbered(&self, number: u32) -> Option<&Tab> {
        self.open.iter().find(|tab| tab.number == number)
    }

    pub fn numbered_mut(&mut self, number: u32) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.number == number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tab> {
        self.open.iter()
    }

    pub fn with_dialog(&self) -> Option<&Tab> {
        self.open.iter().find(|tab| tab.dialog.is_some())
    }
}
