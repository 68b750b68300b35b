//! Inspection as a step of its own, and as part of every step for a judge that watches.

use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::*;

use super::{PreviousStep, TIME_TO_LOOK, settle};
use crate::act::Acting;
use crate::call::Screenshot;
use crate::inspect::{self, InspectOptions, Inspected, InspectionCache};
use crate::page::{PageError, PageResult};
use crate::reply::State;
use crate::request::{Inspect, Request, Widths};

/// A judge's standing order to inspect each state that a step reaches.
#[derive(Default)]
pub struct AutoInspect {
    pub widths: Option<Widths>,
    pub explains: bool,
    pub ignored: Vec<String>,
    /// The pages that have been swept, in any browser state.
    swept: HashSet<String>,
}

/// What a watch has learnt in one browser state.
#[derive(Default)]
pub struct AutoInspectCache {
    cache: InspectionCache,
    /// The document and the viewport that `recall` has measured.
    subject: (String, crate::Viewport),
}

impl Acting<'_> {
    pub(super) fn inspect(
        &mut self,
        request: &Inspect,
        memory: &mut PreviousStep,
    ) -> PageResult<()> {
        let busy = settle::settle(&self.page)?;
        let tree = self.page.retry(|page| page.read())?;
        let options = InspectOptions {
            ignored: &[],
            here: request.widths.is_none(),
            widths: request.widths,
            explains: request.explain,
            pictures_notes: true,
        };
        let inspected = self.page.retry(|page| {
            inspect::inspect(page, self.secrets, options, &mut InspectionCache::default())
        })?;
        let seen = match self.take_in(inspected)? {
            Some(sheet) => Some((sheet, tree)),
            None => self.frame_and_tree()?,
        };
        let frame = memory.frame;
        self.report(seen, busy, memory)?;
        memory.frame = frame;
        Ok(())
    }

    /// It never fails the step, whose own action is done.
    pub(super) fn inspect_for(&mut self, watch: &mut AutoInspect, watched: &mut AutoInspectCache) {
        let is_meant_to_be_seen = self
            .request
            .expectations()
            .is_none_or(|then| !then.no_settle)
            && !matches!(self.request, Request::Inspect(_) | Request::Compose(_));
        let has_a_frame =
            !self.answer.frames.is_empty() && self.answer.observed.state != Some(State::Blank);
        if !is_meant_to_be_seen || !has_a_frame || self.answer.failure.is_some() {
            return;
        }
        let mut inspect = || {
            let tab = self.page.current().tab()?;
            if std::mem::replace(&mut watched.subject, (tab.loader.clone(), tab.viewport))
                != watched.subject
            {
                watched.cache.forget_measurements();
            }
            let widths = watch
                .widths
                .filter(|_| watch.swept.insert(crate::page_of(&tab.url)));
            let page = self.page.current().within(
                Inspect {
                    widths,
                    ..Inspect::default()
                }
                .time_limit()
                .max(TIME_TO_LOOK),
            );
            let options = InspectOptions {
                ignored: &watch.ignored,
                here: true,
                widths,
                explains: watch.explains,
                pictures_notes: false,
            };
            let inspected = inspect::inspect(&page, self.secrets, options, &mut watched.cache)?;
            let sheet = self.take_in(inspected)?;
            self.answer.sheet = sheet;
            Ok::<(), PageError>(())
        };
        if let Err(error) = inspect() {
            let why = crew_evidence::Failure::from(error).error;
            self.answer
                .observed
                .unexamined
                .push(format!("the layout of one state, because {why}"));
        }
    }

    /// Returns the sheet of crops, if there is one.
    fn take_in(
        &mut self,
        Inspected {
            inspection,
            fresh,
            sheet,
        }: Inspected,
    ) -> PageResult<Option<Screenshot>> {
        let (viewport, observed) = (
            self.page.current().tab()?.viewport,
            &mut self.answer.observed,
        );
        let is_asked = matches!(self.request, Request::Inspect(_));
        observed.findings = Some(fresh).filter(|fresh| is_asked || !fresh.is_empty());
        observed.unexamined = inspection.unexamined().to_vec();
        observed.inspection = Some(Arc::new(inspection));
        Ok(sheet.map(|sheet| Screenshot {
            viewport,
            png: BASE64_STANDARD.encode(sheet),
        }))
    }
}
