//! Frames. Two of one state are byte-identical, and taking one leaves the page as it was.

use std::collections::HashMap;
use std::io;

use base64::prelude::*;
use crew_evidence::Secrets;
use edit_image::Area;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tracing::debug_span;

use crate::browser::Emulation;
use crate::cdp::JsContext;
use crate::cdp::commands::*;
use crate::page::{IFRAME_TIMEOUT, Page, PageError, PageResult};
use crate::page_tree::Tree;
use crate::request::Viewport;

/// One frame, with secrets painted over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Screenshot {
    pub viewport: Viewport,
    /// The PNG as the browser gave it.
    #[serde(rename = "png")]
    pub(crate) base64: String,
}

impl Screenshot {
    pub(crate) fn from_png(viewport: Viewport, png: &[u8]) -> Self {
        Self {
            viewport,
            base64: BASE64_STANDARD.encode(png),
        }
    }

    pub fn png(&self) -> io::Result<Vec<u8>> {
        BASE64_STANDARD
            .decode(&self.base64)
            .map_err(io::Error::other)
    }
}

/// An element's box, in the pixels of its own document.
#[derive(Clone, Copy, Deserialize)]
pub struct Bounds {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Bounds {
    /// From a frame's own pixels to the page's.
    pub fn on_the_page(
        self,
        page: &Page,
        tree: &Tree,
        node: usize,
        view: &VisualViewport,
    ) -> PageResult<Clip> {
        let corner = |x, y| page.in_main_frame(tree, node, Point { x, y });
        let start = corner(self.left, self.top)?;
        let end = corner(self.right, self.bottom)?;
        let x = (start.x + view.page_x - view.offset_x).floor();
        let y = (start.y + view.page_y - view.offset_y).floor();
        let right = (end.x + view.page_x - view.offset_x).ceil();
        let bottom = (end.y + view.page_y - view.offset_y).ceil();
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
    capture(page, None, false, secrets)
}

/// A part of the page, which may lie beyond the window.
pub fn clipped(
    page: &Page,
    clip: Clip,
    is_beyond_window: bool,
    secrets: &Secrets,
) -> PageResult<Screenshot> {
    let (frame, _) = with_resize_hidden(page, || {
        capture(page, Some(clip), is_beyond_window, secrets)
    })?;
    Ok(frame)
}

fn capture(
    page: &Page,
    clip: Option<Clip>,
    capture_beyond_viewport: bool,
    secrets: &Secrets,
) -> PageResult<(Screenshot, Tree)> {
    let _span = debug_span!("frame").entered();
    let viewport = page.tab()?.viewport;
    let covers = secret_places(page, clip.as_ref(), secrets)?;
    page.run_everywhere("holdStill");
    let picture = page.send(&CaptureScreenshot {
        optimize_for_speed: true,
        clip,
        capture_beyond_viewport,
    });
    let captured = page
        .read()
        .and_then(|tree| Ok((page.reply_from_this_document(picture)?.data, tree)));
    page.run_everywhere("letGo");
    let (base64, tree) = captured?;
    let frame = if covers.is_empty() {
        Screenshot { viewport, base64 }
    } else {
        Screenshot::from_png(viewport, &painted_over(&base64, &covers)?)
    };
    Ok((frame, tree))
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

/// For each document that shows a secret, where its text has one, in UTF-16 units.
/// No secret is sent to the page.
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
        }) = page.run_in(&js_context, "shownText", (!secrets.is_empty(),))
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
    let tree = page.read()?;
    let view = page.call(&GetLayoutMetrics {})?.css_visual_viewport;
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
            let x = pixel(place.x - left - 1.0);
            let y = pixel(place.y - top - 1.0);
            let right = pixel(place.x + place.width - left + 1.0);
            let bottom = pixel(place.y + place.height - top + 1.0);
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

/// Runs a capture that resizes the window, keeps that from the page, and mends what
/// Chromium forgets afterwards.
pub fn with_resize_hidden<T>(
    page: &Page,
    capture: impl FnOnce() -> PageResult<T>,
) -> PageResult<T> {
    page.run::<IgnoredAny>("shield", ())?;
    let is_touch = page.tab()?.viewport.is_touch();
    let captured = capture();
    if is_touch {
        page.call_all([false, true].map(|enabled| Emulation::touch(&page.session, enabled)))?;
    }
    page.run::<IgnoredAny>("unshield", ())?;
    captured
}
