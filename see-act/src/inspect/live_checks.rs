//! Asks the live page the questions that a rule could not answer from the scene.

use std::collections::HashMap;

use see_act_layout::geometry::Rect;
use see_act_layout::grouping::Group;
use see_act_layout::rules::{LiveCheck, RuleInput, off_centre};
use see_act_layout::scene::{ElementId, Scene};
use tracing::debug_span;

use super::Inspector;
use crate::cdp::commands::ForcePseudoState;
use crate::page::PageResult;

/// After one survey. The findings that go unchecked are only notes.
const MOST_CHECKS: usize = 24;
const MOST_HOVERED_ANCESTORS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum CheckResult {
    Confirmed,
    Dismissed,
    Unknown,
}

/// A CDP node, and the pseudo-classes to force on it.
type ForcedState = (i64, Vec<&'static str>);

impl Inspector<'_> {
    /// Drops the groups that the page shows to be sound, and makes notes of those left in doubt.
    pub(super) fn run_live_checks(
        &mut self,
        scene: &Scene,
        groups: Vec<Group>,
    ) -> PageResult<Vec<Group>> {
        let _span = debug_span!("live_checks").entered();
        let mut kept = Vec::new();
        let mut checks_left = MOST_CHECKS;
        let mut later_scene = None;
        for group in groups {
            let result = match group.lead().live_check {
                None => CheckResult::Confirmed,
                // With no screenshot, the icon's offset came from the cache.
                Some(LiveCheck::Moved) if self.screenshots.is_empty() => CheckResult::Confirmed,
                Some(LiveCheck::Moved) => self.check_it_stayed(scene, &group, &mut later_scene)?,
                Some(LiveCheck::SeeThrough(part)) => {
                    self.check_once(&group, &mut checks_left, |this| {
                        this.check_it_is_opaque(scene, group.lead().other.unwrap_or(0), part)
                    })?
                }
                Some(LiveCheck::Revealed) => self.check_once(&group, &mut checks_left, |this| {
                    this.check_it_stays_hidden(scene, &group)
                })?,
            };
            match result {
                CheckResult::Confirmed => kept.push(group),
                CheckResult::Unknown => kept.push(group.into_unsure()),
                CheckResult::Dismissed => {}
            }
        }
        Ok(kept)
    }

    /// Runs a check unless its result is cached, or there is no time for it.
    fn check_once(
        &mut self,
        group: &Group,
        checks_left: &mut usize,
        check: impl FnOnce(&mut Self) -> PageResult<CheckResult>,
    ) -> PageResult<CheckResult> {
        if let Some(known) = self.cache.live_checks.get(&group.key) {
            return Ok(*known);
        }
        if *checks_left == 0 || self.is_out_of_time() {
            return Ok(CheckResult::Unknown);
        }
        *checks_left -= 1;
        let result = check(self)?;
        self.cache.live_checks.insert(group.key.clone(), result);
        Ok(result)
    }

    /// If the page was still laying itself out, the screenshot has the holder in another place
    /// than the survey did.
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
            return Ok(CheckResult::Confirmed);
        }
        self.cache
            .icon_offsets
            .remove(&off_centre::appearance_hash(scene, holder));
        self.unexamined
            .insert("the centring of some icons, which were still moving".to_owned());
        Ok(CheckResult::Dismissed)
    }

    fn check_it_is_opaque(
        &self,
        scene: &Scene,
        picture: usize,
        part: Rect,
    ) -> PageResult<CheckResult> {
        if scene.place(picture).opacity < 0.85 {
            return Ok(CheckResult::Dismissed);
        }
        let whole = scene.rect(picture);
        let part = part.moved(-whole.left, -whole.top);
        let shares = [
            part.left / whole.width(),
            part.top / whole.height(),
            part.right / whole.width(),
            part.bottom / whole.height(),
        ];
        let element = scene.element_id(picture);
        let context = self.documents.context_of(&element);
        let is_opaque: Option<bool> =
            self.page
                .run_in(context, "isOpaqueAt", (element.number, shares))?;
        Ok(match is_opaque {
            Some(true) => CheckResult::Confirmed,
            Some(false) => CheckResult::Dismissed,
            None => CheckResult::Unknown,
        })
    }

    /// Styles the control as if it were hovered and focused. The page's scripts get no event.
    fn check_it_stays_hidden(&mut self, scene: &Scene, group: &Group) -> PageResult<CheckResult> {
        let control = scene.element_id(group.lead().node);
        let states = self.hover_states(scene, group.lead().node)?;
        let cleared: Vec<ForcedState> = states
            .iter()
            .map(|(node_id, _)| (*node_id, Vec::new()))
            .collect();
        self.page.run_everywhere("scrollHome");
        let hovered = self
            .force_states(&control, states)
            .and_then(|()| self.documents.survey(&self.page, self.secrets));
        self.force_states(&control, cleared)?;
        let hovered = hovered?;
        self.screenshots.clear();
        let hits = group.rule.hits(&RuleInput {
            scene: &hovered,
            icon_offsets: &HashMap::new(),
            is_touch: false,
            is_swept: false,
        });
        if !hits
            .iter()
            .any(|hit| hovered.element_id(hit.node) == control)
        {
            return Ok(CheckResult::Dismissed);
        }
        // A control that is hidden in every row is most likely shown by a script on hover.
        if is_in_every_row(scene, group) {
            return Ok(CheckResult::Unknown);
        }
        Ok(CheckResult::Confirmed)
    }

    /// The states of a control, its ancestors and their previous siblings, which a rule may test.
    fn hover_states(&mut self, scene: &Scene, control: usize) -> PageResult<Vec<ForcedState>> {
        let document = scene.element_id(control).document;
        let nearby = scene
            .self_and_ancestors(control)
            .take(MOST_HOVERED_ANCESTORS)
            .flat_map(|node| [Some(node), scene.previous_sibling(node)])
            .flatten()
            .filter(|node| scene.element_id(*node).document == document);
        let mut states = Vec::new();
        for node in nearby {
            let Some(node_id) = self.node_id(&scene.element_id(node), 0)? else {
                continue;
            };
            let classes = if node == control {
                vec!["hover", "focus", "focus-visible", "focus-within"]
            } else {
                vec!["hover", "focus-within"]
            };
            states.push((node_id, classes));
        }
        Ok(states)
    }

    fn force_states(&self, control: &ElementId, states: Vec<ForcedState>) -> PageResult<()> {
        let session = &self.documents.context_of(control).session;
        for (node_id, forced_pseudo_classes) in states {
            self.page.call_in(
                session,
                &ForcePseudoState {
                    node_id,
                    forced_pseudo_classes,
                },
            )?;
        }
        self.skip_transitions(control)
    }
}

fn is_in_every_row(scene: &Scene, group: &Group) -> bool {
    let mut faded: Vec<usize> = group.hits.iter().filter_map(|hit| hit.other).collect();
    faded.dedup();
    faded.len() >= 3 && faded.iter().all(|faded| scene.style(*faded).fades_in)
}
