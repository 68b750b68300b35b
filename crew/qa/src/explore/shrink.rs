//! Takes out of a sequence all that a fault does not need. Pure.

use std::ops::Range;

/// Every span of a sequence up to this long is tried. A longer one is cut into halves, quarters and so on.
const LONGEST_SEARCHED: usize = 12;

pub enum Trial<T> {
    /// With the items that it took, which may be fewer than it was given.
    Shows(Vec<T>),
    DoesNotShow,
    OutOfTime,
}

/// `items` is known to show the fault. `may_go` spares the trial of a span that is plainly needed.
pub fn shrink<T: Clone + PartialEq, E>(
    mut items: Vec<T>,
    may_go: impl Fn(&[T], Range<usize>) -> bool,
    mut trial: impl FnMut(&[T]) -> Result<Trial<T>, E>,
) -> Result<Vec<T>, E> {
    let mut failed: Vec<Vec<T>> = Vec::new();
    'again: loop {
        for span in spans(items.len()) {
            let rest = [&items[..span.start], &items[span.end..]].concat();
            if failed.contains(&rest) || !may_go(&items, span) {
                continue;
            }
            match trial(&rest)? {
                Trial::Shows(shorter) => {
                    items = shorter;
                    continue 'again;
                }
                Trial::DoesNotShow => failed.push(rest),
                Trial::OutOfTime => return Ok(items),
            }
        }
        return Ok(items);
    }
}

/// The longest first.
fn spans(count: usize) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if count <= LONGEST_SEARCHED {
        for length in (1..=count).rev() {
            spans.extend((0..=count - length).map(|start| start..start + length));
        }
        return spans;
    }
    let mut length = count;
    while length > 1 {
        length = length.div_ceil(2);
        let starts = (0..count).step_by(length);
        spans.extend(starts.map(|start| start..count.min(start + length)));
    }
    spans
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_what_the_fault_needs_is_left(are_needed in prop::collection::vec(prop::bool::weighted(0.2), 0..40)) {
            let all: Vec<usize> = (0..are_needed.len()).collect();
            let needed: Vec<usize> = all.iter().copied().filter(|item| are_needed[*item]).collect();
            let trial = |items: &[usize]| -> Result<_, ()> {
                let shows = needed.iter().all(|item| items.contains(item));
                Ok(if shows { Trial::Shows(items.to_vec()) } else { Trial::DoesNotShow })
            };
            prop_assert_eq!(shrink(all, |_, _| true, trial), Ok(needed));
        }
    }

    #[test]
    fn what_is_known_to_show_the_fault_is_kept_when_time_runs_out() {
        let shrunk = shrink(vec![1, 2], |_, _| true, |_| Ok::<_, ()>(Trial::OutOfTime));
        assert_eq!(shrunk, Ok(vec![1, 2]));
    }
}
