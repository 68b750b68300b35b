//! Zoomed crops of a frame, marked, and the numbered sheet of them that `see-act inspect` makes.

use crew_evidence::Result;
use image::RgbaImage;

use crate::canvas::{self, HIGHLIGHT};
use crate::text::TextRenderer;
use crate::{Area, codec, tiling, zoom};

/// The room that each crop has on the sheet.
const WIDTH: u32 = 560;
const HEIGHT: u32 = 320;
const GUIDE: canvas::Colour = [0, 190, 255, 230];

/// Decoded pixels.
#[derive(Clone, Default)]
pub struct Picture(RgbaImage);

impl Picture {
    pub fn decode(png: &[u8]) -> Result<Self> {
        codec::decode(png, "the frame").map(Self)
    }

    /// The pixels of the part of a box that lies in the picture, row by row, as RGBA.
    pub fn pixels(&self, area: Area) -> Vec<[u8; 4]> {
        area.cut_from(&self.0)
            .pixels()
            .map(|pixel| pixel.0)
            .collect()
    }

    /// A part of it, enlarged, with `subject` outlined and guides drawn down each
    /// `x` and across each `y`.
    pub fn close_up(&self, part: Area, subject: Area, xs: &[f64], ys: &[f64]) -> Self {
        let part = part.intersection(Area::of(&self.0));
        let factor = (WIDTH / part.width.max(1))
            .min(HEIGHT / part.height.max(1))
            .clamp(1, 10);
        let mut zoomed = zoom::enlarged(&self.0, part, factor);
        let all = Area::of(&zoomed);
        let subject = subject.intersection(part);
        let scaled =
            |at: f64, start: u32| ((at - f64::from(start)) * f64::from(factor)).round() as u32;
        let x = scaled(subject.x.into(), part.x);
        let y = scaled(subject.y.into(), part.y);
        canvas::outline(
            &mut zoomed,
            Area {
                x,
                y,
                width: subject.width * factor,
                height: subject.height * factor,
            },
            2,
            HIGHLIGHT,
        );
        let columns = xs.iter().map(|x| Area {
            x: scaled(*x, part.x).saturating_sub(1),
            width: 2,
            ..all
        });
        let rows = ys.iter().map(|y| Area {
            y: scaled(*y, part.y).saturating_sub(1),
            height: 2,
            ..all
        });
        for guide in columns.chain(rows) {
            canvas::fill(&mut zoomed, guide, GUIDE);
        }
        Self(zoomed)
    }

    /// A PNG of pictures in two columns, each over its caption.
    pub fn sheet(pictures: &[(Self, String)]) -> Result<Vec<u8>> {
        let tiles: Vec<(&RgbaImage, &str)> = pictures
            .iter()
            .map(|(picture, caption)| (&picture.0, caption.as_str()))
            .collect();
        let (sheet, _) = tiling::tile(
            &tiles,
            tiles.len().clamp(1, 2),
            WIDTH,
            &mut TextRenderer::built_in(),
        )?;
        codec::encode(&sheet)
    }
}
