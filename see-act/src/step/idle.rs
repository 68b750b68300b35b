//! `wait --idle`: sees to its end all that earlier steps have left running.
//!
//! A person is stuck behind some of what never ends, and that fails the step. The rest may be
//! a long poll or a long download, and is listed as unexamined.

use std::time::{Duration, Instant};

use crew_evidence::Code;

use super::settle;
use crate::act::{ActionResult, StepContext};
use crate::browser::Unanswered;
use crate::page::{Page, PageError, PageResult};
use crate::reply::RequestKind;

pub const DEFAULT_SECONDS: u64 = 30;
/// A debounce may set its timer again when it fires.
const ROUNDS_OF_TIMERS: u32 = 3;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What is still going on at one moment.
struct Work {
    requests: Vec<Unanswered>,
    downloads: Vec<String>,
    main_frame: String,
    /// The page offers nothing but a sign that it is loading.
    is_starting: bool,
    is_blank: bool,
    shows_loading: bool,
}

impl Work {
    fn of(page: &Page) -> PageResult<Self> {
        let tab = page.tab()?;
        let mut work = page.with_state(|state| Self {
            requests: state.network.unanswered(),
            downloads: state.running_downloads().map(str::to_owned).collect(),
            main_frame: tab.target,
            is_starting: false,
            is_blank: false,
            shows_loading: false,
        });
        work.drop_bodies_that_nobody_reads(page);
        // Under a route, a page may have been made to wait on purpose.
        let is_simulated = page.with_state(|state| !state.routes.is_empty());
        if tab.pending_url.is_some() || tab.is_unreachable || is_simulated {
            return Ok(work);
        }
        work.is_starting = page.run("isStarting", ())?;
        work.shows_loading = !work.requests.is_empty() && page.run("showsLoading", ())?;
        Ok(work)
    }

    fn drop_bodies_that_nobody_reads(&mut self, page: &Page) {
        let urls: Vec<&String> = self
            .requests
            .iter()
            .flat_map(|request| &request.unread_body)
            .collect();
        let mut being_read: Vec<String> = Vec::new();
        if !urls.is_empty() {
            let page = page.within(Duration::ZERO);
            for context in page.contexts() {
                being_read.extend(
                    page.run_in::<Vec<String>>(&context, "beingRead", (&urls,))
                        .unwrap_or_default(),
                );
            }
        }
        self.requests.retain(|request| {
            request
                .unread_body
                .as_ref()
                .is_none_or(|url| being_read.contains(url))
        });
    }

    fn leaves_a_person_stuck(&self, request: &Unanswered) -> bool {
        let holds_up_the_page = self.is_starting || self.is_blank;
        match request.kind {
            RequestKind::Document => request.frame == self.main_frame,
            RequestKind::Fetch => request.is_an_action || self.shows_loading || holds_up_the_page,
            RequestKind::Script | RequestKind::Stylesheet | RequestKind::WebSocket => {
                holds_up_the_page
            }
            RequestKind::Font | RequestKind::Image | RequestKind::Other => false,
        }
    }

    /// What would leave a person stuck gets all of `patience`, and the rest gets less.
    fn is_worth_waiting_for(&self, began: Instant, patience: Duration) -> bool {
        let has_time_left = |request: &Unanswered| {
            let share = if self.leaves_a_person_stuck(request) {
                1
            } else {
                2
            };
            request.sent_at.elapsed() < patience / share
        };
        self.requests.iter().any(has_time_left)
            || (self.is_starting && self.requests.is_empty())
            || (self.is_blank && began.elapsed() < patience / 3)
            || (!self.downloads.is_empty() && began.elapsed() < patience / 2)
    }
}

/// Whether a step that waited now would have anything to wait for or to report.
pub fn has_work(page: &Page) -> bool {
    let has_news = page.with_state(|state| {
        state.network.has_unreported()
            || state.console.has_unreported()
            || !state.downloads.is_empty()
            || state.tabs.with_dialog().is_some()
    });
    if has_news {
        return true;
    }
    match Work::of(page) {
        Ok(work) => {
            !work.requests.is_empty() || work.is_starting || has_timers(page, "outstanding")
        }
        Err(PageError::TabClosed | PageError::BrowserGone) => false,
        Err(_) => true,
    }
}

/// `which` is a question for `askPage` in settle.js.
pub fn has_timers(page: &Page, which: &str) -> bool {
    let page = page.within(Duration::ZERO);
    page.contexts()
        .iter()
        .any(|context| page.run_in(context, "askPage", (which,)).unwrap_or(false))
}

pub fn wait(step: &StepContext) -> PageResult<ActionResult> {
    let began = Instant::now();
    let page = step.page();
    let patience = page.deadline.saturating_duration_since(began);
    page.with_state(|state| state.network.is_giving_input = false);
    let mut rounds = 0;
    let work = loop {
        let page = step.page();
        if rounds < ROUNDS_OF_TIMERS && has_timers(&page, "outstanding") {
            rounds += 1;
            page.run_everywhere("awaitOutstandingTimers");
            settle::settle(&page)?;
            continue;
        }
        let work = page.retry(look)?;
        if !work.is_worth_waiting_for(began, patience) || Instant::now() >= page.deadline {
            break work;
        }
        page.sleep(POLL_INTERVAL)?;
    };
    Ok(conclude(&step.page(), &work, patience))
}

fn look(page: &Page) -> PageResult<Work> {
    let mut work = Work::of(page)?;
    let tab = page.tab()?;
    if tab.pending_url.is_none() && !tab.is_unreachable {
        let tree = page.read()?;
        work.is_blank = !tree.has_content() && !tree.has_a_drawing();
    }
    Ok(work)
}

fn conclude(page: &Page, work: &Work, patience: Duration) -> ActionResult {
    let mut stuck = Vec::new();
    let mut unexamined = Vec::new();
    for request in &work.requests {
        let endpoint = &request.endpoint;
        let is_overdue = request.sent_at.elapsed() >= patience / 2;
        let is_stuck = is_overdue && work.leaves_a_person_stuck(request);
        if is_stuck {
            stuck.push(format!("{endpoint} gets no answer"));
        } else {
            unexamined.push(format!(
                "{endpoint}, which has not been answered and may be a long poll"
            ));
        }
        page.with_state(|state| {
            state
                .network
                .give_up_on(&request.id, is_overdue && !is_stuck)
        });
    }
    for name in &work.downloads {
        unexamined.push(format!("the download of {name}, which has not finished"));
    }
    page.with_state(|state| state.downloads.retain(|download| !download.is_running()));
    if work.is_starting && stuck.is_empty() {
        stuck.push("the page shows only that it is loading".to_owned());
    }
    stuck.dedup();
    let outcome = if stuck.is_empty() {
        Ok(())
    } else {
        let hint = "If it is only slow, wait for its result with a longer --timeout.";
        Err(Code::Timeout.because(stuck.join("; "), hint).into())
    };
    ActionResult {
        unexamined,
        ..ActionResult::new(outcome)
    }
}
