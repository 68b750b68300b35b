//! `--widths`: resizes the window to each width that the sweep asks for, and puts it back.

use std::time::Instant;

use see_act_layout::analysis::Analysis;
use see_act_layout::rules::RULES;
use see_act_layout::sweep::{Sweep, breakpoints, first_widths};
use serde::de::IgnoredAny;
use tracing::{debug, debug_span};

use super::annotate::AnnotatedFindings;
use super::{CLEANUP_TIMEOUT, Inspector};
use crate::browser::Emulation;
use crate::cdp::commands::GetMediaQueries;
use crate::page::PageResult;
use crate::request::Widths;

const MOST_SAMPLES: usize = 400;
/// A window at least this wide shows which items belong in one row.
const WIDE: u32 = 1920;

impl Inspector<'_> {
    pub(super) fn sweep(
        &mut self,
        widths: Widths,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        let _span = debug_span!("sweep", %widths).entered();
        self.scroll_home();
        self.page.run_everywhere("noteScrollPlaces");
        let swept = self.sweep_and_annotate(widths, annotated);
        self.restore_window()?;
        swept
    }

    fn sweep_and_annotate(
        &mut self,
        widths: Widths,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        let mut sweep = self.sample_widths(widths)?;
        for (width, mut ranges) in sweep.groups_by_first_width() {
            self.page = self.page.with_at_least(CLEANUP_TIMEOUT / 5);
            let analysis = self.analyse_at_width(width, &mut sweep)?;
            let groups = analysis
                .groups
                .iter()
                .filter_map(|group| Some((group, ranges.remove(&group.key)?)))
                .collect();
            self.annotate(&analysis, groups, annotated)?;
        }
        Ok(())
    }

    fn sample_widths(&mut self, widths: Widths) -> PageResult<Sweep> {
        self.enable_css(&self.page.session.clone())?;
        let media = self.page.call(&GetMediaQueries {})?.medias;
        self.disable_css();
        let container_queries: Vec<String> = self.page.run("containerQueries", ())?;
        let mut sweep = Sweep::new(&container_queries);
        let wide = WIDE.max(widths.most);
        self.resize(wide)?;
        sweep.note_rows(&self.survey()?, wide);

        // A quarter of the time is kept for the crops and the causes.
        let time_left = self.page.deadline.saturating_duration_since(Instant::now());
        let stop = self.page.deadline - time_left / 4;
        let breakpoints = breakpoints(media.iter().map(|query| query.text.as_str()));
        let mut planned = first_widths(widths.least..=widths.most, &breakpoints).into_iter();
        while let Some(width) = planned.next().or_else(|| sweep.next_width()) {
            let samples = sweep.sample_count();
            if samples >= MOST_SAMPLES || Instant::now() > stop {
                let what = if planned.len() > 0 {
                    format!("widths of {width} and under")
                } else {
                    "the exact edges of some ranges of widths".to_owned()
                };
                self.unexamined.insert(format!(
                    "{what}: the sweep stopped after {samples} widths, at its limit or its --timeout"
                ));
                debug!(samples, "the sweep ran out of samples or time");
                return Ok(sweep);
            }
            let analysis = self.analyse_at_width(width, &mut sweep)?;
            sweep.add_sample(&analysis, width);
        }
        debug!(samples = sweep.sample_count(), "the sweep found every edge");
        Ok(sweep)
    }

    fn analyse_at_width(&mut self, width: u32, sweep: &mut Sweep) -> PageResult<Analysis> {
        let _span = debug_span!("width", width).entered();
        self.resize(width)?;
        let mut analysis = self.analyse(RULES)?;
        sweep.note_rows(&analysis.scene, width);
        sweep.drop_wraps_by_design(&mut analysis, width);
        Ok(analysis)
    }

    fn resize(&mut self, width: u32) -> PageResult<()> {
        self.scroll_home();
        self.screenshots.clear();
        let (_, height) = self.page.tab()?.viewport.size();
        self.page
            .call_all(Emulation::bare_window(&self.page.session, width, height))?;
        if !self.is_swept {
            self.is_swept = true;
            self.page.run_everywhere("redrawAllScrollbars");
        }
        self.page.run::<IgnoredAny>("restAtWidth", (width,))?;
        Ok(())
    }

    fn restore_window(&mut self) -> PageResult<()> {
        self.page = self.page.with_at_least(CLEANUP_TIMEOUT);
        self.scroll_home();
        self.is_swept = false;
        let mut emulation = self.page.with_state(|state| state.emulation.clone());
        let viewport = self.page.tab()?.viewport;
        emulation.viewport = viewport;
        self.page.call_all(emulation.screen(&self.page.session))?;
        self.page.run_everywhere("redrawAllScrollbars");
        // A phone's window grows to hold a wide page, so its width cannot be waited for.
        let width = if viewport.is_touch() {
            None
        } else {
            Some(viewport.size().0)
        };
        self.page.run::<IgnoredAny>("restAtWidth", (width,))?;
        self.page.run_everywhere("returnToScrollPlaces");
        Ok(())
    }
}
