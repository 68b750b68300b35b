use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, numbers};
use crew_evidence::{Code, Result, text_argument};
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Serialize;

/// A box of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    pub(crate) fn of(image: &RgbaImage) -> Self {
        Self {
            x: 0,
            y: 0,
            width: image.width(),
            height: image.height(),
        }
    }

    pub(crate) fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    pub(crate) fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    pub(crate) fn expanded(self, by: u32) -> Self {
        let x = self.x.saturating_sub(by);
        let y = self.y.saturating_sub(by);
        Self {
            x,
            y,
            width: self.right().saturating_add(by) - x,
            height: self.bottom().saturating_add(by) - y,
        }
    }

    /// The smallest box that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self {
            x,
            y,
            width: self.right().max(other.right()) - x,
            height: self.bottom().max(other.bottom()) - y,
        }
    }

    pub(crate) fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The part that lies in `bounds`, which may be empty.
    pub(crate) fn intersection(self, bounds: Self) -> Self {
        let x = self.x.clamp(bounds.x, bounds.right());
        let y = self.y.clamp(bounds.y, bounds.bottom());
        let right = self.right().min(bounds.right());
        let bottom = self.bottom().min(bounds.bottom());
        Self {
            x,
            y,
            width: right.saturating_sub(x),
            height: bottom.saturating_sub(y),
        }
    }

    /// The pixels of the part that lies in the image.
    pub(crate) fn cut_from(self, image: &RgbaImage) -> RgbaImage {
        let area = self.intersection(Self::of(image));
        let mut cut = RgbaImage::new(area.width, area.height);
        let start = area.x as usize * 4;
        let length = area.width as usize * 4;
        let rows = image
            .chunks_exact((image.width() as usize * 4).max(1))
            .skip(area.y as usize);
        for (to, from) in cut.chunks_exact_mut(length.max(1)).zip(rows) {
            to.copy_from_slice(&from[start..start + length]);
        }
        cut
    }
}

impl Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

/// A box as it is typed: `X,Y,W,H`.
#[derive(Clone, Copy, Debug)]
pub struct BoxArgument(pub(crate) Area);

text_argument!(BoxArgument);

impl BoxArgument {
    /// A box that leaves the image is refused, never trimmed: the result would not be what was asked for.
    pub(crate) fn inside(self, image: Area) -> Result<Area> {
        if self.0.intersection(image) == self.0 {
            return Ok(self.0);
        }
        let Area { width, height, .. } = image;
        let hint =
            format!("Keep X+W within {width} and Y+H within {height}; the top left pixel is 0,0.");
        Err(Code::BadInput.because(
            format!("the box {self} leaves the image, which is {width}x{height}"),
            hint,
        ))
    }
}

impl FromStr for BoxArgument {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match numbers(text, &[',']) {
            Some([x, y, width, height]) if width > 0 && height > 0 => Ok(Self(Area {
                x,
                y,
                width,
                height,
            })),
            _ => Err(
                "a box is X,Y,W,H in whole pixels, with W and H above 0, such as 10,20,300,200"
                    .into(),
            ),
        }
    }
}

impl Display for BoxArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
