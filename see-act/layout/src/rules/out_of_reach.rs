//! Text or a control that a fixed bar covers at every scroll position, or that is cut off where
//! no scrolling reaches.

mod cut_off;

use crew_evidence::Severity;

use super::{Hit, Rule, RuleInput};
use crate::geometry::{AXES, Axis, Rect, SIDES, px};
use crate::scene::{Flag, Scene};

pub const RULE: Rule = Rule {
    name: "out-of-reach",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "margin",
        "left",
        "transform",
        "translate",
        "padding",
        "height",
        "min-height",
        "top",
        "bottom",
        "right",
        "inset",
        "width",
        "position",
        "max-height",
        "min-width",
        "justify-",
        "overflow",
    ],
};

/// Of a line's or a control's height.
const LEAST_COVERED: f64 = 0.4;
/// These come and go.
const TRANSIENT: [&str; 9] = [
    "dialog",
    "modal",
    "drawer",
    "offcanvas",
    "toast",
    "snackbar",
    "popover",
    "dropdown",
    "listbox",
];
const DISMISSIBLE: [&str; 8] = [
    "cookie", "consent", "accept", "dismiss", "close", "got it", "agree", "alert",
];

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let bars = scene.all().filter_map(|node| Bar::of(scene, node));
    let mut hits: Vec<Hit> = bars
        .flat_map(|bar| scene.all().filter_map(move |node| bar.covers(scene, node)))
        .collect();
    hits.sort_by_key(|hit| hit.node);
    // A control's words go with it.
    hits.dedup_by_key(|hit| {
        scene
            .place(hit.node)
            .control
            .unwrap_or(scene.element(hit.node))
    });
    hits.extend(scene.all().filter_map(|node| cut_off::check(scene, node)));
    hits
}

#[derive(Clone, Copy)]
struct Bar {
    node: usize,
    /// Its box, stretched without end past each edge of the window that it touches.
    extent: Rect,
    is_dismissible: bool,
}

impl Bar {
    fn of(scene: &Scene, node: usize) -> Option<Self> {
        let fixed = scene.place(node).bounds.fixed?;
        let rect = scene.reachable(node);
        let window = scene.window;
        let share = |axis: Axis| rect.length(axis) / window.length(axis);
        let is_across = share(Axis::X) > 0.5 && share(Axis::Y) < 0.4;
        let is_down_a_side = share(Axis::Y) > 0.7
            && share(Axis::X) < 1.0 / 3.0
            && !scene.style(fixed).contains_fixed;
        let hides = scene.is_opaque(node, true) && scene.is_measurable(node);
        let is_open = |inner: usize| scene.node(inner).is(Flag::Expanded) && is_across;
        let is_transient = || {
            scene
                .apart_from(node, 0)
                .any(|outer| scene.node(outer).hints_at(&TRANSIENT))
                || scene.subtree(fixed).any(is_open)
        };
        if !hides || !(is_across || is_down_a_side) || is_transient() {
            return None;
        }
        let beyond = SIDES.map(|side| {
            if rect.past(window, side) > -20.0
                && (side.axis() == Axis::Y || rect.past(window, side) > -1.0)
            {
                1e7
            } else {
                0.0
            }
        });
        let is_named_so = |inner: usize| {
            let surveyed = scene.node(inner);
            DISMISSIBLE
                .iter()
                .any(|word| surveyed.name.to_lowercase().contains(word))
                || (inner == fixed && surveyed.hints_at(&DISMISSIBLE))
        };
        Some(Self {
            node,
            extent: rect.widened(beyond.into()),
            is_dismissible: scene.subtree(fixed).any(is_named_so),
        })
    }

    fn covers(self, scene: &Scene, node: usize) -> Option<Hit> {
        let is_a_control = scene.node(node).is(Flag::Control) && scene.is_measurable(node);
        let place = scene.place(node);
        if !(scene.is_readable_text(node) || is_a_control)
            || place.bounds.fixed.is_some()
            || place.is_sticky
            || !scene.is_above(self.node, node)
        {
            return None;
        }
        // Only what stays under the bar however far its panes are scrolled, either way.
        let travels = scene
            .panes(node)
            .filter_map(|pane| scene.node(pane).clip.as_ref())
            .map(|clip| clip.travel);
        let always = travels.fold(self.extent, |under, travel| {
            under.widened([-travel.right, -travel.bottom, -travel.left, -travel.top].into())
        });
        let shapes = scene
            .shapes(node)
            .map(|shape| shape.within(place.bounds.reach))
            .filter(|shape| shape.is_seen());
        let is_lost = |shape: &Rect| {
            let lost = shape.within(always);
            let is_wide = lost.width() >= (shape.width() / 2.0).min(12.0);
            is_wide
                && lost.height() >= shape.height() * LEAST_COVERED
                && (!is_a_control || scene.shows_its_box(node))
        };
        let lost = shapes.filter(is_lost).reduce(Rect::with)?;
        if scene.is_behind_a_backdrop(node) || scene.is_covered(node, lost) {
            return None;
        }
        let hidden = lost.within(always);
        let axis =
            AXES[usize::from(scene.rect(self.node).width() > scene.rect(self.node).height())];
        let fault = format!(
            "is under the fixed {} at every scroll position: {} of it never show",
            scene.short_selector(self.node),
            px(hidden.length(axis))
        );
        Some(
            Hit::new(node, lost, fault)
                .against(self.node)
                .unsure_if(self.is_dismissible),
        )
    }
}
