//! The page scrolls sideways.

use crew_evidence::Severity;

use super::{Hit, Rule, RuleInput};
use crate::geometry::{Rect, Side, px};
use crate::scene::{Flag, Flow, Scene};

pub const RULE: Rule = Rule {
    name: "overflow",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "min-width",
        "width",
        "min-inline",
        "inline-size",
        "white-space",
        "text-wrap",
        "overflow-wrap",
        "word-",
        "flex",
        "grid-",
        "max-width",
        "left",
        "right",
        "inset",
        "transform",
        "translate",
        "margin",
        "padding",
        "gap",
        "box-sizing",
        "font-size",
        "letter-spacing",
        "overflow",
        "position",
    ],
};

/// Content that stretches its container stops short of the container's edge by no
/// more padding than this.
const MOST_PADDING: f64 = 64.0;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let Some(clip) = scene
        .all()
        .next()
        .and_then(|root| scene.node(root).clip.as_deref())
    else {
        return Vec::new();
    };
    let excess = clip.travel.left + clip.travel.right;
    // To stop a page from scrolling under a dialog, libraries also change its width.
    if excess < 1.0 || (clip.is_locked && scene.is_behind_a_backdrop(0)) {
        return Vec::new();
    }
    let window = clip.r#box.moved(-clip.scrolled[0], 0.0);
    let side = if clip.r#box.widened(clip.travel).left < -0.5 {
        Side::Left
    } else {
        Side::Right
    };
    let edge = Edge {
        scene,
        window,
        side,
    };
    let is_outermost = |node: &usize| {
        scene
            .self_and_ancestors(*node)
            .skip(1)
            .all(|outer| !edge.is_crossed_by(outer))
    };
    let mut culprits: Vec<usize> = scene
        .all()
        .filter(|node| edge.is_crossed_by(*node))
        .filter(is_outermost)
        .map(|node| edge.what_stretches(node))
        .collect();
    if culprits.is_empty() {
        // What `::before` and `::after` draw has no box to find.
        let mut holders = scene.all().filter(|node| {
            scene.node(*node).is(Flag::HasOverflowingContent) && scene.node(*node).clip.is_none()
        });
        culprits.push(
            holders
                .rfind(|node| scene.place(*node).bounds.pane == Some(0))
                .unwrap_or(0),
        );
    }
    let hit = |node: usize| {
        let over = Some(edge.overhang(node))
            .filter(|over| *over > 0.0)
            .unwrap_or(excess)
            .max(1.0);
        let fault = format!(
            "reaches {} past the window's {side} edge, so the page scrolls sideways",
            px(over)
        );
        let area = scene
            .shapes(node)
            .filter(|shape| shape.past(window, side) > 0.0)
            .reduce(Rect::with);
        Hit::new(node, area.unwrap_or(scene.rect(node)), fault).at_edge(window, side)
    };
    culprits.into_iter().map(hit).collect()
}

struct Edge<'a> {
    scene: &'a Scene,
    window: Rect,
    side: Side,
}

impl Edge<'_> {
    fn overhang(&self, node: usize) -> f64 {
        self.scene.reachable(node).past(self.window, self.side)
    }

    /// An element that cannot be seen makes the page scroll all the same.
    fn is_crossed_by(&self, node: usize) -> bool {
        let scene = self.scene;
        scene.place(node).bounds.pane == Some(0)
            && scene.reachable(node).area() > 0.0
            && self.overhang(node) >= 0.45
    }

    /// A table, or an item of a flex or grid container, grows to fit its content.
    /// Then the content is to blame.
    fn what_stretches(&self, outer: usize) -> usize {
        let scene = self.scene;
        let may_grow =
            scene.style(outer).flow == Flow::Atomic || &*scene.node(outer).tag == "table";
        let is_stiff = |inner: &usize| {
            let surveyed = scene.node(*inner);
            (surveyed.is(Flag::FixedWidth) || surveyed.lines.len() == 1)
                && self.is_crossed_by(*inner)
                && self.overhang(outer) - self.overhang(*inner) <= MOST_PADDING
                && scene.rect(*inner).width() > scene.rect(outer).width() / 2.0
        };
        scene
            .subtree(outer)
            .find(is_stiff)
            .filter(|_| may_grow && !scene.node(outer).is(Flag::FixedWidth))
            .unwrap_or(outer)
    }
}
