//! The page's CSS as its author wrote it. Only the protocol has that, with its lines and the sheets of other origins.

use serde::de::IgnoredAny;

use super::Inspector;
use crate::cdp::commands::*;
use crate::page::PageResult;
use see_act_layout::scene::ElementId;

impl Inspector<'_> {
    pub(super) fn follow_styles(&mut self, session: &str) -> PageResult<()> {
        if self.followed.insert(session.to_owned()) {
            self.page.call_in(session, &GetDocument { depth: 0 })?;
            self.page.call_in(session, &EnableCss {})?;
        }
        Ok(())
    }

    /// It also lifts any state that was forced on an element.
    pub(super) fn stop_following_styles(&mut self) {
        for session in std::mem::take(&mut self.followed) {
            let _ = self
                .page
                .call_in(&session, &DisableCss {})
                .and_then(|_| self.page.call_in(&session, &DisableDom {}));
        }
        self.page.with_state(|world| world.sheets.clear());
    }

    /// The protocol's id for an element, or with `nth` from 1 for one of its descendants.
    pub(super) fn node_id(
        &mut self,
        element_id: &ElementId,
        nth: usize,
    ) -> PageResult<Option<i64>> {
        let context = self.documents.context_of(element_id).clone();
        self.follow_styles(&context.session)?;
        let object = self.page.handle(
            &context,
            "surveyedPart",
            (element_id.number, nth),
            Evaluate::default(),
        )?;
        let request = |object_id| {
            self.page
                .call_in(&context.session, &RequestNode { object_id })
        };
        Ok(object
            .object_id
            .map(request)
            .transpose()?
            .map(|requested| requested.node_id))
    }

    /// Ends the transitions that a change of style has set going.
    pub(super) fn skip_transitions(&self, element_id: &ElementId) -> PageResult<()> {
        self.page
            .run_in::<IgnoredAny>(
                self.documents.context_of(element_id),
                "finishTransitions",
                (),
            )
            .map(drop)
    }
}
