//! Saving, restoring and clearing cookies and storage, and reading the clipboard.

use crew_evidence::Code;
use crew_evidence::text::counted;
use serde::de::IgnoredAny;
use url::Url;

use super::tabs::{close_tab, fresh_tab};
use super::{ActionResult, Output, StepContext};
use crate::browser::SCRATCH_PATH;
use crate::cdp::commands::*;
use crate::page::{Page, PageResult};
use crate::storage_state::{OriginStorage, StorageState};

pub fn save(step: &StepContext) -> PageResult<ActionResult> {
    let page = step.page();
    let browser_context_id = page.with_state(|state| state.context.clone());
    let visited = page.with_state(|state| state.own_origins());
    let is_users_browser = browser_context_id.is_none();
    let mut cookies = page
        .call_browser(&GetCookies { browser_context_id })?
        .cookies;
    if is_users_browser {
        cookies.retain(|cookie| visited.iter().any(|origin| is_sent_to(cookie, origin)));
    }
    for cookie in &mut cookies {
        cookie.same_site.get_or_insert_with(|| "Lax".to_owned());
    }
    let mut origins = Vec::new();
    visit(&page, visited, |page, origin| {
        origins.push(OriginStorage {
            origin: origin.to_owned(),
            local_storage: page.run("savedItems", ())?,
        });
        Ok(())
    })?;
    origins.retain(|origin| !origin.local_storage.is_empty());
    let note = format!(
        "saved {} and the local storage of {}",
        counted(cookies.len(), "cookie"),
        counted(origins.len(), "origin")
    );
    Ok(ActionResult::new(Ok(()))
        .with_note(note)
        .with_output(Output::Storage(StorageState { cookies, origins })))
}

/// Gives the browser a saved state, before `url` is loaded. Returns notes for the reply.
pub(super) fn restore(page: &Page, mut saved: StorageState, url: &str) -> PageResult<Vec<String>> {
    let here = Url::parse(url)
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let mut notes = Vec::new();
    if !saved.origins.is_empty() && saved.origins.iter().all(|storage| storage.origin != here) {
        // A served folder gets another port each time.
        let is_local = |origin: &str| origin.starts_with("http://127.0.0.1:");
        let mut local: Vec<_> = saved
            .origins
            .iter_mut()
            .filter(|storage| is_local(&storage.origin))
            .collect();
        match local.as_mut_slice() {
            [only] if is_local(&here) => only.origin = here,
            _ => notes.push(format!("the saved state has no local storage for {here}")),
        }
    }
    // -1 means a session cookie in the file, and long expired to the browser.
    for cookie in &mut saved.cookies {
        cookie.expires = cookie.expires.filter(|expires| *expires >= 0.0);
    }
    let browser_context_id = page.with_state(|state| state.context.clone());
    page.call_browser(&SetCookies {
        cookies: saved.cookies,
        browser_context_id,
    })?;
    let origins = saved.origins.iter().map(|storage| storage.origin.clone());
    visit(page, origins, |page, origin| {
        let items: Vec<_> = saved
            .origins
            .iter()
            .filter(|storage| storage.origin == origin)
            .flat_map(|storage| &storage.local_storage)
            .collect();
        page.run::<IgnoredAny>("restoreItems", (items,))?;
        Ok(())
    })?;
    Ok(notes)
}

pub fn clear(step: &StepContext) -> PageResult<ActionResult> {
    let page = step.page();
    let browser_context_id = page.with_state(|state| state.context.clone());
    // In a browser that is not ours, only the sites that we opened are ours to clear.
    if browser_context_id.is_some() {
        page.call_browser(&ClearCookies { browser_context_id })?;
    }
    for origin in page.with_state(|state| state.own_origins()) {
        page.call(&ClearDataForOrigin {
            origin,
            storage_types: "all",
        })?;
    }
    page.run_everywhere("clearSession");
    let note = "cookies and storage are cleared; `reload` to see the page without them";
    Ok(ActionResult::new(Ok(())).with_note(note))
}

pub fn read_clipboard(step: &StepContext) -> PageResult<ActionResult> {
    let Some(text) = step.page().run::<Option<String>>("clipboardText", ())? else {
        let hint = "Browsers give one only to https and localhost pages.";
        return Err(Code::Refused
            .because("this page has no clipboard", hint)
            .into());
    };
    Ok(ActionResult::new(Ok(())).with_output(Output::Value(text.into())))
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

/// Runs `work` on a blank page of each origin, in a tab that the user never sees and
/// that asks no server anything.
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
        let mut visit_each = || {
            for origin in &mut origins {
                let url = format!("{origin}{SCRATCH_PATH}");
                if scratch.call(&Navigate { url })?.error_text.is_none() {
                    scratch.retry(|scratch| work(scratch, &origin))?;
                }
            }
            Ok(())
        };
        let visited = visit_each();
        close_tab(page, &scratch.tab()?)?;
        page.with_state(|state| state.tabs.release_last_number());
        visited
    });
    page.with_state(|state| state.routes.serves_scratch = false);
    visited
}
