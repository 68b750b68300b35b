//! How much each pixel changed.

use crate::Area;

/// In order of how visible it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum PixelChange {
    None,
    Faint,
    Antialiased,
    Perceptible,
}

/// What changed at each pixel. A row in which nothing did is empty.
pub struct Changes {
    pub bounds: Area,
    pub rows: Vec<Vec<PixelChange>>,
}

impl Changes {
    /// Changed, perceptible and anti-aliased.
    pub fn counts(&self) -> [u64; 3] {
        let count = |kind: PixelChange| {
            self.rows
                .iter()
                .map(|row| row.iter().filter(|change| **change == kind).count() as u64)
                .sum::<u64>()
        };
        let [faint, antialiased, perceptible] = [
            PixelChange::Faint,
            PixelChange::Antialiased,
            PixelChange::Perceptible,
        ]
        .map(count);
        [faint + antialiased + perceptible, perceptible, antialiased]
    }
}
