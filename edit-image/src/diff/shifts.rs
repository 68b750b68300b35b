//! Tells content that only moved up or down from content that changed, by comparing
//! rows as one compares lines.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use image::RgbaImage;
use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, DiffOp};

use super::changes::Changes;
use crate::{canvas, in_parallel};

/// Fewer rows than this match by chance.
const FEWEST_ROWS: usize = 4;

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct Shift {
    /// The first image's row at which the moved content begins.
    y: usize,
    /// How many rows down it moved; up, if negative.
    by: isize,
}

impl Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "what was at row {} moved {} px {}",
            self.y,
            self.by.abs(),
            if self.by > 0 { "down" } else { "up" }
        )
    }
}

pub fn of(before: &RgbaImage, after: &RgbaImage, changes: &Changes) -> Vec<Shift> {
    let Some(first) = changes.rows.iter().position(|row| !row.is_empty()) else {
        return Vec::new();
    };
    // A few rows past the last change show what lies under something that moved.
    let last = changes
        .rows
        .iter()
        .rposition(|row| !row.is_empty())
        .unwrap_or(first);
    let end = last + 1 + FEWEST_ROWS;
    // Clear of the right edge, where a scrollbar's thumb does not move with the page.
    let width = before.width().min(after.width()) as usize;
    let width = if width > 300 { width - 16 } else { width };
    let hashes = |image: &RgbaImage| -> Vec<u32> {
        (first as u32..image.height().min(end as u32))
            .map(|y| crc32fast::hash(canvas::row(image, y)[..width].as_flattened()))
            .collect()
    };
    let (old, new) = in_parallel(|| hashes(before), || hashes(after));
    let mut shifts: Vec<Shift> = Vec::new();
    let mut offset = 0;
    for matched in similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &old,
        &new,
        Some(Instant::now() + Duration::from_secs(1)),
    ) {
        let DiffOp::Equal {
            old_index,
            new_index,
            len,
        } = matched
        else {
            continue;
        };
        let rows = &old[old_index..][..len];
        let by = new_index as isize - old_index as isize;
        let has_content = len >= FEWEST_ROWS && rows.iter().any(|row| *row != rows[0]);
        if !has_content {
            continue;
        }
        if by != offset && by != 0 {
            shifts.push(Shift {
                y: first + old_index,
                by,
            });
        }
        offset = by;
    }
    shifts
}
