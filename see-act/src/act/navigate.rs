//! Loading pages.

use std::time::Duration;

use crew_evidence::{Code, Failure};

use super::{ActionResult, Output, StepContext, storage};
use crate::browser::{SCRATCH_PATH, Tab};
use crate::cdp::commands::*;
use crate::page::{Page, PageError, PageResult};

/// How long the browser may take to tell of what it has already begun.
const ANNOUNCEMENT: Duration = Duration::from_secs(2);

/// Loads a URL, after restoring the saved state that came with the request.
pub fn load(step: &StepContext, url: &str) -> PageResult<ActionResult> {
    let page = step.page();
    let saved = step
        .inputs
        .opening
        .as_ref()
        .and_then(|opening| opening.state.as_ref());
    let Some(saved) = saved else {
        return navigate(&page, url);
    };
    let notes = storage::restore(&page, saved.clone(), url)?;
    let result = navigate(&page, url).unwrap_or_else(|error| ActionResult::new(Err(error)));
    if result.outcome.is_ok() && !saved.origins.is_empty() {
        // Back must not lead to the blank pages on which the storage was restored.
        page.wait_for(|state| state.tabs.current()?.pending_url.is_none().then_some(()))?;
        match page.call(&ResetNavigationHistory {}) {
            Ok(_) | Err(PageError::Protocol(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(ActionResult { notes, ..result })
}

fn navigate(page: &Page, url: &str) -> PageResult<ActionResult> {
    let Tab {
        target: frame,
        loader: former_document,
        ..
    } = page.tab()?;
    let former_status = page.with_state(|state| {
        state.is_leaving = true;
        state.network.statuses.remove(&frame)
    });
    let navigated = page.call(&Navigate {
        url: url.to_owned(),
    });
    let status = page.with_state(|state| {
        state.is_leaving = false;
        state.network.statuses.get(&frame).copied()
    });
    let error = match navigated {
        Ok(Navigated {
            is_download: true, ..
        }) => {
            // The download is announced a moment after this answer.
            page.within(ANNOUNCEMENT)
                .wait_for(|state| state.downloads.first().map(drop))?;
            None
        }
        Ok(navigated) => {
            let has_failed =
                navigated.error_text.is_some() || status.is_some_and(|status| status >= 400);
            if has_failed && navigated.error_text.as_deref() != Some("net::ERR_ABORTED") {
                await_error_page(page, &former_document)?;
            }
            navigated.error_text
        }
        Err(PageError::Unresponsive) => {
            page.call(&StopLoading {})?;
            let hint = "Check the server, or allow more time with --timeout.";
            return Err(unreachable(url, "it sent no page in time", hint).into());
        }
        Err(error) => return Err(error),
    };
    let result =
        ActionResult::new(check_response(url, status, error.as_deref()).map_err(PageError::from));
    // A jump within the page asks the server nothing.
    let is_a_jump = error.is_none() && url.contains('#');
    Ok(match status.or(former_status.filter(|_| is_a_jump)) {
        Some(status) => result.with_output(Output::HttpStatus(status)),
        None => result,
    })
}

/// The browser answers before an error page has taken the old page's place.
/// Until it has, the tab has the old URL, and the next navigation would race with it.
fn await_error_page(page: &Page, former_document: &str) -> PageResult<()> {
    page.within(ANNOUNCEMENT).wait_for(|state| {
        let tab = state.tabs.current()?;
        (tab.loader != former_document).then_some(())
    })?;
    Ok(())
}

fn check_response(url: &str, status: Option<u16>, error: Option<&str>) -> Result<(), Failure> {
    if let Some(status @ 400..) = status {
        let hint = "Check the address, and the server's log.";
        return Err(Code::HttpStatus.because(format!("{url} answered {status}"), hint));
    }
    let Some(error) = error else {
        return Ok(());
    };
    if error.contains("CERT") {
        return Err(unreachable(
            url,
            error,
            "If you trust its certificate, add --ignore-https-errors.",
        ));
    }
    if status.is_none_or(|status| status >= 300) {
        return Err(unreachable(
            url,
            error,
            "Start the server, and check the address.",
        ));
    }
    Ok(())
}

fn unreachable(url: &str, why: &str, hint: &str) -> Failure {
    Code::Unreachable.because(format!("nothing answers at {url}: {why}"), hint)
}

/// Goes back or forward by so many entries.
pub fn through_history(step: &StepContext, by: isize) -> PageResult<ActionResult> {
    let page = step.page();
    let before_action = step.read_and_begin(&page)?;
    Ok(ActionResult::input(before_action, go_to_entry(&page, by)))
}

fn go_to_entry(page: &Page, by: isize) -> PageResult<()> {
    let history = page.call(&GetNavigationHistory {})?;
    let entry = history
        .current_index
        .checked_add_signed(by)
        .and_then(|index| history.entries.get(index))
        .filter(|entry| entry.url != "about:blank" && !entry.url.ends_with(SCRATCH_PATH));
    let Some(entry) = entry else {
        let which = if by < 0 { "earlier" } else { "later" };
        let error = format!("this tab has no {which} page");
        return Err(Code::Refused.because(error, "Use `see-act open`.").into());
    };
    page.with_state(|state| state.announce_navigation());
    page.call(&NavigateToHistoryEntry { entry_id: entry.id })?;
    Ok(())
}

pub fn reload(step: &StepContext) -> PageResult<ActionResult> {
    let page = step.page();
    let mut before_action = step.read_and_begin(&page)?;
    // That the same words come back is the very point of a reload.
    before_action.already_held.clear();
    page.with_state(|state| state.announce_navigation());
    Ok(ActionResult::input(
        before_action,
        page.call(&Reload {}).map(drop),
    ))
}
