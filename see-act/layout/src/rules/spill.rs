//! Text or a control that runs out of the bordered or filled box that holds it.

use crew_evidence::Severity;

use super::{Hit, Rule, RuleInput};
use crate::geometry::{Axis, Rect, SIDES, Side, px};
use crate::scene::{Flag, Flow, Scene};

pub const RULE: Rule = Rule {
    name: "spill",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "white-space",
        "text-wrap",
        "overflow-wrap",
        "word-",
        "height",
        "width",
        "max-",
        "min-",
        "flex",
        "grid-",
        "margin",
        "left",
        "top",
        "right",
        "bottom",
        "transform",
        "translate",
        "padding",
        "font-size",
        "line-height",
        "letter-spacing",
        "box-sizing",
        "float",
    ],
};

const LEAST: f64 = 4.0;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let is_subject = |node: &usize| {
        let is_a_control =
            scene.node(*node).is(Flag::Control) && scene.style(*node).flow != Flow::Inline;
        scene.is_readable_text(*node)
            || (is_a_control && scene.is_measurable(*node) && scene.shows_its_box(*node))
    };
    let mut hits: Vec<(f64, Hit)> = scene
        .all()
        .filter(is_subject)
        .filter_map(|node| check(scene, node))
        .collect();
    // All that runs out of one side of one box is one fault, reported on what runs furthest.
    hits.sort_by(|(a_over, a), (b_over, b)| a.other.cmp(&b.other).then(b_over.total_cmp(a_over)));
    hits.dedup_by_key(|(_, hit)| hit.other);
    hits.into_iter().map(|(_, hit)| hit).collect()
}

fn check(scene: &Scene, node: usize) -> Option<(f64, Hit)> {
    let is_a_box = |outer: &usize| {
        let style = scene.style(*outer);
        style.flow != Flow::Inline
            && (style.is_filled() || style.is_framed() || style.has_shadow)
            && scene.shows_its_box(*outer)
    };
    let holder = scene.self_and_ancestors(node).skip(1).find(is_a_box)?;
    let room = scene.rect(holder);
    let reach = scene.place(node).bounds.reach;
    let shapes = || {
        scene
            .shapes(node)
            .map(|shape| shape.within(reach))
            .filter(|shape| shape.is_seen())
    };
    let overs = shapes().flat_map(|shape| SIDES.map(|side| (shape.past(room, side), side)));
    let (over, side) = overs
        .filter(|(over, _)| *over >= LEAST)
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let between = || {
        scene
            .self_and_ancestors(scene.element(node))
            .take_while(|outer| *outer != holder)
    };
    let is_pinned = between().any(|outer| {
        scene.style(outer).is_out_of_flow() || scene.node(outer).is(Flag::AnimatedForever)
    });
    let is_scrolled = scene.place(node).bounds.pane != scene.place(holder).bounds.pane;
    // A band that runs to the window's edge has no edge there to spill over, and
    // `overflow` reports the rest.
    let is_at_the_window = side.axis() == Axis::X && is_full_bleed(scene, room, side);
    // A bar or a dot that is thinner than the words is their ornament, not their box.
    let is_ornament =
        room.height() < 10.0 || room.width() < 10.0 || &*scene.node(holder).role == "progressbar";
    let area = shapes()
        .filter(|shape| shape.past(room, side) >= LEAST)
        .reduce(Rect::with)?;
    if is_pinned || is_scrolled || is_at_the_window || is_ornament || scene.is_covered(node, area) {
        return None;
    }
    let is_lifted = side.axis() == Axis::Y
        && between().any(|outer| {
            scene.style(outer).is_shifted
                && scene.rect(outer).past(room, side) > 0.0
                && !scene.style(outer).is_flex_or_grid
        });
    let of = if scene.place(node).control == Some(holder) {
        "its own box".to_owned()
    } else {
        scene.short_selector(holder)
    };
    let hit = Hit::new(
        node,
        area,
        format!("runs {} out of {of}, at the {side}", px(over)),
    );
    Some((
        over,
        hit.against(holder).at_edge(room, side).unsure_if(is_lifted),
    ))
}

fn is_full_bleed(scene: &Scene, room: Rect, side: Side) -> bool {
    scene.node(0).clip.as_ref().is_some_and(|page| {
        room.past(page.r#box.moved(-page.scrolled[0], 0.0), side)
            .abs()
            < 1.0
    })
}
