//! On touch, a control below WCAG 2.2's target size that lacks the spacing to make up for it.

use crew_evidence::Severity;

use super::patterns::is_prose;
use super::{Hit, Rule, RuleInput};
use crate::geometry::{Axis, Rect};
use crate::scene::{Flag, Flow, Scene};

pub const RULE: Rule = Rule {
    name: "small-target",
    severity: Severity::Note,
    find,
    likely_causes: &["width", "height", "padding", "font-size"],
};

const LEAST: f64 = 24.0;

fn find(input: &RuleInput) -> Vec<Hit> {
    if !input.is_touch {
        return Vec::new();
    }
    let scene = input.scene;
    let hit = |node: usize| {
        let rect = target(scene, node);
        let neighbour = scene
            .around(rect.centre().grown(LEAST))
            .find(|other| crowds(scene, node, *other))?;
        let size = format!("{}x{}", rect.width().round(), rect.height().round());
        let fault = format!(
            "is {size} px, under {LEAST} a side, and close to {}",
            scene.describe(neighbour)
        );
        Some(Hit::new(node, rect, fault))
    };
    let small: Vec<Hit> = scene
        .all()
        .filter(|node| is_small(scene, *node) && !is_exempt(scene, *node))
        .filter_map(hit)
        .collect();
    // A cramped row of controls is one fault, and is shown whole.
    let row = |row: &[Hit]| Hit {
        area: row.iter().map(|hit| hit.area).fold(row[0].area, Rect::with),
        ..row[0].clone()
    };
    let are_neighbours = |a: &Hit, b: &Hit| {
        a.area.grown(LEAST).within(b.area).is_seen() && (a.area.top - b.area.top).abs() < 2.0
    };
    small.chunk_by(are_neighbours).map(row).collect()
}

fn is_target(scene: &Scene, node: usize) -> bool {
    scene.node(node).is(Flag::Control)
        && scene.is_measurable(node)
        && !scene.place(node).is_disabled
}

/// An inline link's box is only as high as a line, but its picture takes taps too.
fn target(scene: &Scene, node: usize) -> Rect {
    scene
        .subtree(node)
        .filter(|inner| scene.is_seen(*inner))
        .map(|inner| scene.reachable(inner))
        .fold(scene.rect(node), Rect::with)
}

fn is_small(scene: &Scene, node: usize) -> bool {
    is_target(scene, node)
        && target(scene, node)
            .width()
            .min(target(scene, node).height())
            < LEAST - 0.5
}

/// A link in a sentence, a field that its label enlarges, and one whose size the browser chose.
fn is_exempt(scene: &Scene, node: usize) -> bool {
    let surveyed = scene.node(node);
    let is_in_a_sentence = scene.style(node).flow == Flow::Inline
        && surveyed
            .parent
            .is_some_and(|parent| is_prose(scene, parent));
    is_in_a_sentence || surveyed.is(Flag::Labelled) || surveyed.is(Flag::Native)
}

/// Whether a circle of the least size on `node` meets another target, or the
/// circle of another small one.
fn crowds(scene: &Scene, node: usize, other: usize) -> bool {
    if !is_target(scene, other)
        || scene.are_related(node, other)
        || !scene.move_together(node, other)
    {
        return false;
    }
    let own = target(scene, node);
    let theirs = target(scene, other);
    let distance = |to: Rect| {
        let along = |axis: Axis| {
            own.middle(axis) - own.middle(axis).max(to.span(axis).0).min(to.span(axis).1)
        };
        along(Axis::X).hypot(along(Axis::Y))
    };
    distance(theirs) < LEAST / 2.0
        || (is_small(scene, other) && distance(theirs.centre().grown(-0.5)) < LEAST)
}
