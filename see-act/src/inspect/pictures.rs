//! Screenshots of the parts of a page that matter: icons to measure, and crops of findings.
//!
//! It scrolls to them, because a capture beyond the window would lay the page out anew.

use std::collections::HashMap;

use edit_image::{Area, Picture};
use see_act_layout::geometry::{Axis, Rect};
use see_act_layout::icon_pixels::{IconOffset, IconPixels};
use see_act_layout::rules::{Hit, off_centre};
use see_act_layout::scene::Scene;
use see_act_layout::view::{Crop, View};
use tracing::debug_span;

use super::Inspector;
use crate::cdp::commands::{Clip, Point};
use crate::page::PageResult;

/// How many may be taken after one survey to measure icons.
const MOST_SCREENSHOTS: usize = 24;

pub struct Screenshot {
    picture: Picture,
    view: View,
}

impl Inspector<'_> {
    /// How far from its centre each holder's icon is drawn.
    pub(super) fn measure_icons(
        &mut self,
        scene: &Scene,
    ) -> PageResult<HashMap<usize, IconOffset>> {
        let _span = debug_span!("measure_icons").entered();
        let mut offsets = HashMap::new();
        for holder in off_centre::holders(scene) {
            let appearance = off_centre::appearance_hash(scene, holder);
            if !self.cache.icon_offsets.contains_key(&appearance) {
                let may_take = self.screenshots.len() < MOST_SCREENSHOTS && !self.is_out_of_time();
                if let Some(pixels) = self.icon_pixels_of(scene, holder, may_take)? {
                    self.cache
                        .icon_offsets
                        .insert(appearance, pixels.icon_offset());
                } else if !may_take {
                    self.unexamined.insert(format!(
                        "the centring of some icons, which lie beyond the {MOST_SCREENSHOTS} windows that are pictured"
                    ));
                }
            }
            if let Some(Some(offset)) = self.cache.icon_offsets.get(&appearance) {
                offsets.insert(holder, *offset);
            }
        }
        Ok(offsets)
    }

    /// None if no screenshot shows the whole holder, clear of any bar.
    fn icon_pixels_of(
        &mut self,
        scene: &Scene,
        holder: usize,
        may_take: bool,
    ) -> PageResult<Option<IconPixels>> {
        let rect = scene.rect(holder);
        let Some(shot) = self.screenshot_of(scene, holder, rect, may_take)? else {
            return Ok(None);
        };
        if !shot.view.shows(scene, holder, rect) {
            return Ok(None);
        }
        let area = area_of(shot.view.locate(scene, holder, rect));
        Ok(IconPixels::new(
            scene.style(holder),
            area.width as usize,
            area.height as usize,
            shot.picture.pixels(area),
        ))
    }

    /// A zoomed crop that shows a fault.
    pub(super) fn crop(
        &mut self,
        scene: &Scene,
        hit: &Hit,
        may_take: bool,
    ) -> PageResult<Option<Picture>> {
        let _span = debug_span!("crop").entered();
        let crop = Crop::of(scene, hit);
        let Some(shot) = self.screenshot_of(scene, hit.node, crop.subject, may_take)? else {
            return Ok(None);
        };
        let locate = |rect: Rect| shot.view.locate(scene, hit.node, rect);
        let shown = locate(crop.area).within(shot.view.opening(scene, 0));
        if !shown.is_seen() {
            return Ok(None);
        }
        let guide = |axis: Axis| {
            hit.guide(axis)
                .map(|at| locate([at; 4].into()).span(axis).0)
        };
        Ok(Some(shot.picture.close_up(
            area_of(shown),
            area_of(locate(hit.area)),
            guide(Axis::X).as_slice(),
            guide(Axis::Y).as_slice(),
        )))
    }

    /// A screenshot that shows this part of a node, or else the best try at one.
    fn screenshot_of(
        &mut self,
        scene: &Scene,
        node: usize,
        part: Rect,
        may_take: bool,
    ) -> PageResult<Option<&Screenshot>> {
        let shows_it = |shot: &Screenshot| shot.view.shows(scene, node, part);
        if let Some(known) = self.screenshots.iter().position(shows_it) {
            return Ok(self.screenshots.get(known));
        }
        if !may_take {
            return Ok(None);
        }
        let _span = debug_span!("picture").entered();
        // Panes that were scrolled for an earlier screenshot are still where that left them.
        let mut view = self
            .screenshots
            .last()
            .map(|last| last.view.clone())
            .unwrap_or_default();
        for pane in scene.panes(node) {
            if view.shows(scene, node, part) {
                break;
            }
            let Some([x, y]) = view.scroll_to_show(scene, pane, node, part) else {
                continue;
            };
            let element = scene.element_id(pane);
            let context = self.documents.context_of(&element);
            let moved: Point =
                self.page
                    .run_in(context, "scrollFromHome", (element.number, Point { x, y }))?;
            view.set_scroll(pane, [moved.x, moved.y]);
        }
        let picture = self.capture(scene, &view)?;
        self.screenshots.push(Screenshot { picture, view });
        Ok(self.screenshots.last())
    }

    fn capture(&self, scene: &Scene, view: &View) -> PageResult<Picture> {
        let viewport = self.page.tab()?.viewport;
        // A phone lays a wide page out in a larger window, and shows it shrunk or a part at a time.
        let is_wider = viewport.is_touch()
            && !self.is_swept
            && scene.window.width() > f64::from(viewport.size().0);
        let [x, y] = view.page_scroll();
        let window = scene.window.moved(x, y);
        let clip = is_wider.then(|| Clip {
            x: window.left,
            y: window.top,
            width: window.width(),
            height: window.height(),
            scale: 1.0,
        });
        let spans_processes = || {
            self.page
                .contexts()
                .iter()
                .any(|context| context.session != self.page.session)
        };
        if view.has_touched_a_pane() && spans_processes() {
            // A frame in another process draws by itself, a moment later.
            self.page.run_everywhere("nextFrame");
        }
        let png = crate::screenshot::snap(&self.page, clip, self.secrets)?;
        Ok(Picture::decode(&png)?)
    }

    /// Undoes any scrolling that the screenshots took.
    pub(super) fn scroll_home(&mut self) {
        if self
            .screenshots
            .iter()
            .any(|shot| shot.view.has_touched_a_pane())
        {
            self.page.run_everywhere("scrollHome");
        }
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
