//! Tabs, their dialogs and their viewports.

use std::time::Duration;

use crew_evidence::Code;
use serde::de::IgnoredAny;

use super::{ActionResult, StepContext};
use crate::browser::Emulation;
use crate::cdp::commands::*;
use crate::page::{Page, PageResult};
use crate::request::{Dialog, DialogAnswer, Tab, Viewport};
use crate::screenshot::with_resize_hidden;

/// Opens a blank tab, which becomes the current one.
pub fn fresh_tab<'a>(page: &Page<'a>) -> PageResult<Page<'a>> {
    let browser_context_id = page.with_state(|state| {
        state.expects_tab = true;
        state.context.clone()
    });
    page.call_browser(&CreateTarget {
        url: "about:blank",
        browser_context_id,
    })?;
    page.wait_for_browser(|state| (!state.expects_tab).then_some(()))?;
    Ok(page.current())
}

pub fn close_tab(page: &Page, tab: &crate::browser::Tab) -> PageResult<()> {
    page.call_browser(&CloseTarget {
        target_id: tab.target.clone(),
    })?;
    page.wait_for_browser(|state| {
        state
            .tabs
            .iter()
            .all(|open| open.session != tab.session)
            .then_some(())
    })
}

/// Whether the tab can load another page. It stops waiting for a silent server first.
pub fn is_responsive(page: &Page) -> bool {
    let page = page.within(Duration::from_secs(1));
    let is_waiting = page.tab().is_ok_and(|tab| tab.pending_url.is_some());
    (!is_waiting || page.call(&StopLoading {}).is_ok())
        // A tab that was never released after we attached runs scripts, yet loads nothing.
        && page.call(&Resume {}).is_ok()
        && page.run::<IgnoredAny>("nextTask", ()).is_ok()
}

/// Makes the tab, and those that open later, this device.
pub fn set_viewport(page: &Page, viewport: Viewport) -> PageResult<()> {
    let tab = page.tab()?;
    let emulation = page.with_state(|state| {
        state.emulation.viewport = viewport;
        if let Some(tab) = state.tabs.numbered_mut(tab.number) {
            tab.viewport = viewport;
        }
        state.emulation.clone()
    });
    if tab.viewport == viewport {
        return Ok(());
    }
    page.call_all(
        emulation
            .screen(&page.session)
            .into_iter()
            .chain(emulation.user(&page.session)),
    )?;
    if tab.viewport.is_touch() {
        page.call_all([Emulation::touch(&page.session, false)])?;
        // Only a capture beyond the viewport makes Chromium read its settings again,
        // and so regain the mouse.
        let clip = Some(Clip {
            width: 1.0,
            height: 1.0,
            scale: 1.0,
            ..Default::default()
        });
        page.run::<IgnoredAny>("nextFrame", ())?;
        with_resize_hidden(page, || {
            page.call(&CaptureScreenshot {
                clip,
                capture_beyond_viewport: true,
                optimize_for_speed: true,
            })
        })?;
    }
    Ok(())
}

pub fn resize(step: &StepContext, viewport: Viewport) -> PageResult<ActionResult> {
    let page = step.page();
    let before_action = step.read_and_begin(&page)?;
    Ok(ActionResult::input(
        before_action,
        set_viewport(&page, viewport),
    ))
}

pub fn answer_dialog(step: &StepContext, request: &Dialog) -> PageResult<ActionResult> {
    let page = step.page();
    let Some(tab) = page.with_state(|state| state.tabs.with_dialog().cloned()) else {
        let hint = "A dialog that the page draws itself is answered with `click`.";
        return Err(Code::Refused.because("no dialog is open", hint).into());
    };
    // Cleared first, because the page may open the next one at once.
    page.with_state(|state| {
        if let Some(tab) = state.tabs.numbered_mut(tab.number) {
            tab.dialog = None;
        }
    });
    let default_text = tab.dialog.map(|dialog| dialog.default_prompt);
    let answer = HandleDialog {
        accept: request.answer == DialogAnswer::Accept,
        prompt_text: request.text.clone().or(default_text),
    };
    page.call_around_dialog(&tab.session, &answer)?;
    Ok(ActionResult {
        gave_input: true,
        ..ActionResult::new(Ok(()))
    })
}

/// Switches to a tab, or closes it.
pub fn switch(step: &StepContext, request: &Tab) -> PageResult<ActionResult> {
    let page = step.page();
    let tabs: Vec<_> = page.with_state(|state| state.tabs.iter().cloned().collect());
    let number = match request.number {
        Some(number) => number,
        None => page.tab()?.number,
    };
    let Some(tab) = tabs.iter().find(|tab| tab.number == number) else {
        let numbers: Vec<String> = tabs.iter().map(|tab| tab.number.to_string()).collect();
        let hint = format!("The open ones are {}.", numbers.join(", "));
        return Err(Code::TargetMissing
            .because(format!("there is no tab {number}"), hint)
            .into());
    };
    if !request.close {
        page.with_state(|state| state.tabs.switch_to(number));
    } else if tabs.len() > 1 {
        close_tab(&page, tab)?;
    } else {
        let hint = "Close the browser with `see-act close`.";
        return Err(Code::Refused.because("this is the only tab", hint).into());
    }
    let page = page.current();
    page.call(&BringToFront {})?;
    let viewport = page.with_state(|state| state.emulation.viewport);
    Ok(ActionResult::new(set_viewport(&page, viewport)))
}
