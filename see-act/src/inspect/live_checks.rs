//! Asks the living page what no snapshot can tell.

use super::Inspector;
use crate::cdp::commands::ForcePseudoState;
use crate::page::PageResult;
use see_act_layout::geometry::Rect;
use see_act_layout::grouping::Group;
use see_act_layout::rules::{LiveCheck, RuleInput, off_centre};
use see_act_layout::scene::Scene;

/// In one look. Any more are only notes.
const MOST_ASKED: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum CheckResult {
    Fault,
    NoFault,
    Unknown,
}

impl Inspector<'_> {
    pub(super) fn run_live_checks(
        &mut self,
        scene: &Scene,
        groups: Vec<Group>,
    ) -> PageResult<Vec<Group>> {
        let (mut kept, mut asked, mut later) = (Vec::new(), 0, None);
        for group in groups {
            let result = match (
                group.lead().live_check,
                self.cache.live_checks.get(&group.key),
            ) {
                (None, _) => CheckResult::Fault,
                // A sweep knows the icon from the widths before.
                (Some(LiveCheck::Moved), _) if self.views.is_empty() => CheckResult::Fault,
                (Some(LiveCheck::Moved), _) => self.check_it_stayed(scene, &group, &mut later)?,
                (_, Some(known)) => *known,
                _ if asked == MOST_ASKED || self.is_out_of_time() => CheckResult::Unknown,
                (Some(live_check), None) => {
                    asked += 1;
                    let result = match live_check {
                        LiveCheck::SeeThrough(part) => {
                            self.try_seeing_through(scene, group.lead().other.unwrap_or(0), part)?
                        }
                        _ => self.try_revealing(scene, &group)?,
                    };
                    *self
                        .cache
                        .live_checks
                        .entry(group.key.clone())
                        .or_insert(result)
                }
            };
            match result {
                CheckResult::Fault => kept.push(group),
                CheckResult::Unknown => kept.push(group.into_unsure()),
                CheckResult::NoFault => {}
            }
        }
        Ok(kept)
    }

    /// A picture of a page that is still laying itself out shows a holder away from where the survey found it.
    fn check_it_stayed(
        &mut self,
        scene: &Scene,
        group: &Group,
        later: &mut Option<Scene>,
    ) -> PageResult<CheckResult> {
        let later = match later {
            Some(later) => later,
            None => {
                self.scroll_home();
                later.insert(self.documents.survey(&self.page, self.secrets)?)
            }
        };
        let holder = group.lead().other.unwrap_or(0);
        let is_there = |node: usize| {
            later.element_id(node) == scene.element_id(holder)
                && later.rect(node) == scene.rect(holder)
        };
        if later.all().any(is_there) {
            return Ok(CheckResult::Fault);
        }
        self.cache
            .icon_offsets
            .remove(&off_centre::appearance_hash(scene, holder));
        self.unexamined
            .insert("the centring of some icons, which were still moving".to_owned());
        Ok(CheckResult::NoFault)
    }

    fn try_seeing_through(
        &self,
        scene: &Scene,
        picture: usize,
        part: Rect,
    ) -> PageResult<CheckResult> {
        let (whole, element_id) = (scene.rect(picture), scene.element_id(picture));
        let part = part.moved(-whole.left, -whole.top);
        let shares = [
            part.left / whole.width(),
            part.top / whole.height(),
            part.right / whole.width(),
            part.bottom / whole.height(),
        ];
        Ok(
            match self.page.run_in::<Option<bool>>(
                self.documents.context_of(&element_id),
                "isOpaqueAt",
                (element_id.number, shares),
            )? {
                _ if scene.place(picture).opacity < 0.85 => CheckResult::NoFault,
                Some(true) => CheckResult::Fault,
                Some(false) => CheckResult::NoFault,
                None => CheckResult::Unknown,
            },
        )
    }

    /// Styles the control as if the pointer and the focus were on it. No script hears of that.
    fn try_revealing(&mut self, scene: &Scene, group: &Group) -> PageResult<CheckResult> {
        let (control, element_id) = (group.lead().node, scene.element_id(group.lead().node));
        let previous_sibling = |node: usize| {
            scene
                .children(scene.node(node).parent?)
                .take_while(|sibling| *sibling != node)
                .last()
        };
        let around = scene
            .self_and_ancestors(control)
            .take(12)
            .flat_map(|node| [Some(node), previous_sibling(node)])
            .flatten();
        let mut forced = Vec::new();
        for node in around.filter(|node| scene.element_id(*node).document == element_id.document) {
            let states = if node == control {
                vec!["hover", "focus", "focus-visible", "focus-within"]
            } else {
                vec!["hover", "focus-within"]
            };
            forced.extend(
                self.node_id(&scene.element_id(node), 0)?
                    .map(|node_id| (node_id, states)),
            );
        }
        let force = |this: &Self, is_on: bool| {
            for (node_id, states) in &forced {
                let forced_pseudo_classes = if is_on { states.clone() } else { Vec::new() };
                this.page.call_in(
                    &this.documents.context_of(&element_id).session,
                    &ForcePseudoState {
                        node_id: *node_id,
                        forced_pseudo_classes,
                    },
                )?;
            }
            this.skip_transitions(&element_id)
        };
        self.page.run_everywhere("scrollHome");
        let hovered =
            force(self, true).and_then(|()| self.documents.survey(&self.page, self.secrets));
        force(self, false)?;
        let hovered = hovered?;
        self.views.clear();
        let input = RuleInput {
            scene: &hovered,
            icon_offsets: &Default::default(),
            is_touch: false,
            is_swept: false,
        };
        Ok(
            match group
                .rule
                .hits(&input)
                .iter()
                .any(|hit| hovered.element_id(hit.node) == element_id)
            {
                false => CheckResult::NoFault,
                // The same control, hidden in every row, is most likely shown by a script when the pointer comes.
                true if is_in_every_row(scene, group) => CheckResult::Unknown,
                true => CheckResult::Fault,
            },
        )
    }
}

fn is_in_every_row(scene: &Scene, group: &Group) -> bool {
    let mut faded: Vec<usize> = group.hits.iter().filter_map(|hit| hit.other).collect();
    faded.dedup();
    faded.len() >= 3 && faded.iter().all(|faded| scene.style(*faded).fades_in)
}
