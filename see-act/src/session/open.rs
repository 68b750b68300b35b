//! Getting ready for `open`:
//! a browser, a tab, its settings, and a server if the address is a folder.

use std::path::PathBuf;
use std::time::Instant;

use crew_evidence::{Code, Result};
use crew_process::daemon::Cancel;
use serve_artifact::Site;
use url::Url;

use super::{Session, TIME_TO_START, no_browser};
use crate::act::tabs;
use crate::browser::{Browser, BrowserChoice, BrowserState};
use crate::cdp::Outgoing;
use crate::cdp::commands::*;
use crate::inputs::{Destination, Opening};
use crate::page::{Page, PageError, PageResult};
use crate::request::Open;

impl Session {
    /// Gets a browser and a tab that answer, replacing either if need be. Returns the URL to load.
    pub(super) fn prepare_to_open(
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
        let is_reused = match running {
            Some(browser) => self.adopt(browser, open, cancel, false)?.is_ok(),
            None => false,
        };
        if !is_reused {
            let browser = self.start(choice, opening)?;
            self.adopt(browser, open, cancel, true)??;
        }
        self.note_opening(&url, open);
        Ok(url)
    }

    /// Sets a browser up and keeps it.
    /// The inner error means that the browser is of no use, and has been dropped.
    fn adopt(
        &mut self,
        browser: Browser,
        open: &Open,
        cancel: &Cancel,
        is_new: bool,
    ) -> Result<Result<()>> {
        let page = Page::new(&browser.link, cancel, Instant::now() + TIME_TO_START);
        match self.set_up(&browser, &page, open) {
            Err(PageError::BrowserGone | PageError::Unresponsive) if is_new => {
                Ok(Err(browser.failure_to_start()))
            }
            Err(error)
                if !error.page_is_usable()
                    && !matches!(error, PageError::Dialog | PageError::Cancelled) =>
            {
                Ok(Err(error.into()))
            }
            set_up => {
                self.browser = Some(browser);
                set_up?;
                Ok(Ok(()))
            }
        }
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
        if !open.options.preferences.header.is_empty() {
            self.routes
                .headers
                .add(&url, &open.options.preferences.header);
            self.apply_routes();
        }
    }

    /// An `open` that does not say which browser keeps the one that is running.
    fn choose_browser(&self, open: &Open, opening: &Opening) -> Result<BrowserChoice> {
        let running = self
            .browser
            .as_ref()
            .filter(|browser| !browser.link.with(|state| state.is_closed));
        if let Some(address) = &open.connect
            && let Ok(address) = Url::parse(address)
        {
            return Ok(BrowserChoice::Connect(address));
        }
        match running.map(|browser| &browser.choice) {
            Some(connected @ BrowserChoice::Connect(_)) if !open.options.headed => {
                Ok(connected.clone())
            }
            Some(BrowserChoice::Launch { headed: true, .. }) => {
                BrowserChoice::launch(&opening.env, true)
            }
            _ => BrowserChoice::launch(&opening.env, open.options.headed),
        }
    }

    fn start(&mut self, choice: BrowserChoice, opening: &Opening) -> Result<Browser> {
        self.previous.reset();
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
        page.with_state(|state| {
            state
                .emulation
                .update(open.viewport, &open.options.preferences)
        });
        let page = match page.tab() {
            Ok(_) if tabs::is_responsive(page) => page.clone(),
            Ok(hung) => tabs::close_tab(page, &hung).and_then(|()| tabs::fresh_tab(page))?,
            Err(_) => tabs::fresh_tab(page)?,
        };
        let emulation = page.with_state(|state| state.emulation.clone());
        // Waiting for these also lets a new tab finish its blank page, whose events would be
        // taken for the next one's.
        // Chromium takes an unknown zone without a word once another tab has set one.
        let apply = || {
            if let Some(zone) = &open.options.preferences.timezone {
                page.run::<String>("timezoneNamed", (zone,))?;
            }
            if open.options.preferences.time.is_some() {
                page.call_all(emulation.clock_of_documents(&page.session))?;
            }
            page.call_all(emulation.user(&page.session))
        };
        if let Err(error) = apply() {
            page.with_state(|state| state.emulation = former);
            return Err(match error {
                PageError::Protocol(why) => Code::BadInput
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

/// In a browser of our own, tabs live in a context that keeps nothing on disk.
/// In another's, they share its sign-ins.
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
    crate::browser::refuse_an_old_one(&user_agent)?;
    page.with_state(|state| {
        state.context = context.clone();
        state.emulation.user_agent = user_agent;
    });
    // The setting holds for a whole profile, so a person's browser goes on
    // saving where it always does.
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
