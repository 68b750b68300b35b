//! Saved sign-ins, in Playwright's storage-state format, and the clipboard.

use crew_evidence::Code;
use crew_evidence::text::counted;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Acting, close_tab, fresh_tab};
use crate::browser::SCRATCH_PATH;
use crate::cdp::commands::*;
use crate::page::{Page, PageResult};

#[derive(Serialize, Deserialize)]
pub struct StorageState {
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Origin>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<NameValue>,
}

impl Acting<'_> {
    pub fn save_state(&mut self) -> PageResult<()> {
        let (browser_context_id, visited) = self
            .page
            .with_state(|state| (state.context.clone(), state.own_origins()));
        let is_users_browser = browser_context_id.is_none();
        let mut cookies = self
            .page
            .call_browser(&GetCookies { browser_context_id })?
            .cookies;
        if is_users_browser {
            cookies.retain(|cookie| visited.iter().any(|origin| is_sent_to(cookie, origin)));
        }
        cookies
            .iter_mut()
            .filter(|cookie| cookie.same_site.is_none())
            .for_each(|cookie| cookie.same_site = Some("Lax".to_owned()));
        let mut origins = Vec::new();
        visit(&self.page, visited, |page, origin| {
            origins.push(Origin {
                origin: origin.to_owned(),
                local_storage: page.run("savedItems", ())?,
            });
            Ok(())
        })?;
        origins.retain(|origin| !origin.local_storage.is_empty());
        self.note(format!(
            "saved {} and the local storage of {}",
            counted(cookies.len(), "cookie"),
            counted(origins.len(), "origin")
        ));
        self.answer.state = Some(StorageState { cookies, origins });
        Ok(())
    }

    pub fn restore_state(&mut self, mut state: StorageState, url: &str) -> PageResult<()> {
        // A served folder gets another port each time.
        let here = Url::parse(url)
            .ok()
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default();
        let is_missing =
            !state.origins.is_empty() && state.origins.iter().all(|saved| saved.origin != here);
        let is_local = |origin: &str| origin.starts_with("http://127.0.0.1:");
        match state
            .origins
            .iter_mut()
            .filter(|saved| is_local(&saved.origin))
            .collect::<Vec<_>>()
            .as_mut_slice()
        {
            [only] if is_missing && is_local(&here) => only.origin = here,
            _ if is_missing => {
                self.note(format!("the saved state has no local storage for {here}"))
            }
            _ => {}
        }
        // -1 means a session cookie in the file, and long expired to the browser.
        state
            .cookies
            .iter_mut()
            .for_each(|cookie| cookie.expires = cookie.expires.filter(|expires| *expires >= 0.0));
        let browser_context_id = self.page.with_state(|state| state.context.clone());
        self.page.call_browser(&SetCookies {
            cookies: state.cookies,
            browser_context_id,
        })?;
        visit(
            &self.page,
            state.origins.iter().map(|saved| saved.origin.clone()),
            |page, origin| {
                let items = state
                    .origins
                    .iter()
                    .filter(|saved| saved.origin == origin)
                    .flat_map(|saved| &saved.local_storage);
                page.run::<IgnoredAny>("restoreItems", (items.collect::<Vec<_>>(),))
                    .map(drop)
            },
        )
    }

    pub fn clear_state(&mut self) -> PageResult<()> {
        let (context, visited) = self
            .page
            .with_state(|state| (state.context.clone(), state.own_origins()));
        // In a browser that is not ours, only the sites that we opened are ours to clear.
        if context.is_some() {
            self.page.call_browser(&ClearCookies {
                browser_context_id: context,
            })?;
        }
        visited.into_iter().try_for_each(|origin| {
            self.page
                .call(&ClearDataForOrigin {
                    origin,
                    storage_types: "all",
                })
                .map(drop)
        })?;
        self.page.run_everywhere("clearSession");
        self.note("cookies and storage are cleared; `reload` to see the page without them");
        Ok(())
    }

    pub fn read_clipboard(&mut self) -> PageResult<()> {
        let text: Option<String> = self.page.run("clipboardText", ())?;
        let insecure = || {
            Code::Refused.because(
                "this page has no clipboard",
                "Browsers give one only to https and localhost pages.",
            )
        };
        self.answer.observed.result = Some(text.ok_or_else(insecure)?.into());
        Ok(())
    }
}

fn is_sent_to(cookie: &Cookie, origin: &str) -> bool {
    let Some(host) = Url::parse(origin)
        .ok()
        .and_then(|url| url.host_str().map(str::to_owned))
    else {
        return false;
    };
    // A domain that begins with a dot covers the hosts below it too.
    cookie.domain == host
        || (cookie.domain.starts_with('.') && format!(".{host}").ends_with(&cookie.domain))
}

/// Runs `work` on a blank page of each origin, in a tab that the user never sees and that asks no server anything.
fn visit(
    page: &Page,
    origins: impl IntoIterator<Item = String>,
    mut work: impl FnMut(&Page, &str) -> PageResult<()>,
) -> PageResult<()> {
    let mut origins = origins.into_iter().peekable();
    if origins.peek().is_none() {
        return Ok(());
    }
    page.with_state(|state| state.routes.serves_scratch = true);
    let visited = fresh_tab(page).and_then(|scratch| {
        scratch.main_context()?;
        let visited = origins.try_for_each(|origin| {
            let navigated = scratch.call(&Navigate {
                url: format!("{origin}{SCRATCH_PATH}"),
            })?;
            if navigated.error_text.is_some() {
                Ok(())
            } else {
                scratch.retry(|scratch| work(scratch, &origin))
            }
        });
        close_tab(page, &scratch.tab()?)?;
        page.with_state(|state| state.tabs.release_last_number());
        visited
    });
    page.with_state(|state| state.routes.serves_scratch = false);
    visited
}
