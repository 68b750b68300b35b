//! Text or controls drawn over each other, or an opaque picture over part of a text.

use std::collections::HashSet;

use crew_evidence::Severity;

use super::{GroupBy, Hit, LiveCheck, Rule, RuleInput};
use crate::geometry::{Rect, px};
use crate::scene::{Flag, Flow, Position, Scene};

pub const RULE: Rule = Rule {
    name: "overlap",
    severity: Severity::Defect,
    find,
    likely_causes: &[
        "margin",
        "top",
        "left",
        "right",
        "bottom",
        "inset",
        "transform",
        "translate",
        "height",
        "width",
        "max-",
        "min-",
        "padding",
        "line-height",
        "white-space",
        "position",
        "float",
        "grid-",
        "flex",
        "font-size",
    ],
};

/// Neighbouring controls often share a border.
const LEAST_BETWEEN_CONTROLS: f64 = 4.0;
const LEAST_ON_TEXT: f64 = 2.0;
/// Of the height of the smaller letters. Tight lines touch by less.
const LEAST_SHARE_OF_A_LINE: f64 = 0.3;
/// Where many things lie on one spot, the first few pairs are enough.
const MOST_NEIGHBOURS: usize = 200;
const LAYERS: [&str; 15] = [
    "dialog",
    "modal",
    "menu",
    "dropdown",
    "listbox",
    "popover",
    "popup",
    "tooltip",
    "toast",
    "overlay",
    "drawer",
    "badge",
    "ribbon",
    "watermark",
    "suggest",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Control,
    Picture,
}

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let kinds: Vec<Option<Kind>> = scene.all().map(|node| kind_of(scene, node)).collect();
    let mut hits = Vec::new();
    let mut reported = HashSet::new();
    for lower in scene
        .all()
        .filter(|node| matches!(kinds[*node], Some(Kind::Text | Kind::Control)))
    {
        if let Some(hit) = crowded_lines(scene, lower) {
            hits.push(hit);
        }
        for shape in scene.shapes(lower) {
            let uppers = scene
                .around(shape)
                .filter(|upper| kinds[*upper].is_some())
                .take(MOST_NEIGHBOURS);
            for upper in uppers
                .filter(|upper| scene.is_above(*upper, lower) && !scene.are_related(*upper, lower))
            {
                let Some((under, over)) = kinds[lower].zip(kinds[upper]) else {
                    continue;
                };
                let pair = Pair {
                    scene,
                    lower,
                    upper,
                    under,
                    over,
                };
                // Two buttons are one finding, however their words lie.
                let owner = |node: usize| scene.place(node).control.unwrap_or(scene.element(node));
                let parties = (
                    owner(lower).min(owner(upper)),
                    owner(lower).max(owner(upper)),
                );
                if !reported.contains(&parties)
                    && let Some(hit) = scene
                        .shapes(upper)
                        .find_map(|above| pair.check(shape, above))
                {
                    reported.insert(parties);
                    hits.push(hit);
                }
            }
        }
    }
    hits
}

fn kind_of(scene: &Scene, node: usize) -> Option<Kind> {
    if !scene.is_measurable(node) {
        return None;
    }
    let style = scene.style(node);
    if scene.is_readable_text(node) {
        let is_strong = scene.place(node).opacity * style.colour.alpha() > 0.25;
        return is_strong.then_some(Kind::Text);
    }
    if scene.node(node).is(Flag::Control) && style.flow != Flow::Inline && scene.shows_its_box(node)
    {
        return Some(Kind::Control);
    }
    scene.node(node).picture.is_some().then_some(Kind::Picture)
}

/// A text whose own lines run into each other.
fn crowded_lines(scene: &Scene, text: usize) -> Option<Hit> {
    let lines: Vec<Rect> = scene
        .shapes(text)
        .map(|line| line.within(scene.place(text).bounds.reach))
        .collect();
    let pair = lines.windows(2).find(|pair| {
        let shared = pair[0].within(pair[1]);
        shared.width() >= LEAST_ON_TEXT
            && shared.height() >= (pair[0].height() * LEAST_SHARE_OF_A_LINE).max(LEAST_ON_TEXT)
    })?;
    let fault = format!(
        "has lines that run {} into each other",
        px(pair[0].within(pair[1]).height())
    );
    (!scene.is_covered(text, pair[0])).then(|| Hit::new(text, pair[0].with(pair[1]), fault))
}

struct Pair<'a> {
    scene: &'a Scene,
    lower: usize,
    upper: usize,
    under: Kind,
    over: Kind,
}

impl Pair<'_> {
    fn check(&self, below: Rect, above: Rect) -> Option<Hit> {
        let Self {
            scene,
            lower,
            upper,
            ..
        } = *self;
        let below = scene.exposed_to(lower, below, upper);
        let above = scene.exposed_to(upper, above, lower);
        let shared = below.within(above);
        if !self.is_enough(below, above)
            || !scene.move_together(lower, upper)
            || self.is_designed(below, above)
        {
            return None;
        }
        let is_hidden = |node: usize| scene.is_covered(node, scene.reachable(node));
        let panel = self.panel(shared);
        // What a panel wholly hides is not seen at all, and what a control wholly
        // hides is still a fault.
        if is_hidden(upper) || (is_hidden(lower) && (self.over != Kind::Control || panel.is_some()))
        {
            return None;
        }
        let is_floating = |panel: usize| {
            scene
                .apart_from(panel, lower)
                .any(|outer| scene.style(outer).is_out_of_flow())
        };
        let is_a_label =
            |panel: usize| scene.rect(panel).height() <= 32.0 && !scene.style(panel).has_shadow;
        if panel.is_some_and(|panel| {
            is_floating(panel) && (!is_a_label(panel) || self.under != Kind::Text)
        }) {
            return None;
        }
        let fault = format!(
            "lies under {}: they share {} by {}",
            scene.describe(upper),
            px(shared.width()),
            px(shared.height())
        );
        let live_check = (self.over == Kind::Picture).then_some(LiveCheck::SeeThrough(shared));
        let hit =
            Hit::new(lower, below.with(above.within(below.grown(96.0))), fault).against(upper);
        Some(
            Hit {
                live_check,
                group_by: GroupBy::LikeElements(scene.similarity_key(upper)),
                ..hit
            }
            .unsure_if(panel.is_some_and(is_floating)),
        )
    }

    fn is_enough(&self, below: Rect, above: Rect) -> bool {
        let shared = below.within(above);
        let letters = [(self.under, below), (self.over, above)]
            .into_iter()
            .filter(|(kind, _)| *kind == Kind::Text);
        match letters.map(|(_, line)| line.height()).reduce(f64::min) {
            // Tight spacing makes neighbouring words touch by a sliver of a letter.
            Some(height) => {
                shared.width() >= (height * 0.25).max(LEAST_ON_TEXT)
                    && shared.height() >= (height * LEAST_SHARE_OF_A_LINE).max(LEAST_ON_TEXT)
            }
            None => {
                self.over == Kind::Control
                    && shared.width().min(shared.height()) >= LEAST_BETWEEN_CONTROLS
            }
        }
    }

    fn is_designed(&self, below: Rect, above: Rect) -> bool {
        let Self {
            scene,
            lower,
            upper,
            ..
        } = *self;
        let is_a_layer = |node: usize, other: usize| {
            let is_lifted = scene.apart_from(node, other).any(|outer| {
                scene.style(outer).is_out_of_flow()
                    || scene.style(outer).position == Position::Sticky
            });
            let is_named_so = |outer: usize| {
                let surveyed = scene.node(outer);
                let style = scene.style(outer);
                (style.position != Position::Static && surveyed.hints_at(&LAYERS))
                    || style.position == Position::Sticky
                    || surveyed.is(Flag::AnimatedForever)
            };
            is_lifted && scene.apart_from(node, other).any(is_named_so)
        };
        let is_field = |node: usize| scene.node(node).is(Flag::Field);
        let lies_in = |inner: Rect, outer: Rect| {
            inner.left >= outer.left - 2.0 && inner.right <= outer.right + 2.0
        };
        let is_placed_on = |node: usize, other: usize| {
            scene
                .apart_from(node, other)
                .any(|outer| scene.style(outer).is_out_of_flow())
                || scene.rect(other).holds(scene.rect(node))
        };
        let is_in_a_field = (is_field(lower)
            && lies_in(above, below)
            && !is_field(upper)
            && is_placed_on(upper, lower))
            || (is_field(upper)
                && self.under == Kind::Text
                && (above.holds(below) || !scene.style(upper).has_border())
                && !scene.is_opaque(upper, false));
        let is_round = |node: usize| scene.style(node).radius >= scene.rect(node).width() * 0.45;
        let is_on_its_ground = match (self.under, self.over) {
            // A second copy of a text is its shadow, or its other colour.
            (Kind::Text, Kind::Text) => {
                scene.node(lower).words == scene.node(upper).words && below.grown(4.0).holds(above)
            }
            (Kind::Control, Kind::Text) => below.holds(above) && scene.text_in(lower, 1).is_empty(),
            (Kind::Control, Kind::Control) => {
                below.holds(above)
                    || (is_round(lower) && is_round(upper))
                    || above.area() * 4.0 < below.area() && is_placed_on(upper, lower)
            }
            (Kind::Text, Kind::Control) => above.holds(below) && !scene.is_opaque(upper, true),
            (_, Kind::Picture) => above.holds(scene.reachable(lower)),
            (Kind::Picture, _) => true,
        };
        is_a_layer(upper, lower)
            || is_a_layer(lower, upper)
            || is_in_a_field
            || is_on_its_ground
            || self.is_a_badge()
    }

    /// A small count or mark that is pinned to something.
    fn is_a_badge(&self) -> bool {
        let scene = self.scene;
        let is_small =
            |outer: usize| scene.rect(outer).height() <= 28.0 && scene.rect(outer).width() <= 40.0;
        let is_pinned =
            |outer: usize| scene.style(outer).is_out_of_flow() || scene.style(outer).is_shifted;
        self.over != Kind::Picture
            && scene
                .apart_from(self.upper, self.lower)
                .any(|outer| is_small(outer) && is_pinned(outer) && scene.style(outer).is_filled())
    }

    /// The opaque box, itself no control, that the upper one brings with it.
    fn panel(&self, shared: Rect) -> Option<usize> {
        let scene = self.scene;
        let hides = |outer: &usize| {
            let is_backed = scene
                .node(*outer)
                .generated
                .as_ref()
                .is_some_and(|generated| generated.is_layer);
            let is_a_panel =
                scene.place(*outer).control.is_none() && scene.node(*outer).picture.is_none();
            is_a_panel
                && (scene.is_opaque(*outer, true) || is_backed)
                && scene.is_above(*outer, self.lower)
                && scene.rect(*outer).holds(shared)
        };
        scene
            .apart_from(self.upper, self.lower)
            .filter(hides)
            .last()
    }
}
