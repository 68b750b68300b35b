//! What lies over and under what.

use super::{Flag, Flow, Scene};
use crate::geometry::{Colour, Rect};

/// Colours closer than this in every channel pass for one.
const SAME_COLOUR: u8 = 3;

impl Scene {
    pub fn is_above(&self, upper: usize, lower: usize) -> bool {
        self.place(upper).order > self.place(lower).order
    }

    /// Whether no scrolling can part the two.
    pub fn move_together(&self, a: usize, b: usize) -> bool {
        let a = self.place(a);
        let b = self.place(b);
        a.bounds.fixed == b.bounds.fixed && a.is_sticky == b.is_sticky
    }

    /// The part of a node's shape that `other` can meet:
    /// all that can be reached if they scroll as one, else what shows now.
    pub fn exposed_to(&self, node: usize, shape: Rect, other: usize) -> Rect {
        let own = &self.place(node).bounds;
        let others = &self.place(other).bounds;
        shape.within(if own.pane == others.pane {
            own.reach
        } else {
            own.shown
        })
    }

    /// Whether it hides what lies under its box.
    /// A picture may have holes, so it counts only if `pictures` do.
    pub fn is_opaque(&self, node: usize, pictures: bool) -> bool {
        let surveyed = self.node(node);
        let style = self.style(node);
        let is_pictured =
            surveyed.picture.is_some() || surveyed.inner.is_some() || style.image.is_some();
        let cover = if pictures && is_pictured {
            1.0
        } else {
            style.background.alpha()
        };
        !surveyed.is_text() && self.is_seen(node) && cover * self.place(node).opacity >= 0.85
    }

    /// Whether something opaque lies over the whole of this part of a node,
    /// wherever the page is scrolled.
    pub fn is_covered(&self, node: usize, part: Rect) -> bool {
        self.around(part).any(|other| {
            self.is_above(other, node)
                && !self.are_related(other, node)
                && self.move_together(other, node)
                && self.is_opaque(other, true)
                && self.exposed_to(other, self.rect(other), node).holds(part)
        })
    }

    /// Whether a modal dialog's backdrop, or anything else that fills the window, lies over a node.
    pub fn is_behind_a_backdrop(&self, node: usize) -> bool {
        self.around(self.window.centre()).any(|other| {
            let is_modal = self.style(other).z == Some(i64::from(i32::MAX))
                && &*self.node(other).tag == "dialog";
            let fills = self.place(other).bounds.fixed.is_some()
                && self.style(other).is_filled()
                && self.rect(other).within(self.window).area() > 0.85 * self.window.area();
            (fills || is_modal)
                && self.is_seen(other)
                && self.is_above(other, node)
                && !self.subtree(other).contains(&node)
        })
    }

    /// The colour behind a part of a node, if it is certain to be one plain colour.
    pub fn background_behind(&self, node: usize, part: Rect) -> Option<Colour> {
        let centre = part.within(self.reachable(node)).centre();
        let mut under: Vec<usize> = self
            .around(centre)
            .filter(|other| {
                self.is_above(node, *other)
                    && !self.are_related(node, *other)
                    && self.is_seen(*other)
            })
            .filter(|other| {
                self.move_together(node, *other)
                    && self
                        .exposed_to(*other, self.rect(*other), node)
                        .holds(centre)
            })
            .filter(|other| !self.node(*other).is_text())
            // An ancestor's ground stays behind what is scrolled in it, and the
            // root's fills the window.
            .chain(
                self.self_and_ancestors(node)
                    .skip(1)
                    .filter(|outer| self.is_backing(*outer, node, centre)),
            )
            .collect();
        under.sort_by_key(|other| std::cmp::Reverse(self.place(*other).order));
        let mut layers = Vec::new();
        for other in under {
            let surveyed = self.node(other);
            let style = self.style(other);
            if surveyed.picture.is_some()
                || style.image.is_some()
                || surveyed
                    .generated
                    .as_ref()
                    .is_some_and(|generated| generated.is_layer)
            {
                return None;
            }
            layers.push((style.background, self.place(other).opacity));
            if style.background.alpha() * self.place(other).opacity >= 1.0 {
                break;
            }
        }
        let is_solid = layers
            .last()
            .is_some_and(|(colour, opacity)| colour.alpha() * opacity >= 1.0);
        let is_uncertain = self
            .self_and_ancestors(node)
            .any(|outer| self.style(outer).is_tinted)
            || (!is_solid
                && (self.place(node).bounds.fixed.is_some() || self.node(0).is(Flag::Dark)));
        (!is_uncertain).then(|| {
            layers
                .iter()
                .rfold(Colour::WHITE, |background, (layer, opacity)| {
                    layer.over(background, *opacity)
                })
        })
    }

    fn is_backing(&self, outer: usize, node: usize, centre: Rect) -> bool {
        let is_canvas = self.node(outer).is_page();
        let scrolls_it = self
            .panes(node)
            .any(|pane| self.subtree(outer).contains(&pane));
        // Anything may pass behind what is fixed.
        let stays_with_it = self.place(outer).bounds.fixed == self.place(node).bounds.fixed;
        !self.style(outer).is_hidden
            && stays_with_it
            && (is_canvas || scrolls_it || self.rect(outer).holds(centre))
    }

    /// Whether its fill can be told from what lies behind it.
    pub fn shows_a_fill(&self, node: usize) -> bool {
        let style = self.style(node);
        let differs = |background: Colour| {
            style
                .background
                .over(background, self.place(node).opacity)
                .distance(background)
                > SAME_COLOUR
        };
        style.image.is_some()
            || (style.is_filled()
                && self
                    .background_behind(node, self.rect(node))
                    .is_none_or(differs))
    }

    /// Whether a person can see where its box ends.
    pub fn shows_its_box(&self, node: usize) -> bool {
        let surveyed = self.node(node);
        let style = self.style(node);
        let has_a_box = !surveyed.is_text() && style.flow != Flow::None && !surveyed.is_page();
        has_a_box
            && self.is_seen(node)
            && (style.is_framed()
                || style.has_shadow
                || surveyed.is(Flag::Native)
                || self.shows_a_fill(node))
    }

    /// Whether it draws anything itself, leaving its descendants aside.
    pub fn draws(&self, node: usize) -> bool {
        let surveyed = self.node(node);
        let style = self.style(node);
        let has_content = surveyed.is_text()
            || surveyed.picture.is_some()
            || surveyed.generated.is_some()
            || surveyed.is(Flag::Field)
            || surveyed.is(Flag::Native);
        self.is_seen(node)
            && (has_content || style.is_filled() || style.has_border() || style.has_shadow)
    }
}
