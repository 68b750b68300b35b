//! One browser and all that lasts from step to step. A daemon holds one, and so does `crew qa`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Failure, Result, Secrets};
use crew_process::daemon::Cancel;
use serve_artifact::{Server, Site};
use url::Url;

use crate::act::{ActionResult, StepContext, navigate, tabs};
use crate::browser::{Browser, BrowserChoice, BrowserState, Routes};
use crate::call::Call;
use crate::cdp::commands::*;
use crate::cdp::{Outgoing, Transport};
use crate::inputs::{Destination, Opening};
use crate::page::{Page, PageError, PageResult};
use crate::plan::{Plan, Work};
use crate::request::{Open, Request, Route};
use crate::step::{AutoInspect, PreviousStep, Step};
use crate::step_result::{Capture, StepResult};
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

    /// Keeps only the browser's process, and the secrets that pages may yet show.
    pub fn begin_afresh(&mut self) {
        self.routes = Routes::default();
        self.previous = PreviousStep::default();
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
            page.with_state(|state| *state = BrowserState::new(secrets, Routes::default()));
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
                let url = tracing::debug_span!("prepare_browser")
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
            browser.link.with(BrowserState::begin_step);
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

    /// Gets a browser and a tab that answer, replacing either if need be. Returns the URL to load.
    fn prepare_to_open(
        &mut self,
        open: &Open,
        opening: &Opening,
        cancel: &Cancel,
    ) -> Result<String> {
        if opening.policy.is_some() && self.routes.policy.is_none() {
            self.routes.policy.clone_from(&opening.policy);
            self.apply_routes();
        }
        let url = self.url_of(opening)?;
        let choice = self.choose_browser(open, opening)?;
        let running = self
            .browser
            .take()
            .filter(|browser| browser.choice == choice);
        let mut failure = None;
        for running in running.map(Some).into_iter().chain([None]) {
            let is_new = running.is_none();
            let browser = running.map_or_else(|| self.start(choice.clone(), opening), Ok)?;
            let page = Page::new(&browser.link, cancel, Instant::now() + TIME_TO_START);
            match self.set_up(&browser, &page, open) {
                Err(PageError::BrowserGone | PageError::Unresponsive) if is_new => {
                    failure = Some(browser.failure_to_start())
                }
                Err(error)
                    if !error.page_is_usable()
                        && !matches!(error, PageError::Dialog | PageError::Cancelled) =>
                {
                    failure = Some(error.into())
                }
                set_up => {
                    self.browser = Some(browser);
                    set_up?;
                    self.note_opening(&url, open);
                    return Ok(url);
                }
            }
        }
        Err(failure.unwrap_or_else(no_browser))
    }

    fn note_opening(&mut self, url: &str, open: &Open) {
        let (Ok(url), Some(browser)) = (Url::parse(url), &self.browser) else {
            return;
        };
        if url.origin().is_tuple() {
            browser.link.with(|state| {
                state
                    .opened_origins
                    .insert(url.origin().ascii_serialization())
            });
        }
        if !open.preferences.header.is_empty() {
            self.routes.headers.add(&url, &open.preferences.header);
            self.apply_routes();
        }
    }

    /// An `open` that does not say which browser keeps the one that is running.
    fn choose_browser(&self, open: &Open, opening: &Opening) -> Result<BrowserChoice> {
        let running = self
            .browser
            .as_ref()
            .filter(|browser| !browser.link.with(|state| state.is_closed));
        match (
            open.connect
                .as_deref()
                .and_then(|address| Url::parse(address).ok()),
            running,
        ) {
            (Some(address), _) => Ok(BrowserChoice::Connect(address)),
            (None, Some(browser)) if !open.headed && !browser.is_own() => {
                Ok(browser.choice.clone())
            }
            (
                None,
                Some(Browser {
                    choice: BrowserChoice::Launch { headed: true, .. },
                    ..
                }),
            ) => BrowserChoice::launch(&opening.env, true),
            _ => BrowserChoice::launch(&opening.env, open.headed),
        }
    }

    fn start(&mut self, choice: BrowserChoice, opening: &Opening) -> Result<Browser> {
        self.previous = PreviousStep::default();
        self.has_context = false;
        let state = BrowserState::new(self.secrets.clone(), self.routes.clone());
        Browser::start(choice, &opening.env, state, |transport| match &self.adapt {
            Some(adapt) => adapt(transport),
            None => transport,
        })
    }

    fn set_up(&mut self, browser: &Browser, page: &Page, open: &Open) -> PageResult<()> {
        if !self.has_context {
            new_context(browser, page)?;
            self.has_context = true;
        }
        if page.with_state(|state| state.tabs.with_dialog().is_some()) {
            return Err(PageError::Dialog);
        }
        let former = page.with_state(|state| state.emulation.clone());
        page.with_state(|state| state.emulation.update(open.viewport, &open.preferences));
        let page = match page.tab() {
            Ok(_) if tabs::is_responsive(page) => page.clone(),
            Ok(hung) => tabs::close_tab(page, &hung).and_then(|()| tabs::fresh_tab(page))?,
            Err(_) => tabs::fresh_tab(page)?,
        };
        let emulation = page.with_state(|state| state.emulation.clone());
        // Waiting for these also lets a new tab finish its blank page, whose events would be taken for the next one's.
        // Chromium takes an unknown zone without a word once another tab has set one.
        let apply = || {
            if let Some(zone) = &open.preferences.timezone {
                page.run::<String>("timezoneNamed", (zone,))?;
            }
            page.call_all(emulation.user(&page.session))
        };
        if let Err(error) = apply() {
            page.with_state(|state| state.emulation = former);
            return Err(match error {
                PageError::Protocol(why) => Code::Refused
                    .because(
                        format!("the browser refused a setting: {why}"),
                        "Check --locale and --timezone.",
                    )
                    .into(),
                other => other,
            });
        }
        tabs::set_viewport(&page, emulation.viewport)
    }

    fn url_of(&mut self, opening: &Opening) -> Result<String> {
        match &opening.destination {
            Destination::Url(url) => Ok(url.clone()),
            Destination::Folder(folder) => {
                Ok(self.serve(folder.clone(), || Site::app(folder, &opening.env))? + "/")
            }
            Destination::File(file) => {
                let folder = file.parent().unwrap_or(file);
                let mut url = Url::parse(&self.serve(folder.join("*"), || Site::files(folder))?)
                    .map_err(|_| no_browser())?;
                url.path_segments_mut()
                    .map_err(|()| no_browser())?
                    .extend(file.file_name().and_then(|name| name.to_str()));
                Ok(url.into())
            }
            Destination::Path(path) => {
                let current = self.browser.as_ref().and_then(|browser| {
                    browser
                        .link
                        .with(|state| state.tabs.current().map(|tab| tab.url.clone()))
                });
                let url = current.and_then(|current| Url::parse(&current).ok()?.join(path).ok());
                let hint = "Open a URL or a folder first.";
                url.map(String::from).ok_or_else(|| {
                    Code::NoBrowser
                        .because(format!("no page is open, so {path} is on no origin"), hint)
                })
            }
        }
    }

    /// Returns the origin.
    fn serve(&mut self, key: PathBuf, site: impl FnOnce() -> Result<Site>) -> Result<String> {
        const MOST_SERVERS: usize = 16;
        if let Some((_, server)) = self.served.iter().find(|(known, _)| *known == key) {
            return Ok(server.origin());
        }
        let server = site()?.serve()?;
        let origin = server.origin();
        self.served.truncate(MOST_SERVERS - 1);
        self.served.insert(0, (key, server));
        Ok(origin)
    }
}

/// In a browser of our own, tabs live in a context that keeps nothing on disk. In another's, they share its sign-ins.
fn new_context(browser: &Browser, page: &Page) -> PageResult<()> {
    let version = browser.link.send(None, &GetVersion {});
    let context = if browser.is_own() {
        Some(
            page.call_browser(&CreateBrowserContext {})?
                .browser_context_id,
        )
    } else {
        None
    };
    let user_agent = page.browser_reply(version)?.user_agent;
    page.with_state(|state| {
        state.context = context.clone();
        state.emulation.user_agent = user_agent;
    });
    // The setting holds for a whole profile, so a person's browser goes on saving where it always does.
    let behavior = if browser.is_own() {
        "allowAndName"
    } else {
        "default"
    };
    let downloads = browser.link.send(
        None,
        &SetDownloadBehavior {
            behavior,
            browser_context_id: context.clone(),
            download_path: browser.is_own().then(|| browser.downloads()),
            events_enabled: true,
        },
    );
    page.call_browser(&SetAutoAttach {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: true,
    })?;
    // In a browser that is not ours, permissions are its user's to give.
    if context.is_some() {
        let permissions = vec!["clipboardReadWrite", "clipboardSanitizedWrite"];
        browser.link.send_and_forget(&Outgoing::new(
            None,
            &GrantPermissions {
                permissions,
                browser_context_id: context,
            },
        ));
    }
    page.browser_reply(downloads).map(drop)
}

#[cfg(test)]
mod tests;
