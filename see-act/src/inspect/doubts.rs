//! Asks the living page what no snapshot can tell.

use super::Eye;
use crate::cdp::commands::ForcePseudoState;
use crate::page::PageResult;
use see_act_layout::geometry::Rect;
use see_act_layout::grouping::Group;
use see_act_layout::rules::{Doubt, Snapshot, off_centre};
use see_act_layout::scene::Scene;

/// In one look. Any more are only notes.
const MOST_ASKED: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Settled {
    Fault,
    NoFault,
    Unknown,
}

impl Eye<'_> {
    pub(super) fn settle_doubts(
        &mut self,
        scene: &Scene,
        groups: Vec<Group>,
    ) -> PageResult<Vec<Group>> {
        let (mut kept, mut asked, mut later) = (Vec::new(), 0, None);
        for group in groups {
            let settled = match (group.lead().doubt, self.recall.doubts.get(&group.key)) {
                (None, _) => Settled::Fault,
                // A sweep knows the icon from the widths before.
                (Some(Doubt::Moved), _) if self.views.is_empty() => Settled::Fault,
                (Some(Doubt::Moved), _) => self.check_it_stayed(scene, &group, &mut later)?,
                (_, Some(known)) => *known,
                _ if asked == MOST_ASKED || self.is_out_of_time() => Settled::Unknown,
                (Some(doubt), None) => {
                    asked += 1;
                    let settled = match doubt {
                        Doubt::SeeThrough(part) => {
                            self.try_seeing_through(scene, group.lead().other.unwrap_or(0), part)?
                        }
                        _ => self.try_revealing(scene, &group)?,
                    };
                    *self
                        .recall
                        .doubts
                        .entry(group.key.clone())
                        .or_insert(settled)
                }
            };
            match settled {
                Settled::Fault => kept.push(group),
                Settled::Unknown => kept.push(group.doubted()),
                Settled::NoFault => {}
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
    ) -> PageResult<Settled> {
        let later = match later {
            Some(later) => later,
            None => {
                self.scroll_home();
                later.insert(self.documents.survey(&self.page, self.secrets)?)
            }
        };
        let holder = group.lead().other.unwrap_or(0);
        let is_there = |node: usize| {
            later.handle(node) == scene.handle(holder) && later.rect(node) == scene.rect(holder)
        };
        if later.all().any(is_there) {
            return Ok(Settled::Fault);
        }
        self.recall.inks.remove(&off_centre::look_of(scene, holder));
        self.unexamined
            .insert("the centring of some icons, which were still moving".to_owned());
        Ok(Settled::NoFault)
    }

    fn try_seeing_through(&self, scene: &Scene, picture: usize, part: Rect) -> PageResult<Settled> {
        let (whole, handle) = (scene.rect(picture), scene.handle(picture));
        let part = part.moved(-whole.left, -whole.top);
        let shares = [
            part.left / whole.width(),
            part.top / whole.height(),
            part.right / whole.width(),
            part.bottom / whole.height(),
        ];
        Ok(
            match self.page.run_in::<Option<bool>>(
                self.documents.context_of(&handle),
                "isOpaqueAt",
                (handle.number, shares),
            )? {
                _ if scene.place(picture).opacity < 0.85 => Settled::NoFault,
                Some(true) => Settled::Fault,
                Some(false) => Settled::NoFault,
                None => Settled::Unknown,
            },
        )
    }

    /// Styles the control as if the pointer and the focus were on it. No script hears of that.
    fn try_revealing(&mut self, scene: &Scene, group: &Group) -> PageResult<Settled> {
        let (control, handle) = (group.lead().node, scene.handle(group.lead().node));
        let elder = |node: usize| {
            scene
                .children(scene.node(node).parent?)
                .take_while(|sibling| *sibling != node)
                .last()
        };
        let around = scene
            .lineage(control)
            .take(12)
            .flat_map(|node| [Some(node), elder(node)])
            .flatten();
        let mut forced = Vec::new();
        for node in around.filter(|node| scene.handle(*node).document == handle.document) {
            let states = if node == control {
                vec!["hover", "focus", "focus-visible", "focus-within"]
            } else {
                vec!["hover", "focus-within"]
            };
            forced.extend(
                self.node_id(&scene.handle(node), 0)?
                    .map(|node_id| (node_id, states)),
            );
        }
        let force = |this: &Self, is_on: bool| {
            for (node_id, states) in &forced {
                let forced_pseudo_classes = if is_on { states.clone() } else { Vec::new() };
                this.page.call_in(
                    &this.documents.context_of(&handle).session,
                    &ForcePseudoState {
                        node_id: *node_id,
                        forced_pseudo_classes,
                    },
                )?;
            }
            this.skip_transitions(&handle)
        };
        self.page.run_everywhere("scrollHome");
        let hovered =
            force(self, true).and_then(|()| self.documents.survey(&self.page, self.secrets));
        force(self, false)?;
        let hovered = hovered?;
        self.views.clear();
        let snapshot = Snapshot {
            scene: &hovered,
            inks: &Default::default(),
            is_touch: false,
            is_swept: false,
        };
        Ok(
            match group
                .rule
                .hits(&snapshot)
                .iter()
                .any(|hit| hovered.handle(hit.node) == handle)
            {
                false => Settled::NoFault,
                // The same control, hidden in every row, is most likely shown by a script when the pointer comes.
                true if is_in_every_row(scene, group) => Settled::Unknown,
                true => Settled::Fault,
            },
        )
    }
}

fn is_in_every_row(scene: &Scene, group: &Group) -> bool {
    let mut faded: Vec<usize> = group.hits.iter().filter_map(|hit| hit.other).collect();
    faded.dedup();
    faded.len() >= 3 && faded.iter().all(|faded| scene.style(*faded).fades_in)
}
