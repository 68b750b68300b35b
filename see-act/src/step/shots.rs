//! The frames that `shot` and `compose` ask for.

use serde::de::IgnoredAny;

use super::{TIME_TO_LOOK, settle};
use crate::act::locate::{self, Purpose};
use crate::act::tabs::set_viewport;
use crate::act::{FoundTarget, StepContext};
use crate::cdp::commands::{Clip, GetLayoutMetrics, LayoutMetrics};
use crate::page::{Page, PageResult};
use crate::request::{Shot, Viewport, Viewports};
use crate::screenshot::{self, Bounds, Screenshot};

/// In pixels of the frame.
const LONGEST_SIDE: f64 = 16_384.0;

#[derive(Default)]
pub struct Shots {
    pub frames: Vec<Screenshot>,
    pub target: Option<FoundTarget>,
    pub notes: Vec<String>,
}

pub fn take(step: &StepContext, shot: &Shot) -> PageResult<Shots> {
    let own = step.page().tab()?.viewport;
    let mut all = Shots::default();
    for viewport in shot.viewport.unwrap_or(Viewports::One(own)).list() {
        let one = if viewport == own {
            take_one(step, shot)?
        } else {
            take_one_on(step, shot, viewport, own)?
        };
        all.frames.extend(one.frames);
        all.notes.extend(one.notes);
        all.target = all.target.or(one.target);
    }
    Ok(all)
}

/// The page down to the last thing that it draws.
pub fn take_exhibit(step: &StepContext) -> PageResult<Shots> {
    let page = step.page().with_at_least(TIME_TO_LOOK);
    let metrics = page.call(&GetLayoutMetrics {})?;
    let window = window_clip(&page, &metrics)?;
    let clip = Clip {
        height: page.run::<f64>("drawnHeight", ())?,
        ..whole_page_clip(&metrics, &window)
    };
    take_clip(step, &page, clip, &window)
}

/// Takes it on another viewport, and then puts the tab back as it was.
fn take_one_on(
    step: &StepContext,
    shot: &Shot,
    viewport: Viewport,
    own: Viewport,
) -> PageResult<Shots> {
    let page = step.page().with_at_least(TIME_TO_LOOK * 2);
    page.run::<IgnoredAny>("noteScrollPlaces", ())?;
    let taken = set_viewport(&page, viewport)
        .and_then(|()| settle::settle(&page))
        .and_then(|_| take_one(step, shot));
    set_viewport(&page, own)?;
    settle::settle(&page)?;
    page.run::<IgnoredAny>("returnToScrollPlaces", ())?;
    taken
}

fn take_one(step: &StepContext, shot: &Shot) -> PageResult<Shots> {
    let element = match &shot.target {
        Some(target) => Some(locate::aim(
            step,
            target,
            shot.near.words.as_deref(),
            Purpose::See,
        )?),
        None => None,
    };
    let page = step.page().with_at_least(TIME_TO_LOOK);
    if element.is_none() && !shot.full && shot.scale.is_none() {
        let (frame, _) = page.retry(|page| screenshot::window(page, step.secrets))?;
        return Ok(Shots {
            frames: vec![frame],
            ..Shots::default()
        });
    }
    let target = element
        .as_ref()
        .map(|aimed| aimed.identify(step.secrets))
        .transpose()?;
    let metrics = page.call(&GetLayoutMetrics {})?;
    let window = window_clip(&page, &metrics)?;
    let mut clip = match &element {
        Some(aimed) => {
            let bounds: Bounds = aimed.run(&page, "boundsOf", ())?;
            bounds.on_the_page(&page, &aimed.tree, aimed.node, &metrics.css_visual_viewport)?
        }
        None if shot.full => whole_page_clip(&metrics, &window),
        None => window.clone(),
    };
    clip.scale *= f64::from(shot.scale.unwrap_or(1));
    Ok(Shots {
        target,
        ..take_clip(step, &page, clip, &window)?
    })
}

fn window_clip(page: &Page, metrics: &LayoutMetrics) -> PageResult<Clip> {
    let view = &metrics.css_visual_viewport;
    let (width, height) = page.tab()?.viewport.size();
    Ok(Clip {
        x: view.page_x,
        y: view.page_y,
        width: f64::from(width) / view.scale,
        height: f64::from(height) / view.scale,
        scale: view.scale,
    })
}

fn whole_page_clip(metrics: &LayoutMetrics, window: &Clip) -> Clip {
    let content = &metrics.css_content_size;
    Clip {
        width: content.width.max(window.width),
        scale: 1.0,
        ..*content
    }
}

fn take_clip(step: &StepContext, page: &Page, mut clip: Clip, window: &Clip) -> PageResult<Shots> {
    let mut notes = Vec::new();
    let most = (LONGEST_SIDE / clip.scale).floor();
    if clip.height > most || clip.width > most {
        notes.push(format!(
            "the frame stops at {most} px; what it shows is {}x{} px in all",
            clip.width, clip.height
        ));
        clip.width = clip.width.min(most);
        clip.height = clip.height.min(most);
    }
    let is_beyond_window = clip.x < window.x
        || clip.y < window.y
        || clip.x + clip.width > window.x + window.width
        || clip.y + clip.height > window.y + window.height;
    let frame = screenshot::clipped(page, clip, is_beyond_window, step.secrets)?;
    Ok(Shots {
        frames: vec![frame],
        target: None,
        notes,
    })
}
