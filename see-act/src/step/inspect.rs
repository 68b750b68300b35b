//! Inspection as a step of its own, and as part of every step once a judge has asked for that.

use std::collections::HashSet;
use std::sync::Arc;

use crew_evidence::{Failure, Finding};
use tracing::debug_span;

use super::TIME_TO_LOOK;
use crate::Inspection;
use crate::act::StepContext;
use crate::inspect::{self, InspectOptions, Inspected, InspectionCache};
use crate::page::PageResult;
use crate::plan::{Look, Plan};
use crate::reply::State;
use crate::request::{Inspect, Viewport, Widths};
use crate::screenshot::Screenshot;

/// The settings for inspecting each state that a step reaches.
#[derive(Default)]
pub struct AutoInspect {
    pub widths: Option<Widths>,
    pub explains: bool,
    /// Each reply has the page's links among its signs.
    pub lists_links: bool,
    pub ignored: Vec<String>,
    /// The pages that have been swept. It outlasts a reset of the browser.
    swept: HashSet<String>,
}

/// What automatic inspection has learnt since the browser was last reset.
#[derive(Default)]
pub struct AutoInspectCache {
    cache: InspectionCache,
    /// The document and the viewport that the cache's measurements are of.
    measured: (String, Viewport),
}

impl AutoInspectCache {
    pub fn into_causes_only(self) -> Self {
        Self {
            cache: self.cache.into_causes_only(),
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub struct LayoutReport {
    pub findings: Option<Vec<Finding>>,
    pub unexamined: Vec<String>,
    pub inspection: Option<Arc<Inspection>>,
    /// Crops of the findings.
    pub sheet: Option<Screenshot>,
}

impl LayoutReport {
    fn of(step: &StepContext, inspected: Inspected) -> PageResult<Self> {
        let viewport = step.page().tab()?.viewport;
        Ok(Self {
            findings: Some(inspected.fresh),
            unexamined: inspected.inspection.unexamined().to_vec(),
            inspection: Some(Arc::new(inspected.inspection)),
            sheet: inspected
                .sheet
                .map(|png| Screenshot::from_png(viewport, &png)),
        })
    }
}

/// The `inspect` verb.
pub fn on_request(step: &StepContext, request: &Inspect) -> PageResult<LayoutReport> {
    let _span = debug_span!("inspect").entered();
    let options = InspectOptions {
        ignored: &[],
        here: request.widths.is_none(),
        widths: request.widths,
        explains: request.explain,
        is_thorough: true,
        pictures_notes: true,
    };
    let inspected = step.page().retry(|page| {
        inspect::inspect(page, step.secrets, options, &mut InspectionCache::default())
    })?;
    LayoutReport::of(step, inspected)
}

/// Whether automatic inspection applies to a step that ended in this state.
pub fn is_due(plan: &Plan, state: State) -> bool {
    let shows_the_page = match plan.look {
        Look::Changes | Look::NewPage => !plan.expectations.no_settle,
        Look::Shot(_) => true,
        Look::Nothing | Look::Outline(_) | Look::Exhibit | Look::Layout(_) => false,
    };
    shows_the_page && state != State::Blank
}

impl AutoInspect {
    /// It never fails the step, whose own action is done.
    pub fn run(&mut self, step: &StepContext, cache: &mut AutoInspectCache) -> LayoutReport {
        let _span = debug_span!("inspect").entered();
        self.inspect(step, cache).unwrap_or_else(|error| {
            let why = Failure::from(error).error;
            LayoutReport {
                unexamined: vec![format!("the layout of one state, because {why}")],
                ..LayoutReport::default()
            }
        })
    }

    fn inspect(
        &mut self,
        step: &StepContext,
        known: &mut AutoInspectCache,
    ) -> PageResult<LayoutReport> {
        let page = step.page();
        let tab = page.tab()?;
        let subject = (tab.loader, tab.viewport);
        if known.measured != subject {
            known.measured = subject;
            known.cache.forget_measurements();
        }
        let is_first_visit = self.widths.is_some() && self.swept.insert(crate::page_of(&tab.url));
        let widths = if is_first_visit { self.widths } else { None };
        let time_limit = Inspect {
            widths,
            ..Inspect::default()
        }
        .time_limit();
        let page = page.within(time_limit.max(TIME_TO_LOOK));
        let options = InspectOptions {
            ignored: &self.ignored,
            here: true,
            widths,
            explains: self.explains,
            is_thorough: false,
            pictures_notes: false,
        };
        let inspected = inspect::inspect(&page, step.secrets, options, &mut known.cache)?;
        let mut report = LayoutReport::of(step, inspected)?;
        report.findings.take_if(|findings| findings.is_empty());
        Ok(report)
    }
}
