//! What a sweep over window widths has seen so far, and which width it should look at next.

mod plan;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crew_evidence::Severity;

use self::plan::Sample;
pub use self::plan::{breakpoints, first_widths};
use crate::analysis::Analysis;
use crate::grouping::GroupKey;
use crate::rules::stray_wrap;
use crate::scene::{ElementId, Scene};

/// A row of items this tall is a row of panels, and not of words or chips.
const LEAST_PANEL_HEIGHT: f64 = 48.0;

/// The inclusive ranges of widths at which each group was found.
pub type RangesByGroup = HashMap<GroupKey, Vec<[u32; 2]>>;

#[derive(Default)]
pub struct Sweep {
    samples: BTreeMap<u32, Sample<GroupKey>>,
    /// For the last item of each row, the widest window that has it in that row.
    widest_in_row: HashMap<ElementId, u32>,
    /// Both sides of each container query.
    container_widths: BTreeSet<u32>,
}

impl Sweep {
    pub fn new(container_queries: &[String]) -> Self {
        Self {
            container_widths: breakpoints(container_queries.iter().map(String::as_str)),
            ..Self::default()
        }
    }

    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// A width between two samples that differ, while there is one.
    pub fn next_width(&self) -> Option<u32> {
        plan::next_width(&self.samples)
    }

    /// Remembers the rows that fit on one line at this width.
    pub fn note_rows(&mut self, scene: &Scene, width: u32) {
        for (items, in_the_first_line) in stray_wrap::rows(scene) {
            if items.len() == in_the_first_line {
                let last = scene.element_id(items[items.len() - 1]);
                let widest = self.widest_in_row.entry(last).or_default();
                *widest = width.max(*widest);
            }
        }
    }

    /// An item has strayed from its row only if some wider window has it in that row.
    pub fn drop_wraps_by_design(&self, analysis: &mut Analysis, width: u32) {
        let Analysis { scene, groups } = analysis;
        for group in groups.iter_mut() {
            if group.rule.name == stray_wrap::RULE.name {
                group.hits.retain(|hit| {
                    let widest = self.widest_in_row.get(&scene.element_id(hit.node));
                    widest.is_some_and(|widest| *widest > width)
                });
            }
        }
        groups.retain(|group| !group.hits.is_empty());
    }

    pub fn add_sample(&mut self, analysis: &Analysis, width: u32) {
        let keys = |severity| {
            analysis
                .groups
                .iter()
                .filter(|group| group.severity() == severity)
                .map(|group| group.key.clone())
                .collect()
        };
        let sample = Sample {
            defects: keys(Severity::Defect),
            notes: keys(Severity::Note),
            arrangement: self.arrangement_hash(&analysis.scene),
        };
        self.samples.insert(width, sample);
    }

    /// All that was found, filed under the narrowest width that shows it.
    pub fn groups_by_first_width(&self) -> BTreeMap<u32, RangesByGroup> {
        let keys: HashSet<&GroupKey> = self
            .samples
            .values()
            .flat_map(|sample| sample.defects.iter().chain(&sample.notes))
            .collect();
        let mut by_first_width: BTreeMap<u32, RangesByGroup> = BTreeMap::new();
        for key in keys {
            let ranges = plan::ranges(&self.samples, key);
            let first_width = ranges[0][0];
            by_first_width
                .entry(first_width)
                .or_default()
                .insert(key.clone(), ranges);
        }
        by_first_width
    }

    fn arrangement_hash(&self, scene: &Scene) -> u64 {
        let mut hasher = DefaultHasher::new();
        let elements = scene.all().filter(|node| !scene.node(*node).is_text());
        elements.count().hash(&mut hasher);
        // Only rows of panels count, as they share out their width. Words and chips just wrap.
        for (items, columns) in stray_wrap::rows(scene) {
            let parent = scene.node(items[0]).parent;
            if parent.is_some_and(|parent| scene.style(parent).is_flex_or_grid)
                && scene.rect(items[0]).height() >= LEAST_PANEL_HEIGHT
            {
                columns.hash(&mut hasher);
            }
        }
        for node in scene.all() {
            if let Some(width) = scene.node(node).queried_width {
                let breakpoints_passed = self.container_widths.range(..=width as u32).count();
                breakpoints_passed.hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
