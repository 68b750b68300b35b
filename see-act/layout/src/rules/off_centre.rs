//! A lone icon or glyph that is not drawn in the middle of its round or square holder.

use std::hash::{DefaultHasher, Hash, Hasher};

use crew_evidence::Severity;

use super::{GroupBy, Hit, LiveCheck, Rule, RuleInput};
use crate::geometry::{AXES, Axis, Rect, describe_offset};
use crate::icon_pixels::IconOffset;
use crate::scene::{Flag, Picture, Scene};

pub const RULE: Rule = Rule {
    name: "off-centre",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "top",
        "left",
        "bottom",
        "right",
        "inset",
        "transform",
        "translate",
        "margin",
        "padding",
        "line-height",
        "vertical-align",
        "text-",
        "align-",
        "justify-",
        "place-",
        "background-position",
        "letter-spacing",
        "display",
        "position",
        "font-size",
        "height",
        "width",
    ],
};

/// Two pixels, less what anti-aliasing may take.
const LEAST_OFFSET: f64 = 1.95;
const SIDES: std::ops::RangeInclusive<f64> = 16.0..=200.0;
const MOST_PARTS: usize = 12;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let mut holders: Vec<(&usize, &IconOffset)> = input.icon_offsets.iter().collect();
    holders.sort_by_key(|(holder, _)| **holder);
    holders
        .into_iter()
        .filter_map(|(holder, icon_offset)| check(scene, *holder, icon_offset))
        .collect()
}

fn check(scene: &Scene, holder: usize, icon_offset: &IconOffset) -> Option<Hit> {
    // Bounds alone would blame a play triangle that is centred by its weight, and
    // mass alone a warning sign.
    let offset = |axis: usize| {
        let bounds = icon_offset.bounds[axis];
        let mass = icon_offset.mass[axis];
        let least = bounds.abs().min(mass.abs());
        if least >= LEAST_OFFSET && bounds * mass > 0.0 {
            least.copysign(bounds)
        } else {
            0.0
        }
    };
    let [x, y] = [offset(0), offset(1)];
    let rect = scene.rect(holder);
    let is_round = scene.style(holder).radius > rect.width() * 0.4;
    // A number in the corner of a calendar's square was put there.
    let is_in_a_corner = x.abs().max(y.abs()) > rect.width() / 5.0
        && !is_round
        && !scene.node(holder).is(Flag::Control);
    // Nor is one number of a column centred, just because its line is highlighted.
    let is_a_line_number = !is_round
        && scene
            .node(holder)
            .hints_at(&["gutter", "linenumber", "line-number"]);
    if (x == 0.0 && y == 0.0) || is_in_a_corner || is_a_line_number {
        return None;
    }
    let icon = parts(scene, holder).next().unwrap_or(holder);
    let within = if scene.place(icon).control.is_some() || icon == holder {
        "its holder".to_owned()
    } else {
        scene.short_selector(holder)
    };
    let direction = describe_offset([x, y], [["left", "right"], ["high", "low"]]);
    let hit = Hit::new(
        icon,
        rect,
        format!("is drawn off centre in {within}: {direction}"),
    )
    .against(holder);
    let group_by = GroupBy::LikeElements(format!("{:?}", [x, y].map(|by| by.partial_cmp(&0.0))));
    let guides = AXES.map(|axis| (axis, rect.rounded().middle(axis))).into();
    Some(Hit {
        guides,
        group_by,
        live_check: Some(LiveCheck::Moved),
        ..hit
    })
}

/// What is drawn inside a holder.
fn parts(scene: &Scene, holder: usize) -> impl Iterator<Item = usize> {
    scene
        .subtree(holder)
        .skip(1)
        .filter(|inner| scene.draws(*inner))
}

/// The elements whose pixels this rule needs.
pub fn holders(scene: &Scene) -> Vec<usize> {
    let is_square = |rect: Rect| {
        SIDES.contains(&rect.width())
            && (rect.width() - rect.height()).abs() <= (rect.width() * 0.1).max(2.0)
    };
    let is_holder = |node: &usize| {
        let surveyed = scene.node(*node);
        let rect = scene.rect(*node);
        is_square(rect)
            && !surveyed.is(Flag::Field)
            && !matches!(
                &*surveyed.tag,
                "td" | "th" | "input" | "img" | "canvas" | "video"
            )
            && scene.subtree(*node).len() <= MOST_PARTS
            && scene.is_measurable(*node)
            && scene.reachable(*node).holds(rect)
            && scene.shows_its_box(*node)
            && !merges_with_its_neighbour(scene, *node)
            && holds_a_lone_icon(scene, *node)
            && is_unobstructed(scene, *node)
    };
    scene.all().filter(is_holder).collect()
}

/// An add-on has no border on the side of its field, and the two look like one box.
fn merges_with_its_neighbour(scene: &Scene, holder: usize) -> bool {
    let style = scene.style(holder);
    let has_its_fill = |other: usize| scene.style(other).background.distance(style.background) <= 3;
    let mut siblings = scene
        .node(holder)
        .parent
        .into_iter()
        .flat_map(|parent| scene.children(parent));
    style.has_border()
        && !style.is_framed()
        && siblings.any(|other| scene.node(other).is(Flag::Field) && has_its_fill(other))
}

fn holds_a_lone_icon(scene: &Scene, holder: usize) -> bool {
    let rect = scene.rect(holder);
    let is_content = |node: &usize| {
        let surveyed = scene.node(*node);
        let has_an_image = scene
            .style(*node)
            .image
            .as_ref()
            .is_some_and(|image| !image.contains("gradient("));
        surveyed.is_text()
            || surveyed.picture.is_some()
            || surveyed.generated.is_some()
            || (has_an_image && (*node != holder || surveyed.is(Flag::Control)))
    };
    let (contents, strokes): (Vec<usize>, Vec<usize>) = scene
        .subtree(holder)
        .filter(|node| scene.draws(*node) && (*node != holder || is_content(node)))
        .partition(is_content);
    let is_moving = scene.subtree(holder).any(|node| {
        scene.node(node).is(Flag::AnimatedForever) || scene.node(node).is(Flag::Animating)
    });
    let is_lone = match contents[..] {
        // Bars that CSS draws, as in a menu button.
        [] => strokes.len() >= 2 && scene.place(holder).control.is_some(),
        [only] => {
            let surveyed = scene.node(only);
            let is_a_photograph = &*surveyed.tag != "svg"
                && surveyed.picture.is_some()
                && scene.rect(only).area()
                    > 0.75 * rect.grown(-scene.style(holder).borders[0]).area();
            // An icon has one colour, and some room around it.
            let is_a_logo = scene.rect(only).area() > 0.9 * rect.area()
                && surveyed
                    .picture
                    .as_ref()
                    .is_some_and(|picture| !has_one_colour(picture));
            let has_words = surveyed.generated.as_ref().is_some_and(|generated| {
                generated.has_words && generated.content.chars().count() > 3
            });
            let is_glyph =
                !surveyed.is_text() || surveyed.is(Flag::Icon) || is_a_glyph(&surveyed.words);
            strokes.is_empty()
                && is_glyph
                && !is_a_photograph
                && !is_a_logo
                && !has_words
                && !surveyed.is(Flag::Broken)
        }
        _ => false,
    };
    is_lone && !is_moving
}

fn has_one_colour(picture: &Picture) -> bool {
    let paints = picture.paints.as_deref().unwrap_or_default();
    paints
        .first()
        .is_some_and(|first| paints.iter().all(|paint| paint.distance(*first) == 0))
}

/// One character that a designer would centre.
/// Punctuation and small letters keep to the baseline by nature.
fn is_a_glyph(words: &str) -> bool {
    let mut characters = words
        .chars()
        .filter(|c| !matches!(c, '\u{fe0e}' | '\u{fe0f}'));
    let keeps_to_the_line =
        |c: char| (c.is_lowercase() && !"xi".contains(c)) || ".,_…'\"`´‘’“”*^°".contains(c);
    characters.next().is_some_and(|c| !keeps_to_the_line(c)) && characters.next().is_none()
}

/// Nothing else, such as a badge, is drawn over it.
fn is_unobstructed(scene: &Scene, holder: usize) -> bool {
    let intrudes = |other: usize| {
        let is_seen_there = scene.is_above(other, holder) || !scene.is_opaque(holder, false);
        let is_a_ground = !scene.is_above(other, holder)
            && scene.rect(other).holds(scene.rect(holder))
            && scene.node(other).picture.is_none();
        !scene.are_related(other, holder)
            && (scene.move_together(other, holder) || !scene.is_above(other, holder))
            && scene.draws(other)
            && is_seen_there
            && !is_a_ground
    };
    !scene.around(scene.rect(holder).grown(-2.0)).any(intrudes)
        && !scene.is_behind_a_backdrop(holder)
        && !scene
            .panes(holder)
            .any(|pane| scrolls_it_under_a_panel(scene, pane, holder))
}

/// To be measured, a holder is scrolled into its pane's view, which a panel may lie over.
fn scrolls_it_under_a_panel(scene: &Scene, pane: usize, holder: usize) -> bool {
    let track = scene
        .rect(pane)
        .with_span(Axis::X, scene.rect(holder).span(Axis::X));
    let is_a_panel = |other: usize| {
        !scene.are_related(other, pane)
            && scene.is_above(other, holder)
            && scene.is_opaque(other, true)
            && scene.rect(other).within(track).height() > track.height() / 2.0
    };
    pane != 0 && scene.around(track).any(is_a_panel)
}

/// Holders with the same hash are drawn alike, so only one of them needs measuring.
pub fn appearance_hash(scene: &Scene, holder: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    let origin = scene.rect(holder);
    for node in scene.subtree(holder) {
        let surveyed = scene.node(node);
        let rect = scene.rect(node).moved(-origin.left, -origin.top);
        let place = <[f64; 4]>::from(rect).map(|edge| (edge * 4.0).round() as i64);
        let picture = surveyed.picture.as_ref().map(|picture| {
            (
                &picture.source,
                picture.offset.map(|by| (by * 4.0).round() as i64),
            )
        });
        let words = Some(&surveyed.words).filter(|_| scene.is_seen(node));
        (
            scene.is_seen(node).then_some(place),
            picture,
            words,
            format!("{:?} {:?}", scene.style(node), surveyed.generated),
        )
            .hash(&mut hasher);
    }
    hasher.finish()
}
