//! Pages, tabs, dialogs and devices.

use std::time::Duration;

use crew_evidence::Code;
use serde::de::IgnoredAny;

use super::Acting;
use crate::browser::Emulation;
use crate::cdp::commands::*;
use crate::page::{Page, PageError, PageResult};
use crate::request::{Dialog, DialogAnswer, Tab, Viewport};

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
        state
            .tabs
            .numbered_mut(tab.number)
            .into_iter()
            .for_each(|tab| tab.viewport = viewport);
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
        // Only a capture beyond the viewport makes Chromium read its settings again, and so regain the mouse.
        let clip = Some(Clip {
            width: 1.0,
            height: 1.0,
            scale: 1.0,
            ..Default::default()
        });
        page.run::<IgnoredAny>("nextFrame", ())?;
        crate::step::with_resize_hidden(page, || {
            page.call(&CaptureScreenshot {
                clip,
                capture_beyond_viewport: true,
                optimize_for_speed: true,
            })
        })?;
    }
    Ok(())
}

impl Acting<'_> {
    pub fn navigate(&mut self, url: &str) -> PageResult<()> {
        let (page, frame) = (&self.page, self.page.tab()?.target);
        let kept = page.with_state(|state| {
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
        let unreachable = |why: &str, hint| {
            Err(Code::Unreachable
                .because(format!("nothing answers at {url}: {why}"), hint)
                .into())
        };
        let error = match navigated {
            Err(PageError::Unresponsive) => {
                page.call(&StopLoading {})?;
                return unreachable(
                    "it sent no page in time",
                    "Check the server, or allow more time with --timeout.",
                );
            }
            Ok(Navigated {
                is_download: true, ..
            }) => None,
            navigated => navigated?.error_text,
        };
        // A jump within the page asks the server nothing.
        self.answer.observed.status =
            status.or(kept.filter(|_| error.is_none() && url.contains('#')));
        match (status, error) {
            (Some(status @ 400..), _) => Err(Code::HttpStatus
                .because(
                    format!("{url} answered {status}"),
                    "Check the address, and the server's log.",
                )
                .into()),
            (_, Some(error)) if error.contains("CERT") => unreachable(
                &error,
                "If you trust its certificate, add --ignore-https-errors.",
            ),
            (status, Some(error)) if status.is_none_or(|status| status >= 300) => {
                unreachable(&error, "Start the server, and check the address.")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn travel(&mut self, by: isize) -> PageResult<()> {
        self.look_before()?;
        let history = self.page.call(&GetNavigationHistory {})?;
        let entry = history
            .current_index
            .checked_add_signed(by)
            .and_then(|index| history.entries.get(index));
        let none = || {
            Code::Refused.because(
                format!(
                    "this tab has no {} page",
                    if by < 0 { "earlier" } else { "later" }
                ),
                "Use `see-act open`.",
            )
        };
        let entry = entry
            .filter(|entry| entry.url != "about:blank")
            .ok_or_else(none)?;
        self.page.with_state(|state| state.announce_navigation());
        self.page
            .call(&NavigateToHistoryEntry { entry_id: entry.id })
            .map(drop)
    }

    pub(super) fn reload(&mut self) -> PageResult<()> {
        self.look_before()?;
        // That the same words come back is the very point of a reload.
        self.answer.observed.already_held.clear();
        self.page.with_state(|state| state.announce_navigation());
        self.page.call(&Reload {}).map(drop)
    }

    pub(super) fn answer_dialog(&mut self, request: &Dialog) -> PageResult<()> {
        let asking = self
            .page
            .with_state(|state| state.tabs.with_dialog().cloned());
        let tab = asking.ok_or_else(|| {
            Code::Refused.because(
                "no dialog is open",
                "A dialog that the page draws itself is answered with `click`.",
            )
        })?;
        let prompt_text = request
            .text
            .clone()
            .or(tab.dialog.map(|dialog| dialog.default_prompt));
        // Cleared first, because the page may open the next one at once.
        self.page.with_state(|state| {
            state
                .tabs
                .numbered_mut(tab.number)
                .into_iter()
                .for_each(|tab| tab.dialog = None)
        });
        self.answer.observed.acted = true;
        self.page
            .call_around_dialog(
                &tab.session,
                &HandleDialog {
                    accept: request.answer == DialogAnswer::Accept,
                    prompt_text,
                },
            )
            .map(drop)
    }

    pub(super) fn switch_tab(&mut self, request: &Tab) -> PageResult<()> {
        let tabs: Vec<_> = self
            .page
            .with_state(|state| state.tabs.iter().cloned().collect());
        let number = request
            .number
            .map_or_else(|| self.page.tab().map(|tab| tab.number), Ok)?;
        let numbers = tabs
            .iter()
            .map(|tab| tab.number.to_string())
            .collect::<Vec<_>>()
            .join(", ");
        let missing = || {
            Code::TargetMissing.because(
                format!("there is no tab {number}"),
                format!("The open ones are {numbers}."),
            )
        };
        let tab = tabs
            .iter()
            .find(|tab| tab.number == number)
            .ok_or_else(missing)?;
        match (request.close, tabs.len()) {
            (true, 1) => {
                return Err(Code::Refused
                    .because(
                        "this is the only tab",
                        "Close the browser with `see-act close`.",
                    )
                    .into());
            }
            (true, _) => close_tab(&self.page, tab)?,
            (false, _) => self.page.with_state(|state| state.tabs.switch_to(number)),
        }
        self.page = self.page.current();
        self.page.call(&BringToFront {})?;
        set_viewport(
            &self.page,
            self.page.with_state(|state| state.emulation.viewport),
        )
    }

    pub(super) fn eval(&mut self, script: &str) -> PageResult<()> {
        self.look_before()?;
        self.answer.observed.acted = false;
        self.note("a script is no person's action, and this step is not evidence");
        // REPL mode allows `await` and a second `let`, but leaves a final promise unawaited.
        let mut evaluated = self.page.call(&Evaluate {
            expression: script.to_owned(),
            repl_mode: true,
            user_gesture: true,
            ..Default::default()
        })?;
        if let (None, Some(object_id)) = (
            &evaluated.exception_details,
            evaluated.result.object_id.clone(),
        ) {
            let is_data = evaluated.result.r#type == "object"
                && matches!(
                    evaluated.result.subtype.as_str(),
                    "" | "array" | "promise" | "proxy"
                );
            let copy = CallFunctionOn {
                function_declaration: "function () { return this }",
                object_id,
                await_promise: true,
                return_by_value: true,
            };
            match is_data.then(|| self.page.call(&copy)) {
                None | Some(Err(PageError::Protocol(_))) => {}
                Some(copied) => evaluated = copied?,
            }
        }
        if let Some(thrown) = evaluated.exception_details {
            return Err(Code::ScriptFailed
                .because(
                    format!("the script threw {}", thrown.message()),
                    "Mend the script.",
                )
                .into());
        }
        let result = evaluated.result;
        self.answer.observed.result = Some(
            result
                .value
                .or(result.description.map(Into::into))
                .unwrap_or_default(),
        );
        Ok(())
    }
}
