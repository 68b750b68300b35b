//! Whether a person can read some words. The tree says where they are, and the page what lies over them.

use std::ops::Range;

use crew_evidence::argument::Pattern;

use super::{Page, PageError, PageResult};
use crate::page_tree::Tree;

/// Of the places that have the same words, so many at each end are tried.
/// What lies on top is mostly last.
const PLACES_TRIED: usize = 20;

impl Page<'_> {
    pub fn shows(&self, tree: &Tree, nodes: Range<usize>, words: &str) -> PageResult<bool> {
        Ok(self.readable_place(tree, nodes, words)?.is_some())
    }

    /// The element in which the words begin, at a place where they can be read.
    pub fn readable_place(
        &self,
        tree: &Tree,
        nodes: Range<usize>,
        words: &str,
    ) -> PageResult<Option<usize>> {
        let mut places = tree.seen_text(nodes).places_of(words);
        if places.len() > 2 * PLACES_TRIED {
            places.drain(PLACES_TRIED..places.len() - PLACES_TRIED);
        }
        for texts in places.iter().rev() {
            for text in texts {
                if !self.is_covered(tree, tree.element(*text))? {
                    return Ok(Some(tree.element(texts[0])));
                }
            }
        }
        Ok(None)
    }

    /// Whether some text that matches can be read.
    pub fn shows_a_match(&self, tree: &Tree, pattern: &Pattern) -> PageResult<bool> {
        let seen = tree.seen_text(tree.all());
        for found in pattern.0.find_iter(&seen.text).take(2 * PLACES_TRIED) {
            for text in seen.nodes_in(found.range()) {
                if !self.is_covered(tree, tree.element(text))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether something opaque lies over an element, or over a frame that it is in.
    pub fn is_covered(&self, tree: &Tree, element: usize) -> PageResult<bool> {
        for node in [element].into_iter().chain(tree.frames_around(element)) {
            match self.run_in(tree.context(node), "isCovered", (tree.row(node).number,)) {
                Ok(true) => return Ok(true),
                // An element that has gone since the tree was read was there to be seen.
                Ok(false) | Err(PageError::Protocol(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }
}
