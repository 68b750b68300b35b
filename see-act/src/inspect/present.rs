//! From a look's groups to findings that a developer can act on: with a selector, a crop and a cause.

use crew_evidence::{Finding, Severity};
use edit_image::Picture;

use super::{Eye, Look};
use crate::page::PageResult;
use see_act_layout::grouping::Group;
use see_act_layout::inspection::{Found, Member};

const MOST_CROPS: usize = 12;
const MOST_EXPLAINED: usize = 20;
/// Of one look. A page with more has faults enough.
const MOST_FINDINGS: usize = 500;

#[derive(Default)]
pub struct Gallery {
    exhibits: Vec<Exhibit>,
}

struct Exhibit {
    found: Found,
    is_fresh: bool,
    crop: Option<Picture>,
}

impl Gallery {
    /// All that was found, the fresh findings among that, and their numbered crops. Defects come first.
    pub fn finish(mut self) -> (Vec<Found>, Vec<Finding>, Vec<(Picture, String)>) {
        self.exhibits
            .sort_by_key(|exhibit| exhibit.found.finding.severity);
        let (mut all, mut fresh, mut crops) = (Vec::new(), Vec::new(), Vec::new());
        for Exhibit {
            found,
            is_fresh,
            crop,
        } in self.exhibits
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

    fn count(&self, wanted: impl Fn(&Exhibit) -> bool) -> usize {
        self.exhibits
            .iter()
            .filter(|exhibit| wanted(exhibit))
            .count()
    }
}

impl Eye<'_> {
    /// Each group comes with the widths where it holds, if they were swept.
    pub(super) fn present(
        &mut self,
        look: &Look,
        mut groups: Vec<(&Group, Vec<[u32; 2]>)>,
        gallery: &mut Gallery,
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
            let mut found = self.found(look, group, widths)?;
            let told = self.recall.told.get(&found.key);
            let is_fresh =
                told.is_none_or(|told| told.widths.is_empty() && !found.finding.widths.is_empty());
            found.finding.cause = told.and_then(|told| told.cause.clone());
            let is_defect = found.finding.is_defect();
            let rivals = gallery.count(|exhibit| {
                exhibit.crop.is_some() && (!is_defect || exhibit.found.finding.is_defect())
            });
            let wants_a_crop =
                is_fresh && (is_defect || self.brief.pictures_notes) && rivals < MOST_CROPS;
            // Pictures are most of the cost, so notes make do with those that there are.
            let may_take =
                (is_defect || rivals == 0 || self.views.is_empty()) && !self.is_out_of_time();
            let crop = if wants_a_crop {
                self.crop(&look.scene, group.lead(), may_take)?
            } else {
                None
            };
            shown.push((group, gallery.exhibits.len()));
            gallery.exhibits.push(Exhibit {
                found,
                is_fresh,
                crop,
            });
        }
        // After all the crops, as a trial spoils the views.
        for (group, place) in shown {
            let is_due = self.brief.explains
                && group.severity() == Severity::Defect
                && gallery.exhibits[place].found.finding.cause.is_none();
            if is_due
                && gallery
                    .count(|exhibit| exhibit.is_fresh && exhibit.found.finding.cause.is_some())
                    >= MOST_EXPLAINED
            {
                self.unexamined.insert(format!(
                    "the causes of defects past the first {MOST_EXPLAINED}"
                ));
                gallery.exhibits[place].found.finding.cause = Some(None);
            } else if is_due {
                gallery.exhibits[place].found.finding.cause = Some(self.cause_of(look, group)?);
            }
        }
        self.recall.told.extend(
            gallery
                .exhibits
                .iter()
                .filter(|exhibit| exhibit.is_fresh)
                .map(|exhibit| (exhibit.found.key.clone(), exhibit.found.finding.clone())),
        );
        Ok(())
    }

    fn found(
        &self,
        Look { scene, .. }: &Look,
        group: &Group,
        widths: Vec<[u32; 2]>,
    ) -> PageResult<Found> {
        let members: Vec<Member> = group
            .hits
            .iter()
            .map(|hit| Member::of(scene, hit))
            .collect();
        let handle = &members[0].handle;
        let selector = self
            .page
            .run_in::<Vec<String>>(
                self.documents.context_of(handle),
                "selectorsOf",
                ([handle.number],),
            )?
            .concat();
        let mut finding = Finding::new(group.rule.name, group.severity(), 0, "");
        (finding.selector, finding.widths) =
            (Some(self.secrets.mask(&selector).into_owned()), widths);
        let mut found = Found::led_by_the_first(finding, members);
        self.secrets.mask_in_place(&mut found.finding.message);
        Ok(found)
    }
}
