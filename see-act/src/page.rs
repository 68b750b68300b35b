//! One tab, for the length of one step. Every call to it races its deadline, a dialog, a crash and the browser's end.

mod error;
mod read;
mod script;

use std::time::{Duration, Instant};

use crew_process::daemon::Cancel;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use self::error::{PageError, PageResult};
pub use self::read::IFRAME_TIMEOUT;
pub use self::script::{ISOLATED_SCRIPT, ISOLATED_WORLD, TIMERS_SCRIPT};
use crate::browser::{BrowserState, JsContext, Tab};
use crate::cdp::{Command, Link, Outgoing, Ticket};

/// A call that begins just before the deadline still gets this long, so that a time-out never looks like a hung page.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Page<'a> {
    link: &'a Link<BrowserState>,
    cancel: &'a Cancel,
    pub deadline: Instant,
    /// The tab's session; empty while there is no tab.
    pub session: String,
    number: u32,
}

impl<'a> Page<'a> {
    /// The current tab.
    pub fn new(link: &'a Link<BrowserState>, cancel: &'a Cancel, deadline: Instant) -> Self {
        let tab = link.with(|world| {
            world
                .tabs
                .current()
                .map(|tab| (tab.session.clone(), tab.number))
        });
        let (session, number) = tab.unwrap_or_default();
        Self {
            link,
            cancel,
            deadline,
            session,
            number,
        }
    }

    /// Whichever tab is current now.
    pub fn current(&self) -> Self {
        Self::new(self.link, self.cancel, self.deadline)
    }

    /// The same tab, with this much time.
    pub fn within(&self, time: Duration) -> Self {
        Self {
            deadline: Instant::now() + time,
            ..self.clone()
        }
    }

    /// The same tab, with this much time if its deadline leaves it less.
    pub fn with_at_least(&self, time: Duration) -> Self {
        Self {
            deadline: self.deadline.max(Instant::now() + time),
            ..self.clone()
        }
    }

    pub fn with_state<T>(&self, visit: impl FnOnce(&mut BrowserState) -> T) -> T {
        self.link.with(visit)
    }

    pub fn tab(&self) -> PageResult<Tab> {
        self.with_state(|world| {
            self.tab_in(world).cloned().ok_or(if world.is_closed {
                PageError::BrowserGone
            } else {
                PageError::TabClosed
            })
        })
    }

    fn tab_in<'w>(&self, world: &'w BrowserState) -> Option<&'w Tab> {
        world
            .tabs
            .numbered(self.number)
            .filter(|tab| tab.session == self.session)
    }

    pub fn call<C: Command>(&self, command: &C) -> PageResult<C::Reply> {
        self.call_in(&self.session, command)
    }

    /// For a frame of this tab that has a session of its own.
    pub fn call_in<C: Command>(&self, session: &str, command: &C) -> PageResult<C::Reply> {
        self.reply(self.link.ask(Some(session), command))
    }

    /// For the browser itself, which answers whatever state its tabs are in.
    pub fn call_browser<C: Command>(&self, command: &C) -> PageResult<C::Reply> {
        self.browser_reply(self.link.ask(None, command))
    }

    pub fn browser_reply<R: DeserializeOwned>(
        &self,
        ticket: Ticket<BrowserState, R>,
    ) -> PageResult<R> {
        self.reply_unless(ticket, |world| self.end(world))
    }

    /// For a command that the browser answers on a tab's behalf, even while a dialog is open.
    pub fn call_around_dialog<C: Command>(
        &self,
        session: &str,
        command: &C,
    ) -> PageResult<C::Reply> {
        self.browser_reply(self.link.ask(Some(session), command))
    }

    /// Sends them all, and only then waits.
    pub fn call_all(&self, commands: impl IntoIterator<Item = Outgoing>) -> PageResult<()> {
        let tickets: Vec<Ticket<BrowserState, IgnoredAny>> = commands
            .into_iter()
            .map(|command| self.link.ask_any(&command))
            .collect();
        tickets
            .into_iter()
            .try_for_each(|ticket| self.reply(ticket).map(drop))
    }

    /// Sends a command whose reply is awaited later, with [`Page::reply`].
    pub fn ask<C: Command>(&self, command: &C) -> Ticket<'a, BrowserState, C::Reply> {
        self.link.ask(Some(&self.session), command)
    }

    pub fn reply<R: DeserializeOwned>(&self, ticket: Ticket<BrowserState, R>) -> PageResult<R> {
        self.reply_unless(ticket, |world| self.obstacle(world))
    }

    /// A picture of a document that is replaced meanwhile may never come.
    pub fn reply_from_this_document<R: DeserializeOwned>(
        &self,
        ticket: Ticket<BrowserState, R>,
    ) -> PageResult<R> {
        self.reply_from(&self.main_context()?, ticket)
    }

    fn reply_from<R: DeserializeOwned>(
        &self,
        realm: &JsContext,
        ticket: Ticket<BrowserState, R>,
    ) -> PageResult<R> {
        let is_stale = |world: &BrowserState| {
            self.tab_in(world)
                .is_some_and(|tab| tab.heading_for.is_some())
                || !world.realms.values().any(|known| known == realm)
        };
        let stale = |world: &BrowserState| {
            is_stale(world)
                .then(|| PageError::Protocol("the document is being replaced".to_owned()))
        };
        self.reply_unless(ticket, |world| {
            self.obstacle(world).or_else(|| stale(world))
        })
    }

    fn reply_unless<R: DeserializeOwned>(
        &self,
        ticket: Ticket<BrowserState, R>,
        obstacle: impl Fn(&BrowserState) -> Option<PageError>,
    ) -> PageResult<R> {
        let reply = ticket
            .wait(self.deadline.max(Instant::now() + GRACE), &obstacle)
            .ok_or(PageError::Unresponsive)??;
        reply.map_err(|refusal| {
            self.with_state(|world| obstacle(world))
                .unwrap_or(PageError::Protocol(refusal))
        })
    }

    /// Waits for something that events will bring. None at the deadline.
    pub fn wait_for<T>(
        &self,
        mut arrived: impl FnMut(&mut BrowserState) -> Option<T>,
    ) -> PageResult<Option<T>> {
        let mut answer = |world: &mut BrowserState| {
            arrived(world)
                .map(Ok)
                .or_else(|| self.obstacle(world).map(Err))
        };
        self.link
            .wait(self.deadline, |inbox| answer(&mut inbox.listener))
            .transpose()
    }

    /// The same, whatever happens to this tab meanwhile.
    pub fn wait_for_browser<T>(
        &self,
        mut arrived: impl FnMut(&mut BrowserState) -> Option<T>,
    ) -> PageResult<T> {
        let mut answer =
            |world: &mut BrowserState| arrived(world).map(Ok).or_else(|| self.end(world).map(Err));
        self.link
            .wait(self.deadline.max(Instant::now() + GRACE), |inbox| {
                answer(&mut inbox.listener)
            })
            .ok_or(PageError::Unresponsive)?
    }

    /// The one retry loop. It tries again at each change of the page, until the deadline turns "not yet" into "no".
    pub fn retry<T>(&self, mut attempt: impl FnMut(&Page<'a>) -> PageResult<T>) -> PageResult<T> {
        loop {
            let page = self.current();
            let fault = match attempt(&page) {
                Err(PageError::TabClosed) if self.current().tab().is_ok() => continue,
                Err(fault @ (PageError::NotYet(_) | PageError::Protocol(_))) => fault,
                done => return done,
            };
            if Instant::now() >= self.deadline {
                return Err(fault);
            }
            page.pause(100)?;
        }
    }

    /// Returns at the page's next change, or after so many milliseconds.
    pub fn pause(&self, milliseconds: u64) -> PageResult<()> {
        match self.run::<IgnoredAny>("nextChange", (milliseconds,)) {
            Err(PageError::Protocol(_) | PageError::NotYet(_)) => self
                .within(Duration::from_millis(5))
                .wait_for(|_| None::<()>)
                .map(drop),
            Err(PageError::TabClosed) => Ok(()),
            other => other.map(drop),
        }
    }

    fn end(&self, world: &BrowserState) -> Option<PageError> {
        world
            .is_closed
            .then_some(PageError::BrowserGone)
            .or_else(|| self.cancel.is_set().then_some(PageError::Cancelled))
    }

    fn obstacle(&self, world: &BrowserState) -> Option<PageError> {
        self.end(world).or_else(|| match self.tab_in(world) {
            None => Some(PageError::TabClosed),
            Some(tab) if tab.has_crashed => Some(PageError::Crashed),
            Some(_) => world.tabs.with_dialog().map(|_| PageError::Dialog),
        })
    }
}
