//! Sorts a program's screens into kinds, and keeps the shortest way to each. Pure.

use std::collections::BTreeSet;

use crew_evidence::text::clipped;

use super::inputs::Input;
use crate::explore::case::has_a_placeholder;

const MOST_SCREENS: usize = 100;
/// A screen with so many words that no earlier one had is of a new kind.
const NEW_WORDS: usize = 3;

pub struct Screen {
    pub name: String,
    pub inputs: Vec<Input>,
    /// A line that it alone has shown.
    pub words: Option<String>,
}

#[derive(Default)]
pub struct Screens {
    screens: Vec<Screen>,
    known_words: BTreeSet<String>,
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() > 2)
}

impl Screens {
    pub fn note(&mut self, text: &str, inputs: &[Input]) {
        for screen in &mut self.screens {
            let is_shown = screen
                .words
                .as_ref()
                .is_some_and(|words| text.contains(words));
            if is_shown && inputs.len() < screen.inputs.len() {
                screen.inputs = inputs.to_vec();
            }
        }
        let is_new = |word: &&str| !self.known_words.contains(*word);
        let is_a_new_kind =
            words_in(text).filter(is_new).count() >= NEW_WORDS || self.screens.is_empty();
        if !is_a_new_kind || self.screens.len() == MOST_SCREENS {
            return;
        }
        // Between two spaces or two digits there may be what changes from run to run.
        let phrases = text
            .lines()
            .flat_map(|line| line.split(|c: char| c.is_ascii_digit()))
            .flat_map(|part| part.split("  "));
        let mut phrases = phrases
            .map(str::trim)
            .filter(|phrase| !has_a_placeholder(phrase) && !phrase.starts_with('-'));
        let words = phrases
            .find(|phrase| words_in(phrase).any(|word| is_new(&word)))
            .map(str::to_owned);
        self.screens.push(Screen {
            name: clipped(words.as_deref().unwrap_or("the first screen"), 60).into_owned(),
            inputs: inputs.to_vec(),
            words,
        });
        self.known_words.extend(words_in(text).map(str::to_owned));
    }

    pub fn all(&self) -> impl Iterator<Item = &Screen> {
        self.screens.iter()
    }
}
