//! Which field a target means, when something is to be typed or chosen.

use std::collections::BTreeMap;

use super::{Needle, Query, Rank};
use crate::page_tree::plain::fold;
use crate::page_tree::tree::{Flag, Tree};

impl Tree {
    /// The matches that can be filled or chosen from, or else the fields that they stand for.
    pub(super) fn fields_among(
        &self,
        query: &Query,
        matches: BTreeMap<usize, Rank>,
    ) -> BTreeMap<usize, Rank> {
        let those = |is_wanted: &dyn Fn(usize, &Rank) -> bool| {
            let mut kept = matches.clone();
            kept.retain(|node, rank| is_wanted(*node, rank));
            Some(kept).filter(|kept| !kept.is_empty())
        };
        let is_field = |node: usize| self.row(node).has(Flag::Field);
        // Each part of a date may have the whole date's name in its own.
        let is_a_date = |node: usize, rank: &Rank| {
            let parts = self
                .subtree(node)
                .filter(|inner| &*self.row(*inner).role == "spinbutton");
            rank.is_exact && &*self.row(node).role == "group" && parts.count() >= 2
        };
        // A drawn list may keep a native one out of sight, with the same words.
        let is_a_drawn_list = |node: usize, _: &Rank| {
            self.is_in_sight(node)
                && self
                    .ancestry(node)
                    .any(|outer| self.row(outer).has(Flag::Clickable))
        };
        let has_a_seen_field = matches
            .keys()
            .any(|node| is_field(*node) && self.row(*node).is_seen());
        let found = those(&is_a_date)
            .or_else(|| those(&is_a_drawn_list).filter(|_| !has_a_seen_field))
            .or_else(|| those(&|node, _| is_field(node)));
        match (found, query) {
            (Some(found), _) => found,
            (None, Query::Words(words)) => {
                let fields = self.fields_known_by(words, &matches);
                if fields.is_empty() { matches } else { fields }
            }
            (None, _) => matches,
        }
    }

    /// Fields with no such name: those that the words stand before, or else those that hold them.
    fn fields_known_by(
        &self,
        words: &str,
        matches: &BTreeMap<usize, Rank>,
    ) -> BTreeMap<usize, Rank> {
        if matches.is_empty() {
            let needle = Needle::new(words);
            let holds = |node: usize| {
                let row = self.row(node);
                let value = row
                    .value
                    .as_deref()
                    .filter(|_| row.has(Flag::Field) && !row.has(Flag::Password))?;
                Some((node, needle.rank(value, &fold(value))?))
            };
            return self.all().filter_map(holds).collect();
        }
        matches
            .iter()
            .filter(|(_, rank)| rank.is_exact)
            .filter_map(|(node, rank)| Some((self.field_captioned_by(*node)?, *rank)))
            .collect()
    }
}
