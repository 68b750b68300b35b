//! Pictures of the parts of a page that matter. It scrolls to them: a capture beyond the window would lay the page out anew.

use edit_image::{Area, Picture};

use super::Inspector;
use crate::cdp::commands::{Clip, Point};
use crate::page::PageResult;
use see_act_layout::geometry::{AXES, Axis, Colour, Rect};
use see_act_layout::icon_pixels::IconPixels;
use see_act_layout::rules::Hit;
use see_act_layout::scene::Scene;

/// Around the subject of a crop.
const MARGIN: f64 = 20.0;
const LARGEST_CROP: [f64; 2] = [560.0, 320.0];

/// The window, with some panes scrolled.
pub struct View {
    picture: Picture,
    /// How far each of them had moved.
    moved: Vec<(usize, Point)>,
}

impl View {
    /// Where a part of a node is in the picture.
    fn locate(&self, scene: &Scene, node: usize, part: Rect) -> Rect {
        let moved = self
            .moved
            .iter()
            .filter(|(pane, _)| scene.panes(node).any(|around| around == *pane));
        moved.fold(
            part.moved(-scene.window.left, -scene.window.top),
            |part, (_, by)| part.moved(-by.x, -by.y),
        )
    }

    /// The part of the picture in which a node can show.
    fn opening(&self, scene: &Scene, node: usize) -> Rect {
        let window = scene.window.moved(-scene.window.left, -scene.window.top);
        let panes = scene
            .panes(node)
            .filter_map(|pane| Some((pane, scene.node(pane).clip.as_ref()?.r#box)));
        panes
            .filter(|(pane, _)| *pane != 0)
            .fold(window, |opening, (pane, clip)| {
                opening.within(self.locate(scene, pane, clip))
            })
    }

    /// Whether all of that part is in the picture, with no bar over it.
    fn shows(&self, scene: &Scene, node: usize, part: Rect) -> bool {
        let (place, has_scrolled) = (
            self.locate(scene, node, part),
            self.moved.iter().any(|(_, by)| *by != Point::default()),
        );
        let is_over_it = |other: usize| {
            let (bar, rect) = (scene.place(other), scene.reachable(other));
            // Once the page has scrolled, what is sticky has most likely stuck to the top.
            let stuck = rect.moved(-scene.window.left, -rect.top);
            let there = if bar.is_sticky && has_scrolled {
                stuck
            } else {
                self.locate(scene, other, rect)
            };
            !scene.move_together(other, node)
                && there.within(place).is_seen()
                && scene.is_above(other, node)
                && scene.draws(other)
        };
        let is_adrift = scene.place(node).is_sticky && has_scrolled && scene.window.holds(part);
        self.opening(scene, node).holds(place)
            && !is_adrift
            && !scene.bars().iter().copied().any(is_over_it)
    }
}

fn area_of(rect: Rect) -> Area {
    let rect = rect.within([0.0, 0.0, f64::MAX, f64::MAX].into()).rounded();
    Area {
        x: rect.left as u32,
        y: rect.top as u32,
        width: rect.width() as u32,
        height: rect.height() as u32,
    }
}

impl Inspector<'_> {
    /// The pixels of a holder, if a person could get a clear sight of it.
    pub(super) fn icon_pixels_of(
        &mut self,
        scene: &Scene,
        holder: usize,
        may_take: bool,
    ) -> PageResult<Option<IconPixels>> {
        let (rect, style) = (scene.rect(holder), scene.style(holder));
        let view = self
            .view_of(scene, holder, rect, may_take)?
            .filter(|view| view.shows(scene, holder, rect));
        Ok(view.and_then(|view| {
            let area = area_of(view.locate(scene, holder, rect));
            let (width, height) = (area.width as usize, area.height as usize);
            let pixels: Vec<Colour> = view.picture.pixels(area).into_iter().map(Colour).collect();
            let border = style.borders.into_iter().fold(0.0, f64::max);
            (pixels.len() == width * height).then_some(IconPixels {
                width,
                height,
                pixels,
                radius: style.radius,
                border,
            })
        }))
    }

    /// A zoomed crop that shows a fault.
    pub(super) fn crop(
        &mut self,
        scene: &Scene,
        hit: &Hit,
        may_take: bool,
    ) -> PageResult<Option<Picture>> {
        let guide = |axis: Axis| {
            hit.guides
                .iter()
                .find(|(along, _)| *along == axis)
                .map(|(_, at)| *at)
        };
        let around = hit
            .guides
            .iter()
            .fold(hit.area, |area, (axis, at)| {
                area.with(area.with_span(*axis, (*at, *at)))
            })
            .grown(MARGIN);
        // Of something too large to show whole, the part at the fault, or else its beginning.
        let part = AXES.into_iter().fold(around, |part, axis| {
            let ((start, end), most) = (part.span(axis), LARGEST_CROP[axis as usize]);
            let start = guide(axis)
                .map_or(start, |at| (at + 4.0 * MARGIN).min(end) - most)
                .max(start);
            part.with_span(axis, (start, end.min(start + most)))
        });
        let page = scene
            .window
            .with_span(Axis::Y, Rect::EVERYWHERE.span(Axis::Y));
        let wanted = hit
            .area
            .within(part)
            .within(scene.place(hit.node).bounds.reach);
        let wanted = Some(wanted.within(page))
            .filter(|in_the_window| in_the_window.is_seen())
            .unwrap_or(wanted);
        let Some(view) = self.view_of(scene, hit.node, wanted, may_take)? else {
            return Ok(None);
        };
        let locate = |rect: Rect| view.locate(scene, hit.node, rect);
        let shown = locate(part).within(view.opening(scene, 0));
        let lines = |axis: Axis| -> Vec<f64> {
            guide(axis)
                .map(|at| locate([at; 4].into()).span(axis).0)
                .into_iter()
                .collect()
        };
        Ok(shown.is_seen().then(|| {
            view.picture.close_up(
                area_of(shown),
                area_of(locate(hit.area)),
                &lines(Axis::X),
                &lines(Axis::Y),
            )
        }))
    }

    /// A view that shows this part of a node, or else the best try at one.
    fn view_of(
        &mut self,
        scene: &Scene,
        node: usize,
        part: Rect,
        may_take: bool,
    ) -> PageResult<Option<&View>> {
        if let Some(known) = self
            .views
            .iter()
            .position(|view| view.shows(scene, node, part))
        {
            return Ok(self.views.get(known));
        }
        if !may_take {
            return Ok(None);
        }
        // Panes that an earlier view moved stay where they are, and count.
        let mut view = View {
            picture: Picture::default(),
            moved: self
                .views
                .last()
                .map_or(Vec::new(), |last| last.moved.clone()),
        };
        for pane in scene.panes(node) {
            if view.shows(scene, node, part) {
                break;
            }
            let Some(clip) = scene.node(pane).clip.as_ref() else {
                continue;
            };
            view.moved.retain(|(moved, _)| *moved != pane);
            let opening = view.locate(
                scene,
                pane,
                if pane == 0 { scene.window } else { clip.r#box },
            );
            let place = view.locate(scene, node, part);
            let is_beside = place.left < opening.left || place.right > opening.right;
            // High in the window, but under any bar, so that the view also serves what comes next.
            let lead_in = (opening.height() / 4.0).min((opening.height() - place.height()) / 2.0);
            let by = Point {
                x: if is_beside {
                    place.middle(Axis::X) - opening.middle(Axis::X)
                } else {
                    0.0
                },
                y: place.top - opening.top - lead_in,
            };
            let (element_id, by) = (
                scene.element_id(pane),
                Point {
                    x: by.x.round(),
                    y: by.y.round(),
                },
            );
            view.moved.push((
                pane,
                self.page.run_in(
                    self.documents.context_of(&element_id),
                    "scrollFromHome",
                    (element_id.number, by),
                )?,
            ));
        }
        view.picture = self.picture(scene, &view)?;
        self.views.push(view);
        Ok(self.views.last())
    }

    fn picture(&self, scene: &Scene, view: &View) -> PageResult<Picture> {
        let viewport = self.page.tab()?.viewport;
        let page_moved = view
            .moved
            .iter()
            .find(|(pane, _)| *pane == 0)
            .map_or(Point::default(), |(_, by)| *by);
        // A phone lays a wide page out in a larger window, and shows it shrunk or a part at a time.
        let is_wider = viewport.is_touch()
            && !self.is_swept
            && scene.window.width() > f64::from(viewport.size().0);
        let window = scene.window.moved(page_moved.x, page_moved.y);
        let clip = is_wider.then(|| Clip {
            x: window.left,
            y: window.top,
            width: window.width(),
            height: window.height(),
            scale: 1.0,
        });
        if !view.moved.is_empty()
            && self
                .page
                .contexts()
                .iter()
                .any(|realm| realm.session != self.page.session)
        {
            // A frame in another process draws by itself, a moment later.
            self.page.run_everywhere("nextFrame");
        }
        Ok(Picture::decode(&crate::step::snap(
            &self.page,
            clip,
            self.secrets,
        )?)?)
    }

    pub(super) fn scroll_home(&mut self) {
        if self.views.iter().any(|view| !view.moved.is_empty()) {
            self.page.run_everywhere("scrollHome");
        }
    }
}
