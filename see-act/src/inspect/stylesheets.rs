//! The page's CSS as its author wrote it.
//! Only the protocol has that, with its lines and the sheets of other origins.

use see_act_layout::scene::ElementId;
use serde::de::IgnoredAny;

use super::Inspector;
use crate::cdp::commands::*;
use crate::page::PageResult;

impl Inspector<'_> {
    pub(super) fn enable_css(&mut self, session: &str) -> PageResult<()> {
        if self.css_sessions.insert(session.to_owned()) {
            self.page.call_in(session, &GetDocument { depth: 0 })?;
            self.page.call_in(session, &EnableCss {})?;
        }
        Ok(())
    }

    /// It also lifts any state that was forced on an element.
    pub(super) fn disable_css(&mut self) {
        for session in std::mem::take(&mut self.css_sessions) {
            let _ = self
                .page
                .call_in(&session, &DisableCss {})
                .and_then(|_| self.page.call_in(&session, &DisableDom {}));
        }
        self.page.with_state(|state| state.sheets.clear());
    }

    /// The protocol's id for an element, or with `nth` from 1 for one of its descendants.
    pub(super) fn node_id(&mut self, element: &ElementId, nth: usize) -> PageResult<Option<i64>> {
        let context = self.documents.context_of(element).clone();
        self.enable_css(&context.session)?;
        let object = self.page.handle(
            &context,
            "surveyedPart",
            (element.number, nth),
            Evaluate::default(),
        )?;
        let Some(object_id) = object.object_id else {
            return Ok(None);
        };
        let requested = self
            .page
            .call_in(&context.session, &RequestNode { object_id })?;
        Ok(Some(requested.node_id))
    }

    /// Ends the transitions that a change of style has set going.
    pub(super) fn skip_transitions(&self, element: &ElementId) -> PageResult<()> {
        self.page
            .run_in::<IgnoredAny>(self.documents.context_of(element), "finishTransitions", ())
            .map(drop)
    }
}
