//! `diff`: is anything different at all, would a person see it, and where.

mod perception;
mod regions;
mod sheet;
mod shifts;

use std::fmt::{self, Display};
use std::ops::Range;

use crew_evidence::text::counted;
use crew_evidence::{Code, Failure, Result};
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Serialize;

use self::perception::{Change, Eye};
use self::shifts::Shift;
use crate::lettering::Lettering;
use crate::request::Diff;
use crate::{Area, canvas, in_parallel};

const MOST_REGIONS: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison {
    equal: bool,
    /// Any difference of red, green, blue or alpha. A pixel that only one image has counts too.
    changed_pixels: u64,
    perceptible_pixels: u64,
    /// Changes that could be seen, but only soften an edge.
    antialiased_pixels: u64,
    /// The hundred largest at most, in reading order.
    regions: Vec<Area>,
    shifts: Vec<Shift>,
    /// Each image's width and height.
    sizes: [(u32, u32); 2],
}

/// What changed at each pixel. A row in which nothing did is empty.
struct Changes {
    bounds: Area,
    rows: Vec<Vec<Change>>,
}

pub fn diff(
    before: &mut RgbaImage,
    after: &mut RgbaImage,
    request: &Diff,
    lettering: &mut Lettering,
) -> Result<(RgbaImage, Comparison)> {
    let threshold = request.threshold.unwrap_or(0.1);
    if !(0.0..=1.0).contains(&threshold) {
        return Err(Code::BadInput.because(
            format!("the threshold is {threshold}"),
            "Give one from 0 to 1; the default is 0.1.",
        ));
    }
    let bounds = Area::of(before).with(Area::of(after));
    crate::codec::refuse_if_too_large(
        "the box that holds both images",
        bounds.width.into(),
        bounds.height.into(),
    )?;
    let ignored = request
        .ignore
        .iter()
        .map(|area| area.inside(bounds))
        .collect::<Result<Vec<Area>>>()?;
    for area in &ignored {
        [&mut *before, &mut *after]
            .into_iter()
            .for_each(|image| canvas::fill(image, *area, canvas::RULE));
    }
    let eye = Eye::new(before, after, threshold);
    let scan = |rows: Range<u32>| {
        rows.map(|y| eye.row(y, bounds.width, &ignored))
            .collect::<Vec<_>>()
    };
    let rows = in_parallel(
        || scan(0..bounds.height / 2),
        || scan(bounds.height / 2..bounds.height),
    );
    let changes = Changes {
        bounds,
        rows: rows.0.into_iter().chain(rows.1).collect(),
    };
    let ([changed_pixels, perceptible_pixels, antialiased_pixels], (regions, shifts)) = in_parallel(
        || changes.counts(),
        || {
            (
                regions::of(&changes, MOST_REGIONS),
                shifts::of(before, after, &changes),
            )
        },
    );
    let sizes = [before.dimensions(), after.dimensions()];
    let equal = changed_pixels == 0 && sizes[0] == sizes[1];
    let comparison = Comparison {
        equal,
        changed_pixels,
        perceptible_pixels,
        antialiased_pixels,
        regions,
        shifts,
        sizes,
    };
    Ok((
        sheet::draw([before, after], &changes, &comparison, lettering)?,
        comparison,
    ))
}

impl Changes {
    /// Changed, perceptible and anti-aliased.
    fn counts(&self) -> [u64; 3] {
        let count = |kind: Change| {
            self.rows
                .iter()
                .map(|row| row.iter().filter(|change| **change == kind).count() as u64)
                .sum::<u64>()
        };
        let [faint, antialiased, perceptible] =
            [Change::Faint, Change::Antialiased, Change::Perceptible].map(count);
        [faint + antialiased + perceptible, perceptible, antialiased]
    }
}

impl Comparison {
    pub fn failure(&self) -> Option<Failure> {
        (!self.equal)
            .then(|| Code::Different.because("the images differ", "The picture shows where."))
    }

    fn headline(&self) -> String {
        let [(width, height), (other_width, other_height)] = self.sizes;
        let sizes = if self.sizes[0] == self.sizes[1] {
            String::new()
        } else {
            format!("{width}x{height} became {other_width}x{other_height}; ")
        };
        match (self.equal, self.perceptible_pixels) {
            (true, _) => "equal".to_owned(),
            (_, 0) => format!(
                "{sizes}{} changed, none perceptibly",
                counted(self.changed_pixels as usize, "pixel")
            ),
            (_, seen) => {
                format!(
                    "{sizes}{} changed, {seen} perceptibly",
                    counted(self.changed_pixels as usize, "pixel")
                )
            }
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 10;
        writeln!(f, "{}", self.headline())?;
        self.shifts
            .iter()
            .take(LISTED)
            .try_for_each(|shift| writeln!(f, "shift: {shift}"))?;
        self.regions
            .iter()
            .zip(1..)
            .take(LISTED)
            .try_for_each(|(area, number)| writeln!(f, "region {number}: {area}"))?;
        self.regions
            .len()
            .checked_sub(LISTED + 1)
            .iter()
            .try_for_each(|more| writeln!(f, "… and {} more, which --json lists", more + 1))
    }
}
