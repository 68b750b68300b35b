//! Each thing that a person would see differ between two scenes, one at a time.

use crew_evidence::ChangeKind;

use self::Property::{Font, Paint};
use super::pairing::Pairing;
use crate::geometry::{Axis, Rect};
use crate::scene::{Flag, Flow, Node, Position, Scene, Style};

pub struct Difference {
    pub kind: ChangeKind,
    /// The node in each scene, where it is seen there.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Where it falls in the later scene's order.
    pub position: usize,
    /// How far it moved, or by how much it grew.
    pub by: [f64; 2],
    /// How its style differs.
    pub what: String,
    /// It may push what follows, as a new element or a larger font does.
    pub takes_room: bool,
}

/// Two scenes, paired.
pub struct PairedScenes<'a> {
    pub before: &'a Scene,
    pub after: &'a Scene,
    pub pairing: Pairing,
}

/// Whether it draws something itself, and is not the page.
pub fn is_drawn(scene: &Scene, node: usize) -> bool {
    let is_canvas = scene.node(node).is_page();
    let is_boxed_in = !scene.node(node).is_text() && scene.style(node).flow == Flow::None;
    scene.draws(node) && !is_canvas && !is_boxed_in
}

/// Its box, or its first line's, with every pane scrolled to its start.
pub fn unscrolled_rect(scene: &Scene, node: usize) -> Rect {
    let rect = scene
        .node(node)
        .lines
        .first()
        .copied()
        .unwrap_or(scene.rect(node));
    let scrolled = |pane: usize| {
        scene
            .node(pane)
            .clip
            .as_ref()
            .map_or([0.0; 2], |clip| clip.scrolled)
    };
    let rect = scene
        .panes(node)
        .filter(|pane| *pane != 0)
        .map(scrolled)
        .fold(rect, |rect, [x, y]| rect.moved(x, y));
    if scene.place(node).bounds.fixed.is_some() {
        rect.moved(-scene.window.left, -scene.window.top)
    } else {
        rect
    }
}

impl<'a> PairedScenes<'a> {
    pub fn new(before: &'a Scene, after: &'a Scene) -> Self {
        Self {
            before,
            after,
            pairing: Pairing::of(before, after),
        }
    }

    /// In the later scene's order.
    pub fn differences(&self) -> Vec<Difference> {
        let mut all = Vec::new();
        for b in only_in(self.after, self.before, &self.pairing.before_of) {
            all.push(Difference::new(ChangeKind::Added, None, Some(b), b));
        }
        for a in only_in(self.before, self.after, &self.pairing.after_of) {
            let next = (self.before.place(a).end..self.before.all().end)
                .find_map(|later| self.pairing.after_of[later]);
            all.push(Difference::new(
                ChangeKind::Removed,
                Some(a),
                None,
                next.unwrap_or(self.after.all().end),
            ));
        }
        for b in self.after.all() {
            if let Some(a) = self.pairing.before_of[b] {
                all.extend(self.between(a, b));
            }
        }
        all.sort_by_key(|difference| difference.position);
        all
    }

    /// The nearest drawn element around a node that both scenes show.
    pub fn holder(&self, b: usize) -> Option<usize> {
        let is_a_box = |outer: &usize| {
            self.after.style(*outer).flow != Flow::Inline
                || self.after.node(*outer).generated.is_none()
        };
        self.after
            .self_and_ancestors(b)
            .skip(1)
            .filter(is_a_box)
            .find(|outer| self.drawn_twin(*outer).is_some())
    }

    pub fn drawn_twin(&self, b: usize) -> Option<usize> {
        self.pairing.before_of[b].filter(|a| is_drawn(self.after, b) && is_drawn(self.before, *a))
    }

    fn between(&self, a: usize, b: usize) -> Vec<Difference> {
        let was = self.before.node(a);
        let is = self.after.node(b);
        let found = |kind| Difference::new(kind, Some(a), Some(b), b);
        let is_canvas = is.is_page();
        if !is_canvas && (!self.before.is_seen(a) || !self.after.is_seen(b)) {
            return Vec::new();
        }
        let mut all = self.restylings(a, b);
        if was.words != is.words
            || (was.name != is.name && self.after.text_in(b, 1).is_empty() && is.is(Flag::Control))
        {
            all.push(found(ChangeKind::Reworded));
        }
        if self.drawn_twin(b).is_none()
            || self.after.place(b).has_unreliable_box
            || self.before.place(a).has_unreliable_box
        {
            return all;
        }
        let (shift, growth) = self.motion(a, b);
        let (outer_shift, outer_growth) = self
            .holder(b)
            .and_then(|holder| Some(self.motion(self.pairing.before_of[holder]?, holder)))
            .unwrap_or_default();
        // A scrollbar that comes or goes makes everything a little narrower or wider.
        let width = |scene: &Scene| {
            scene
                .node(0)
                .clip
                .as_ref()
                .map_or(0.0, |clip| clip.r#box.width())
        };
        let slack = [(width(self.after) - width(self.before)).abs() + 0.75, 0.75];
        let moved = [0, 1].map(|axis| {
            let by = shift[axis] - outer_shift[axis];
            // What is centred or set at the far end of something that grew, or has grown
            // itself, has not been moved.
            let follows = [0.0, 0.5, 1.0].iter().any(|share| {
                (by - share * (outer_growth[axis] - growth[axis])).abs() < slack[axis]
                    || (by - share * outer_growth[axis]).abs() < slack[axis]
            });
            if follows { 0.0 } else { by }
        });
        let is_stuck = self
            .after
            .self_and_ancestors(b)
            .take_while(|outer| Some(*outer) != self.holder(b))
            .any(|outer| self.after.style(outer).position == Position::Sticky);
        if moved != [0.0; 2] && !is_stuck {
            all.push(Difference {
                by: moved,
                ..found(ChangeKind::Moved)
            });
        }
        let grown = [0, 1].map(|axis| {
            if growth[axis].abs() < slack[axis] || (axis == 0 && outer_growth[0].abs() >= slack[0])
            {
                0.0
            } else {
                growth[axis]
            }
        });
        if grown != [0.0; 2] && !is.is_text() && self.after.style(b).flow != Flow::Inline {
            all.push(Difference {
                by: grown,
                ..found(ChangeKind::Resized)
            });
        }
        all
    }

    /// How far a node moved, and how much it grew. An SVG's drawing may move inside its box.
    fn motion(&self, a: usize, b: usize) -> ([f64; 2], [f64; 2]) {
        let was = unscrolled_rect(self.before, a);
        let is = unscrolled_rect(self.after, b);
        let growth = [Axis::X, Axis::Y].map(|axis| is.length(axis) - was.length(axis));
        let drawn = match (&self.before.node(a).picture, &self.after.node(b).picture) {
            (Some(was), Some(is)) if was.source == is.source && growth == [0.0; 2] => {
                [0, 1].map(|axis| is.offset[axis] - was.offset[axis])
            }
            _ => [0.0; 2],
        };
        (
            [is.left - was.left + drawn[0], is.top - was.top + drawn[1]],
            growth,
        )
    }

    fn restylings(&self, a: usize, b: usize) -> Vec<Difference> {
        let was = self.before.node(a);
        let is = self.after.node(b);
        let old = self.before.style(a);
        let new = self.after.style(b);
        let restyled = |what: String, takes_room: bool| Difference {
            what,
            takes_room,
            ..Difference::new(ChangeKind::Restyled, Some(a), Some(b), b)
        };
        let mut all = Vec::new();
        let mut compare = |property: Property, old: String, new: String| {
            if old != new {
                let (Font(name) | Paint(name)) = property;
                let what = format!("changed {name} from {old} to {new}");
                all.push(restyled(what, matches!(property, Font(_))));
            }
        };
        if is.is_text() || (is.generated.is_some() && was.generated.is_some()) {
            compare(
                Paint("colour"),
                old.colour.to_string(),
                new.colour.to_string(),
            );
            compare(
                Font("font size"),
                pixels(old.font.size),
                pixels(new.font.size),
            );
            compare(
                Font("font weight"),
                old.font.weight.to_string(),
                new.font.weight.to_string(),
            );
            compare(
                Font("font"),
                old.font.family.clone(),
                new.font.family.clone(),
            );
        }
        if is.is_text() {
            return all;
        }
        compare(
            Paint("background"),
            old.background.to_string(),
            new.background.to_string(),
        );
        compare(Paint("border"), border_of(old), border_of(new));
        compare(Paint("shadow"), shadow_of(old), shadow_of(new));
        compare(
            Paint("opacity"),
            old.opacity.to_string(),
            new.opacity.to_string(),
        );
        if self.drawn_twin(b).is_some() && self.motion(a, b).1.iter().all(|by| by.abs() < 0.75) {
            compare(
                Paint("corner radius"),
                pixels(old.radius),
                pixels(new.radius),
            );
        }
        let paints = |node: &Node| node.picture.as_ref()?.paints.as_ref()?.first().copied();
        if let Some((old, new)) = paints(was).zip(paints(is)) {
            compare(Paint("colour"), old.to_string(), new.to_string());
        }
        let drawing = |scene: &'a Scene, node: usize| {
            let surveyed = scene.node(node);
            (
                surveyed.picture.as_ref().map(|picture| &picture.source),
                surveyed
                    .generated
                    .as_ref()
                    .map(|generated| &generated.content),
                &scene.style(node).image,
            )
        };
        if drawing(self.before, a) != drawing(self.after, b) {
            all.push(restyled("shows another picture".to_owned(), false));
        }
        all
    }
}

/// A style property, by its name in a message. A change of font can move what follows.
enum Property {
    Font(&'static str),
    Paint(&'static str),
}

fn pixels(length: f64) -> String {
    format!("{} px", (length * 10.0).round() / 10.0)
}

fn border_of(style: &Style) -> String {
    if style.has_border() {
        format!("{} {}", pixels(style.widest_border()), style.border_colour)
    } else {
        "none".to_owned()
    }
}

fn shadow_of(style: &Style) -> String {
    if style.has_shadow { "some" } else { "none" }.to_owned()
}

impl Difference {
    fn new(kind: ChangeKind, before: Option<usize>, after: Option<usize>, position: usize) -> Self {
        Self {
            kind,
            before,
            after,
            position,
            by: [0.0; 2],
            what: String::new(),
            takes_room: !matches!(kind, ChangeKind::Moved | ChangeKind::Restyled),
        }
    }
}

/// The outermost nodes of `scene` in which something is drawn, and nothing that `other` shows too.
fn only_in(scene: &Scene, other: &Scene, twins: &[Option<usize>]) -> Vec<usize> {
    let mut has_shared = vec![false; twins.len()];
    let mut has_own = vec![false; twins.len()];
    for node in scene.all().rev() {
        let is_shown_there = twins[node].is_some_and(|twin| other.is_seen(twin));
        has_shared[node] |= is_drawn(scene, node) && is_shown_there;
        has_own[node] |= is_drawn(scene, node) && !is_shown_there;
        if let Some(parent) = scene.node(node).parent {
            has_shared[parent] |= has_shared[node];
            has_own[parent] |= has_own[node];
        }
    }
    let is_own = |node: usize| has_own[node] && !has_shared[node] && !scene.node(node).is_page();
    scene
        .all()
        .filter(|node| is_own(*node) && !scene.node(*node).parent.is_some_and(is_own))
        .collect()
}
