//! One browser and all that lasts from step to step. A daemon holds one, and so does `crew qa`.

mod between_steps;
mod open;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Failure, Result, Secrets};
use crew_process::daemon::Cancel;
use serve_artifact::Server;
use tracing::debug_span;

use crate::act::{ActionResult, StepContext, navigate, storage};
use crate::browser::{Browser, BrowserState, Routes};
use crate::call::Call;
use crate::cdp::commands::{DisposeBrowserContext, SetDownloadBehavior};
use crate::cdp::{Outgoing, Transport};
use crate::page::{Page, PageResult};
use crate::plan::{Plan, Work};
use crate::request::{Request, Route};
use crate::request_filter::RequestFilter;
use crate::step::{AutoInspect, PreviousStep, Step, idle};
use crate::step_result::{Capture, StepResult};
use crate::storage_state::{CookieChange, StorageState};
use crate::{Inspection, inspect};

/// However short the step's own limit, a busy machine gets this long to start a browser.
const TIME_TO_START: Duration = Duration::from_secs(30);

pub fn no_browser() -> Failure {
    Code::NoBrowser.because("no browser is open", "Start one with `see-act open URL`.")
}

#[derive(Default)]
pub struct Session {
    browser: Option<Browser>,
    /// Whether the browser is set up to take tabs of ours.
    has_context: bool,
    routes: Routes,
    secrets: Secrets,
    pub auto_inspect: Option<AutoInspect>,
    pub types_quickly: bool,
    previous: PreviousStep,
    /// A folder keeps its port, and so its origin and storage, for as long as the session lasts.
    served: Vec<(PathBuf, Server)>,
    /// Lets a test come between us and the browser.
    adapt: Option<Box<dyn Fn(Transport) -> Transport + Send>>,
}

impl Session {
    pub fn is_idle(&self) -> bool {
        self.browser.is_none() && self.routes.is_empty()
    }

    /// Keeps only the browser's process, the filter of requests, the secrets that pages may yet show, and which
    /// requests are long polls.
    pub fn begin_afresh(&mut self) {
        self.routes = self.routes.only_the_filter();
        self.previous.reset();
        self.has_context = false;
        let Some(browser) = &self.browser else { return };
        let cancel = Cancel::default();
        let secrets = self.secrets.clone();
        let page = Page::new(&browser.link, &cancel, Instant::now() + TIME_TO_START);
        let disposed = page.with_state(|state| state.context.clone()).map(|id| {
            page.call_browser(&DisposeBrowserContext {
                browser_context_id: id,
            })
        });
        if matches!(disposed, Some(Ok(_))) {
            page.with_state(|state| {
                let former =
                    std::mem::replace(state, BrowserState::new(secrets, self.routes.clone()));
                state.network.long_polls = former.network.long_polls;
            });
        } else {
            self.browser = None;
        }
    }

    /// Takes one step. It writes nothing but what the browser keeps in its own folder.
    pub fn perform(&mut self, call: &Call, capture: Capture, cancel: &Cancel) -> StepResult {
        self.secrets.absorb(&call.secrets);
        let secrets = self.secrets.clone();
        let leaves_downloads = call.request.connects()
            || self
                .browser
                .as_ref()
                .is_some_and(|browser| !browser.is_own());
        let result = self
            .do_work(call, capture, cancel)
            .unwrap_or_else(StepResult::from);
        StepResult {
            secrets,
            leaves_downloads,
            ..result
        }
    }

    fn do_work(&mut self, call: &Call, capture: Capture, cancel: &Cancel) -> Result<StepResult> {
        let plan = call.request.plan();
        match &plan.work {
            Work::Close => {
                *self = Self::default();
                Ok(StepResult::default())
            }
            Work::Route(route) => Ok(self.route(&call.request, route)),
            Work::Load(open) => {
                let opening = call.inputs.opening.as_ref().ok_or_else(no_browser)?;
                let url = debug_span!("prepare_browser")
                    .in_scope(|| self.prepare_to_open(open, opening, cancel))?;
                self.step(call, &plan, capture, cancel, |step| {
                    navigate::load(step, &url)
                })
            }
            Work::Act(act) | Work::AnswerDialog(act) => {
                self.step(call, &plan, capture, cancel, act)
            }
        }
    }

    fn step(
        &mut self,
        call: &Call,
        plan: &Plan,
        capture: Capture,
        cancel: &Cancel,
        act: impl FnOnce(&StepContext) -> PageResult<ActionResult>,
    ) -> Result<StepResult> {
        let browser = self.browser.as_ref().ok_or_else(no_browser)?;
        let page = Page::new(&browser.link, cancel, Instant::now() + plan.time_limit);
        let step = Step {
            context: StepContext::new(page, &self.secrets, &call.inputs, &plan.expectations),
            request: &call.request,
            plan,
            capture,
            downloads: &browser.downloads(),
        };
        if !matches!(plan.work, Work::AnswerDialog(_)) {
            if browser
                .link
                .with(|state| state.tabs.with_dialog().is_some())
            {
                return Ok(step.refuse_for_dialog());
            }
            browser.link.with(|state| {
                state.begin_step();
                state.types_quickly = self.types_quickly;
            });
        }
        let result = step.run(act, &mut self.previous, self.auto_inspect.as_mut());
        if browser.link.with(|state| state.is_closed) {
            self.browser = None;
        }
        Ok(result)
    }

    /// How the page stands a moment from now.
    pub fn glance(&self, pause: Duration) -> Option<Inspection> {
        let cancel = Cancel::default();
        let page = Page::new(
            &self.browser.as_ref()?.link,
            &cancel,
            Instant::now() + TIME_TO_START,
        );
        inspect::glance(&page, &self.secrets, pause).ok()
    }

    /// The cookies and storage as they stand.
    pub fn storage_state(&self, cancel: &Cancel) -> Result<StorageState> {
        let browser = self.browser.as_ref().ok_or_else(no_browser)?;
        Ok(storage::gather(&Page::new(
            &browser.link,
            cancel,
            Instant::now() + TIME_TO_START,
        ))?)
    }

    pub fn server_cookies_since(&self, state: &StorageState) -> CookieChange {
        let Some(browser) = self.browser.as_ref().filter(|_| self.has_context) else {
            return CookieChange::Kept;
        };
        storage::cookies(&Page::new(
            &browser.link,
            &Cancel::default(),
            Instant::now(),
        ))
        .map_or(CookieChange::Kept, |cookies| {
            state.server_cookies_in(&cookies)
        })
    }

    /// Whether the page has begun something that no step has seen to its end.
    pub fn has_unfinished_work(&self) -> bool {
        let Some(browser) = &self.browser else {
            return false;
        };
        let cancel = Cancel::default();
        idle::has_work(&Page::new(&browser.link, &cancel, Instant::now()))
    }

    /// Until [`Self::begin_afresh`], a link to a file saves nothing.
    pub fn refuse_downloads(&self) {
        let Some(browser) = self.browser.as_ref().filter(|browser| browser.is_own()) else {
            return;
        };
        let command = SetDownloadBehavior {
            behavior: "deny",
            browser_context_id: browser.link.with(|state| state.context.clone()),
            download_path: None,
            events_enabled: true,
        };
        // A browser that is gone fails the next step.
        let _ = Page::new(&browser.link, &Cancel::default(), Instant::now()).call_browser(&command);
    }

    pub fn filter_requests(&mut self, filter: RequestFilter) {
        self.routes.filter = Some(filter);
        self.apply_routes();
    }

    fn apply_routes(&self) {
        if let Some(browser) = &self.browser {
            let commands: Vec<Outgoing> = browser.link.with(|state| {
                state.routes = self.routes.clone();
                state
                    .sessions
                    .keys()
                    .flat_map(|session| state.routes.commands(session))
                    .collect()
            });
            // Some sessions are workers, which refuse these and need not take them.
            let _ = Page::new(&browser.link, &Cancel::default(), Instant::now()).call_all(commands);
        }
    }

    fn route(&mut self, request: &Request, route: &Route) -> StepResult {
        self.routes.apply(route);
        self.apply_routes();
        let mut result = StepResult {
            masked: Some(request.clone()),
            replay: Some(request.clone()),
            ..StepResult::default()
        };
        for route in self.routes.describe() {
            result.reply.notes.push(format!("faking {route}"));
        }
        if self.routes.is_empty() {
            result.reply.notes.push("nothing is faked".to_owned());
        }
        result
    }
}

#[cfg(test)]
mod tests;
