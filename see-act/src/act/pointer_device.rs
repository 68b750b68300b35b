//! The mouse and the finger.

use std::time::{Duration, Instant};

use serde::de::IgnoredAny;

use crate::cdp::commands::*;
use crate::page::{Page, PageResult};
use crate::request::{Distance, Spot};

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Left,
    Right,
}

/// Gives input at points of the layout viewport.
pub struct Pointer<'p, 'a> {
    page: &'p Page<'a>,
    pub is_finger: bool,
    /// A phone may show only part of the layout viewport, and input is placed in that part.
    view: VisualViewport,
    /// The bits of the keys that are held down.
    modifiers: u8,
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
            modifiers: 0,
        })
    }

    pub fn with_modifiers(self, modifiers: u8) -> Self {
        Self { modifiers, ..self }
    }

    /// The point that lies so many pixels of the frame from another.
    pub fn moved(&self, point: Point, Distance(x, y): Distance) -> Point {
        Point {
            x: point.x + f64::from(x) / self.view.scale,
            y: point.y + f64::from(y) / self.view.scale,
        }
    }

    fn placed(&self, point: Point) -> Point {
        Point {
            x: point.x - self.view.offset_x,
            y: point.y - self.view.offset_y,
        }
    }

    pub fn of_frame_pixel(&self, Spot(x, y): Spot) -> Point {
        Point {
            x: f64::from(x) / self.view.scale + self.view.offset_x,
            y: f64::from(y) / self.view.scale + self.view.offset_y,
        }
    }

    /// Keeps the point for the step's reply.
    pub fn note_landing(&self, point: Point) {
        let Point { x, y } = self.placed(point);
        let pixel = [x, y].map(|length| (length * self.view.scale).round() as u32);
        self.page.with_state(|state| state.landed_at.push(pixel));
    }

    fn mouse(&self, kind: &'static str, point: Point, event: MouseEvent) -> MouseEvent {
        let Point { x, y } = self.placed(point);
        MouseEvent {
            r#type: kind,
            x,
            y,
            modifiers: self.modifiers,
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
                modifiers: self.modifiers,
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

    pub fn down(&self, point: Point, button: Button, count: u8) -> PageResult<()> {
        if self.is_finger && button == Button::Left {
            self.touch("touchStart", Some(point))
        } else {
            self.button("mousePressed", point, button, count)
        }
    }

    pub fn up(&self, point: Point, button: Button, count: u8) -> PageResult<()> {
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
        for count in 1..=times {
            self.down(point, button, count)?;
            self.up(point, button, count)?;
        }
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
        self.page.sleep(left.unwrap_or_default())
    }

    pub fn carry(&self, from: Point, to: Point, steps: u8) -> PageResult<()> {
        for step in 1..=steps {
            let along =
                |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(steps);
            let point = Point {
                x: along(from.x, to.x),
                y: along(from.y, to.y),
            };
            if self.is_finger {
                self.touch("touchMove", Some(point))?;
            } else {
                self.button("mouseMoved", point, Button::Left, 0)?;
            }
            // Pages take in one move a frame.
            self.page.run::<IgnoredAny>("nextFrame", ())?;
        }
        Ok(())
    }

    /// HTML drag and drop leaves the browser for the window system, so its events
    /// are given separately.
    pub fn drop_at(&self, from: Point, to: Point) -> PageResult<()> {
        self.carry(from, to, 5)?;
        // A hand comes to rest before it lets go, and a list that sorts by a timer needs that.
        self.page.run::<IgnoredAny>("holdPress", ())?;
        self.carry(to, to, 1)?;
        let dragged = self
            .page
            .within(Duration::ZERO)
            .wait_for(|state| state.dragged.take())?;
        let Some(data) = dragged else {
            return self.up(to, Button::Left, 1);
        };
        let Point { x, y } = self.placed(to);
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.page.call(&DragEvent {
                r#type: kind,
                x,
                y,
                data: data.clone(),
            })?;
        }
        Ok(())
    }
}
