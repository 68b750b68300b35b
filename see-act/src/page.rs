//! One tab, for the length of one step.
//! Every call to it races its deadline, a dialog, a crash and the browser's end.

mod error;
mod read;
mod script;
mod sight;

use std::time::{Duration, Instant};

use crew_process::daemon::Cancel;
use serde::de::{DeserializeOwned, IgnoredAny};
use tracing::{debug, trace_span};

pub use self::error::{PageError, PageResult};
pub use self::read::IFRAME_TIMEOUT;

use crate::browser::{BrowserState, Tab};
use crate::cdp::{Command, JsContext, Link, Outgoing, PendingReply};

/// A call that begins just before the deadline still gets this long, so that a time-out
/// never looks like a hung page.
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
        let tab = link.with(|state| {
            state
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
        self.with_state(|state| {
            self.tab_in(state).cloned().ok_or(if state.is_closed {
                PageError::BrowserGone
            } else {
                PageError::TabClosed
            })
        })
    }

    fn tab_in<'w>(&self, state: &'w BrowserState) -> Option<&'w Tab> {
        state
            .tabs
            .numbered(self.number)
            .filter(|tab| tab.session == self.session)
    }

    pub fn call<C: Command>(&self, command: &C) -> PageResult<C::Reply> {
        self.call_in(&self.session, command)
    }

    /// For a frame of this tab that has a session of its own.
    pub fn call_in<C: Command>(&self, session: &str, command: &C) -> PageResult<C::Reply> {
        let _span = trace_span!("call", method = C::METHOD).entered();
        self.reply(self.link.send(Some(session), command))
    }

    /// For the browser itself, which answers whatever state its tabs are in.
    pub fn call_browser<C: Command>(&self, command: &C) -> PageResult<C::Reply> {
        let _span = trace_span!("call", method = C::METHOD).entered();
        self.browser_reply(self.link.send(None, command))
    }

    pub fn browser_reply<R: DeserializeOwned>(
        &self,
        pending: PendingReply<BrowserState, R>,
    ) -> PageResult<R> {
        self.reply_unless(pending, |state| self.end(state))
    }

    /// For a command that the browser answers on a tab's behalf, even while a dialog is open.
    pub fn call_around_dialog<C: Command>(
        &self,
        session: &str,
        command: &C,
    ) -> PageResult<C::Reply> {
        self.browser_reply(self.link.send(Some(session), command))
    }

    /// Sends them all, and only then waits.
    pub fn call_all(&self, commands: impl IntoIterator<Item = Outgoing>) -> PageResult<()> {
        let pending_replies: Vec<PendingReply<BrowserState, IgnoredAny>> = commands
            .into_iter()
            .map(|command| self.link.send_any(&command))
            .collect();
        for pending in pending_replies {
            self.reply(pending)?;
        }
        Ok(())
    }

    /// Sends a command whose reply is awaited later, with [`Page::reply`].
    pub fn send<C: Command>(&self, command: &C) -> PendingReply<'a, BrowserState, C::Reply> {
        self.link.send(Some(&self.session), command)
    }

    pub fn reply<R: DeserializeOwned>(
        &self,
        pending: PendingReply<BrowserState, R>,
    ) -> PageResult<R> {
        self.reply_unless(pending, |state| self.obstacle(state))
    }

    /// A picture of a document that is replaced meanwhile may never come.
    pub fn reply_from_this_document<R: DeserializeOwned>(
        &self,
        pending: PendingReply<BrowserState, R>,
    ) -> PageResult<R> {
        self.reply_from(&self.main_context()?, pending)
    }

    fn reply_from<R: DeserializeOwned>(
        &self,
        js_context: &JsContext,
        pending: PendingReply<BrowserState, R>,
    ) -> PageResult<R> {
        let is_stale = |state: &BrowserState| {
            self.tab_in(state)
                .is_some_and(|tab| tab.pending_url.is_some())
                || !state.js_contexts.values().any(|known| known == js_context)
        };
        let stale = |state: &BrowserState| {
            is_stale(state)
                .then(|| PageError::Protocol("the document is being replaced".to_owned()))
        };
        self.reply_unless(pending, |state| {
            self.obstacle(state).or_else(|| stale(state))
        })
    }

    fn reply_unless<R: DeserializeOwned>(
        &self,
        pending: PendingReply<BrowserState, R>,
        obstacle: impl Fn(&BrowserState) -> Option<PageError>,
    ) -> PageResult<R> {
        let reply = pending
            .wait(self.deadline.max(Instant::now() + GRACE), &obstacle)
            .ok_or(PageError::Unresponsive)??;
        reply.map_err(|refusal| {
            self.with_state(|state| obstacle(state))
                .unwrap_or(PageError::Protocol(refusal))
        })
    }

    /// Waits for something that events will bring. None at the deadline.
    pub fn wait_for<T>(
        &self,
        mut arrived: impl FnMut(&mut BrowserState) -> Option<T>,
    ) -> PageResult<Option<T>> {
        let mut answer = |state: &mut BrowserState| {
            arrived(state)
                .map(Ok)
                .or_else(|| self.obstacle(state).map(Err))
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
            |state: &mut BrowserState| arrived(state).map(Ok).or_else(|| self.end(state).map(Err));
        self.link
            .wait(self.deadline.max(Instant::now() + GRACE), |inbox| {
                answer(&mut inbox.listener)
            })
            .ok_or(PageError::Unresponsive)?
    }

    /// The one retry loop. It tries again at each change of the page, until the deadline
    /// turns "not yet" into "no".
    pub fn retry<T>(&self, mut attempt: impl FnMut(&Page<'a>) -> PageResult<T>) -> PageResult<T> {
        let mut attempts = 0_u32;
        loop {
            attempts += 1;
            let page = self.current();
            match attempt(&page) {
                Ok(done) => {
                    if attempts > 1 {
                        debug!(attempts, "retrying ended: it succeeded");
                    }
                    return Ok(done);
                }
                Err(PageError::TabClosed) if self.current().tab().is_ok() => {}
                Err(PageError::NotYet(_) | PageError::Protocol(_))
                    if Instant::now() < self.deadline =>
                {
                    page.pause(100)?
                }
                Err(error @ (PageError::NotYet(_) | PageError::Protocol(_))) => {
                    debug!(
                        attempts,
                        last = error.label(),
                        "retrying ended: the deadline passed"
                    );
                    return Err(error);
                }
                Err(error) => {
                    debug!(
                        attempts,
                        error = error.label(),
                        "retrying ended: waiting cannot help"
                    );
                    return Err(error);
                }
            }
        }
    }

    /// Lets this much time pass. Whatever ends a wait early, such as a dialog, ends this too.
    pub fn sleep(&self, time: Duration) -> PageResult<()> {
        self.within(time).wait_for(|_| None::<()>).map(drop)
    }

    /// Returns at the page's next change, or after so many milliseconds.
    pub fn pause(&self, milliseconds: u64) -> PageResult<()> {
        match self.run::<IgnoredAny>("nextChange", (milliseconds,)) {
            Err(PageError::Protocol(_) | PageError::NotYet(_)) => {
                self.sleep(Duration::from_millis(5))
            }
            Err(PageError::TabClosed) => Ok(()),
            other => other.map(drop),
        }
    }

    fn end(&self, state: &BrowserState) -> Option<PageError> {
        state
            .is_closed
            .then_some(PageError::BrowserGone)
            .or_else(|| self.cancel.is_set().then_some(PageError::Cancelled))
    }

    fn obstacle(&self, state: &BrowserState) -> Option<PageError> {
        self.end(state).or_else(|| match self.tab_in(state) {
            None => Some(PageError::TabClosed),
            Some(tab) if tab.has_crashed => Some(PageError::Crashed),
            Some(_) => state.tabs.with_dialog().map(|_| PageError::Dialog),
        })
    }
}
