//! Which control some words stand for, whether or not the markup says so.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tree::{Flag, Tree};

impl Tree {
    /// The field, or the button of a drawn list, that comes right after some words.
    pub(super) fn field_captioned_by(&self, words: usize) -> Option<usize> {
        let row = self.row(words);
        if row.has(Flag::Control) || row.has(Flag::Clickable) {
            return None;
        }
        let seen_with = |nodes: Range<usize>, flag: Flag| -> Vec<usize> {
            nodes
                .filter(|node| self.row(*node).has(flag) && self.row(*node).is_seen())
                .collect()
        };
        let widget = self.subtree(self.next_after(words)?);
        let mut fields = seen_with(widget.clone(), Flag::Field);
        let mut others = seen_with(widget, Flag::Control);
        others.retain(|control| !fields.contains(control));
        // A drawn list may keep its value in a field under its button, and a slider in a box beside it.
        if !others.is_empty() {
            fields.retain(|field| {
                &*self.row(*field).role != "textbox" || !self.row(*field).has_state("readonly")
            });
        }
        if fields
            .iter()
            .any(|field| &*self.row(*field).role == "slider")
        {
            fields.retain(|field| &*self.row(*field).role == "slider");
        }
        match fields[..] {
            [only] => Some(only),
            // The label's own field is not displayed, as an editor has been drawn in its place.
            [.., last] if row.labelled != 0 => Some(last),
            [] => match others[..] {
                [only] => Some(only),
                _ => None,
            },
            _ => None,
        }
    }

    /// The element that follows some words, and whatever holds nothing else.
    fn next_after(&self, words: usize) -> Option<usize> {
        for (inner, outer) in self.ancestry(words).zip(self.ancestry(words).skip(1)) {
            let mut later = self.children(outer).filter(|sibling| *sibling > inner);
            // A line break or an icon may stand between.
            let is_something = |sibling: &usize| {
                !self.text(*sibling).is_empty()
                    || self
                        .subtree(*sibling)
                        .any(|node| self.row(node).has(Flag::Control))
            };
            if let Some(next) = later.find(is_something) {
                return Some(next);
            }
            if self.text(outer) != self.text(words) {
                break;
            }
        }
        None
    }

    /// A link or a button in a checkbox's label is one thing with it, and is what a click lands on.
    pub(super) fn drop_boxes_whose_label_is_a_match(
        &self,
        matches: &mut BTreeMap<usize, impl Ord>,
    ) {
        let box_around = |(&node, rank): (&usize, _)| {
            let label = self
                .ancestry(node)
                .skip(1)
                .find(|outer| self.row(*outer).labelled != 0)?;
            let control = self.control_near(label, self.row(label).labelled)?;
            let is_as_good = self.row(node).has(Flag::Control) && matches.get(&control)? <= rank;
            (is_as_good && control != node && !self.row(control).has(Flag::Field))
                .then_some(control)
        };
        let boxes: Vec<usize> = matches.iter().filter_map(box_around).collect();
        for control in boxes {
            matches.remove(&control);
        }
    }

    /// A checkbox or the like that stands by these words, has none of its own, and has them as its name.
    pub(super) fn control_named_by(&self, words: usize) -> Option<usize> {
        let is_named_so = |node: &usize| {
            let row = self.row(*node);
            row.has(Flag::Control) && self.text(*node).is_empty() && *row.name == *self.text(words)
        };
        self.nearby(words)
            .find_map(|mut nearby| nearby.find(is_named_so))
    }

    /// A label's control is nearly always beside it, so look there first.
    pub(super) fn control_near(&self, label: usize, number: u32) -> Option<usize> {
        let near = label.saturating_sub(30)..self.all().end.min(label + 30);
        near.into_iter()
            .find(|node| self.row(*node).number == number)
            .or_else(|| self.numbered(number))
    }

    /// The subtrees around a node that are small enough to be one widget, innermost first.
    fn nearby(&self, node: usize) -> impl Iterator<Item = Range<usize>> {
        const MOST_NODES: usize = 40;
        self.ancestry(node)
            .map(|outer| self.subtree(outer))
            .take_while(|subtree| subtree.len() <= MOST_NODES)
    }
}
