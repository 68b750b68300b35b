//! The text that a person can see, as one run, and where some words are in it.

use std::ops::Range;

use super::plain::{collapse, lower, plain};
use super::tree::{Flag, Tree};

pub struct SeenText {
    pub text: String,
    /// In order.
    pieces: Vec<Piece>,
}

/// What one text node adds.
struct Piece {
    node: usize,
    span: Range<usize>,
    is_recased: bool,
}

impl Tree {
    pub fn seen_text(&self, nodes: Range<usize>) -> SeenText {
        let mut text = String::new();
        let mut pieces = Vec::new();
        let mut last_end = None;
        for node in nodes.filter(|node| self.row(*node).is_text() && self.row(*node).is_seen()) {
            let span = self.span(node);
            if last_end.replace(span.end) != Some(span.start) && !text.ends_with(' ') {
                text.push(' ');
            }
            let start = text.len();
            for character in plain(self.raw_text(node)).chars() {
                if character != ' ' || !text.ends_with(' ') {
                    text.push(character);
                }
            }
            if !text[start..].trim().is_empty() {
                pieces.push(Piece {
                    node,
                    span: start..text.len(),
                    is_recased: self.row(node).has(Flag::Recased),
                });
            }
        }
        SeenText { text, pieces }
    }
}

impl SeenText {
    /// The text nodes of each place that has these words.
    ///
    /// Letter case counts, unless CSS changed it. A number is never met by part of a longer one:
    /// 12 is not 2.
    pub fn places_of(&self, words: &str) -> Vec<Vec<usize>> {
        let words = collapse(words);
        let digits = |a: Option<char>, b: Option<char>| {
            a.zip(b)
                .is_some_and(|(a, b)| a.is_ascii_digit() && b.is_ascii_digit())
        };
        let mut places = Vec::new();
        for (start, found) in lower(&self.text).match_indices(&lower(&words)) {
            let at = start..start + found.len();
            let splits_a_number = digits(
                self.text[..at.start].chars().next_back(),
                words.chars().next(),
            ) || digits(
                words.chars().next_back(),
                self.text[at.end..].chars().next(),
            );
            let has_its_case = self.text[at.clone()] == words
                || self.pieces_in(at.clone()).any(|piece| piece.is_recased);
            if has_its_case && !splits_a_number && !at.is_empty() {
                places.push(self.nodes_in(at));
            }
        }
        places
    }

    pub fn nodes_in(&self, span: Range<usize>) -> Vec<usize> {
        self.pieces_in(span).map(|piece| piece.node).collect()
    }

    fn pieces_in(&self, span: Range<usize>) -> impl Iterator<Item = &Piece> {
        let first = self
            .pieces
            .partition_point(|piece| piece.span.end <= span.start);
        self.pieces[first..]
            .iter()
            .take_while(move |piece| piece.span.start < span.end)
    }
}

#[cfg(test)]
mod tests {
    use crate::page_tree::sketch;

    fn shows(page: &str, words: &str) -> bool {
        let tree = sketch(page);
        !tree.seen_text(tree.all()).places_of(words).is_empty()
    }

    #[test]
    fn text_runs_on_through_inline_elements_and_a_number_is_whole() {
        let page = "div\n span\n  \"12\n \" items   le\n span\n  \"ft\ndiv\n \"Done";
        for (words, is_shown) in [
            ("12 items left", true),
            ("left Done", true),
            ("2 items", false),
            ("done", false),
            ("leftDone", false),
        ] {
            assert_eq!(shows(page, words), is_shown, "{words}");
        }
    }

    #[test]
    fn words_match_as_a_person_reads_them() {
        for (drawn, typed) in [
            ("Sent to \u{2068}Mira\u{2069} today", "Sent to Mira today"),
            ("Versand\u{ad}kosten", "Versandkosten"),
            ("That’s “it”…", "That's \"it\"..."),
            ("That's it", "That’s it"),
            ("a \u{200b} b", "a b"),
            ("Cafe\u{301} e\u{2011}mail", "Café e-mail"),
        ] {
            assert!(shows(&format!("div\n \"{drawn}"), typed), "{drawn}");
        }
        assert!(!shows("div\n \"Café", "Cafe"));
    }
}
