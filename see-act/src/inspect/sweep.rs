//! `--widths`: the page at every width of a range, found by sampling and bisection.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use crew_evidence::Severity;
use serde::de::IgnoredAny;

use super::annotate::AnnotatedFindings;
use super::{Analysis, CLEANUP_TIMEOUT, Inspector};
use crate::browser::Emulation;
use crate::cdp::commands::GetMediaQueries;
use crate::page::PageResult;
use crate::request::Widths;
use see_act_layout::grouping::GroupKey;
use see_act_layout::rules::{RULES, stray_wrap};
use see_act_layout::scene::{ElementId, Scene};
use see_act_layout::sweep_plan::{self as plan, Sample};

const MOST_SAMPLES: usize = 400;
/// Whether an item has strayed from its row is told by a window this wide, if by none in the range.
const WIDE: u32 = 1920;

#[derive(Default)]
struct Sweep {
    samples: BTreeMap<u32, Sample<GroupKey>>,
    /// For the last item of each row, the widest window that has it in that row.
    widest_in_row: HashMap<ElementId, u32>,
    /// Both sides of each container query.
    container_widths: BTreeSet<u32>,
}

impl Inspector<'_> {
    pub(super) fn sweep(
        &mut self,
        widths: Widths,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        self.scroll_home();
        self.page.run_everywhere("noteScrollPlaces");
        let swept = self.sweep_and_annotate(widths, annotated);
        self.page = self.page.with_at_least(CLEANUP_TIMEOUT);
        self.scroll_home();
        self.is_swept = false;
        let (emulation, viewport) = (
            self.page.with_state(|world| world.emulation.clone()),
            self.page.tab()?.viewport,
        );
        self.page.call_all(
            Emulation {
                viewport,
                ..emulation
            }
            .screen(&self.page.session),
        )?;
        self.page.run_everywhere("redrawAllScrollbars");
        self.page.run::<IgnoredAny>(
            "restAtWidth",
            (Some(viewport.size().0).filter(|_| !viewport.is_touch()),),
        )?;
        self.page.run_everywhere("returnToScrollPlaces");
        swept
    }

    fn sweep_and_annotate(
        &mut self,
        widths: Widths,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        let session = self.page.session.clone();
        self.follow_styles(&session)?;
        let media = self.page.call(&GetMediaQueries {})?.medias;
        self.stop_following_styles();
        let containers: Vec<String> = self.page.run("containerQueries", ())?;
        let mut sweep = Sweep {
            container_widths: plan::breakpoints(containers.iter().map(String::as_str)),
            ..Sweep::default()
        };
        let wide = WIDE.max(widths.most);
        self.resize(wide)?;
        sweep.note_rows(&self.survey()?, wide);

        // A quarter of the time is kept for the crops and the causes.
        let stop =
            self.page.deadline - self.page.deadline.saturating_duration_since(Instant::now()) / 4;
        let mut first = plan::first_widths(
            widths.least..=widths.most,
            &plan::breakpoints(media.iter().map(|query| query.text.as_str())),
        )
        .into_iter();
        while let Some(width) = first.next().or_else(|| plan::next_width(&sweep.samples)) {
            if sweep.samples.len() >= MOST_SAMPLES || Instant::now() > stop {
                let what = if first.len() > 0 {
                    format!("widths of {width} and under")
                } else {
                    "the exact edges of some ranges of widths".to_owned()
                };
                self.unexamined.insert(format!(
                    "{what}: the sweep stopped after {} widths, at its limit or its --timeout",
                    sweep.samples.len()
                ));
                break;
            }
            let analysis = self.analyse_at_width(width, &mut sweep)?;
            sweep.samples.insert(width, sweep.sample_of(&analysis));
        }

        let mut by_first_width: BTreeMap<u32, HashMap<GroupKey, Vec<[u32; 2]>>> = BTreeMap::new();
        let keys: HashSet<&GroupKey> = sweep
            .samples
            .values()
            .flat_map(|sample| sample.defects.iter().chain(&sample.notes))
            .collect();
        for (key, ranges) in keys
            .into_iter()
            .map(|key| (key.clone(), plan::ranges(&sweep.samples, key)))
        {
            by_first_width
                .entry(ranges[0][0])
                .or_default()
                .insert(key, ranges);
        }
        for (width, mut due) in by_first_width {
            self.page = self.page.with_at_least(CLEANUP_TIMEOUT / 5);
            let analysis = self.analyse_at_width(width, &mut sweep)?;
            let groups = analysis
                .groups
                .iter()
                .filter_map(|group| Some((group, due.remove(&group.key)?)))
                .collect();
            self.annotate(&analysis, groups, annotated)?;
        }
        Ok(())
    }

    fn resize(&mut self, width: u32) -> PageResult<()> {
        self.scroll_home();
        self.views.clear();
        self.page.call_all(Emulation::bare_window(
            &self.page.session,
            width,
            self.page.tab()?.viewport.size().1,
        ))?;
        if !std::mem::replace(&mut self.is_swept, true) {
            self.page.run_everywhere("redrawAllScrollbars");
        }
        self.page
            .run::<IgnoredAny>("restAtWidth", (width,))
            .map(drop)
    }

    fn analyse_at_width(&mut self, width: u32, sweep: &mut Sweep) -> PageResult<Analysis> {
        self.resize(width)?;
        let Analysis { scene, mut groups } = self.analyse(&RULES)?;
        sweep.note_rows(&scene, width);
        for group in groups
            .iter_mut()
            .filter(|group| group.rule.name == stray_wrap::RULE.name)
        {
            group.hits.retain(|hit| {
                sweep
                    .widest_in_row
                    .get(&scene.element_id(hit.node))
                    .is_some_and(|widest| *widest > width)
            });
        }
        groups.retain(|group| !group.hits.is_empty());
        Ok(Analysis { scene, groups })
    }
}

impl Sweep {
    fn note_rows(&mut self, scene: &Scene, width: u32) {
        for (items, _) in stray_wrap::rows(scene)
            .filter(|(items, in_the_first_line)| items.len() == *in_the_first_line)
        {
            let widest = self
                .widest_in_row
                .entry(scene.element_id(items[items.len() - 1]))
                .or_default();
            *widest = width.max(*widest);
        }
    }

    fn sample_of(&self, Analysis { scene, groups }: &Analysis) -> Sample<GroupKey> {
        let keys = |severity| {
            groups
                .iter()
                .filter(|group| group.severity() == severity)
                .map(|group| group.key.clone())
                .collect()
        };
        let mut arrangement = DefaultHasher::new();
        scene
            .all()
            .filter(|node| !scene.node(*node).is_text())
            .count()
            .hash(&mut arrangement);
        // Only rows of panels, which share out their width. Words and chips just wrap.
        let shares_out = |items: &[usize]| {
            scene
                .node(items[0])
                .parent
                .is_some_and(|parent| scene.style(parent).is_flex_or_grid)
                && scene.rect(items[0]).height() >= 48.0
        };
        stray_wrap::rows(scene)
            .filter(|(items, _)| shares_out(items))
            .for_each(|(_, columns)| columns.hash(&mut arrangement));
        for width in scene
            .all()
            .filter_map(|node| scene.node(node).queried_width)
        {
            self.container_widths
                .range(..=width as u32)
                .count()
                .hash(&mut arrangement);
        }
        Sample {
            defects: keys(Severity::Defect),
            notes: keys(Severity::Note),
            arrangement: arrangement.finish(),
        }
    }
}
