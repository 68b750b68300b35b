//! Which widths a sweep looks at, and the ranges that follow from what it saw.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

/// Between breakpoints, a width is looked at this often.
const STRIDE: usize = 40;

/// What was seen at one width.
pub struct Sample<K> {
    pub defects: HashSet<K>,
    pub notes: HashSet<K>,
    /// Differs wherever the page is arranged differently.
    /// Faults gather at the narrow end of each arrangement.
    pub arrangement: u64,
}

/// The widths on both sides of each length that these queries name.
pub fn breakpoints<'a>(queries: impl Iterator<Item = &'a str>) -> BTreeSet<u32> {
    static LENGTH: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"(min-|max-)?[a-z-]*:? ?([\d.]+)(px|r?em)\b"));
    let conditions = queries
        .flat_map(|query| query.split('('))
        .filter(|condition| condition.contains("width") || condition.contains("size"));
    let lengths = conditions.flat_map(|condition| {
        LENGTH
            .iter()
            .flat_map(move |length| length.captures_iter(condition))
    });
    let sides = lengths.flat_map(|found| {
        let length = found[2].parse().unwrap_or(0.0) * if &found[3] == "px" { 1.0 } else { 16.0 };
        let below: f64 = f64::floor(length);
        let above: f64 = f64::ceil(length);
        match found.get(1).map(|bound| bound.as_str()) {
            Some("min-") => vec![above - 1.0, above],
            Some(_) => vec![below, below + 1.0],
            None => vec![above - 1.0, above, below + 1.0],
        }
    });
    sides.map(|width| width as u32).collect()
}

/// The widths to look at before any bisection, the widest first.
pub fn first_widths(widths: RangeInclusive<u32>, breakpoints: &BTreeSet<u32>) -> Vec<u32> {
    let (least, most) = widths.into_inner();
    let is_far_from_all = |width: &u32| {
        breakpoints
            .range((*width).saturating_sub(8).max(least)..=(width + 8).min(most))
            .next()
            .is_none()
    };
    let coarse = (least..most)
        .step_by(STRIDE)
        .filter(is_far_from_all)
        .chain([least, most]);
    coarse
        .chain(breakpoints.range(least..=most).copied())
        .collect::<BTreeSet<u32>>()
        .into_iter()
        .rev()
        .collect()
}

/// The middle of a gap whose two ends differ.
/// The edges of defects come first, in case time runs out.
pub fn next_width<K: Eq + Hash>(samples: &BTreeMap<u32, Sample<K>>) -> Option<u32> {
    let gaps = || {
        samples
            .iter()
            .zip(samples.iter().skip(1))
            .filter(|((low, _), (high, _))| *high - *low > 1)
    };
    let first = |differ: fn(&Sample<K>, &Sample<K>) -> bool| {
        gaps()
            .find(|((_, a), (_, b))| differ(a, b))
            .map(|((low, _), (high, _))| low.midpoint(*high))
    };
    first(|a, b| a.defects != b.defects)
        .or_else(|| first(|a, b| a.arrangement != b.arrangement))
        .or_else(|| first(|a, b| a.notes != b.notes))
}

pub fn ranges<K: Eq + Hash>(samples: &BTreeMap<u32, Sample<K>>, key: &K) -> Vec<[u32; 2]> {
    let holds: Vec<(u32, bool)> = samples
        .iter()
        .map(|(width, sample)| {
            (
                *width,
                sample.defects.contains(key) || sample.notes.contains(key),
            )
        })
        .collect();
    holds
        .chunk_by(|a, b| a.1 == b.1)
        .filter(|run| run[0].1)
        .map(|run| [run[0].0, run[run.len() - 1].0])
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn both_sides_of_every_breakpoint_are_looked_at() {
        let queries = [
            "screen and (min-width: 45em) and (max-height: 500px)",
            "(max-width: 767.98px)",
            "(900px < width)",
            "print",
        ];
        assert_eq!(
            Vec::from_iter(breakpoints(queries.into_iter())),
            [719, 720, 767, 768, 899, 900, 901]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_fault_that_begins_at_a_breakpoint_or_a_rearrangement_is_found_exactly(from in 321..1300u32, length in 0..100u32, is_declared: bool) {
            let sample = |width: u32| Sample {
                defects: (from..=from + length).contains(&width).then_some(()).into_iter().collect(),
                notes: HashSet::new(),
                arrangement: u64::from(!is_declared && width >= from),
            };
            let declared = breakpoints([format!("(min-width: {from}px)")].iter().map(String::as_str).filter(|_| is_declared));
            let first = first_widths(320..=1400, &declared);
            let mut samples: BTreeMap<u32, Sample<()>> = first.into_iter().map(|width| (width, sample(width))).collect();
            while let Some(width) = next_width(&samples) {
                samples.insert(width, sample(width));
            }
            prop_assert_eq!(ranges(&samples, &()), [[from, from + length]]);
            prop_assert!(samples.len() < 42);
        }
    }
}
