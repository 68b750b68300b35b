//! Where things are in a screenshot of the window, and how to scroll so that one of them shows.

use crate::geometry::{AXES, Axis, Rect};
use crate::rules::Hit;
use crate::scene::Scene;

/// Around the subject of a crop.
const MARGIN: f64 = 20.0;
const LARGEST_CROP: [f64; 2] = [560.0, 320.0];

/// The window, with some panes scrolled from where the survey found them. Pane 0 is the page.
#[derive(Clone, Default)]
pub struct View {
    /// Each pane, and how far it has moved on each axis.
    scrolled: Vec<(usize, [f64; 2])>,
}

impl View {
    pub fn has_touched_a_pane(&self) -> bool {
        !self.scrolled.is_empty()
    }

    pub fn page_scroll(&self) -> [f64; 2] {
        let page = self.scrolled.iter().find(|(pane, _)| *pane == 0);
        page.map_or([0.0; 2], |(_, by)| *by)
    }

    pub fn set_scroll(&mut self, pane: usize, by: [f64; 2]) {
        self.scrolled.retain(|(other, _)| *other != pane);
        self.scrolled.push((pane, by));
    }

    /// Where a part of a node is in the screenshot.
    pub fn locate(&self, scene: &Scene, node: usize, part: Rect) -> Rect {
        let mut located = part.moved(-scene.window.left, -scene.window.top);
        for (pane, [x, y]) in &self.scrolled {
            if scene.panes(node).any(|around| around == *pane) {
                located = located.moved(-x, -y);
            }
        }
        located
    }

    /// The part of the screenshot in which a node can show.
    pub fn opening(&self, scene: &Scene, node: usize) -> Rect {
        let mut opening = scene.window.moved(-scene.window.left, -scene.window.top);
        for pane in scene.panes(node).filter(|pane| *pane != 0) {
            if let Some(clip) = &scene.node(pane).clip {
                opening = opening.within(self.locate(scene, pane, clip.r#box));
            }
        }
        opening
    }

    /// Whether all of that part is in the screenshot, with no fixed or sticky bar over it.
    pub fn shows(&self, scene: &Scene, node: usize, part: Rect) -> bool {
        let located = self.locate(scene, node, part);
        let has_scrolled = self.scrolled.iter().any(|(_, by)| *by != [0.0; 2]);
        let is_over_it = |bar: usize| {
            let rect = scene.reachable(bar);
            // Once the page has scrolled, what is sticky has most likely stuck to the top.
            let bar_located = if scene.place(bar).is_sticky && has_scrolled {
                rect.moved(-scene.window.left, -rect.top)
            } else {
                self.locate(scene, bar, rect)
            };
            !scene.move_together(bar, node)
                && bar_located.within(located).is_seen()
                && scene.is_above(bar, node)
                && scene.draws(bar)
        };
        let may_have_stuck =
            scene.place(node).is_sticky && has_scrolled && scene.window.holds(part);
        self.opening(scene, node).holds(located)
            && !may_have_stuck
            && !scene.bars().iter().copied().any(is_over_it)
    }

    /// How far to scroll a pane, from where the survey found it, to show a part of a node in it.
    pub fn scroll_to_show(
        &self,
        scene: &Scene,
        pane: usize,
        node: usize,
        part: Rect,
    ) -> Option<[f64; 2]> {
        let clip = scene.node(pane).clip.as_ref()?;
        let mut unscrolled = self.clone();
        unscrolled.set_scroll(pane, [0.0; 2]);
        let pane_box = if pane == 0 { scene.window } else { clip.r#box };
        let opening = unscrolled.locate(scene, pane, pane_box);
        let located = unscrolled.locate(scene, node, part);
        let x = if located.left < opening.left || located.right > opening.right {
            located.middle(Axis::X) - opening.middle(Axis::X)
        } else {
            0.0
        };
        // High in the window, but under any bar, so that the view also serves what comes next.
        let room_above = (opening.height() / 4.0).min((opening.height() - located.height()) / 2.0);
        let y = located.top - opening.top - room_above;
        Some([x.round(), y.round()])
    }
}

/// The part of the page that illustrates a hit.
pub struct Crop {
    /// With its margin.
    pub area: Rect,
    /// The part of the hit that a view must show.
    pub subject: Rect,
}

impl Crop {
    pub fn of(scene: &Scene, hit: &Hit) -> Self {
        let mut area = hit.area;
        for (axis, at) in &hit.guides {
            area = area.with(area.with_span(*axis, (*at, *at)));
        }
        area = area.grown(MARGIN);
        // Of something too large to show whole, take the part at the fault, or else its beginning.
        for axis in AXES {
            let (mut start, end) = area.span(axis);
            let longest = LARGEST_CROP[axis as usize];
            if let Some(at) = hit.guide(axis) {
                start = start.max((at + 4.0 * MARGIN).min(end) - longest);
            }
            area = area.with_span(axis, (start, end.min(start + longest)));
        }
        let reachable = hit
            .area
            .within(area)
            .within(scene.place(hit.node).bounds.reach);
        let window_column = Rect::EVERYWHERE.with_span(Axis::X, scene.window.span(Axis::X));
        let in_the_window = reachable.within(window_column);
        let subject = if in_the_window.is_seen() {
            in_the_window
        } else {
            reachable
        };
        Self { area, subject }
    }
}
