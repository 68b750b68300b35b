//! The rules. Each is a pure function of a scene, in a file of its own, and is listed in [`RULES`].
//! `surveys/README.md` has the steps for adding one.

mod broken_image;
mod clipped_text;
mod invisible_control;
mod low_contrast;
mod misaligned;
pub mod off_centre;
mod out_of_reach;
mod overflow;
mod overlap;
mod patterns;
mod small_target;
mod spill;
pub mod stray_wrap;
mod uneven_spacing;

use std::collections::HashMap;

use crew_evidence::Severity;

use crate::geometry::{Axis, Rect, Side};
use crate::icon_pixels::IconOffset;
use crate::scene::Scene;

pub const RULES: &[&Rule] = &[
    &overflow::RULE,
    &clipped_text::RULE,
    &off_centre::RULE,
    &overlap::RULE,
    &out_of_reach::RULE,
    &spill::RULE,
    &broken_image::RULE,
    &invisible_control::RULE,
    &misaligned::RULE,
    &uneven_spacing::RULE,
    &stray_wrap::RULE,
    &low_contrast::RULE,
    &small_target::RULE,
];

/// The names of the rules of `inspect`.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name)
}

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    find: fn(&RuleInput) -> Vec<Hit>,
    /// The beginnings of the CSS properties that could be to blame, the likeliest first.
    pub likely_causes: &'static [&'static str],
}

/// All that a rule may look at.
pub struct RuleInput<'a> {
    pub scene: &'a Scene,
    /// How the icon in each holder is drawn.
    pub icon_offsets: &'a HashMap<usize, IconOffset>,
    pub is_touch: bool,
    /// The window is at one width of a sweep.
    pub is_swept: bool,
}

/// One element with one fault.
#[derive(Clone)]
pub struct Hit {
    pub node: usize,
    pub area: Rect,
    /// What is wrong, to follow the element's name.
    pub fault: String,

    pub group_by: GroupBy,
    /// The other element involved: what cuts, covers or holds it.
    pub other: Option<usize>,
    /// Lines that show the fault in a crop, each at a place on its axis.
    pub guides: Vec<(Axis, f64)>,
    /// It may be by design, so it is only a note.
    pub is_unsure: bool,
    pub live_check: Option<LiveCheck>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupBy {
    /// Hits with this text are one finding if their elements are alike.
    LikeElements(String),
    /// Hits with this text are one finding wherever they are.
    AnyElements(String),
}

/// A question that only the live page can answer. If the answer is yes, the hit is dropped.
#[derive(Clone, Copy)]
pub enum LiveCheck {
    /// Does hovering or focusing reveal it?
    Revealed,
    /// Is the picture in `other` transparent here?
    SeeThrough(Rect),
    /// Did `other` move while the screenshot was taken?
    Moved,
}

impl Rule {
    /// Whether applying it may take screenshots or forced states, besides a survey.
    pub fn needs_live_page(&self) -> bool {
        [off_centre::RULE.name, invisible_control::RULE.name].contains(&self.name)
    }

    pub fn hits(&self, input: &RuleInput) -> Vec<Hit> {
        let is_ignored = |node: usize| input.scene.ignores(node, self.name);
        let mut hits = (self.find)(input);
        hits.retain(|hit| !is_ignored(hit.node) && !hit.other.is_some_and(is_ignored));
        hits
    }
}

impl Hit {
    fn new(node: usize, area: Rect, fault: String) -> Self {
        let group_by = GroupBy::LikeElements(String::new());
        Self {
            node,
            area,
            fault,
            group_by,
            other: None,
            guides: Vec::new(),
            is_unsure: false,
            live_check: None,
        }
    }

    /// Where its guide line crosses this axis, if it has one.
    pub fn guide(&self, axis: Axis) -> Option<f64> {
        let guide = self.guides.iter().find(|(along, _)| *along == axis);
        guide.map(|(_, at)| *at)
    }

    fn against(self, other: usize) -> Self {
        Self {
            other: Some(other),
            ..self
        }
    }

    /// Marks one edge of a box as where the fault lies.
    fn at_edge(self, of: Rect, side: Side) -> Self {
        Self {
            guides: vec![(side.axis(), of.edge(side))],
            group_by: GroupBy::LikeElements(side.to_string()),
            ..self
        }
    }

    fn unsure_if(self, is_unsure: bool) -> Self {
        Self { is_unsure, ..self }
    }
}
