//! A control that takes clicks, but is transparent or the colour of its ground.

use crew_evidence::Severity;

use super::{Hit, LiveCheck, Rule, RuleInput};
use crate::geometry::Colour;
use crate::scene::{FAINTEST, Flag, Scene};

pub const RULE: Rule = Rule {
    name: "invisible-control",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "opacity",
        "color",
        "background",
        "border",
        "visibility",
        "filter",
    ],
};

const SMALLEST: f64 = 4.0;
/// Colours closer than this in every channel cannot be told apart in a letter.
const SAME_COLOUR: u8 = 12;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let controls = scene.all().filter(|node| {
        scene.node(*node).is(Flag::Control) && !scene.node(*node).is(Flag::Labelled)
    });
    controls.filter_map(|node| check(scene, node)).collect()
}

fn check(scene: &Scene, node: usize) -> Option<Hit> {
    let place = scene.place(node);
    let area = scene.reachable(node);
    let is_live = scene.is_laid_out(node)
        && !scene.style(node).lets_clicks_through
        && !place.is_disabled
        && !place.has_unreliable_box;
    // All that it draws may be in the part that is cut off.
    let is_mostly_cut_off = area.area() < scene.rect(node).area() / 2.0;
    if !is_live || is_mostly_cut_off || area.width().min(area.height()) < SMALLEST {
        return None;
    }
    let is_empty = || {
        scene.text_in(node, 1).is_empty()
            && !scene
                .subtree(node)
                .any(|inner| scene.node(inner).picture.is_some())
    };
    let faded = scene
        .self_and_ancestors(node)
        .find(|outer| scene.style(*outer).opacity < FAINTEST)
        .or((place.opacity < FAINTEST).then_some(node));
    let why = match faded {
        Some(faded) if faded == node => "is transparent".to_owned(),
        Some(faded) => format!(
            "is transparent, with all of {}",
            scene.short_selector(faded)
        ),
        None if !is_lost_in_its_ground(scene, node) => return None,
        None if is_empty() => "draws nothing".to_owned(),
        None => "is the colour of its ground".to_owned(),
    };
    let is_animated = scene.self_and_ancestors(node).any(|outer| {
        scene.node(outer).is(Flag::AnimatedForever) || scene.node(outer).is(Flag::WatchesPointer)
    });
    if is_animated
        || !takes_clicks(scene, node)
        || ((is_empty() || scene.node(node).is(Flag::Field)) && lies_on_a_drawing(scene, node))
    {
        return None;
    }
    // Content that fades in when it is scrolled to, and an icon whose font or script never came.
    let may_fade_in = faded.is_some_and(|faded| {
        let style = scene.style(faded);
        let is_ahead = !scene
            .window
            .grown(-scene.window.height() / 8.0)
            .within(area)
            .is_seen();
        is_ahead
            && place.bounds.fixed.is_none()
            && (style.contains_fixed
                || (style.fades_in && faded != node)
                || scene
                    .node(faded)
                    .hints_at(&["reveal", "animate", "aos", "fade", "wow"]))
    });
    let lacks_its_icon = faded.is_none()
        && is_empty()
        && (scene.subtree(node).len() > 1
            || !scene.node(node).classes.is_empty()
                && scene.node(node).hints_at(&["icon", "fa-", "bi-"]));
    let is_put_away = faded.is_some_and(|faded| scene.style(faded).lets_clicks_through);
    let hit = Hit::new(node, area, format!("takes clicks, but {why}"));
    Some(
        Hit {
            live_check: Some(LiveCheck::Revealed),
            other: faded,
            ..hit
        }
        .unsure_if(may_fade_in || lacks_its_icon || is_put_away),
    )
}

/// Whether nothing in it can be told from what lies behind it.
fn is_lost_in_its_ground(scene: &Scene, control: usize) -> bool {
    let stands_out = |inner: usize, background: Colour| {
        let surveyed = scene.node(inner);
        let style = scene.style(inner);
        let shows = |colour: Colour, least: u8| {
            colour
                .over(background, scene.place(inner).opacity)
                .distance(background)
                > least
        };
        if surveyed.is_text() {
            return style.is_outlined || shows(style.colour, SAME_COLOUR);
        }
        match surveyed.picture.as_deref() {
            Some(picture) => picture
                .paints
                .as_ref()
                .is_none_or(|paints| paints.iter().any(|paint| shows(*paint, SAME_COLOUR))),
            None => {
                let has_a_mark = surveyed.generated.is_some()
                    || surveyed.is(Flag::Field)
                    || (surveyed.is(Flag::Native) && !style.is_filled());
                has_a_mark
                    || style.image.is_some()
                    || style.has_shadow
                    || shows(style.background, 3)
                    || shows(style.border_colour, 3)
            }
        }
    };
    scene
        .background_behind(control, scene.rect(control))
        .is_some_and(|background| {
            !scene
                .subtree(control)
                .any(|inner| scene.is_seen(inner) && stands_out(inner, background))
        })
}

/// Whether a click in its middle would land on it.
fn takes_clicks(scene: &Scene, node: usize) -> bool {
    let is_in_the_way = |other: usize| {
        let takes_them = !scene.node(other).is_text() && !scene.style(other).lets_clicks_through;
        takes_them
            && scene.is_above(other, node)
            && !scene.subtree(node).contains(&other)
            && scene.move_together(other, node)
    };
    !scene
        .around(scene.reachable(node).centre())
        .any(is_in_the_way)
        && !scene.is_behind_a_backdrop(node)
}

/// An empty link that is stretched over a card, or a hot spot on a picture.
fn lies_on_a_drawing(scene: &Scene, node: usize) -> bool {
    let area = scene.reachable(node);
    scene.around(area).any(|other| {
        let is_its_face = scene.rect(other).area() < 4.0 * area.area() && scene.draws(other);
        let is_drawn = scene.is_seen(other)
            && (scene.node(other).picture.is_some()
                || scene.node(other).is_text()
                || scene.style(other).image.is_some());
        !scene.subtree(node).contains(&other) && (is_drawn || is_its_face)
    })
}
