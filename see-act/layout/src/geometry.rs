//! Boxes and colours.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

pub const AXES: [Axis; 2] = [Axis::X, Axis::Y];

impl Axis {
    pub fn across(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }
}

/// One edge of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Top,
    Right,
    Bottom,
}

pub const SIDES: [Side; 4] = [Side::Left, Side::Top, Side::Right, Side::Bottom];

impl Side {
    pub fn axis(self) -> Axis {
        if matches!(self, Self::Left | Self::Right) {
            Axis::X
        } else {
            Axis::Y
        }
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["left", "top", "right", "bottom"][*self as usize])
    }
}

/// In CSS pixels. It is empty if its edges have crossed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl From<[f64; 4]> for Rect {
    fn from([left, top, right, bottom]: [f64; 4]) -> Self {
        Self {
            left,
            top,
            right,
            bottom,
        }
    }
}

impl From<Rect> for [f64; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom]
    }
}

impl From<Rect> for crew_evidence::PageBox {
    fn from(rect: Rect) -> Self {
        let Rect {
            left,
            top,
            right,
            bottom,
        } = rect.rounded();
        Self {
            x: left as i64,
            y: top as i64,
            width: (right - left) as u32,
            height: (bottom - top) as u32,
        }
    }
}

impl Rect {
    const FAR: f64 = 1e8;
    pub const EVERYWHERE: Self = Self {
        left: -Self::FAR,
        top: -Self::FAR,
        right: Self::FAR,
        bottom: Self::FAR,
    };

    pub fn edge(self, side: Side) -> f64 {
        <[f64; 4]>::from(self)[side as usize]
    }

    pub fn span(self, axis: Axis) -> (f64, f64) {
        if axis == Axis::X {
            (self.left, self.right)
        } else {
            (self.top, self.bottom)
        }
    }

    pub fn with_span(self, axis: Axis, (start, end): (f64, f64)) -> Self {
        if axis == Axis::X {
            Self {
                left: start,
                right: end,
                ..self
            }
        } else {
            Self {
                top: start,
                bottom: end,
                ..self
            }
        }
    }

    pub fn length(self, axis: Axis) -> f64 {
        (self.span(axis).1 - self.span(axis).0).max(0.0)
    }

    pub fn middle(self, axis: Axis) -> f64 {
        self.span(axis).0.midpoint(self.span(axis).1)
    }

    pub fn width(self) -> f64 {
        self.length(Axis::X)
    }

    pub fn height(self) -> f64 {
        self.length(Axis::Y)
    }

    pub fn area(self) -> f64 {
        self.width() * self.height()
    }

    /// A box of one pixel is how text is kept for screen readers alone.
    pub fn is_seen(self) -> bool {
        self.width() > 1.0 && self.height() > 1.0
    }

    pub fn within(self, other: Self) -> Self {
        [
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        ]
        .into()
    }

    /// The smallest box that holds both.
    pub fn with(self, other: Self) -> Self {
        [
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        ]
        .into()
    }

    pub fn holds(self, other: Self) -> bool {
        SIDES.iter().all(|side| other.past(self, *side) <= 0.5)
    }

    /// How far it reaches beyond one side of another box.
    pub fn past(self, other: Self, side: Side) -> f64 {
        let difference = self.edge(side) - other.edge(side);
        match side {
            Side::Left | Side::Top => -difference,
            Side::Right | Side::Bottom => difference,
        }
    }

    pub fn moved(self, x: f64, y: f64) -> Self {
        [self.left + x, self.top + y, self.right + x, self.bottom + y].into()
    }

    pub fn grown(self, by: f64) -> Self {
        self.widened([by; 4].into())
    }

    /// Each edge moved outwards by its own distance.
    pub fn widened(self, by: Self) -> Self {
        [
            self.left - by.left,
            self.top - by.top,
            self.right + by.right,
            self.bottom + by.bottom,
        ]
        .into()
    }

    /// On whole pixels, as the browser paints it.
    pub fn rounded(self) -> Self {
        <[f64; 4]>::from(self).map(f64::round).into()
    }

    pub fn centre(self) -> Self {
        let x = self.middle(Axis::X);
        let y = self.middle(Axis::Y);
        [x - 0.5, y - 0.5, x + 0.5, y + 0.5].into()
    }
}

/// A distance in a message: `3 px`, `2.5 px`.
pub fn px(distance: f64) -> String {
    let distance = distance.abs();
    format!(
        "{} px",
        if distance < 10.0 {
            (distance * 2.0).round() / 2.0
        } else {
            distance.round()
        }
    )
}

/// `3 px down`, `2 px left and 4 px up`.
pub fn displacement(x: f64, y: f64) -> String {
    describe_offset([x, y], [["left", "right"], ["up", "down"]])
}

/// `words` has, for each axis, the word for a negative offset and the word for a positive one.
pub fn describe_offset(offset: [f64; 2], words: [[&str; 2]; 2]) -> String {
    let mut parts = Vec::new();
    for (by, [negative, positive]) in offset.into_iter().zip(words) {
        if by.abs() >= 0.5 {
            let word = if by < 0.0 { negative } else { positive };
            parts.push(format!("{} {word}", px(by)));
        }
    }
    parts.join(" and ")
}

/// sRGB and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    pub const WHITE: Self = Self([255; 4]);

    pub fn alpha(self) -> f64 {
        f64::from(self.0[3]) / 255.0
    }

    /// Laid on an opaque colour, with its own alpha times `opacity`.
    pub fn over(self, background: Self, opacity: f64) -> Self {
        let alpha = self.alpha() * opacity;
        let mix = |i: usize| {
            (f64::from(self.0[i]) * alpha + f64::from(background.0[i]) * (1.0 - alpha)).round()
                as u8
        };
        Self([mix(0), mix(1), mix(2), 255])
    }

    /// The greatest difference in any one channel.
    pub fn distance(self, other: Self) -> u8 {
        (0..3)
            .map(|channel| self.0[channel].abs_diff(other.0[channel]))
            .max()
            .unwrap_or(0)
    }

    /// As WCAG 2 defines it: from 1 to 21.
    pub fn contrast(self, other: Self) -> f64 {
        let rgb = |Self([r, g, b, _]): Self| [r, g, b];
        crew_evidence::colour::contrast(rgb(self), rgb(other))
    }
}

impl Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [.., 0] => f.write_str("none"),
            [red, green, blue, 255] => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            [red, green, blue, alpha] => write!(f, "#{red:02x}{green:02x}{blue:02x}{alpha:02x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_is_wcags() {
        let on_white = |grey| {
            (Colour([grey, grey, grey, 255]).contrast(Colour::WHITE) * 100.0).round() / 100.0
        };
        assert_eq!([0, 0x76, 0xaa, 255].map(on_white), [21.0, 4.54, 2.32, 1.0]);
    }
}
