//! The rules. Each is a pure function of a scene, in a file of its own; to add one, list it in [`RULES`].

mod broken_image;
mod clipped_text;
mod invisible_control;
mod low_contrast;
mod misaligned;
pub mod off_centre;
mod out_of_reach;
mod overflow;
mod overlap;
mod small_target;
mod spill;
pub mod stray_wrap;
mod uneven_spacing;

use std::collections::HashMap;

use crew_evidence::Severity;

use crate::geometry::{Axis, Rect, Side};
use crate::icon_pixels::IconOffset;
use crate::scene::{Flag, Flow, Scene};

pub const RULES: [&Rule; 13] = [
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
    pub is_swept: bool,
}

/// One element with one fault.
#[derive(Clone)]
pub struct Hit {
    pub node: usize,
    pub area: Rect,
    /// What is wrong, to follow the element's name.
    pub fault: String,
    /// Like elements are one finding if they share this.
    pub group_by: GroupBy,
    /// The other party: what cuts, covers or holds it.
    pub other: Option<usize>,
    /// Lines that show the fault in a crop, each at a place on its axis.
    pub guides: Vec<(Axis, f64)>,
    /// It may be meant, so it is only a note.
    pub is_unsure: bool,
    pub live_check: Option<LiveCheck>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupBy {
    /// Among like elements.
    LikeElements(String),
    /// Among any elements.
    AnyElements(String),
}

/// What only the living page can settle. If it is so, the hit is no fault.
#[derive(Clone, Copy)]
pub enum LiveCheck {
    /// The pointer or the focus reveals it.
    Revealed,
    /// The picture that is the other party has a hole here.
    SeeThrough(Rect),
    /// The other party moved while it was pictured.
    Moved,
}

impl Rule {
    /// Whether applying it may take pictures or trials, besides a survey.
    pub fn needs_live_page(&self) -> bool {
        [off_centre::RULE.name, invisible_control::RULE.name].contains(&self.name)
    }

    pub fn hits(&self, input: &RuleInput) -> Vec<Hit> {
        let is_ignored = |hit: &Hit| {
            [hit.node]
                .iter()
                .chain(&hit.other)
                .any(|node| input.scene.ignores(*node, self.name))
        };
        (self.find)(input)
            .into_iter()
            .filter(|hit| !is_ignored(hit))
            .collect()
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

/// The children of an element that stand side by side or one under another, and in which something is drawn.
fn laid_out_children(scene: &Scene, parent: usize) -> Vec<usize> {
    let is_piece = |child: &usize| {
        let style = scene.style(*child);
        let is_in_line = style.flow == Flow::Inline && !scene.node(*child).is(Flag::Control);
        !scene.node(*child).is_text()
            && !is_in_line
            && !style.is_out_of_flow()
            && scene.is_measurable(*child)
            && scene.subtree(*child).any(|inner| scene.draws(inner))
    };
    scene.children(parent).filter(is_piece).collect()
}

/// Whether there are words directly in an element, so that its children are part of a sentence.
fn is_prose(scene: &Scene, parent: usize) -> bool {
    scene
        .children(parent)
        .any(|child| scene.node(child).words.contains(char::is_alphanumeric))
}
