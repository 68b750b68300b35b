//! Scrolling, with the wheel, over the pane that a person would use.

use crew_evidence::Code;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::locate::{self, Purpose};
use super::pointer_device::Pointer;
use super::{ActionResult, Output, StepContext};
use crate::cdp::JsContext;
use crate::cdp::commands::Point;
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::Tree;
use crate::reply::Scrolled;
use crate::request::{Direction, Scroll, Target};

/// With no distance given, this much of the pane's own size, so that some lines stay in view.
const PAGE_TURN: f64 = 0.85;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    x: f64,
    y: f64,
    most_x: f64,
    most_y: f64,
}

#[derive(Deserialize)]
struct Pane {
    point: Point,
    name: String,
    extent: f64,
    position: Position,
}

pub fn scroll(step: &StepContext, request: &Scroll) -> PageResult<ActionResult> {
    let near = request.near.words.as_deref();
    match (&request.to, request.direction) {
        (Some(target), _) => scroll_to(step, target, near),
        (None, Some(direction)) => scroll_by(step, direction, request.pixels, near),
        (None, None) => Ok(ActionResult::new(Ok(()))),
    }
}

fn scroll_by(
    step: &StepContext,
    direction: Direction,
    pixels: Option<u32>,
    near: Option<&str>,
) -> PageResult<ActionResult> {
    let page = step.page();
    let is_sideways = matches!(direction, Direction::Left | Direction::Right);
    let (tree, pane) = page.retry(|page| {
        let tree = page.read()?;
        let pane = find_pane(page, &tree, is_sideways, near)?;
        Ok((tree, pane))
    })?;
    let before_action = step.begin(&page, &tree)?;
    let scrolled = match pane {
        Some((node, pane)) => scroll_pane(&page, &tree, node, pane, direction, pixels),
        None => scroll_without_pane(&page, direction, pixels),
    };
    Ok(ActionResult::input(before_action, Ok(())).with_result(scrolled.map(Output::Scrolled)))
}

fn scroll_pane(
    page: &Page,
    tree: &Tree,
    node: usize,
    pane: Pane,
    direction: Direction,
    pixels: Option<u32>,
) -> PageResult<Scrolled> {
    let from = pane.position;
    let distance = pixels.map_or((pane.extent * PAGE_TURN).round(), f64::from);
    let point = page.in_main_frame(tree, node, pane.point)?;
    Pointer::of(page)?.turn_wheel(point, wheel(direction, distance, from))?;
    let to = position_after_wheel(page, tree.context(node), from)?;
    let at_end = match direction {
        Direction::Up | Direction::Top => to.y < 1.0,
        Direction::Down | Direction::Bottom => to.y > to.most_y - 1.0,
        Direction::Left => to.x.abs() < 1.0 || to.x < 1.0 - to.most_x,
        Direction::Right => to.x > to.most_x - 1.0,
    };
    Ok(moved(pane.name, from, to, at_end))
}

/// The wheel is acknowledged before the page has moved, and a page that snaps
/// or glides goes on moving.
fn position_after_wheel(page: &Page, context: &JsContext, from: Position) -> PageResult<Position> {
    let mut last = from;
    for frame in 0..60 {
        page.run::<IgnoredAny>("nextFrame", ())?;
        let now: Position = page.run_in(context, "scrollPosition", ())?;
        let has_moved = (now.x, now.y) != (from.x, from.y);
        if (now.x, now.y) == (last.x, last.y) && (has_moved || frame >= 4) {
            break;
        }
        last = now;
    }
    Ok(last)
}

/// Maps and script-driven panes answer the wheel without being scrollable.
fn scroll_without_pane(
    page: &Page,
    direction: Direction,
    pixels: Option<u32>,
) -> PageResult<Scrolled> {
    let (width, height) = page.tab()?.viewport.size();
    let middle = Point {
        x: f64::from(width) / 2.0,
        y: f64::from(height) / 2.0,
    };
    let far = Position {
        y: 1e5,
        most_y: 2e5,
        ..Position::default()
    };
    let distance = pixels.map_or(middle.y, f64::from);
    Pointer::of(page)?.turn_wheel(middle, wheel(direction, distance, far))?;
    Ok(moved("the page".to_owned(), far, far, true))
}

fn scroll_to(step: &StepContext, target: &Target, near: Option<&str>) -> PageResult<ActionResult> {
    let (tree, node) = locate::to_read(step, target, near)?;
    let page = step.page();
    let found = locate::identify(&page, &tree, node, step.secrets)?;
    let before_action = step.begin(&page, &tree)?;
    let scrolled = bring_into_view(step, &page, &tree, node);
    Ok(ActionResult::input(before_action, Ok(()))
        .with_target(found)
        .with_result(scrolled.map(Output::Scrolled)))
}

fn bring_into_view(
    step: &StepContext,
    page: &Page,
    tree: &Tree,
    node: usize,
) -> PageResult<Scrolled> {
    let context = tree.context(node);
    let number = tree.row(node).number;
    let from = page.run_in(context, "followPanesOf", (number,))?;
    locate::aim(step, &Target::Ref(number), None, Purpose::See)?;
    let to = page.run_in(context, "scrollPosition", ())?;
    Ok(moved("the page".to_owned(), from, to, false))
}

/// The pane that holds the words, or else the main one, with a node of its frame.
fn find_pane(
    page: &Page,
    tree: &Tree,
    is_sideways: bool,
    near: Option<&str>,
) -> PageResult<Option<(usize, Pane)>> {
    let starts: Vec<(usize, Option<u32>)> = match near {
        Some(words) => tree
            .anchors(words)
            .into_iter()
            .take(10)
            .map(|node| (node, Some(tree.row(node).number)))
            .collect(),
        None => tree.frame_roots().map(|root| (root, None)).collect(),
    };
    for &(node, holding) in &starts {
        if let Some(pane) = page.run_in(
            tree.context(node),
            "choosePane",
            (if is_sideways { "x" } else { "y" }, holding),
        )? {
            return Ok(Some((node, pane)));
        }
    }
    match near {
        None => Ok(None),
        Some(words) if starts.is_empty() => Err(PageError::NotYet(Code::TargetMissing.because(
            format!("the words \"{words}\" are not on the page"),
            "Run `see-act aria` to see what is there.",
        ))),
        Some(words) => Err(Code::Refused
            .because(
                format!("nothing that holds \"{words}\" scrolls that way"),
                "Name words inside the pane.",
            )
            .into()),
    }
}

fn wheel(direction: Direction, distance: f64, from: Position) -> Point {
    let (x, y) = match direction {
        Direction::Down => (0.0, distance),
        Direction::Up => (0.0, -distance),
        Direction::Right => (distance, 0.0),
        Direction::Left => (-distance, 0.0),
        Direction::Top => (0.0, -from.most_y - 1.0),
        Direction::Bottom => (0.0, from.most_y + 1.0),
    };
    Point { x, y }
}

fn moved(pane: String, from: Position, to: Position, at_end: bool) -> Scrolled {
    Scrolled {
        pane,
        x: (to.x - from.x).round() as i64,
        y: (to.y - from.y).round() as i64,
        at_end,
    }
}
