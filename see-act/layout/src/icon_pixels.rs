//! Where an icon is drawn in its holder, from pixels alone.

use crate::geometry::Colour;
use crate::scene::Style;

/// The rim of a holder is anti-aliased, and is left out.
const RIM: f64 = 1.5;
/// A mark that differs less than this from its ground is no icon.
const FAINTEST: f64 = 24.0;

/// How far the drawing lies from the holder's centre, to the right and down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IconOffset {
    /// By the centre of its bounds.
    pub bounds: [f64; 2],
    /// By its centre of mass.
    pub mass: [f64; 2],
}

/// The pixels of one holder, row by row.
pub struct IconPixels {
    width: usize,
    height: usize,
    pixels: Vec<Colour>,
    radius: f64,
    border: f64,
}

impl IconPixels {
    /// None if `rgba` does not fill the size, as when the holder is partly outside the screenshot.
    pub fn new(holder: &Style, width: usize, height: usize, rgba: Vec<[u8; 4]>) -> Option<Self> {
        if rgba.len() != width * height {
            return None;
        }
        Some(Self {
            width,
            height,
            pixels: rgba.into_iter().map(Colour).collect(),
            radius: holder.radius,
            border: holder.widest_border(),
        })
    }

    /// Where a pixel's centre is, from the holder's.
    fn offset(&self, index: usize) -> [f64; 2] {
        let x = (index % self.width) as f64;
        let y = (index / self.width) as f64;
        [
            x + 0.5 - self.width as f64 / 2.0,
            y + 0.5 - self.height as f64 / 2.0,
        ]
    }

    /// How far inside the holder's border and rim a pixel lies.
    fn depth(&self, index: usize) -> f64 {
        let [x, y] = self.offset(index);
        let x = x.abs() - self.width as f64 / 2.0 + self.radius;
        let y = y.abs() - self.height as f64 / 2.0 + self.radius;
        self.radius - x.max(0.0).hypot(y.max(0.0)) - x.max(y).min(0.0) - self.border - RIM
    }

    /// None if nothing stands out from a plain ground.
    pub fn icon_offset(&self) -> Option<IconOffset> {
        let inside: Vec<usize> = (0..self.pixels.len())
            .filter(|index| self.depth(*index) > 0.0)
            .collect();
        let ring: Vec<Colour> = inside
            .iter()
            .filter(|index| self.depth(**index) < 2.0)
            .map(|index| self.pixels[*index])
            .collect();
        let channel = |channel: usize| percentile(ring.iter().map(|pixel| pixel.0[channel]), 50);
        let background = Colour([channel(0)?, channel(1)?, channel(2)?, 255]);
        // A gradient makes the ground itself vary.
        let noise = f64::from(percentile(
            ring.iter().map(|pixel| pixel.distance(background)),
            75,
        )?) * 1.5;
        let strength = |index: &usize| f64::from(self.pixels[*index].distance(background)) - noise;
        let strongest = inside.iter().map(strength).fold(0.0, f64::max);
        let marks: Vec<&usize> = inside
            .iter()
            .filter(|index| strength(index) > 0.2 * strongest)
            .collect();
        let total: f64 = marks.iter().map(|index| strength(index)).sum();
        let along = |axis: usize| marks.iter().map(move |index| self.offset(**index)[axis]);
        let extent = |axis| {
            (
                along(axis).fold(f64::MAX, f64::min),
                along(axis).fold(f64::MIN, f64::max),
            )
        };
        let fills = |axis: usize| {
            extent(axis).1 - extent(axis).0
                > [self.width, self.height][axis] as f64 - 2.0 * (self.border + RIM + 2.0)
        };
        if strongest < FAINTEST.max(noise) || (fills(0) && fills(1)) {
            return None;
        }
        Some(IconOffset {
            bounds: [0, 1].map(|axis| extent(axis).0.midpoint(extent(axis).1)),
            mass: [0, 1].map(|axis| {
                along(axis)
                    .zip(&marks)
                    .map(|(at, index)| at * strength(index))
                    .sum::<f64>()
                    / total
            }),
        })
    }
}

fn percentile(values: impl Iterator<Item = u8>, rank: usize) -> Option<u8> {
    let mut values: Vec<u8> = values.collect();
    values.sort_unstable();
    values.get(values.len() * rank / 100).copied()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn round_holder(is_ink: impl Fn(f64, f64) -> bool, shading: f64) -> IconPixels {
        let mut patch = IconPixels {
            width: 48,
            height: 48,
            pixels: Vec::new(),
            radius: 24.0,
            border: 0.0,
        };
        let pixel = |[x, y]: [f64; 2]| match x.hypot(y) > 24.0 || is_ink(x, y) {
            true => Colour::WHITE,
            false => Colour([10, (90.0 + y * shading) as u8, 200, 255]),
        };
        patch.pixels = (0..48 * 48)
            .map(|index| pixel(patch.offset(index)))
            .collect();
        patch
    }

    #[test]
    fn an_empty_holder_has_no_ink_and_a_triangles_weight_lies_behind_its_bounds() {
        assert_eq!(round_holder(|_, _| false, 1.0).icon_offset(), None);
        let play = round_holder(|x, y| x > -6.0 && y.abs() < (12.0 - x) / 2.0, 0.0)
            .icon_offset()
            .unwrap();
        assert!(play.bounds[0] > 2.0 && play.mass[0].abs() < 0.5, "{play:?}");
    }

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

            #[test]
            fn a_plus_is_found_where_it_was_drawn(dx in -6..=6, dy in -6..=6, shading in 0.0..1.0) {
                let dx = f64::from(dx);
    let dy = f64::from(dy);
                let plus = |x: f64, y: f64| (x - dx).abs().min((y - dy).abs()) < 1.0 && (x - dx).abs().max((y - dy).abs()) < 8.0;
                let ink = round_holder(plus, shading).icon_offset().unwrap();
                prop_assert_eq!(ink.bounds, [dx, dy]);
                prop_assert!((ink.mass[0] - dx).abs() < 0.01 && (ink.mass[1] - dy).abs() < 0.01);
            }
        }
}
