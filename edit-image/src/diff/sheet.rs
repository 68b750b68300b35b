//! Before, after and their difference side by side, with full-size crops of the regions below.

use crew_evidence::Result;
use image::RgbaImage;

use super::Comparison;
use super::changes::{Changes, PixelChange};
use crate::canvas::{self, Colour, HIGHLIGHT, TEXT_COLOUR, WHITE};
use crate::text::TextRenderer;
use crate::tiling::text_size;
use crate::{Area, in_parallel};

const MOST_PIXELS: u64 = 4_000_000;
/// The three panels together. The rest is for the crops.
const OVERVIEW_PIXELS: u64 = 2_000_000;
const LONGEST_PANEL: u32 = 4_000;
const NARROWEST_COLUMN: u32 = 240;
const TALLEST_CROP: u32 = 240;
/// Of what lies around a region.
const CONTEXT: u32 = 24;
const MOST_CROPS: usize = 6;
const MOST_NUMBERED: usize = 20;

pub fn draw(
    images: [&RgbaImage; 2],
    changes: &Changes,
    comparison: &Comparison,
    renderer: &mut TextRenderer,
) -> Result<RgbaImage> {
    let bounds = changes.bounds;
    let fits = |shrink: &u32| {
        let width = bounds.width.div_ceil(*shrink);
        let height = bounds.height.div_ceil(*shrink);
        3 * u64::from(width.max(NARROWEST_COLUMN)) * u64::from(height + 100) <= OVERVIEW_PIXELS
            && width.max(height) <= LONGEST_PANEL
    };
    let shrink = (1..).find(fits).unwrap_or(1);
    let column = bounds.width.div_ceil(shrink).max(NARROWEST_COLUMN);
    let size = text_size(column * 2).min(40.0);
    let gap = size as u32;
    let width = 3 * column + 4 * gap;

    let scale = if shrink > 1 {
        format!(". Shown at 1/{shrink} size")
    } else {
        String::new()
    };
    let shifts: String = comparison
        .shifts
        .iter()
        .take(2)
        .map(|shift| format!("; {shift}"))
        .collect();
    let headline = renderer.wrap(
        &format!("{}{shifts}{scale}", comparison.headline()),
        size,
        width - 2 * gap,
    );
    let line = renderer.wrap("Before", size, column).height() + gap / 4;
    let top = gap + headline.height() + gap / 2 + line;
    let mut height = top + bounds.height.div_ceil(shrink) + gap;

    let mut largest: Vec<(&Area, usize)> = comparison.regions.iter().zip(1..).collect();
    largest.sort_by_key(|(region, _)| std::cmp::Reverse(region.pixels()));
    largest.truncate(MOST_CROPS);
    largest.sort_by_key(|(_, number)| *number);
    // A small image at full size needs no crops.
    if shrink == 1 && bounds.pixels() <= 160_000 {
        largest.clear();
    }
    let mut crops = Vec::new();
    for (region, number) in largest {
        let around = region.expanded(CONTEXT).intersection(bounds);
        let crop = Area {
            width: around.width.min(column),
            height: around.height.min(TALLEST_CROP),
            ..around
        };
        if u64::from(width) * u64::from(height + line + crop.height + gap) <= MOST_PIXELS {
            crops.push((
                format!("{number}: {region}, full size"),
                crop,
                height + line,
            ));
            height += line + crop.height + gap;
        }
    }

    let (sheet, overview) = in_parallel(
        || canvas::blank(width.into(), height.into()),
        || panels(images, changes, bounds, shrink),
    );
    let mut sheet = sheet?;
    renderer.draw(&mut sheet, &headline, gap, gap, TEXT_COLOUR);
    let left = |panel: u32| gap + panel * (column + gap);
    let mut caption = |sheet: &mut RgbaImage, text: &str, x, above: u32| {
        let text = renderer.wrap(text, size, u32::MAX);
        renderer.draw(sheet, &text, x, above - line, TEXT_COLOUR);
    };
    for ((title, panel), index) in ["Before", "After", "Difference"]
        .into_iter()
        .zip(overview)
        .zip(0..)
    {
        canvas::paste_with_border(&mut sheet, &panel, left(index), top);
        caption(&mut sheet, title, left(index), top);
    }
    for (title, crop, y) in crops {
        for (panel, index) in panels(images, changes, crop, 1).iter().zip(0..) {
            canvas::paste_with_border(&mut sheet, panel, left(index), y);
        }
        caption(&mut sheet, &title, gap, y);
    }
    for (region, number) in comparison.regions.iter().zip(1..).take(MOST_NUMBERED) {
        let width = region.width.div_ceil(shrink);
        let height = region.height.div_ceil(shrink);
        let shown = Area {
            x: left(2) + region.x / shrink,
            y: top + region.y / shrink,
            width,
            height,
        };
        renderer.mark(
            &mut sheet,
            shown.expanded(2),
            (comparison.regions.len() > 1).then_some(number),
            16.0,
        );
    }
    Ok(sheet)
}

/// One part of both images and of their difference, `shrink` times smaller.
fn panels(
    [before, after]: [&RgbaImage; 2],
    changes: &Changes,
    part: Area,
    shrink: u32,
) -> [RgbaImage; 3] {
    let [before, after] = [before, after].map(|image| shrunk(image, part, shrink));
    let mut difference = RgbaImage::new(part.width.div_ceil(shrink), part.height.div_ceil(shrink));
    let mut strongest = vec![PixelChange::None; difference.width() as usize];
    for y in 0..difference.height() {
        // One changed pixel must show, however far the picture is shrunk.
        strongest.fill(PixelChange::None);
        for row in changes
            .rows
            .iter()
            .take(part.bottom() as usize)
            .skip((part.y + y * shrink) as usize)
            .take(shrink as usize)
            .filter(|row| !row.is_empty())
        {
            let blocks = row[part.x as usize..part.right() as usize].chunks(shrink as usize);
            for (known, block) in strongest.iter_mut().zip(blocks) {
                *known = block.iter().copied().fold(*known, PixelChange::max);
            }
        }
        let after_row = if y < after.height() {
            canvas::row(&after, y)
        } else {
            &[]
        };
        let faded = after_row
            .iter()
            .map(|pixel| faded(*pixel))
            .chain(std::iter::repeat(WHITE));
        for ((pixel, change), background) in canvas::row_mut(&mut difference, y)
            .iter_mut()
            .zip(&strongest)
            .zip(faded)
        {
            *pixel = match change {
                PixelChange::None => background,
                PixelChange::Faint | PixelChange::Antialiased => [245, 179, 1, 255],
                PixelChange::Perceptible => HIGHLIGHT,
            };
        }
    }
    [before, after, difference]
}

fn faded([red, green, blue, alpha]: Colour) -> Colour {
    let darkness =
        (1020 - u32::from(red) - 2 * u32::from(green) - u32::from(blue)) * u32::from(alpha);
    let grey = 255 - (darkness >> 12) as u8;
    [grey, grey, grey, 255]
}

/// Each pixel is the mean of its block. Of a large block, two rows stand for all.
fn shrunk(image: &RgbaImage, part: Area, shrink: u32) -> RgbaImage {
    let part = part.intersection(Area::of(image));
    if shrink == 1 {
        return part.cut_from(image);
    }
    let mut small = RgbaImage::new(part.width.div_ceil(shrink), part.height.div_ceil(shrink));
    for y in 0..small.height() {
        let source = |offset: u32| {
            &canvas::row(image, (part.y + y * shrink + offset).min(part.bottom() - 1))
                [part.x as usize..part.right() as usize]
        };
        if shrink == 2 && part.width.is_multiple_of(2) {
            halve([source(0), source(1)], canvas::row_mut(&mut small, y));
            continue;
        }
        let blocks = source(0)
            .chunks(shrink as usize)
            .zip(source(shrink / 2).chunks(shrink as usize));
        for (pixel, (upper, lower)) in canvas::row_mut(&mut small, y).iter_mut().zip(blocks) {
            let sums = upper.iter().zip(lower).fold([0.0f32; 4], |sums, (a, b)| {
                [0, 1, 2, 3]
                    .map(|channel| sums[channel] + f32::from(a[channel]) + f32::from(b[channel]))
            });
            let share = 0.5 / upper.len() as f32;
            *pixel = sums.map(|sum| (sum * share + 0.5) as u8);
        }
    }
    small
}

/// The fast path for half size, which every desktop frame is shown at.
/// It takes all four channels at once.
fn halve([upper, lower]: [&[Colour]; 2], halved: &mut [Colour]) {
    let mean = |a: u32, b: u32| (a & b) + (((a ^ b) & 0xfefe_fefe) >> 1);
    let across =
        |pair: &[Colour; 2]| mean(u32::from_ne_bytes(pair[0]), u32::from_ne_bytes(pair[1]));
    for (pixel, (upper, lower)) in halved
        .iter_mut()
        .zip(upper.as_chunks().0.iter().zip(lower.as_chunks().0))
    {
        *pixel = mean(across(upper), across(lower)).to_ne_bytes();
    }
}
