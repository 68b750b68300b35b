//! Groups changed pixels into boxes.

use super::changes::{Changes, PixelChange};
use crate::Area;

/// Changes in neighbouring cells of this size belong together, so the words of
/// a line make one region.
const CELL: u32 = 12;

/// The `most` largest, in reading order.
pub fn of(changes: &Changes, most: usize) -> Vec<Area> {
    let columns = changes.bounds.width.div_ceil(CELL) as usize;
    let rows = changes.bounds.height.div_ceil(CELL) as usize;
    let mut cells: Vec<Option<Area>> = vec![None; columns * rows];
    for (row, y) in changes.rows.iter().zip(0..) {
        for (column, run) in row
            .chunks(CELL as usize)
            .enumerate()
            .filter(|(_, run)| run.iter().fold(0, |any, change| any | *change as u8) != 0)
        {
            let is_changed = |change: &PixelChange| *change != PixelChange::None;
            let first = run.iter().position(is_changed).unwrap_or(0) as u32;
            let last = run.iter().rposition(is_changed).unwrap_or(0) as u32;
            let found = Area {
                x: column as u32 * CELL + first,
                y,
                width: last - first + 1,
                height: 1,
            };
            let cell = &mut cells[(y / CELL) as usize * columns + column];
            *cell = Some(cell.map_or(found, |known| known.union(found)));
        }
    }
    let mut regions = Vec::new();
    for start in 0..cells.len() {
        let Some(mut region) = cells[start].take() else {
            continue;
        };
        let mut frontier = vec![(start % columns, start / columns)];
        while let Some((column, row)) = frontier.pop() {
            let around = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
            for (column, row) in around(row, rows)
                .flat_map(|row| around(column, columns).map(move |column| (column, row)))
            {
                if let Some(cell) = cells[row * columns + column].take() {
                    region = region.union(cell);
                    frontier.push((column, row));
                }
            }
        }
        regions.push(region);
    }
    regions.sort_by_key(|region| std::cmp::Reverse(region.pixels()));
    let mut kept: Vec<Area> = Vec::new();
    for region in regions {
        if kept.len() < most
            && !kept
                .iter()
                .any(|larger| region.intersection(*larger) == region)
        {
            kept.push(region);
        }
    }
    kept.sort_by_key(|region| (region.y, region.x));
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_change_lies_in_a_region_and_every_region_is_tight(spots in prop::collection::vec((0..90u32, 0..70u32), 0..12)) {
            let mut rows = vec![vec![PixelChange::None; 90]; 70];
            for &(x, y) in &spots {
                rows[y as usize][x as usize] = PixelChange::Faint;
            }
            let regions = of(&Changes { bounds: Area { x: 0, y: 0, width: 90, height: 70 }, rows }, 100);
            let pixels: Vec<Area> = spots.iter().map(|&(x, y)| Area { x, y, width: 1, height: 1 }).collect();
            prop_assert!(pixels.iter().all(|pixel| regions.iter().any(|region| pixel.intersection(*region) == *pixel)));
            for region in regions {
                prop_assert_eq!(pixels.iter().copied().filter(|pixel| pixel.intersection(region) == *pixel).reduce(Area::union), Some(region));
            }
        }
    }
}
