//! Frames. Two of one state are byte-identical, and taking one leaves the page as it was.

use crew_evidence::Secrets;
use std::collections::HashMap;

use base64::prelude::*;
use edit_image::Area;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{TIME_TO_LOOK, settle};
use crate::act::{Acting, Purpose, in_main_frame, set_viewport};
use crate::browser::{Emulation, JsContext};
use crate::call::Screenshot;
use crate::cdp::commands::*;
use crate::page::{IFRAME_TIMEOUT, Page, PageError, PageResult};
use crate::page_tree::Tree;
use crate::request::{Request, Shot, Viewport, Viewports};

/// In pixels of the frame.
const LONGEST_SIDE: f64 = 16_384.0;

#[derive(Clone, Copy, Deserialize)]
struct Bounds {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Bounds {
    /// From a frame's own pixels to the page's.
    fn on_the_page(
        self,
        page: &Page,
        tree: &Tree,
        node: usize,
        view: &VisualViewport,
    ) -> PageResult<Clip> {
        let corner = |x, y| in_main_frame(page, tree, node, Point { x, y });
        let (start, end) = (
            corner(self.left, self.top)?,
            corner(self.right, self.bottom)?,
        );
        let (x, y) = (
            (start.x + view.page_x - view.offset_x).floor(),
            (start.y + view.page_y - view.offset_y).floor(),
        );
        let (right, bottom) = (
            (end.x + view.page_x - view.offset_x).ceil(),
            (end.y + view.page_y - view.offset_y).ceil(),
        );
        Ok(Clip {
            x,
            y,
            width: right - x,
            height: bottom - y,
            scale: 1.0,
        })
    }
}

/// The window as it is, with the page read while the picture is being made.
pub fn window(page: &Page, secrets: &Secrets) -> PageResult<(Screenshot, Tree)> {
    capture(page, None, secrets)
}

fn capture(
    page: &Page,
    clip: Option<(Clip, bool)>,
    secrets: &Secrets,
) -> PageResult<(Screenshot, Tree)> {
    let viewport = page.tab()?.viewport;
    let covers = secret_places(page, clip.as_ref().map(|(clip, _)| clip), secrets)?;
    let capture_beyond_viewport = clip.as_ref().is_some_and(|(_, is_beyond)| *is_beyond);
    let command = CaptureScreenshot {
        optimize_for_speed: true,
        clip: clip.map(|(clip, _)| clip),
        capture_beyond_viewport,
    };
    page.run_everywhere("holdStill");
    let picture = page.send(&command);
    let tree = page.read();
    let picture = tree.and_then(|tree| Ok((page.reply_from_this_document(picture)?.data, tree)));
    page.run_everywhere("letGo");
    let (png, tree) = picture?;
    let png = if covers.is_empty() {
        png
    } else {
        BASE64_STANDARD.encode(painted_over(&png, &covers)?)
    };
    Ok((Screenshot { viewport, png }, tree))
}

/// The window or a part of the page as a PNG, for a caller that holds the page still itself.
pub fn snap(page: &Page, clip: Option<Clip>, secrets: &Secrets) -> PageResult<Vec<u8>> {
    let covers = secret_places(page, clip.as_ref(), secrets)?;
    let picture = page.send(&CaptureScreenshot {
        optimize_for_speed: true,
        clip,
        capture_beyond_viewport: false,
    });
    painted_over(&page.reply_from_this_document(picture)?.data, &covers)
}

fn painted_over(base64: &str, covers: &[Area]) -> PageResult<Vec<u8>> {
    let png = BASE64_STANDARD
        .decode(base64)
        .map_err(|error| PageError::Protocol(error.to_string()))?;
    Ok(if covers.is_empty() {
        png
    } else {
        edit_image::paint_over(&png, covers)?
    })
}

/// For each document that shows a secret, where its text has one, in UTF-16 units. No secret is sent to the page.
fn secrets_shown(page: &Page, secrets: &Secrets) -> HashMap<JsContext, Vec<[usize; 2]>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ShownText {
        text: String,
        has_secret_fields: bool,
    }
    let mut shown = HashMap::new();
    let main = page.main_context().ok();
    for js_context in page.contexts() {
        let page = if Some(&js_context) == main.as_ref() {
            page.clone()
        } else {
            page.within(IFRAME_TIMEOUT)
        };
        // A document that is gone or hangs is left out of the tree too.
        let Ok(ShownText {
            text,
            has_secret_fields,
        }) = page.run_in(&js_context, "shownText", ())
        else {
            continue;
        };
        let units = |offset: usize| text[..offset].encode_utf16().count();
        let ranges: Vec<_> = secrets
            .find(&text)
            .iter()
            .map(|range| [units(range.start), units(range.end)])
            .collect();
        if has_secret_fields || !ranges.is_empty() {
            shown.insert(js_context, ranges);
        }
    }
    shown
}

/// Where a frame of this part of the page would show a secret.
fn secret_places(page: &Page, clip: Option<&Clip>, secrets: &Secrets) -> PageResult<Vec<Area>> {
    let shown = secrets_shown(page, secrets);
    if shown.is_empty() {
        return Ok(Vec::new());
    }
    let (tree, view) = (
        page.read()?,
        page.call(&GetLayoutMetrics {})?.css_visual_viewport,
    );
    let (left, top, scale) = clip.map_or((view.page_x, view.page_y, view.scale), |clip| {
        (clip.x, clip.y, clip.scale)
    });
    let mut places = Vec::new();
    for root in tree.frame_roots() {
        let Some(ranges) = shown.get(tree.context(root)) else {
            continue;
        };
        for bounds in page.run_in::<Vec<Bounds>>(tree.context(root), "boxesOfSecrets", (ranges,))? {
            let place = bounds.on_the_page(page, &tree, root, &view)?;
            let pixel = |page_pixels: f64| (page_pixels * scale).round() as u32;
            let (x, y) = (pixel(place.x - left - 1.0), pixel(place.y - top - 1.0));
            let (right, bottom) = (
                pixel(place.x + place.width - left + 1.0),
                pixel(place.y + place.height - top + 1.0),
            );
            places.push(Area {
                x,
                y,
                width: right - x,
                height: bottom - y,
            });
        }
    }
    Ok(places)
}

/// Runs a capture that resizes the window, keeps that from the page, and mends what Chromium forgets afterwards.
pub fn with_resize_hidden<T>(
    page: &Page,
    capture: impl FnOnce() -> PageResult<T>,
) -> PageResult<T> {
    let restore = page
        .run::<IgnoredAny>("shield", ())
        .and_then(|_| page.tab())?;
    let captured = capture();
    if restore.viewport.is_touch() {
        page.call_all([false, true].map(|enabled| Emulation::touch(&page.session, enabled)))?;
    }
    page.run::<IgnoredAny>("unshield", ())?;
    captured
}

impl Acting<'_> {
    pub(super) fn take_shots(&mut self, shot: &Shot) -> PageResult<Vec<Screenshot>> {
        let own = self.page.tab()?.viewport;
        let viewports = match shot.viewport {
            None => vec![own],
            Some(Viewports::One(viewport)) => vec![viewport],
            Some(Viewports::Both) => vec![Viewport::Desktop, Viewport::Mobile],
        };
        viewports
            .into_iter()
            .map(|viewport| {
                if viewport == own {
                    self.take_shot(shot)
                } else {
                    self.take_shot_on(viewport, own, shot)
                }
            })
            .collect()
    }

    fn take_shot_on(
        &mut self,
        viewport: Viewport,
        own: Viewport,
        shot: &Shot,
    ) -> PageResult<Screenshot> {
        let page = self.page.with_at_least(TIME_TO_LOOK * 2);
        page.run::<IgnoredAny>("noteScrollPlaces", ())?;
        let frame = set_viewport(&page, viewport)
            .and_then(|()| settle::settle(&page))
            .and_then(|_| self.take_shot(shot));
        set_viewport(&page, own)?;
        settle::settle(&page)?;
        page.run::<IgnoredAny>("returnToScrollPlaces", ())?;
        frame
    }

    fn take_shot(&mut self, shot: &Shot) -> PageResult<Screenshot> {
        let element = shot
            .target
            .as_ref()
            .map(|target| self.locate(target, shot.near.words.as_deref(), Purpose::See))
            .transpose()?;
        let page = self.page.with_at_least(TIME_TO_LOOK);
        if element.is_none() && !shot.full && shot.scale.is_none() {
            return page
                .retry(|page| window(page, self.secrets))
                .map(|(frame, _)| frame);
        }
        let LayoutMetrics {
            css_visual_viewport: view,
            css_content_size: content,
        } = page.call(&GetLayoutMetrics {})?;
        let (width, height) = page.tab()?.viewport.size();
        let window = Clip {
            x: view.page_x,
            y: view.page_y,
            width: f64::from(width) / view.scale,
            height: f64::from(height) / view.scale,
            scale: view.scale,
        };
        let mut clip = match &element {
            Some(aimed) => aimed.run::<Bounds>(&page, "boundsOf", ())?.on_the_page(
                &page,
                &aimed.tree,
                aimed.node,
                &view,
            )?,
            None if matches!(self.request, Request::Compose(_)) => Clip {
                height: page.run::<f64>("drawnHeight", ())?,
                width: content.width.max(window.width),
                scale: 1.0,
                ..content
            },
            None if shot.full => Clip {
                width: content.width.max(window.width),
                scale: 1.0,
                ..content
            },
            None => window.clone(),
        };
        clip.scale *= f64::from(shot.scale.unwrap_or(1));
        let most = (LONGEST_SIDE / clip.scale).floor();
        if clip.height > most || clip.width > most {
            self.note(format!(
                "the frame stops at {most} px; what it shows is {}x{} px in all",
                clip.width, clip.height
            ));
            (clip.width, clip.height) = (clip.width.min(most), clip.height.min(most));
        }
        let is_beyond = clip.x < window.x
            || clip.y < window.y
            || clip.x + clip.width > window.x + window.width
            || clip.y + clip.height > window.y + window.height;
        with_resize_hidden(&page, || {
            capture(&page, Some((clip, is_beyond)), self.secrets)
        })
        .map(|(frame, _)| frame)
    }
}
