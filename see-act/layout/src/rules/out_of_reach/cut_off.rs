//! A control or a picture that is past the left edge, and a control that its own bar hides.

use crate::geometry::{Axis, Rect, Side, px};
use crate::rules::patterns::is_a_closed_drawer;
use crate::rules::{GroupBy, Hit};
use crate::scene::{FAINTEST, Flag, Scene};

const LEAST_PAST_THE_EDGE: f64 = 4.0;
/// Of a picture's width. Less may be a margin of its own.
const LEAST_OF_A_PICTURE: f64 = 0.1;
const TALLEST_BAR: f64 = 160.0;

pub fn check(scene: &Scene, node: usize) -> Option<Hit> {
    let surveyed = scene.node(node);
    let place = scene.place(node);
    let is_a_picture = surveyed.picture.is_some() && place.control.is_none();
    let would_be_seen = !scene.style(node).is_hidden
        && !place.is_clipped_away
        && !place.has_unreliable_box
        && place.opacity >= FAINTEST
        && scene.rect(node).is_seen();
    if !would_be_seen || !(surveyed.is(Flag::Control) || is_a_picture) {
        return None;
    }
    let hit = past_the_left_edge(scene, node).or_else(|| hidden_by_its_bar(scene, node))?;
    let is_off_screen_by_design = |outer: usize| {
        let surveyed = scene.node(outer);
        (is_a_closed_drawer(scene, outer) && !is_an_open_menu(scene, outer))
            || surveyed.is(Flag::AnimatedForever)
            || surveyed.is(Flag::Decorative)
            || surveyed.hints_at(&["carousel", "slide", "swiper", "marquee", "ticker", "scroll"])
    };
    (!scene.apart_from(node, 0).any(is_off_screen_by_design)).then_some(hit)
}

fn past_the_left_edge(scene: &Scene, node: usize) -> Option<Hit> {
    let bounds = &scene.place(node).bounds;
    let cutter = bounds.cutters[Axis::X as usize]?;
    let is_the_windows_edge =
        cutter == 0 || scene.rect(cutter).width() >= scene.window.width() - 20.0;
    if !is_the_windows_edge || bounds.reach.left > 1.0 {
        return None;
    }
    let lost = drawn_part(scene, node)?.past(bounds.reach, Side::Left);
    let is_put_there = scene.apart_from(node, 0).any(|outer| {
        let style = scene.style(outer);
        (style.is_out_of_flow() || style.contains_fixed) && scene.rect(outer).left < -1.0
    });
    let is_a_fault = if !scene.is_laid_out(node) {
        // A skip link waits out there. An item of a row that is too wide does not.
        !is_put_there && is_in_a_row_that_shows(scene, node)
    } else if scene.node(node).is(Flag::Control) {
        true
    } else {
        is_content(scene, node, cutter) && lost >= LEAST_OF_A_PICTURE * scene.rect(node).width()
    };
    if lost < LEAST_PAST_THE_EDGE || !is_a_fault {
        return None;
    }
    let fault = format!(
        "is {} past the left edge, where no scrolling reaches",
        px(lost)
    );
    Some(Hit::new(node, scene.rect(node), fault).at_edge(bounds.reach, Side::Left))
}

fn drawn_part(scene: &Scene, node: usize) -> Option<Rect> {
    let is_visible_part = |inner: &usize| {
        let surveyed = scene.node(*inner);
        let is_drawn = !scene.place(*inner).is_clipped_away && !scene.style(*inner).is_hidden;
        is_drawn
            && (surveyed.is_text() || surveyed.picture.is_some() || scene.shows_its_box(*inner))
    };
    scene
        .subtree(node)
        .filter(is_visible_part)
        .map(|inner| scene.rect(inner))
        .filter(|part| part.is_seen() && scene.rect(node).grown(4.0).holds(*part))
        .reduce(Rect::with)
}

/// A picture with a name, as against an ornament or a backdrop that is meant to bleed.
fn is_content(scene: &Scene, picture: usize, cutter: usize) -> bool {
    let surveyed = scene.node(picture);
    let is_a_backdrop = cutter != 0 && scene.rect(picture).width() >= scene.window.width();
    let is_placed = scene.style(picture).is_out_of_flow();
    &*surveyed.role == "img" && !is_a_backdrop && (!is_placed || !surveyed.name.is_empty())
}

fn is_in_a_row_that_shows(scene: &Scene, node: usize) -> bool {
    let rect = scene.rect(node);
    let is_beside_it = |other: usize| {
        let is_level =
            (scene.rect(other).middle(Axis::Y) - rect.middle(Axis::Y)).abs() < rect.height() / 2.0;
        scene.node(other).is(Flag::Control) && scene.is_seen(other) && is_level
    };
    let is_near = rect.left > -scene.window.width();
    let mut holders = scene.self_and_ancestors(node).skip(1).take(3);
    is_near
        && holders.any(|holder| {
            scene.is_laid_out(holder)
                && !scene.node(holder).is_page()
                && scene.subtree(holder).any(is_beside_it)
        })
}

/// A bar of a fixed height cuts off the items that wrap, and any menu that drops from it.
fn hidden_by_its_bar(scene: &Scene, node: usize) -> Option<Hit> {
    let bounds = &scene.place(node).bounds;
    if scene.is_laid_out(node) || !scene.node(node).is(Flag::Control) {
        return None;
    }
    let rect = scene.rect(node);
    let side = [Side::Bottom, Side::Right]
        .into_iter()
        .find(|side| rect.past(bounds.reach, *side) >= rect.length(side.axis()) - 1.0)?;
    let bar = bounds.cutters[side.axis() as usize].filter(|cutter| is_a_bar(scene, *cutter))?;
    let is_parked = |outer: usize| {
        let style = scene.style(outer);
        (style.is_out_of_flow() || style.contains_fixed) && !is_an_open_menu(scene, outer)
    };
    let is_dropped = scene
        .apart_from(node, bar)
        .any(|outer| is_an_open_menu(scene, outer));
    if scene.apart_from(node, bar).any(is_parked)
        || (!is_dropped && has_a_way_to_unfold(scene, bar))
    {
        return None;
    }
    let fault = format!(
        "is wholly hidden by {}, which clips it",
        scene.short_selector(bar)
    );
    let hit = Hit::new(node, scene.rect(bar), fault)
        .against(bar)
        .at_edge(bounds.reach, side);
    Some(Hit {
        group_by: GroupBy::AnyElements(scene.stable_selector(bar)),
        ..hit
    })
}

fn is_a_bar(scene: &Scene, node: usize) -> bool {
    let rect = scene.rect(node);
    let is_navigation = |other: usize| {
        scene
            .node(other)
            .hints_at(&["nav", "header", "banner", "menu", "bar"])
    };
    let shows_something = scene.subtree(node).skip(1).any(|inner| scene.draws(inner));
    node != 0
        && (24.0..=TALLEST_BAR).contains(&rect.height())
        && rect.width() > scene.window.width() / 2.0
        && scene.is_seen(node)
        && shows_something
        && (is_navigation(node) || scene.children(node).any(is_navigation))
}

fn is_an_open_menu(scene: &Scene, node: usize) -> bool {
    let opener = scene.previous_sibling(node);
    scene.style(node).is_out_of_flow()
        && opener.is_some_and(|opener| scene.node(opener).is(Flag::Expanded))
}

/// A menu button, a "More" button or an arrow, in the bar or beside it.
fn has_a_way_to_unfold(scene: &Scene, bar: usize) -> bool {
    let is_a_toggle = |node: usize| {
        let surveyed = scene.node(node);
        let name = surveyed.name.to_lowercase();
        let is_named_so = ["menu", "more", "nav", "expand", "next"]
            .iter()
            .any(|word| name.contains(word));
        let is_a_button = surveyed.is(Flag::Control) && &*surveyed.role != "link";
        let has_no_words = !scene.text_in(node, 40).contains(char::is_alphanumeric);
        scene.is_seen(node)
            && (surveyed.is(Flag::Collapsed)
                || surveyed.hints_at(&["burger", "toggle"])
                || (surveyed.is(Flag::Control) && is_named_so)
                || ((is_a_button || &*surveyed.tag == "label") && has_no_words))
    };
    let rect = scene.rect(bar);
    scene
        .around(
            scene
                .window
                .with_span(Axis::Y, rect.grown(4.0).span(Axis::Y)),
        )
        .any(is_a_toggle)
}
