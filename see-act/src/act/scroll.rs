//! Scrolling, with the wheel, over the pane that a person would use.

use crew_evidence::Code;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Acting;
use super::locate::Purpose;
use super::pointer::Pointer;
use crate::browser::JsContext;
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

#[derive(Deserialize)]
struct Inside {
    x: f64,
    y: f64,
    scale: f64,
}

/// Where a point of a node's frame lies in the main frame.
pub fn in_main_frame(page: &Page, tree: &Tree, node: usize, point: Point) -> PageResult<Point> {
    tree.frames_around(node).try_fold(point, |point, frame| {
        let inside: Inside = page.run_in(
            tree.context(frame),
            "insideOfFrame",
            (tree.row(frame).number,),
        )?;
        Ok(Point {
            x: inside.x + point.x * inside.scale,
            y: inside.y + point.y * inside.scale,
        })
    })
}

impl Acting<'_> {
    pub(super) fn scroll(&mut self, request: &Scroll) -> PageResult<()> {
        let near = request.near.words.as_deref();
        let (None, Some(direction)) = (&request.to, request.direction) else {
            return request
                .to
                .as_ref()
                .map_or(Ok(()), |target| self.scroll_to(target, near));
        };
        let is_sideways = matches!(direction, Direction::Left | Direction::Right);
        let (tree, found) = self.page.retry(|page| {
            page.read()
                .and_then(|tree| Ok((find_pane(page, &tree, is_sideways, near)?, tree)))
                .map(|(found, tree)| (tree, found))
        })?;
        self.begin_from(&tree)?;
        let Some((node, pane)) = found else {
            return self.scroll_blind(direction, request.pixels);
        };
        let (from, js_context) = (pane.position, tree.context(node));
        let distance = request
            .pixels
            .map_or((pane.extent * PAGE_TURN).round(), f64::from);
        let by = wheel(direction, distance, from);
        Pointer::of(&self.page)?
            .turn_wheel(in_main_frame(&self.page, &tree, node, pane.point)?, by)?;
        let to = self.position_after_wheel(js_context, from)?;
        let at_end = match direction {
            Direction::Up | Direction::Top => to.y < 1.0,
            Direction::Down | Direction::Bottom => to.y > to.most_y - 1.0,
            Direction::Left => to.x.abs() < 1.0 || to.x < 1.0 - to.most_x,
            Direction::Right => to.x > to.most_x - 1.0,
        };
        self.answer.observed.scrolled = Some(moved(pane.name, from, to, at_end));
        Ok(())
    }

    /// The wheel is acknowledged before the page has moved, and a page that snaps or glides goes on moving.
    fn position_after_wheel(&self, js_context: &JsContext, from: Position) -> PageResult<Position> {
        let mut last = from;
        for frame in 0..60 {
            self.page.run::<IgnoredAny>("nextFrame", ())?;
            let now: Position = self.page.run_in(js_context, "scrollPosition", ())?;
            let has_moved = (now.x, now.y) != (from.x, from.y);
            if (now.x, now.y) == (last.x, last.y) && (has_moved || frame >= 4) {
                break;
            }
            last = now;
        }
        Ok(last)
    }

    /// Maps and script-driven panes answer the wheel without being scrollable.
    fn scroll_blind(&mut self, direction: Direction, pixels: Option<u32>) -> PageResult<()> {
        let (width, height) = self.page.tab()?.viewport.size();
        let middle = Point {
            x: f64::from(width) / 2.0,
            y: f64::from(height) / 2.0,
        };
        let far = Position {
            y: 1e5,
            most_y: 2e5,
            ..Position::default()
        };
        Pointer::of(&self.page)?.turn_wheel(
            middle,
            wheel(direction, pixels.map_or(middle.y, f64::from), far),
        )?;
        self.answer.observed.scrolled = Some(moved("the page".to_owned(), far, far, true));
        Ok(())
    }

    fn scroll_to(&mut self, target: &Target, near: Option<&str>) -> PageResult<()> {
        let (tree, node) = self.locate_to_read(target, near)?;
        self.begin_from(&tree)?;
        let (js_context, number) = (tree.context(node), tree.row(node).number);
        let from = self.page.run_in(js_context, "followPanesOf", (number,))?;
        self.locate(&Target::Ref(number), None, Purpose::See)?;
        self.answer.observed.scrolled = Some(moved(
            "the page".to_owned(),
            from,
            self.page.run_in(js_context, "scrollPosition", ())?,
            false,
        ));
        Ok(())
    }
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
