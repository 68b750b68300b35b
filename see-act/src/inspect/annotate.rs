//! From a look's groups to findings that a developer can act on: with a selector, a crop and a cause.

use crew_evidence::{Finding, Severity};
use edit_image::Picture;

use super::{Analysis, Inspector};
use crate::page::PageResult;
use see_act_layout::grouping::Group;
use see_act_layout::inspection::{GroupedFinding, Member};

const MOST_CROPS: usize = 12;
const MOST_EXPLAINED: usize = 20;
/// Of one look. A page with more has faults enough.
const MOST_FINDINGS: usize = 500;

#[derive(Default)]
pub struct AnnotatedFindings {
    entries: Vec<Annotated>,
}

struct Annotated {
    found: GroupedFinding,
    is_fresh: bool,
    crop: Option<Picture>,
}

impl AnnotatedFindings {
    /// All that was found, the fresh findings among that, and their numbered crops. Defects come first.
    pub fn finish(mut self) -> (Vec<GroupedFinding>, Vec<Finding>, Vec<(Picture, String)>) {
        self.entries
            .sort_by_key(|entry| entry.found.finding.severity);
        let (mut all, mut fresh, mut crops) = (Vec::new(), Vec::new(), Vec::new());
        for Annotated {
            found,
            is_fresh,
            crop,
        } in self.entries
        {
            let finding = &found.finding;
            fresh.extend(is_fresh.then(|| finding.clone()));
            let width = finding
                .widths
                .first()
                .map_or(String::new(), |[first, _]| format!(" at {first} px wide"));
            let caption = format!(
                "{}. {} ({}{width}): {}",
                fresh.len(),
                finding.rule,
                finding.severity,
                finding.message
            );
            crops.extend(crop.map(|crop| (crop, caption)));
            all.push(found);
        }
        crops.truncate(MOST_CROPS);
        (all, fresh, crops)
    }

    fn count(&self, wanted: impl Fn(&Annotated) -> bool) -> usize {
        self.entries.iter().filter(|entry| wanted(entry)).count()
    }
}

impl Inspector<'_> {
    /// Each group comes with the widths where it holds, if they were swept.
    pub(super) fn annotate(
        &mut self,
        analysis: &Analysis,
        mut groups: Vec<(&Group, Vec<[u32; 2]>)>,
        annotated: &mut AnnotatedFindings,
    ) -> PageResult<()> {
        groups.sort_by_key(|(group, _)| group.severity());
        if groups.len() > MOST_FINDINGS {
            self.unexamined.insert(format!(
                "{} findings past the first {MOST_FINDINGS}",
                groups.len() - MOST_FINDINGS
            ));
            groups.truncate(MOST_FINDINGS);
        }
        let mut shown = Vec::new();
        for (group, widths) in groups {
            let mut found = self.found(analysis, group, widths)?;
            let reported = self.cache.reported.get(&found.key);
            let is_fresh = reported.is_none_or(|reported| {
                reported.widths.is_empty() && !found.finding.widths.is_empty()
            });
            found.finding.cause = reported.and_then(|reported| reported.cause.clone());
            let is_defect = found.finding.is_defect();
            let rivals = annotated.count(|entry| {
                entry.crop.is_some() && (!is_defect || entry.found.finding.is_defect())
            });
            let wants_a_crop =
                is_fresh && (is_defect || self.options.pictures_notes) && rivals < MOST_CROPS;
            // Pictures are most of the cost, so notes make do with those that there are.
            let may_take =
                (is_defect || rivals == 0 || self.views.is_empty()) && !self.is_out_of_time();
            let crop = if wants_a_crop {
                self.crop(&analysis.scene, group.lead(), may_take)?
            } else {
                None
            };
            shown.push((group, annotated.entries.len()));
            annotated.entries.push(Annotated {
                found,
                is_fresh,
                crop,
            });
        }
        // After all the crops, as a trial spoils the views.
        for (group, place) in shown {
            let is_due = self.options.explains
                && group.severity() == Severity::Defect
                && annotated.entries[place].found.finding.cause.is_none();
            if is_due
                && annotated.count(|entry| entry.is_fresh && entry.found.finding.cause.is_some())
                    >= MOST_EXPLAINED
            {
                self.unexamined.insert(format!(
                    "the causes of defects past the first {MOST_EXPLAINED}"
                ));
                annotated.entries[place].found.finding.cause = Some(None);
            } else if is_due {
                annotated.entries[place].found.finding.cause =
                    Some(self.cause_of(analysis, group)?);
            }
        }
        self.cache.reported.extend(
            annotated
                .entries
                .iter()
                .filter(|entry| entry.is_fresh)
                .map(|entry| (entry.found.key.clone(), entry.found.finding.clone())),
        );
        Ok(())
    }

    fn found(
        &self,
        Analysis { scene, .. }: &Analysis,
        group: &Group,
        widths: Vec<[u32; 2]>,
    ) -> PageResult<GroupedFinding> {
        let members: Vec<Member> = group
            .hits
            .iter()
            .map(|hit| Member::of(scene, hit))
            .collect();
        let element_id = &members[0].element_id;
        let selector = self
            .page
            .run_in::<Vec<String>>(
                self.documents.context_of(element_id),
                "selectorsOf",
                ([element_id.number],),
            )?
            .concat();
        let mut finding = Finding::new(group.rule.name, group.severity(), 0, "");
        (finding.selector, finding.widths) =
            (Some(self.secrets.mask(&selector).into_owned()), widths);
        let mut found = GroupedFinding::from_members(finding, members);
        self.secrets.mask_in_place(&mut found.finding.message);
        Ok(found)
    }
}
