//! Keeps secrets out of a stream, however it is cut and whatever a line editor puts between their letters. Pure.
//!
//! Each letter becomes one `*`, so that the screen keeps its layout.

use crew_evidence::text::MASK;

/// A shorter secret is masked only while it is typed, and so short a beginning is not yet taken for one.
const SHORTEST: usize = 3;

#[derive(Default)]
pub struct Mask {
    secrets: Vec<Vec<char>>,
    /// Text that may turn out to begin a secret.
    held: Vec<char>,
    /// How much of it was shown already, because the stream paused there.
    shown: usize,
}

enum Match {
    /// The places of its letters.
    Whole(Vec<usize>),
    Begun(Vec<usize>),
}

impl Mask {
    pub fn add(&mut self, secret: &str) {
        self.secrets.extend(secret.lines().filter(|line| !line.trim().is_empty()).map(|line| line.chars().collect()));
        self.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.held.is_empty()
    }

    pub fn forget_short_secrets(&mut self) {
        self.secrets.retain(|secret| secret.len() >= SHORTEST);
    }

    pub fn in_plain_text(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(&secret.iter().collect::<String>(), MASK))
    }

    pub fn starred(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(&secret.iter().collect::<String>(), &"*".repeat(secret.len()))
        })
    }

    /// Returns the text that is safe to pass on.
    pub fn feed(&mut self, text: &str) -> String {
        let mut all = std::mem::take(&mut self.held);
        all.extend(text.chars());
        let mut safe = all.len();
        for start in 0..all.len() {
            match self.match_at(&all, start) {
                Some(Match::Whole(letters)) => letters.into_iter().for_each(|letter| all[letter] = '*'),
                Some(Match::Begun(_)) => {
                    safe = start;
                    break;
                }
                None => {}
            }
        }
        self.held = all.split_off(safe);
        let passed = all.iter().skip(self.shown).collect();
        self.shown = self.shown.saturating_sub(all.len());
        passed
    }

    /// Passes on what is held, as a prompt may well end in a secret's first letter. The match goes on from there.
    pub fn release(&mut self) -> String {
        let mut held = self.held.clone();
        if let Some(Match::Begun(letters)) =
            self.match_at(&held, 0).filter(|begun| matches!(begun, Match::Begun(letters) if letters.len() >= SHORTEST))
        {
            letters.into_iter().for_each(|letter| held[letter] = '*');
        }
        held.iter().skip(std::mem::replace(&mut self.shown, held.len())).collect()
    }

    fn match_at(&self, text: &[char], start: usize) -> Option<Match> {
        self.secrets
            .iter()
            .filter(|secret| secret.first() == text.get(start))
            .find_map(|secret| follow(secret, text, start))
    }
}

fn follow(secret: &[char], text: &[char], mut at: usize) -> Option<Match> {
    /// No editor puts more than this between two letters.
    const WIDEST_GAP: usize = 200;
    let mut letters = Vec::new();
    while let Some(&wanted) = secret.get(letters.len()) {
        at += match text[at..] {
            _ if letters.last().is_some_and(|last| at - last > WIDEST_GAP) => return None,
            [letter, ..] if letter == wanted => {
                letters.push(at);
                1
            }
            [] | [' '] | ['\x1b'] => return Some(Match::Begun(letters)),
            ['\x1b', '[', ref rest @ ..] => match rest.iter().position(|c| ('@'..='~').contains(c)) {
                Some(end) => end + 3,
                None => return (rest.len() < WIDEST_GAP).then_some(Match::Begun(letters)),
            },
            ['\r' | '\n' | '\x08', ..] | [' ', '\r' | '\x08', ..] => 1,
            _ => return None,
        };
    }
    Some(Match::Whole(letters))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mask_of(secret: &str) -> Mask {
        let mut mask = Mask::default();
        mask.add(secret);
        mask
    }

    #[test]
    fn colours_and_wraps_between_the_letters_hide_nothing() {
        assert_eq!(mask_of("plum-7").feed("a plum, \x1b[1mpl\x1b[0mum \r-7!"), "a plum, \x1b[1m**\x1b[0m** \r**!");
    }

    #[test]
    fn a_secret_that_is_printed_slowly_shows_two_letters_at_most() {
        let mut mask = mask_of("plum-7");
        assert_eq!(
            "> plum-7.".chars().map(|letter| mask.feed(&letter.to_string()) + &mask.release()).collect::<String>(),
            "> pl****."
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_does_not_matter_where_the_stream_is_cut(pieces in prop::collection::vec("(ab|a|c|abac|é|\x1b\\[m|\r){0,3}", 0..8)) {
            let mut mask = mask_of("abac");
            let masked = pieces.iter().map(|piece| mask.feed(piece)).collect::<String>() + &mask.feed(".");
            prop_assert!(!masked.contains("abac"));
            prop_assert_eq!(masked, mask_of("abac").feed(&(pieces.concat() + ".")));
        }
    }
}
