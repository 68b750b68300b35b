//! Text that is partly shown and partly cut, with no ellipsis and no way to scroll to the rest.

use std::collections::BTreeMap;

use crew_evidence::Severity;

use super::patterns::is_a_closed_drawer;
use super::{Hit, Rule, RuleInput};
use crate::geometry::{Axis, Rect, SIDES, Side, px};
use crate::scene::{Flag, Flow, Scene};

pub const RULE: Rule = Rule {
    name: "clipped-text",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "width",
        "height",
        "max-",
        "inline-size",
        "block-size",
        "white-space",
        "text-wrap",
        "flex",
        "grid-",
        "font-size",
        "line-height",
        "letter-spacing",
        "text-indent",
        "padding",
        "margin",
        "left",
        "top",
        "right",
        "bottom",
        "transform",
        "translate",
        "min-width",
        "overflow",
        "contain",
    ],
};

const LEAST_CUT: f64 = 2.0;
/// Of the font's size. Less than this only grazes the tips of the letters.
const LEAST_SLICE: f64 = 0.15;
/// Widgets that move their content by script.
const SCRIPTED: [&str; 14] = [
    "carousel",
    "slider",
    "swiper",
    "slick",
    "splide",
    "glide",
    "marquee",
    "ticker",
    "slides",
    "scroll",
    "monaco",
    "ace_editor",
    "codemirror",
    "leaflet",
];

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    // The words of one paragraph are judged together, as its last line may be in
    // an element of its own.
    let mut paragraphs: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for text in scene.all().filter(|node| is_meant_to_be_read(scene, *node)) {
        let block = scene
            .self_and_ancestors(text)
            .skip(1)
            .find(|outer| !matches!(scene.style(*outer).flow, Flow::Inline | Flow::None));
        paragraphs.entry(block.unwrap_or(0)).or_default().push(text);
    }
    paragraphs
        .into_iter()
        .filter_map(|(block, texts)| check(scene, block, &texts))
        .collect()
}

fn is_meant_to_be_read(scene: &Scene, node: usize) -> bool {
    let surveyed = scene.node(node);
    let style = scene.style(node);
    let place = scene.place(node);
    let is_strong =
        place.opacity * style.colour.alpha() > 0.25 || (style.is_outlined && place.opacity > 0.25);
    surveyed.is_text()
        && !surveyed.is(Flag::Icon)
        && is_strong
        && !style.is_hidden
        && !place.is_clipped_away
        && !place.has_unreliable_box
}

fn check(scene: &Scene, block: usize, texts: &[usize]) -> Option<Hit> {
    let lines = || {
        texts
            .iter()
            .flat_map(|text| scene.shapes(*text).map(move |line| (*text, line)))
    };
    let reach = |text: usize| scene.place(text).bounds.reach;
    let shown = lines()
        .map(|(text, line)| line.within(reach(text)))
        .filter(|part| part.width() > 3.0 && part.is_seen())
        .reduce(Rect::with)?;
    let losses = lines().flat_map(|(text, line)| {
        SIDES.map(|side| (text, side, line.past(reach(text), side), line))
    });
    let counts = |(text, side, lost, line): &(usize, Side, f64, Rect)| {
        let least = if side.axis() == Axis::Y {
            LEAST_CUT.max(LEAST_SLICE * scene.style(*text).font.size)
        } else {
            LEAST_CUT
        };
        // What is parked far to one side, or is put there by itself, was never meant to show.
        let is_off_screen_by_design = !line.within(reach(*text)).is_seen()
            && (side.axis() == Axis::X
                || *side == Side::Top
                || scene
                    .apart_from(*text, block)
                    .any(|outer| scene.style(outer).is_shifted));
        *lost >= least && !is_off_screen_by_design
    };
    let (text, side, lost, _) = losses.filter(counts).max_by(|a, b| a.2.total_cmp(&b.2))?;
    let cutter = cutter_at(scene, text, side)?;
    let between: Vec<usize> = scene
        .self_and_ancestors(scene.element(text))
        .take_while(|outer| *outer != cutter)
        .chain([cutter])
        .collect();
    let is_by_design = |outer: &usize| {
        let surveyed = scene.node(*outer);
        let is_page = surveyed.is_page();
        scene.style(*outer).is_masked
            || surveyed.is(Flag::AnimatedForever)
            || surveyed.is(Flag::Decorative)
            || (!is_page && surveyed.hints_at(&SCRIPTED))
    };
    let is_a_control_off_the_page =
        cutter == 0 && side == Side::Left && scene.place(text).control.is_some();
    // Some libraries lock the page by fixing it where it was scrolled to.
    let is_in_the_page = scene
        .place(text)
        .bounds
        .fixed
        .is_none_or(|fixed| scene.node(fixed).is_page());
    let is_under_a_layer = scene.node(cutter).is_page()
        && side.axis() == Axis::Y
        && is_in_the_page
        && has_a_layer_open(scene);
    if between.iter().any(is_by_design)
        || is_a_control_off_the_page
        || is_under_a_layer
        || scene.is_covered(text, shown)
    {
        return None;
    }
    let slide = between
        .iter()
        .copied()
        .find(|outer| *outer != cutter && is_a_slide(scene, *outer, reach(text), side.axis()));
    let is_moved_in = |slide: usize| {
        scene
            .self_and_ancestors(slide)
            .take_while(|outer| *outer != cutter)
            .any(|outer| scene.style(outer).contains_fixed)
    };
    let is_a_tab = scene
        .place(text)
        .control
        .is_some_and(|control| &*scene.node(control).role == "tab");
    // A strip of tabs that is too long is moved by a finger or by arrows.
    if (is_a_tab && is_moved_in(text))
        || slide.is_some_and(is_moved_in)
        || between
            .iter()
            .any(|outer| *outer != cutter && is_a_closed_drawer(scene, *outer))
    {
        return None;
    }
    let subject = if texts.len() == 1 { text } else { block };
    let by = if cutter == scene.element(subject) || scene.place(text).control == Some(cutter) {
        "its own box".to_owned()
    } else {
        scene.short_selector(cutter)
    };
    let fault = format!("is cut by {by}: {} are lost at the {side}", px(lost));
    let hit = Hit::new(subject, shown.grown(2.0), fault)
        .against(cutter)
        .at_edge(reach(text), side);
    Some(hit.unsure_if(slide.is_some() || (side == Side::Bottom && can_be_unfolded(scene, cutter))))
}

/// The element whose edge cuts a text at this side. A nearer one may cut only its other side.
fn cutter_at(scene: &Scene, text: usize, side: Side) -> Option<usize> {
    let edge = scene.place(text).bounds.reach.edge(side);
    let mut cutter = scene.place(text).bounds.cutters[side.axis() as usize]?;
    loop {
        let around = &scene.place(cutter).bounds;
        let ends_there = (scene.rect(cutter).edge(side) - edge).abs() < 1.0;
        match around.cutters[side.axis() as usize] {
            Some(outer) if !ends_there && outer < cutter && around.reach.edge(side) == edge => {
                cutter = outer
            }
            _ => return Some(cutter),
        }
    }
}

/// One of a row of large, like panels, of which the window shows a part.
fn is_a_slide(scene: &Scene, node: usize, window: Rect, axis: Axis) -> bool {
    let rect = scene.rect(node);
    let is_beside = |other: usize| {
        other != node
            && scene.are_alike(node, other)
            && (scene.rect(other).top - rect.top).abs() < 1.0
            && (scene.rect(other).width() - rect.width()).abs() < 1.0
    };
    axis == Axis::X
        && rect.width() >= 100.0
        && rect.height() >= 64.0
        && !matches!(&*scene.node(node).tag, "td" | "th")
        && !window.holds(rect)
        && scene
            .node(node)
            .parent
            .is_some_and(|track| scene.children(track).any(is_beside))
}

/// A page stops scrolling while a dialog or a menu is open.
fn has_a_layer_open(scene: &Scene) -> bool {
    scene.around(scene.window).any(|node| {
        let is_large = scene.rect(node).within(scene.window).area() > scene.window.area() / 5.0;
        scene.is_seen(node)
            && (scene.node(node).hints_at(&["dialog"])
                || (scene.place(node).bounds.fixed.is_some() && is_large))
    })
}

/// Whether a "Read more" stands by, or a fade says that there is more.
fn can_be_unfolded(scene: &Scene, cutter: usize) -> bool {
    let is_toggle = |node: usize| {
        let surveyed = scene.node(node);
        surveyed.is(Flag::Collapsed)
            || (surveyed.is(Flag::Control)
                && ["more", "expand", "show all"]
                    .iter()
                    .any(|word| surveyed.name.to_lowercase().contains(word)))
    };
    let next = scene.place(cutter).end..scene.all().end;
    scene
        .node(cutter)
        .generated
        .as_ref()
        .is_some_and(|generated| generated.is_layer)
        || next.take(4).any(is_toggle)
}
