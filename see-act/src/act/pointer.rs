//! The mouse and the finger.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crew_evidence::Code;
use serde::de::IgnoredAny;

use super::Acting;
use super::locate::{Aimed, Purpose};
use crate::cdp::commands::*;
use crate::page::{Page, PageError, PageResult};
use crate::request::{Click, Drag, Hover, Spot, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Left,
    Right,
}

/// Gives input at points of the layout viewport.
pub struct Pointer<'p, 'a> {
    page: &'p Page<'a>,
    is_finger: bool,
    /// A phone may show only part of the layout viewport, and input is placed in that part.
    view: VisualViewport,
}

impl<'p, 'a> Pointer<'p, 'a> {
    pub fn of(page: &'p Page<'a>) -> PageResult<Self> {
        let is_finger = page.tab()?.viewport.is_touch();
        let view = if is_finger {
            page.call(&GetLayoutMetrics {})?.css_visual_viewport
        } else {
            VisualViewport {
                scale: 1.0,
                ..Default::default()
            }
        };
        Ok(Self {
            page,
            is_finger,
            view,
        })
    }

    fn placed(&self, point: Point) -> Point {
        Point {
            x: point.x - self.view.offset_x,
            y: point.y - self.view.offset_y,
        }
    }

    fn of_frame_pixel(&self, Spot(x, y): Spot) -> Point {
        Point {
            x: f64::from(x) / self.view.scale + self.view.offset_x,
            y: f64::from(y) / self.view.scale + self.view.offset_y,
        }
    }

    fn mouse(&self, kind: &'static str, point: Point, event: MouseEvent) -> MouseEvent {
        let Point { x, y } = self.placed(point);
        MouseEvent {
            r#type: kind,
            x,
            y,
            ..event
        }
    }

    /// A finger does not travel.
    pub fn approach(&self, point: Point) -> PageResult<()> {
        if self.is_finger {
            Ok(())
        } else {
            self.page
                .call(&self.mouse("mouseMoved", point, MouseEvent::default()))
                .map(drop)
        }
    }

    pub fn turn_wheel(&self, point: Point, by: Point) -> PageResult<()> {
        self.page
            .call(&self.mouse(
                "mouseWheel",
                point,
                MouseEvent {
                    delta_x: Some(by.x),
                    delta_y: Some(by.y),
                    ..Default::default()
                },
            ))
            .map(drop)
    }

    fn touch(&self, kind: &'static str, point: Option<Point>) -> PageResult<()> {
        self.page
            .call(&TouchEvent {
                r#type: kind,
                touch_points: point.map(|point| self.placed(point)).into_iter().collect(),
            })
            .map(drop)
    }

    fn button(
        &self,
        kind: &'static str,
        point: Point,
        button: Button,
        click_count: u8,
    ) -> PageResult<()> {
        let (name, bit) = if button == Button::Left {
            ("left", 1)
        } else {
            ("right", 2)
        };
        let buttons = if kind == "mouseReleased" { 0 } else { bit };
        self.page
            .call(&self.mouse(
                kind,
                point,
                MouseEvent {
                    button: Some(name),
                    buttons,
                    click_count,
                    ..Default::default()
                },
            ))
            .map(drop)
    }

    fn down(&self, point: Point, button: Button, count: u8) -> PageResult<()> {
        if self.is_finger && button == Button::Left {
            self.touch("touchStart", Some(point))
        } else {
            self.button("mousePressed", point, button, count)
        }
    }

    fn up(&self, point: Point, button: Button, count: u8) -> PageResult<()> {
        if self.is_finger && button == Button::Left {
            self.touch("touchEnd", None)
        } else {
            self.button("mouseReleased", point, button, count)
        }
    }

    pub fn click(&self, point: Point, button: Button, times: u8) -> PageResult<()> {
        if self.is_finger {
            self.avoid_double_tap(point)?;
        }
        (1..=times).try_for_each(|count| {
            self.down(point, button, count)
                .and_then(|()| self.up(point, button, count))
        })?;
        // A tap becomes a click only after its touch has been acknowledged.
        if !self.is_finger {
            return Ok(());
        }
        self.page
            .with_state(|state| state.last_tap = Some((Instant::now(), point)));
        self.page.pause(0)
    }

    /// Steps come faster than a person's taps, and two in one place would count as a double tap.
    fn avoid_double_tap(&self, point: Point) -> PageResult<()> {
        const DOUBLE_TAP: Duration = Duration::from_millis(420);
        let is_near = |(_, last): &(Instant, Point)| {
            (last.x - point.x).hypot(last.y - point.y) * self.view.scale < 24.0
        };
        let left = self
            .page
            .with_state(|state| state.last_tap)
            .filter(is_near)
            .map(|(when, _)| DOUBLE_TAP.saturating_sub(when.elapsed()));
        self.page
            .within(left.unwrap_or_default())
            .wait_for(|_| None::<()>)
            .map(drop)
    }

    fn carry(&self, from: Point, to: Point, steps: u8) -> PageResult<()> {
        (1..=steps).try_for_each(|step| {
            let along =
                |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(steps);
            let point = Point {
                x: along(from.x, to.x),
                y: along(from.y, to.y),
            };
            if self.is_finger {
                self.touch("touchMove", Some(point))
            } else {
                self.button("mouseMoved", point, Button::Left, 0)
            }
        })
    }
}

impl Acting<'_> {
    /// Finds a target and brings the pointer onto it. What hovering shows is no change of the action's.
    pub(super) fn reach(
        &mut self,
        target: &Target,
        near: Option<&str>,
        purpose: Purpose,
    ) -> PageResult<Aimed> {
        let aimed = self.locate_and(target, near, purpose, |page, aimed| {
            let pointer = Pointer::of(page)?;
            if pointer.is_finger {
                return Ok(());
            }
            pointer.approach(aimed.point)?;
            let got_away = || {
                let error = format!(
                    "\"{target}\" gets away, flickers or is covered as the pointer arrives"
                );
                PageError::NotYet(Code::Covered.because(
                    error,
                    "That is a defect, if a person cannot catch it either.",
                ))
            };
            let is_in_a_frame = aimed.tree.frames_around(aimed.node).next().is_some();
            if is_in_a_frame || page.run("hoverMayHaveChanged", ())? {
                let (number, tree) = (aimed.tree.row(aimed.node).number, page.read()?);
                (aimed.node, aimed.tree) = (tree.numbered(number).ok_or_else(got_away)?, tree);
            }
            if aimed.run(page, "staysUnder", aimed.own_point)? {
                Ok(())
            } else {
                Err(got_away())
            }
        })?;
        self.begin_from(&aimed.tree).map(|()| aimed)
    }

    pub(super) fn click(&mut self, click: &Click, files: Vec<PathBuf>) -> PageResult<()> {
        let point = match (&click.target, click.at) {
            (Some(target), _) => {
                self.reach(target, click.near.words.as_deref(), Purpose::Click)?
                    .point
            }
            (None, spot) => self.reach_spot(spot.unwrap_or(Spot(0, 0)))?,
        };
        let button = if click.right {
            Button::Right
        } else {
            Button::Left
        };
        Pointer::of(&self.page)?.click(point, button, if click.double { 2 } else { 1 })?;
        if files.is_empty() {
            Ok(())
        } else {
            self.choose(files)
        }
    }

    fn reach_spot(&mut self, spot: Spot) -> PageResult<Point> {
        let (width, height) = self.page.tab()?.viewport.size();
        if spot.0 >= width || spot.1 >= height {
            let hint = "Scroll first, and count from the frame's top left corner.";
            return Err(Code::CutOff
                .because(
                    format!("{spot} is outside the window, which is {width}x{height}"),
                    hint,
                )
                .into());
        }
        let page = self.page.clone();
        let pointer = Pointer::of(&page)?;
        let point = pointer.of_frame_pixel(spot);
        pointer.approach(point)?;
        let tree = self.look_before()?;
        if let Some(node) = page
            .run::<Option<u32>>("numberAt", (point,))?
            .and_then(|number| tree.numbered(number))
        {
            self.report_hit(&tree, node)?;
        }
        Ok(point)
    }

    fn choose(&mut self, files: Vec<PathBuf>) -> PageResult<()> {
        let none = || {
            Code::Refused.because(
                "the click opened no file chooser",
                "Click the control that opens one.",
            )
        };
        let (session, chooser) = self
            .page
            .wait_for(|state| state.chooser.take())?
            .ok_or_else(none)?;
        if files.len() > 1 && chooser.mode != "selectMultiple" {
            return Err(Code::Refused
                .because("this file chooser takes one file", "Give --choose once.")
                .into());
        }
        self.page
            .call_in(
                &session,
                &SetFileInputFiles {
                    files,
                    backend_node_id: chooser.backend_node_id,
                },
            )
            .map(drop)
    }

    pub(super) fn hover(&mut self, hover: &Hover) -> PageResult<()> {
        if self.page.tab()?.viewport.is_touch() {
            let hint = "Tap it with `click`. If only hovering reveals something, a phone's user cannot reach it.";
            return Err(Code::Refused.because("a finger cannot hover", hint).into());
        }
        let aimed = self.locate(&hover.target, hover.near.words.as_deref(), Purpose::Hover)?;
        self.begin_from(&aimed.tree)?;
        Pointer::of(&self.page)?.approach(aimed.point)
    }

    pub(super) fn drag(&mut self, drag: &Drag) -> PageResult<()> {
        let (tree, onto) = self.locate_to_read(&drag.onto, None)?;
        self.answer.observed.target = None;
        let from = self
            .reach(&drag.target, drag.near.words.as_deref(), Purpose::Click)?
            .point;
        self.lasting_targets.reverse();
        let page = self.page.clone();
        page.with_state(|state| state.dragged = None);
        page.call(&InterceptDrags { enabled: true })?;
        let pointer = Pointer::of(&page)?;
        pointer.down(from, Button::Left, 1)?;
        // Far enough to count as a drag before the destination is scrolled into view.
        let lifted = Point {
            x: from.x + 6.0,
            y: from.y + 6.0,
        };
        let carried = pointer.carry(from, lifted, 2).and_then(|()| {
            let to = self
                .locate(&Target::Ref(tree.row(onto).number), None, Purpose::See)?
                .point;
            drop_at(&pointer, lifted, to)
        });
        if carried.is_err() {
            pointer.up(lifted, Button::Left, 1)?;
        }
        page.call(&InterceptDrags { enabled: false })?;
        carried
    }
}

/// HTML drag and drop leaves the browser for the window system, so its events are given separately.
fn drop_at(pointer: &Pointer, from: Point, to: Point) -> PageResult<()> {
    let page = pointer.page;
    pointer.carry(from, to, 5)?;
    page.run::<IgnoredAny>("nextFrame", ())?;
    let Some(data) = page
        .within(Duration::ZERO)
        .wait_for(|state| state.dragged.take())?
    else {
        return pointer.up(to, Button::Left, 1);
    };
    let Point { x, y } = pointer.placed(to);
    ["dragEnter", "dragOver", "drop"]
        .into_iter()
        .try_for_each(|kind| {
            page.call(&DragEvent {
                r#type: kind,
                x,
                y,
                data: data.clone(),
            })
            .map(drop)
        })
}
