//! `zoom`: hard pixels, with an optional grid and guides.

use crew_evidence::Result;
use image::RgbaImage;

use crate::canvas::{self, HIGHLIGHT};
use crate::request::Zoom;
use crate::{Area, codec};

pub fn zoom(image: &RgbaImage, request: &Zoom) -> Result<RgbaImage> {
    let area = request
        .area
        .map_or(Ok(Area::of(image)), |area| area.inside(Area::of(image)))?;
    let factor = request
        .factor
        .unwrap_or((640 / area.width.max(area.height)).clamp(2, 64))
        .max(1);
    let width = u64::from(area.width) * u64::from(factor);
    let height = u64::from(area.height) * u64::from(factor);
    codec::refuse_if_too_large("the result", width, height)?;
    let mut zoomed = enlarged(image, area, factor);
    let all = Area::of(&zoomed);
    if request.grid {
        // Lines closer than this would hide the pixels that they part.
        let pitch = [1, 2, 5, 10]
            .into_iter()
            .map(|pixels| pixels * factor)
            .find(|pitch| *pitch >= 6)
            .unwrap_or(factor) as usize;
        let line = [128, 128, 128, 90];
        for x in (0..all.width).step_by(pitch).skip(1) {
            canvas::fill(&mut zoomed, Area { x, width: 1, ..all }, line);
        }
        for y in (0..all.height).step_by(pitch).skip(1) {
            let row = Area {
                y,
                height: 1,
                ..all
            };
            canvas::fill(&mut zoomed, row, line);
        }
    }
    if request.guides {
        // Two pixels wide where the centre falls between two, so that the line
        // itself is not off centre.
        let middle = |length: u32| ((length - 1) / 2, 2 - length % 2);
        let (x, width) = middle(all.width);
        let (y, height) = middle(all.height);
        canvas::fill(&mut zoomed, Area { x, width, ..all }, HIGHLIGHT);
        canvas::fill(&mut zoomed, Area { y, height, ..all }, HIGHLIGHT);
    }
    Ok(zoomed)
}

/// Each pixel of a part becomes a square of them.
pub fn enlarged(image: &RgbaImage, area: Area, factor: u32) -> RgbaImage {
    let mut zoomed = RgbaImage::new(area.width * factor, area.height * factor);
    for y in 0..zoomed.height() {
        let source = &canvas::row(image, area.y + y / factor)[area.x as usize..];
        let blocks = canvas::row_mut(&mut zoomed, y).chunks_mut(factor as usize);
        for (block, pixel) in blocks.zip(source) {
            block.fill(*pixel);
        }
    }
    zoomed
}
