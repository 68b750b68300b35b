//! A bounded list of things that happened, with repeats folded and counted.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// How far back a repeat is folded as it arrives. The rest are folded when the list is read.
const RECENT: usize = 32;

pub struct CountedLog<T, const MOST: usize> {
    entries: VecDeque<(T, u32)>,
    /// How many of the oldest made way for newer ones.
    pub dropped: usize,
}

impl<T, const MOST: usize> Default for CountedLog<T, MOST> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            dropped: 0,
        }
    }
}

impl<T: Clone + Eq + Hash, const MOST: usize> CountedLog<T, MOST> {
    pub fn add(&mut self, entry: T) {
        if let Some((_, count)) = self
            .entries
            .iter_mut()
            .rev()
            .take(RECENT)
            .find(|(known, _)| *known == entry)
        {
            *count = count.saturating_add(1);
            return;
        }
        if self.entries.len() == MOST {
            self.entries.pop_front();
            self.dropped += 1;
        }
        self.entries.push_back((entry, 1));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Takes back the latest of these.
    pub fn retract(&mut self, entry: &T) {
        if let Some((_, count)) = self.entries.iter_mut().rfind(|(known, _)| known == entry) {
            *count -= 1;
        }
        self.entries.retain(|(_, count)| *count > 0);
    }

    /// Each distinct entry with its count, oldest first.
    pub fn folded(&self) -> Vec<(T, u32)> {
        let mut folded = Vec::new();
        let mut places = HashMap::new();
        for (entry, count) in &self.entries {
            let place = *places.entry(entry).or_insert_with(|| {
                folded.push((entry.clone(), 0u32));
                folded.len() - 1
            });
            folded[place].1 = folded[place].1.saturating_add(*count);
        }
        folded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_are_kept_and_repeats_are_counted_however_far_apart() {
        let mut counted_log = CountedLog::<u32, 100>::default();
        for entry in (0..150).chain([60, 149, 149]) {
            counted_log.add(entry);
        }
        let folded = counted_log.folded();
        assert_eq!(
            (folded[0], folded[9], folded[98], folded.len()),
            ((51, 1), (60, 2), (149, 3), 99)
        );
    }
}
