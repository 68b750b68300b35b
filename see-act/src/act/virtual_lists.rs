//! The retry loop for finding a target, with a search through lists that draw only the rows in view.

use std::time::{Duration, Instant};

use crew_evidence::Code;
use serde::de::IgnoredAny;

use crate::cdp::JsContext;
use crate::page::{Page, PageError, PageResult};

/// As [`Page::retry`]. While the target is missing, it also scrolls once through each virtual
/// list, and puts the lists back if that finds nothing.
/// `attempt` is told whether there is no list left to search.
pub fn retry_through_lists<'a, T>(
    page: &Page<'a>,
    mut attempt: impl FnMut(&Page<'a>, bool) -> PageResult<T>,
) -> PageResult<T> {
    let mut is_a_new_target = true;
    page.retry(|page| {
        let first = attempt(page, false);
        if !may_be_further_on(&first) {
            return first;
        }
        for context in page.contexts() {
            if !has_lists(page, &context, is_a_new_target)? {
                continue;
            }
            while Instant::now() < page.deadline && page.run_in(&context, "turnListPage", ())? {
                let further = attempt(page, false);
                if !may_be_further_on(&further) {
                    return further;
                }
            }
            page.run_in::<IgnoredAny>(&context, "undoListSearch", ())?;
        }
        is_a_new_target = false;
        attempt(page, true)
    })
}

fn has_lists(page: &Page, context: &JsContext, is_a_new_target: bool) -> PageResult<bool> {
    match page
        .within(Duration::ZERO)
        .run_in(context, "beginListSearch", (is_a_new_target,))
    {
        Err(PageError::Protocol(_) | PageError::Unresponsive) => Ok(false),
        answer => answer,
    }
}

fn may_be_further_on<T>(outcome: &PageResult<T>) -> bool {
    matches!(outcome, Err(PageError::NotYet(failure)) if matches!(failure.code, Code::TargetMissing | Code::CutOff))
}
