//! One sibling that is a little off an edge that the others share.

use crew_evidence::Severity;

use super::patterns::{is_prose, laid_out_children};
use super::{Hit, Rule, RuleInput};
use crate::geometry::{Rect, Side, px};
use crate::scene::Scene;

pub const RULE: Rule = Rule {
    name: "misaligned",
    severity: Severity::Note,
    find,
    likely_causes: &[
        "margin",
        "left",
        "top",
        "right",
        "bottom",
        "transform",
        "translate",
        "padding",
        "align-self",
        "vertical-align",
    ],
};

/// Less is not seen, and more is most likely an indent.
const OFFSETS: std::ops::RangeInclusive<f64> = 1.95..=4.05;
const SHARED: f64 = 0.5;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let families = scene
        .all()
        .filter(|parent| scene.children(*parent).nth(2).is_some() && !is_prose(scene, *parent));
    let judged = families
        .map(|parent| laid_out_children(scene, parent))
        .filter(|siblings| siblings.len() >= 3);
    judged
        .filter_map(|siblings| {
            [Side::Left, Side::Top, Side::Right, Side::Bottom]
                .into_iter()
                .find_map(|side| check(scene, &siblings, side))
        })
        .collect()
}

fn check(scene: &Scene, siblings: &[usize], side: Side) -> Option<Hit> {
    let edge = |node: usize| scene.rect(node).edge(side);
    // Of any three, at least two are on the shared edge.
    let first_two_agree = (edge(siblings[0]) - edge(siblings[1])).abs() < SHARED;
    let usual = if first_two_agree {
        siblings[0]
    } else {
        siblings[2]
    };
    let (outliers, others): (Vec<usize>, Vec<usize>) = siblings
        .iter()
        .partition(|node| (edge(**node) - edge(usual)).abs() >= SHARED);
    let [outlier] = outliers[..] else { return None };
    let offset = edge(outlier) - edge(usual);
    let axis = side.axis();
    let rect = scene.rect(outlier);
    let all_share = |measure: &dyn Fn(Rect) -> f64| {
        others
            .iter()
            .all(|other| (measure(scene.rect(*other)) - measure(rect)).abs() <= SHARED)
    };
    // Of a different size, it may be lined up by its middle, its other edge or its baseline.
    let is_centred = all_share(&|rect| rect.middle(axis));
    let is_same_size = all_share(&|rect| rect.length(axis));
    let is_a_column =
        side == Side::Left && (scene.are_alike(outlier, usual) || !all_share(&|rect| rect.right));
    let fault = format!(
        "is {} off the {side} edge that its {} siblings share",
        px(offset),
        others.len()
    );
    (OFFSETS.contains(&offset.abs()) && !is_centred && (is_same_size || is_a_column))
        .then(|| Hit::new(outlier, rect, fault).at_edge(scene.rect(usual), side))
}
