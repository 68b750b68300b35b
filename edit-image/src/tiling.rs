//! `label` and `nup`: pictures on a sheet, each with its caption.

use crew_evidence::{Code, Result};
use image::RgbaImage;

use crate::Area;
use crate::canvas::{self, TEXT_COLOUR};
use crate::request::{Label, Nup};
use crate::text::{Paragraph, TextRenderer};

/// A caption under a tiny picture still needs room to be read.
const NARROWEST_CAPTION: u32 = 200;

/// Large enough to read when a sheet this wide is fitted to a window.
pub fn text_size(width: u32) -> f32 {
    (width as f32 / 60.0).clamp(17.0, 160.0).round()
}

pub fn label(image: &RgbaImage, request: &Label, renderer: &mut TextRenderer) -> Result<RgbaImage> {
    let boxes = request
        .boxes
        .iter()
        .map(|area| area.inside(Area::of(image)))
        .collect::<Result<Vec<Area>>>()?;
    let (mut sheet, places) = tile(
        &[(image, request.text.as_str())],
        1,
        NARROWEST_CAPTION,
        renderer,
    )?;
    for (area, number) in boxes.iter().zip(1..) {
        let on_the_sheet = Area {
            x: area.x + places[0].x,
            y: area.y + places[0].y,
            ..*area
        };
        renderer.mark(
            &mut sheet,
            on_the_sheet,
            (boxes.len() > 1).then_some(number),
            text_size(image.width()),
        );
    }
    Ok(sheet)
}

pub fn nup(images: &[RgbaImage], request: &Nup, renderer: &mut TextRenderer) -> Result<RgbaImage> {
    if request.label.len() > images.len() {
        let error = format!(
            "there are {} labels for {} images",
            request.label.len(),
            images.len()
        );
        return Err(Code::BadInput.because(error, "Give --label at most once for each image."));
    }
    let captions = request
        .label
        .iter()
        .map(String::as_str)
        .chain(std::iter::repeat(""));
    let square = if images.len() <= 3 {
        images.len()
    } else {
        (images.len() - 1).isqrt() + 1
    };
    let columns = request
        .cols
        .map_or(square, |columns| columns as usize)
        .clamp(1, images.len());
    tile(
        &images.iter().zip(captions).collect::<Vec<_>>(),
        columns,
        NARROWEST_CAPTION,
        renderer,
    )
    .map(|(sheet, _)| sheet)
}

/// Pictures at their own size, each with its caption below it. Also returns where each lies.
pub fn tile(
    tiles: &[(&RgbaImage, &str)],
    columns: usize,
    narrowest_caption: u32,
    renderer: &mut TextRenderer,
) -> Result<(RgbaImage, Vec<Area>)> {
    let room = |(picture, caption): &(&RgbaImage, &str)| {
        if caption.is_empty() {
            picture.width()
        } else {
            picture.width().max(narrowest_caption)
        }
    };
    let widths: Vec<u32> = (0..columns)
        .map(|column| {
            tiles
                .iter()
                .skip(column)
                .step_by(columns)
                .map(room)
                .max()
                .unwrap_or(0)
        })
        .collect();
    let size = text_size(
        widths
            .iter()
            .fold(0, |sum, width| sum.saturating_add(*width)),
    );
    let gap = (size * 0.8) as u32;
    let captions: Vec<Paragraph> = tiles
        .iter()
        .zip(widths.iter().cycle())
        .map(|((_, caption), width)| renderer.wrap(caption, size, *width))
        .collect();
    let depth = |index: usize| {
        let (picture, _) = tiles[index];
        match captions[index].height() {
            0 => picture.height(),
            caption => picture.height() + gap / 2 + caption,
        }
    };
    let heights: Vec<u32> = (0..tiles.len())
        .step_by(columns)
        .map(|first| {
            (first..tiles.len().min(first + columns))
                .map(depth)
                .max()
                .unwrap_or(0)
        })
        .collect();
    let start = |lengths: &[u32]| {
        lengths
            .iter()
            .map(|length| u64::from(length + gap))
            .sum::<u64>()
            + u64::from(gap)
    };
    let mut sheet = canvas::blank(start(&widths), start(&heights))?;
    let mut places = Vec::new();
    for (index, ((picture, _), caption)) in tiles.iter().zip(&captions).enumerate() {
        let place = canvas::paste_with_border(
            &mut sheet,
            picture,
            start(&widths[..index % columns]) as u32,
            start(&heights[..index / columns]) as u32,
        );
        renderer.draw(
            &mut sheet,
            caption,
            place.x,
            place.bottom() + gap / 2,
            TEXT_COLOUR,
        );
        places.push(place);
    }
    Ok((sheet, places))
}
