//! Waiting for the page to finish what the step started: requests, loads, timers and fonts.
//! It never just sleeps.

use std::time::{Duration, Instant};

use serde::Deserialize;
use tracing::{debug, debug_span};

use crate::page::{Page, PageError, PageResult};

/// With the frame after it, a step that never settles answers within five seconds.
const LIMIT: Duration = Duration::from_millis(4700);
const WATCH_INTERVAL: Duration = Duration::from_millis(150);
/// A page that does nothing but change for this long is animating, not loading.
const LONGEST_ANIMATION: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PageWork {
    Changes,
    Timers,
    Fonts,
}

/// Why settling ended.
#[derive(Debug)]
enum End {
    Quiet,
    Animating,
    /// The limit passed with a request, a load or a download unfinished.
    BrowserBusy,
    ScriptHangs,
    /// The limit passed with the page still at this work.
    PageBusy(Option<PageWork>),
}

/// None once the page has settled; else what it was still waiting for at the limit.
pub fn settle(page: &Page) -> PageResult<Option<String>> {
    settle_watching(page, &mut || {})
}

/// The same, with a call to `watch` now and then while it waits.
pub fn settle_watching(page: &Page, watch: &mut dyn FnMut()) -> PageResult<Option<String>> {
    let _span = debug_span!("settle").entered();
    let end = wait(page, watch)
        .inspect_err(|error| debug!(error = error.label(), "settling was interrupted"))?;
    debug!(reason = ?end, "settling ended");
    Ok(match end {
        End::Quiet | End::Animating => None,
        End::ScriptHangs => Some("the page's own script".to_owned()),
        End::PageBusy(Some(PageWork::Fonts)) => {
            unfinished(page).or_else(|| Some("fonts".to_owned()))
        }
        End::BrowserBusy | End::PageBusy(_) => unfinished(page),
    })
}

fn wait(page: &Page, watch: &mut dyn FnMut()) -> PageResult<End> {
    let limited = page.within(LIMIT);
    let mut changing_since = None;
    let mut next_watch = Instant::now() + WATCH_INTERVAL;
    loop {
        let now = Instant::now();
        if now >= next_watch {
            watch();
            // A large page is slow to read, and needs time for its own work too.
            next_watch = Instant::now() + WATCH_INTERVAL.max(now.elapsed() * 2);
        }
        let page = limited.current();
        let until_the_next_watch = next_watch
            .min(limited.deadline)
            .saturating_duration_since(Instant::now());
        let answers = match page.within(until_the_next_watch).wait_for(|state| {
            (state.unfinished().is_none() || is_elsewhere(&page, state))
                .then_some(state.network.answers)
        }) {
            Ok(Some(answers)) => answers,
            Ok(None) if Instant::now() < limited.deadline => continue,
            Ok(None) => return Ok(End::BrowserBusy),
            Err(PageError::TabClosed) if page.current().tab().is_ok() => continue,
            Err(error) => return Err(error),
        };
        let work = match work_after_a_frame(&page) {
            Ok(work) => work,
            Err(PageError::Protocol(_) | PageError::NotYet(_)) => Some(PageWork::Changes),
            Err(PageError::Unresponsive) => return Ok(End::ScriptHangs),
            Err(PageError::TabClosed) if page.current().tab().is_ok() => continue,
            Err(error) => return Err(error),
        };
        let is_quiet = page.with_state(|state| {
            state.unfinished().is_none()
                && state.network.answers == answers
                && !is_elsewhere(&page, state)
        });
        match work {
            None if is_quiet => return Ok(End::Quiet),
            Some(PageWork::Changes) if is_quiet => {
                let since = changing_since.get_or_insert_with(Instant::now);
                if since.elapsed() > LONGEST_ANIMATION {
                    return Ok(End::Animating);
                }
            }
            _ => changing_since = None,
        }
        if Instant::now() >= limited.deadline {
            return Ok(End::PageBusy(work));
        }
    }
}

/// Whether another tab has become the current one.
fn is_elsewhere(page: &Page, state: &crate::browser::BrowserState) -> bool {
    state
        .tabs
        .current()
        .is_some_and(|tab| tab.session != page.session)
}

/// The main frame's clock serves for all:
/// a frame that is out of view, or may run no script, has none.
fn work_after_a_frame(page: &Page) -> PageResult<Option<PageWork>> {
    let main = page.main_context()?;
    let mut work = page.run_in(&main, "workAfterAFrame", ())?;
    for js_context in page
        .contexts()
        .into_iter()
        .filter(|js_context| *js_context != main)
    {
        match page.within(Duration::ZERO).run_in::<Option<PageWork>>(
            &js_context,
            "unfinishedWork",
            (),
        ) {
            Ok(more) => work = more.max(work),
            Err(PageError::Protocol(_) | PageError::Unresponsive) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(work)
}

/// What the step started that has not finished, without waiting for it.
pub fn unfinished(page: &Page) -> Option<String> {
    page.with_state(|state| state.unfinished())
}

/// What an earlier step left unfinished.
/// An unanswered call may be a long poll, so it counts only if the page says so.
pub fn still_loading(page: &Page) -> Option<String> {
    let tab = page.tab().ok()?;
    if tab.loading.contains_key(&tab.target) {
        return Some("the page to load".to_owned());
    }
    let url = page.with_state(|state| state.network.lingering().map(str::to_owned))?;
    page.run::<bool>("showsLoading", ())
        .ok()?
        .then(|| format!("a request to {url}"))
}
