//! Text that no person wrote, and typed text that became markup.

use std::sync::LazyLock;

use crew_evidence::text::clipped;
use regex::Regex;
use see_act::TextLine;
use see_act::request::{Expectations, Target, TargetCount};

use super::{Sighting, expect_gone, expect_text};
use crate::explore::suspect::{JUNK_TEXT, MARKUP, general, markers_in};
use crate::explore::web::forms::is_a_search;
use crate::explore::web::page::Page;
use crate::explore::web::step::Step;
use crate::explore::web::values::{CODE_MARKS, TAG};
use crate::explore::web::words::TAKES_MARKUP;

static JUNK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[object [A-Z]\w+\]|Invalid Date|NaN|\bundefined|undefined\b|\bnull\b")
        .expect("the pattern is valid")
});

/// After these, the word is what a sentence is about.
const WORDS_THAT_QUOTE: [&str; 24] = [
    "is",
    "are",
    "be",
    "was",
    "not",
    "or",
    "and",
    "the",
    "a",
    "an",
    "as",
    "if",
    "when",
    "return",
    "returns",
    "returning",
    "handle",
    "handles",
    "fix",
    "avoid",
    "against",
    "non",
    "using",
    "default",
];
/// After these, and before those, it stands where a name or a number should.
const WORDS_BEFORE_A_VALUE: [&str; 16] = [
    "to", "by", "at", "from", "of", "have", "has", "showing", "found", "hello", "hi", "welcome",
    "dr", "due", "added", "page",
];
const WORDS_AFTER_A_VALUE: [&str; 14] = [
    "to",
    "of",
    "was",
    "has",
    "at",
    "items",
    "item",
    "min",
    "mins",
    "minutes",
    "days",
    "left",
    "results",
    "undefined",
];
/// A longer run of words around it is prose.
const LONGEST_LABEL: usize = 10;

#[derive(Debug, PartialEq)]
enum Reading {
    Junk,
    Doubtful,
    Meant,
}

/// How `word` reads, between the text before it and the text after it.
fn reading(before: &str, word: &str, after: &str, is_in_a_table: bool) -> Reading {
    // Only its own phrase says anything of it.
    let breaks = ['·', '•', '|', ',', ':', '(', ')', '—', '–', '!', '?', '/'];
    let words_of = |phrase: Option<&str>| -> Vec<String> {
        let words = phrase
            .unwrap_or_default()
            .split(|c: char| !c.is_alphabetic());
        words
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let earlier = words_of(before.rsplit(breaks).next());
    let later = words_of(
        after
            .split(breaks)
            .next()
            .and_then(|phrase| phrase.split(". ").next()),
    );
    let previous = earlier.last().map_or("", String::as_str);
    let next = later.first().map_or("", String::as_str);
    let is_in_a_word = word == "NaN" && before.ends_with(char::is_lowercase);
    let is_quoted = before.ends_with(['"', '\'', '`', '“', '‘']) && earlier.len() + later.len() > 3;
    let is_code = before.contains(['{', '='])
        || before.ends_with(['-', '.', '_', '/']) && !word.starts_with(['N', '[']);
    if is_in_a_word || is_code || WORDS_THAT_QUOTE.contains(&previous) && word != "NaN" {
        return Reading::Meant;
    }
    let is_alone = earlier.is_empty() && later.is_empty();
    let is_in_a_values_place = (WORDS_BEFORE_A_VALUE.contains(&previous)
        && (later.is_empty() || WORDS_AFTER_A_VALUE.contains(&next)))
        || (earlier.is_empty() && WORDS_AFTER_A_VALUE.contains(&next));
    let is_prose = earlier.len() + later.len() > LONGEST_LABEL;
    let is_junk = match word {
        _ if is_quoted || is_prose => false,
        // A table of data may well hold nothing.
        "null" => (is_alone && !is_in_a_table) || is_in_a_values_place,
        "undefined" => {
            is_alone
                || is_in_a_values_place
                || earlier.len() + later.len() == 1
                    && (earlier.is_empty() || later.is_empty())
                    && !["behaviour", "behavior"].contains(&next)
        }
        "NaN" => {
            !WORDS_THAT_QUOTE[6..].contains(&previous) && !WORDS_THAT_QUOTE[..6].contains(&next)
        }
        _ => true,
    };
    if is_junk {
        Reading::Junk
    } else {
        Reading::Doubtful
    }
}

fn junk_in(line: &TextLine) -> impl Iterator<Item = (&str, Reading)> {
    JUNK.find_iter(&line.text).map(|found| {
        let before = &line.text[..found.start()];
        let after = &line.text[found.end()..];
        if line.is_code {
            return (found.as_str(), Reading::Meant);
        }
        (
            found.as_str(),
            reading(before, found.as_str(), after, line.is_in_a_table),
        )
    })
}

pub fn junk(page: &Page) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for line in &page.shown.lines {
        for (word, _) in junk_in(line).filter(|(_, reading)| *reading == Reading::Junk) {
            // The journey must pass once this is fixed, whatever else the page says.
            let is_meant_elsewhere = page
                .lines_with(word)
                .any(|other| junk_in(other).all(|(_, reading)| reading != Reading::Junk));
            let expected = if is_meant_elsewhere {
                around(word, &line.text)
            } else {
                word
            };
            let is_in_doubt = page
                .lines_with(expected)
                .any(|other| junk_in(other).all(|(_, reading)| reading != Reading::Junk));
            let key = format!("{word} on {}", page.section());
            let message = format!("{} shows {word}: {:?}", page.url, clipped(&line.text, 100));
            let mut sighting =
                Sighting::expecting(JUNK_TEXT, &key, &message, expect_gone(expected));
            if is_in_doubt {
                sighting = Sighting::expecting(
                    JUNK_TEXT,
                    &key,
                    &message,
                    expect_gone(&with_neighbours(line, page)),
                );
            }
            let has_other_words = line.text.replace(word, "").contains(char::is_alphabetic);
            sighting.likeness = has_other_words.then(|| general(&line.text));
            sightings.push(sighting);
        }
    }
    sightings
}

/// A field that a script has filled with a value that it lacks.
pub fn junk_in_a_field(page: &Page) -> Option<Sighting> {
    let field =
        page.controls
            .iter()
            .map(|control| &control.facts)
            .find(|control| {
                let is_one_line = control.field.as_ref().is_some_and(|field| {
                    !["textarea", "select", "div"].contains(&&*field.input_type)
                });
                // An editor of data may well show null.
                let is_junk = control.value != "null"
                    && JUNK
                        .find(&control.value)
                        .is_some_and(|found| found.len() == control.value.len());
                is_one_line && is_junk && !is_a_search(control)
            })?;
    let key = format!("{} in a field on {}", field.value, page.section());
    let message = format!(
        "on {}, the field {:?} holds {}",
        page.route_in_words(),
        field.name,
        field.value
    );
    let expectations = Expectations {
        expect_no_value: vec![field.value.clone()],
        ..Expectations::default()
    };
    Some(Sighting::expecting(JUNK_TEXT, &key, &message, expectations))
}

/// The word, with the two on either side of it.
fn around<'a>(word: &str, text: &'a str) -> &'a str {
    let at = text.find(word).unwrap_or(0);
    let start = text[..at]
        .rmatch_indices(' ')
        .nth(2)
        .map_or(0, |(space, _)| space + 1);
    let end = text[at..]
        .match_indices(' ')
        .nth(2)
        .map_or(text.len(), |(space, _)| at + space);
    &text[start..end]
}

/// The line, after the one before it. A page's text is one run, with a space between blocks.
fn with_neighbours(line: &TextLine, page: &Page) -> String {
    let lines = &page.shown.lines;
    let place = lines
        .iter()
        .position(|other| std::ptr::eq(other, line))
        .unwrap_or(0);
    let texts = lines[place.saturating_sub(1)..=place]
        .iter()
        .map(|line| line.text.as_str());
    texts.collect::<Vec<_>>().join(" ")
}

pub fn markup(steps: &[Step]) -> Option<Sighting> {
    let page = &steps.last()?.after;
    let marker = page
        .shown
        .in_unknown_tags
        .iter()
        .flat_map(|text| markers_in(text))
        .next()?;
    // An editor of Markdown or the like has made code of the rest.
    let is_on_purpose = page
        .lines_with(marker)
        .any(|line| line.text.contains(" too") && !line.text.contains(CODE_MARKS));
    let as_typed = format!("{TAG}{marker}");
    let expectations = if page.shows(&as_typed) {
        Expectations {
            expect_count: vec![TargetCount(Target::Css("typed".to_owned()), 0)],
            ..Expectations::default()
        }
    } else {
        expect_text(&as_typed)
    };
    let mut typed = steps.iter().flat_map(Step::values);
    let (field, _) =
        typed.rfind(|(_, value)| value.to_lowercase().contains(&marker.to_lowercase()))?;
    let is_on_purpose = is_on_purpose || TAKES_MARKUP.are_in(&field.name);
    let place = page.route_in_words();
    let message = format!(
        "on {place}, what is typed in {:?} is rendered as HTML",
        field.name
    );
    let key = format!("from {}", field.kind);
    Some(Sighting::expecting(MARKUP, &key, &message, expectations).a_note_if(is_on_purpose))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_junk(text: &str) -> bool {
        let line = TextLine {
            text: text.to_owned(),
            ..TextLine::default()
        };
        junk_in(&line).any(|(_, reading)| reading == Reading::Junk)
    }

    #[test]
    fn a_value_that_is_missing_is_told_from_a_sentence_about_one() {
        let junk = [
            "Total £NaN",
            "NaN%",
            "Your total is NaN",
            "Dana on Invalid Date",
            "Tags: [object Object]",
            "undefined",
            "Hello, undefined!",
            "Assigned to undefined",
            "You have undefined items",
            "Added undefined to your basket",
            "undefined min · Easy",
            "Room undefined",
            "Phone: null",
            "#12 · null · High",
        ];
        for text in junk {
            assert!(has_junk(text), "{text}");
        }
        let meant = [
            "Fix undefined behaviour in parser",
            "Crash on undefined input",
            "The lookup returns undefined",
            "Handle null",
            "Null and void",
            "This offer is null and void",
            "null pointer in the importer",
            "Guard against NaN in totals",
            "NaN is not equal to itself",
            "isNaN",
            "Pipe it to /dev/null",
            r#"{ "name": null }"#,
            "Banana nullable",
        ];
        for text in meant {
            assert!(!has_junk(text), "{text}");
        }
    }
}
