//! Whether a person would see that a pixel changed.
//!
//! Colours are compared in YIQ, weighted as by Kotsarenko and Ramos (2010).
//! Anti-aliasing is detected as by Vyšniauskas
//! (2009): a pixel between a darker and a lighter neighbour, one of which lies in
//! flat colour in both images.

use image::RgbaImage;

use super::changes::PixelChange;
use crate::Area;
use crate::canvas::{self, Colour};

/// The distance between the two colours that lie furthest apart.
const FURTHEST: f32 = 35_215.0;

pub struct PixelComparer<'a> {
    images: [&'a RgbaImage; 2],
    least_distance: f32,
}

/// The difference in red, green and blue.
/// Transparent colours are laid on a varying background, so that no opaque colour matches them.
fn difference(a: Colour, b: Colour, (x, y): (u32, u32)) -> [f32; 3] {
    if a[3] & b[3] == 255 {
        return [0, 1, 2].map(|channel| f32::from(a[channel]) - f32::from(b[channel]));
    }
    let background = [0, x ^ y, x / 2 + y].map(|parity| {
        if parity.is_multiple_of(2) {
            48.0
        } else {
            207.0
        }
    });
    let seen = |colour: Colour, channel: usize| {
        (f32::from(colour[channel]) - background[channel]) * f32::from(colour[3]) / 255.0
    };
    [0, 1, 2].map(|channel| seen(a, channel) - seen(b, channel))
}

fn luma([red, green, blue]: [f32; 3]) -> f32 {
    0.298_895 * red + 0.586_622 * green + 0.114_482 * blue
}

fn distance(rgb @ [red, green, blue]: [f32; 3]) -> f32 {
    let in_phase = 0.595_978 * red - 0.274_176 * green - 0.321_802 * blue;
    let quadrature = 0.211_470 * red - 0.522_617 * green + 0.311_147 * blue;
    0.5053 * luma(rgb).powi(2) + 0.299 * in_phase.powi(2) + 0.1957 * quadrature.powi(2)
}

fn neighbours(image: &RgbaImage, (x, y): (u32, u32)) -> impl Iterator<Item = (u32, u32)> {
    const AROUND: [(i32, i32); 8] = [
        (-1, -1),
        (-1, 0),
        (-1, 1),
        (0, -1),
        (0, 1),
        (1, -1),
        (1, 0),
        (1, 1),
    ];
    let (width, height) = image.dimensions();
    AROUND
        .into_iter()
        .map(move |(right, down)| (x.wrapping_add_signed(right), y.wrapping_add_signed(down)))
        .filter(move |(x, y)| *x < width && *y < height)
}

/// Whether at least three neighbours have a pixel's own colour. The image's edge counts as one.
fn is_in_flat_colour(image: &RgbaImage, at: (u32, u32)) -> bool {
    let Some(own) = image.get_pixel_checked(at.0, at.1) else {
        return false;
    };
    let is_on_the_edge =
        at.0 == 0 || at.1 == 0 || at.0 + 1 == image.width() || at.1 + 1 == image.height();
    let needed = if is_on_the_edge { 2 } else { 3 };
    let alike = neighbours(image, at).filter(|near| image[*near] == *own);
    alike.take(needed).count() == needed
}

impl<'a> PixelComparer<'a> {
    pub fn new(before: &'a RgbaImage, after: &'a RgbaImage, threshold: f64) -> Self {
        Self {
            images: [before, after],
            least_distance: FURTHEST * (threshold * threshold) as f32,
        }
    }

    /// Empty if nothing in the row changed.
    pub fn row(&self, y: u32, width: u32, ignored: &[Area]) -> Vec<PixelChange> {
        const RUN: usize = 16;
        let [before, after] = self.images.map(|image| {
            if y < image.height() {
                canvas::row(image, y)
            } else {
                &[]
            }
        });
        if before == after {
            return Vec::new();
        }
        let mut changes = vec![PixelChange::None; width as usize];
        let shared = before.len().min(after.len());
        changes[shared..before.len().max(after.len())].fill(PixelChange::Perceptible);
        for (run, (before, after)) in before[..shared]
            .chunks(RUN)
            .zip(after[..shared].chunks(RUN))
            .enumerate()
            .filter(|(_, (a, b))| a != b)
        {
            for (x, (a, b)) in (run * RUN..)
                .zip(before.iter().zip(after))
                .filter(|(_, (a, b))| a != b)
            {
                changes[x] = self.classify(*a, *b, (x as u32, y));
            }
        }
        for area in ignored
            .iter()
            .filter(|area| (area.y..area.bottom()).contains(&y))
        {
            changes[area.x as usize..area.right() as usize].fill(PixelChange::None);
        }
        changes
    }

    fn classify(&self, before: Colour, after: Colour, at: (u32, u32)) -> PixelChange {
        if distance(difference(before, after, at)) <= self.least_distance {
            PixelChange::Faint
        } else if self
            .images
            .iter()
            .any(|image| self.is_antialiased(image, at))
        {
            PixelChange::Antialiased
        } else {
            PixelChange::Perceptible
        }
    }

    fn is_antialiased(&self, image: &RgbaImage, at: (u32, u32)) -> bool {
        if is_in_flat_colour(image, at) {
            return false;
        }
        let mut lightest = (0.0, None);
        let mut darkest = (0.0, None);
        for near in neighbours(image, at) {
            match luma(difference(image[near].0, image[at].0, at)) {
                step if step > lightest.0 => lightest = (step, Some(near)),
                step if step < darkest.0 => darkest = (step, Some(near)),
                _ => {}
            }
        }
        let is_flat_in_both = |near| {
            self.images
                .iter()
                .all(|image| is_in_flat_colour(image, near))
        };
        lightest
            .1
            .zip(darkest.1)
            .is_some_and(|(light, dark)| is_flat_in_both(light) || is_flat_in_both(dark))
    }
}
