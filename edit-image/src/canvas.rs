//! Flat colour, outlines and pasting. Whatever falls outside the image is left out.

use crew_evidence::Result;
use image::RgbaImage;

use crate::{Area, codec};

pub type Colour = [u8; 4];

pub const BACKGROUND: Colour = [244, 245, 247, 255];
pub const TEXT_COLOUR: Colour = [27, 31, 39, 255];
pub const BORDER: Colour = [190, 196, 206, 255];
pub const WHITE: Colour = [255; 4];
/// Pages seldom use it, so it is not taken for part of one.
pub const HIGHLIGHT: Colour = [226, 0, 116, 255];

pub fn blank(width: u64, height: u64) -> Result<RgbaImage> {
    codec::refuse_if_too_large("the result", width, height)?;
    let pixels = vec![BACKGROUND; (width * height) as usize].into_flattened();
    Ok(RgbaImage::from_raw(width as u32, height as u32, pixels).unwrap_or_default())
}

pub fn row(image: &RgbaImage, y: u32) -> &[Colour] {
    let width = image.width() as usize;
    &image.as_raw().as_chunks().0[y as usize * width..][..width]
}

pub fn row_mut(image: &mut RgbaImage, y: u32) -> &mut [Colour] {
    let width = image.width() as usize;
    &mut image.as_chunks_mut().0[y as usize * width..][..width]
}

/// `over` on top of `under`, by its alpha.
pub fn blend(under: Colour, over: Colour) -> Colour {
    let mix = |under: u8, over: u8, alpha: u8| {
        ((u32::from(over) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha) + 127)
            / 255) as u8
    };
    [
        mix(under[0], over[0], over[3]),
        mix(under[1], over[1], over[3]),
        mix(under[2], over[2], over[3]),
        mix(under[3], 255, over[3]),
    ]
}

pub fn fill(image: &mut RgbaImage, area: Area, colour: Colour) {
    let area = area.intersection(Area::of(image));
    for y in area.y..area.bottom() {
        for pixel in &mut row_mut(image, y)[area.x as usize..area.right() as usize] {
            *pixel = blend(*pixel, colour);
        }
    }
}

/// A line around a box, outside it, so that nothing of what it points at is hidden.
pub fn outline(image: &mut RgbaImage, area: Area, thickness: u32, colour: Colour) {
    let outer = area.expanded(thickness);
    let top = Area {
        height: area.y - outer.y,
        ..outer
    };
    let bottom = Area {
        y: area.bottom(),
        height: thickness,
        ..outer
    };
    let left = Area {
        x: outer.x,
        width: area.x - outer.x,
        ..area
    };
    let right = Area {
        x: area.right(),
        width: thickness,
        ..area
    };
    for side in [top, bottom, left, right] {
        fill(image, side, colour);
    }
}

/// Lays a picture on a sheet, with a hairline around it. Returns where it lies.
pub fn paste_with_border(sheet: &mut RgbaImage, picture: &RgbaImage, x: u32, y: u32) -> Area {
    let place = Area {
        x,
        y,
        ..Area::of(picture)
    }
    .intersection(Area::of(sheet));
    for line in 0..place.height {
        let to = &mut row_mut(sheet, y + line)[place.x as usize..place.right() as usize];
        let from = &row(picture, line)[..place.width as usize];
        to.copy_from_slice(from);
        if from.iter().fold(255, |least, pixel| least & pixel[3]) < 255 {
            for (pixel, column) in to.iter_mut().zip(0..) {
                *pixel = blend(chequer(column, line), *pixel);
            }
        }
    }
    outline(sheet, place, 1, BORDER);
    place
}

/// What shows through a transparent pixel.
fn chequer(x: u32, y: u32) -> Colour {
    if (x / 8 + y / 8).is_multiple_of(2) {
        WHITE
    } else {
        [224, 224, 224, 255]
    }
}
