//! `diff`: is anything different at all, would a person see it, and where.

mod changes;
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

use self::changes::Changes;
use self::perception::PixelComparer;
use self::shifts::Shift;
use crate::request::Diff;
use crate::text::TextRenderer;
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

pub fn diff(
    before: &mut RgbaImage,
    after: &mut RgbaImage,
    request: &Diff,
    renderer: &mut TextRenderer,
) -> Result<(RgbaImage, Comparison)> {
    let threshold = request.threshold.unwrap_or(0.1);
    if !(0.0..=1.0).contains(&threshold) {
        return Err(Code::BadInput.because(
            format!("the threshold is {threshold}"),
            "Give one from 0 to 1; the default is 0.1.",
        ));
    }
    let bounds = Area::of(before).union(Area::of(after));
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
        canvas::fill(before, *area, canvas::BORDER);
        canvas::fill(after, *area, canvas::BORDER);
    }
    let comparer = PixelComparer::new(before, after, threshold);
    let scan = |rows: Range<u32>| {
        rows.map(|y| comparer.row(y, bounds.width, &ignored))
            .collect::<Vec<_>>()
    };
    let (upper, lower) = in_parallel(
        || scan(0..bounds.height / 2),
        || scan(bounds.height / 2..bounds.height),
    );
    let changes = Changes {
        bounds,
        rows: upper.into_iter().chain(lower).collect(),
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
        sheet::draw([before, after], &changes, &comparison, renderer)?,
        comparison,
    ))
}

impl Comparison {
    pub fn failure(&self) -> Option<Failure> {
        (!self.equal)
            .then(|| Code::Different.because("the images differ", "The picture shows where."))
    }

    fn headline(&self) -> String {
        if self.equal {
            return "equal".to_owned();
        }
        let [(width, height), (other_width, other_height)] = self.sizes;
        let sizes = if self.sizes[0] == self.sizes[1] {
            String::new()
        } else {
            format!("{width}x{height} became {other_width}x{other_height}; ")
        };
        let changed = counted(self.changed_pixels as usize, "pixel");
        match self.perceptible_pixels {
            0 => format!("{sizes}{changed} changed, none perceptibly"),
            seen => format!("{sizes}{changed} changed, {seen} perceptibly"),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 10;
        writeln!(f, "{}", self.headline())?;
        for shift in self.shifts.iter().take(LISTED) {
            writeln!(f, "shift: {shift}")?;
        }
        for (area, number) in self.regions.iter().zip(1..).take(LISTED) {
            writeln!(f, "region {number}: {area}")?;
        }
        if self.regions.len() > LISTED {
            let more = self.regions.len() - LISTED;
            writeln!(f, "… and {more} more, which --json lists")?;
        }
        Ok(())
    }
}
