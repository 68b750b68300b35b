//! After an action: settling, and waiting for the expectations.

use crew_evidence::{Code, Failure};
use tracing::debug_span;

use super::{Observer, PageView};
use crate::act::{Output, PageSnapshot};
use crate::page::{PageError, PageResult};
use crate::signs::IdleClick;
use crate::step::expect::Expected;
use crate::step::{idle, settle};

impl Observer<'_> {
    pub(super) fn changes_or_pending(&self) -> PageResult<PageView> {
        match self.changes() {
            // The tab may start loading another page at any moment.
            // The action took place all the same.
            Err(PageError::NotYet(_) | PageError::Unresponsive)
                if self.step.page().tab()?.pending_url.is_some()
                    && self.step.expectations.is_empty() =>
            {
                self.pending()
            }
            observed => observed,
        }
    }

    fn changes(&self) -> PageResult<PageView> {
        let mut expected = Expected::new(self.step.expectations);
        let mut awaited = self.settle(&mut expected)?;
        if self.may_act_later()? {
            self.step.page().run_everywhere("awaitOutstandingTimers");
            awaited = self.settle(&mut expected)?;
        }
        let mut view = self.view(self.capture.frame)?;
        let all_hold = match &view {
            Some(view) => expected.all_hold(&self.step.page(), &view.tree)?,
            None => self.step.expectations.is_empty(),
        };
        let mut missed = None;
        if !all_hold {
            let waited = debug_span!("expect").in_scope(|| {
                self.step.page().retry(|page| {
                    let checked = expected.check(page, &page.read()?);
                    if checked.is_err() {
                        self.watch_for_notices(&mut expected);
                    }
                    checked
                })
            });
            match waited {
                Ok(()) => awaited = self.settle(&mut expected)?,
                Err(error) if error.page_is_usable() => {
                    missed = Some(Failure::from(error));
                    awaited = settle::unfinished(&self.step.page());
                }
                Err(error) => return Err(error),
            }
            view = self.view(self.capture.frame)?;
        }
        let passed = view.as_ref().map(|view| expected.passed(&view.tree));
        let mut page_view = self.report(view, awaited, self.action.gave_input)?;
        for (words, frame) in passed.unwrap_or_default() {
            page_view
                .notes
                .push(format!("\"{words}\" came and went during the step"));
            page_view.changes.push(format!("~ for a moment: {words}"));
            page_view.signs.idle_click = None;
            page_view.frames.extend(frame);
        }
        if let Some(missed) = &mut missed
            && let Some(target) = self.action.targets.first()
            && page_view.follows_input
            && page_view.changes.is_empty()
        {
            missed.error = format!("{}: {} changed nothing", missed.error, target.element);
        }
        let is_idle = matches!(
            page_view.signs.idle_click,
            Some(IdleClick::Dead | IdleClick::Redrew | IdleClick::ClosedItsMenu)
        );
        if self.step.expectations.expect_effect && is_idle {
            let error = "expected the click to do something, and the page is as it was";
            missed
                .get_or_insert(Code::ExpectationMissed.because(error, "The frame shows the page."));
        }
        page_view.failure = missed;
        Ok(page_view)
    }

    fn settle(&self, expected: &mut Expected) -> PageResult<Option<String>> {
        let page = self.step.page();
        if self.step.expectations.no_settle {
            Ok(settle::unfinished(&page))
        } else {
            settle::settle_watching(&page, &mut || self.watch_for_notices(expected))
        }
    }

    fn watch_for_notices(&self, expected: &mut Expected) {
        let before_action = self.action.before_action.as_ref();
        let already_held = before_action.map_or(&[][..], |before| &before.already_held);
        // A page that cannot be read now is tried again, and its trouble is met there.
        let _ = expected.watch_for_notices(self.step, already_held, self.capture.frame);
    }

    /// Whether a judged click has shown nothing so far, and has set a timer.
    fn may_act_later(&self) -> PageResult<bool> {
        let page = self.step.page();
        let Some(before_action) = &self.action.before_action else {
            return Ok(false);
        };
        if !self.is_judged
            || !matches!(self.action.output, Output::Clicked(_))
            || self.step.expectations.no_settle
            || !idle::has_timers(&page, "later")
        {
            return Ok(false);
        }
        let Some(view) = self.view(false)? else {
            return Ok(false);
        };
        let snapshot = PageSnapshot::of(&page, &view.tree, self.step.secrets)?;
        Ok(snapshot.changes_since(&before_action.snapshot).is_empty())
    }
}
