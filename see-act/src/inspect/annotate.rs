//! Turns groups of hits into findings that a developer can act on, with a
//! selector, a crop and a cause.

use crew_evidence::{Finding, Severity};
use edit_image::Picture;
use see_act_layout::analysis::Analysis;
use see_act_layout::grouping::Group;
use see_act_layout::inspection::GroupedFinding;
use see_act_layout::scene::{ElementId, Scene};
use tracing::debug_span;

use super::Inspector;
use crate::page::PageResult;

const MOST_CROPS: usize = 12;
/// From one survey.
const MOST_FINDINGS: usize = 500;

#[derive(Default)]
pub struct AnnotatedFindings {
    entries: Vec<Annotated>,
}

struct Annotated {
    found: GroupedFinding,
    /// No earlier inspection has reported it.
    is_fresh: bool,
    crop: Option<Picture>,
}

impl AnnotatedFindings {
    /// All that was found, the fresh findings among that, and their numbered crops.
    /// Defects come first.
    pub fn finish(mut self) -> (Vec<GroupedFinding>, Vec<Finding>, Vec<(Picture, String)>) {
        self.entries
            .sort_by_key(|entry| entry.found.finding.severity);
        let mut all = Vec::new();
        let mut fresh = Vec::new();
        let mut crops = Vec::new();
        for entry in self.entries {
            if entry.is_fresh {
                fresh.push(entry.found.finding.clone());
            }
            if let Some(crop) = entry.crop {
                crops.push((crop, caption(fresh.len(), &entry.found.finding)));
            }
            all.push(entry.found);
        }
        crops.truncate(MOST_CROPS);
        (all, fresh, crops)
    }

    fn count(&self, wanted: impl Fn(&Annotated) -> bool) -> usize {
        self.entries.iter().filter(|entry| wanted(entry)).count()
    }
}

fn caption(number: usize, finding: &Finding) -> String {
    let width = match finding.widths.first() {
        Some([first, _]) => format!(" at {first} px wide"),
        None => String::new(),
    };
    format!(
        "{number}. {} ({}{width}): {}",
        finding.rule, finding.severity, finding.message
    )
}

impl Inspector<'_> {
    /// Each group comes with the widths where it holds, if they were swept.
    pub(super) fn annotate(
        &mut self,
        analysis: &Analysis,
        mut groups: Vec<(&Group, Vec<[u32; 2]>)>,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        let _span = debug_span!("annotate", findings = groups.len()).entered();
        groups.sort_by_key(|(group, _)| group.severity());
        if groups.len() > MOST_FINDINGS {
            self.unexamined.insert(format!(
                "{} findings past the first {MOST_FINDINGS}",
                groups.len() - MOST_FINDINGS
            ));
            groups.truncate(MOST_FINDINGS);
        }
        let mut to_explain = Vec::new();
        for (group, widths) in groups {
            let entry = self.with_selector_and_crop(&analysis.scene, group, widths, annotated)?;
            if self.options.explains
                && group.severity() == Severity::Defect
                && entry.found.finding.cause.is_none()
            {
                to_explain.push((group, annotated.entries.len()));
            }
            annotated.entries.push(entry);
        }
        // Causes come after all the crops, as each change of style discards the screenshots.
        let (groups, indexes): (Vec<&Group>, Vec<usize>) = to_explain.into_iter().unzip();
        if !groups.is_empty() {
            for (index, cause) in indexes.into_iter().zip(self.causes_of(analysis, &groups)?) {
                let found = &mut annotated.entries[index].found;
                self.cache.causes.insert(found.key.clone(), cause.clone());
                found.finding.cause = Some(cause);
            }
        }
        for entry in annotated.entries.iter().filter(|entry| entry.is_fresh) {
            self.cache
                .reported
                .insert(entry.found.key.clone(), entry.found.finding.clone());
        }
        Ok(())
    }

    fn with_selector_and_crop(
        &mut self,
        scene: &Scene,
        group: &Group,
        widths: Vec<[u32; 2]>,
        earlier: &AnnotatedFindings,
    ) -> PageResult<Annotated> {
        let mut found = GroupedFinding::of(scene, group);
        let selector = self.selector_of(&scene.element_id(group.lead().node))?;
        found.finding.selector = Some(self.secrets.mask(&selector).into_owned());
        found.finding.widths = widths;
        self.secrets.mask_in_place(&mut found.finding.message);

        let reported = self.cache.reported.get(&found.key);
        let is_fresh = reported
            .is_none_or(|reported| reported.widths.is_empty() && !found.finding.widths.is_empty());
        found.finding.cause = self.cache.causes.get(&found.key).cloned();

        let is_defect = found.finding.is_defect();
        let crops_ahead = earlier
            .count(|entry| entry.crop.is_some() && (!is_defect || entry.found.finding.is_defect()));
        let mut crop = None;
        if is_fresh && (is_defect || self.options.pictures_notes) && crops_ahead < MOST_CROPS {
            // Screenshots are most of the cost, so notes make do with those that there are.
            let may_take = (is_defect || crops_ahead == 0 || self.screenshots.is_empty())
                && !self.is_out_of_time();
            crop = self.crop(scene, group.lead(), may_take)?;
        }
        Ok(Annotated {
            found,
            is_fresh,
            crop,
        })
    }

    pub(super) fn selector_of(&self, element: &ElementId) -> PageResult<String> {
        let context = self.documents.context_of(element);
        self.page
            .run_in(context, "surveyedSelector", (element.number,))
    }
}
