//! Saving, restoring and clearing cookies and storage, and reading the clipboard.

use crew_evidence::Code;
use crew_evidence::text::counted;

use url::Url;

use super::tabs::{close_tab, fresh_tab};
use super::{ActionResult, Output, StepContext};
use crate::browser::SCRATCH_PATH;
use crate::cdp::commands::*;
use crate::page::{Page, PageResult};
use crate::storage_state::{OriginStorage, StorageState};

pub fn save(step: &StepContext) -> PageResult<ActionResult> {
    let state = gather(&step.page())?;
    let note = format!(
        "saved {} and the storage of {}",
        counted(state.cookies.len(), "cookie"),
        counted(state.origins.len(), "origin")
    );
    let mut result = ActionResult::new(Ok(())).with_note(note);
    result.notes.extend(
        state
            .left_out
            .iter()
            .map(|what| format!("left out: {what}")),
    );
    Ok(result.with_output(Output::Storage(state)))
}

pub fn cookies(page: &Page) -> PageResult<Vec<Cookie>> {
    let browser_context_id = page.with_state(|state| state.context.clone());
    Ok(page
        .call_browser(&GetCookies { browser_context_id })?
        .cookies)
}

/// The cookies, and the storage of each origin that was visited. Session storage is the current tab's.
pub fn gather(page: &Page) -> PageResult<StorageState> {
    let mut visited = page.with_state(|state| state.own_origins());
    let is_users_browser = page.with_state(|state| state.context.is_none());
    let mut state = StorageState {
        cookies: cookies(page)?,
        origins: Vec::new(),
        left_out: Vec::new(),
    };
    if is_users_browser {
        state
            .cookies
            .retain(|cookie| visited.iter().any(|origin| is_sent_to(cookie, origin)));
    }
    for cookie in &mut state.cookies {
        cookie.same_site.get_or_insert_with(|| "Lax".to_owned());
    }
    let mut add = |page: &Page, origin: &str| {
        let (storage, kinds): (OriginStorage, Vec<String>) = page.run("savedStorage", (origin,))?;
        for kind in kinds {
            state
                .left_out
                .push(format!("a {kind} in IndexedDB, which cannot be copied"));
        }
        if !storage.is_empty() {
            state.origins.push(storage);
        }
        Ok(())
    };
    let here = origin_of(&page.tab()?.url);
    if visited.contains(&here) && add(page, &here).is_ok() {
        visited.remove(&here);
    }
    if !visited.is_empty() {
        let scratch = fresh_tab(page)?;
        let outcome = visit(&scratch, visited, add);
        close_tab(page, &scratch.tab()?)?;
        page.with_state(|state| state.tabs.release_last_number());
        outcome?;
    }
    Ok(state)
}

fn origin_of(url: &str) -> String {
    Url::parse(url)
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default()
}

/// Gives the tab a saved state, before `url` is loaded. Returns notes for the reply.
pub(super) fn restore(page: &Page, mut saved: StorageState, url: &str) -> PageResult<Vec<String>> {
    let here = origin_of(url);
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
        for storage in saved
            .origins
            .iter()
            .filter(|storage| storage.origin == origin)
        {
            if let Some(why) = page.run::<Option<String>>("restoreStorage", (storage,))? {
                let error = format!("the saved storage of {origin} cannot be restored: {why}");
                return Err(Code::BadInput
                    .because(error, "Save the state again.")
                    .into());
            }
        }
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

/// Runs `work` on a blank page of each origin, which asks no server anything.
fn visit(
    page: &Page,
    origins: impl IntoIterator<Item = String>,
    mut work: impl FnMut(&Page, &str) -> PageResult<()>,
) -> PageResult<()> {
    let serve_scratch = |is_on: bool| {
        page.call_all(page.with_state(|state| {
            state.routes.serves_scratch = is_on;
            state.is_leaving = is_on;
            state.routes.commands(&page.session)
        }))
    };
    let visit_each = || {
        page.main_context()?;
        for origin in origins {
            let url = format!("{origin}{SCRATCH_PATH}");
            if page.call(&Navigate { url })?.error_text.is_some() {
                continue;
            }
            page.wait_for(|state| {
                let tab = state.tabs.current()?;
                (tab.url.ends_with(SCRATCH_PATH) && tab.loading.is_empty()).then_some(())
            })?;
            page.retry(|page| work(page, &origin))?;
        }
        Ok(())
    };
    serve_scratch(true)?;
    let visited = visit_each();
    serve_scratch(false)?;
    visited
}
