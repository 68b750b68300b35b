//! Small things done to text on its way from or to a person.

use std::borrow::Cow;
use std::io;

/// The text without the mark that some editors put at the start of a file.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Text in which control codes are shown, never obeyed. Line ends and tabs stay.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| {
            if obeyed(c) {
                format!("\\x{:02x}", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// The first line of a text. One that ends in a colon goes on with the next, less its bullet.
pub fn headline(text: &str) -> String {
    let mut parts = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match line.strip_prefix("- ") {
            Some(item) if !parts.is_empty() => parts.push(item),
            _ => parts.push(line),
        }
        if !line.ends_with(':') {
            break;
        }
    }
    parts.join(" ")
}

/// The head and tail of a long text, about `most` characters in all, with `mark`
/// on a line between them.
pub fn cut_in_the_middle<'a>(text: &'a str, most: usize, mark: &str) -> Cow<'a, str> {
    let (Some((head, _)), Some((tail, _))) = (
        text.char_indices().nth(most / 2),
        text.char_indices().nth_back(most / 2),
    ) else {
        return Cow::Borrowed(text);
    };
    if tail <= head {
        return Cow::Borrowed(text);
    }
    let head = &text[..head];
    let tail = &text[tail..];
    let head = head
        .rsplit_once('\n')
        .map_or(head, |(whole_lines, _)| whole_lines);
    let tail = tail
        .split_once('\n')
        .filter(|(_, rest)| !rest.is_empty())
        .map_or(tail, |(_, whole_lines)| whole_lines);
    Cow::Owned(format!("{head}\n{mark}\n{tail}"))
}

/// A short piece of a file name:
/// lower-case words joined by `-`, or `fallback` if the text has none.
pub fn slug(text: &str, fallback: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(40);
    if slug.is_empty() {
        fallback.to_owned()
    } else {
        slug.trim_end_matches('-').to_owned()
    }
}

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An I/O error without its errno.
pub fn in_words(error: &io::Error) -> String {
    let said = error.to_string();
    said.split_once(" (os error")
        .map_or(said.clone(), |(words, _)| words.to_lowercase())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_headline_goes_on_past_a_colon() {
        assert_eq!(headline("found:\n- a: b\n- c: d"), "found: a: b");
        assert_eq!(
            headline("It said:\n\n Error:\nno\nmore"),
            "It said: Error: no"
        );
        assert_eq!(headline("one: two\nthree"), "one: two");
        assert_eq!(headline("alone:"), "alone:");
    }

    #[test]
    fn a_cut_keeps_whole_lines_from_both_ends() {
        assert_eq!(
            cut_in_the_middle("one\ntwo\nthree\nfour\nfive\n", 14, "…"),
            "one\n…\nfive\n"
        );
        assert_eq!(cut_in_the_middle("short", 14, "…"), "short");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_made_inert_cut_and_slugged(text in "(?s).{0,80}", most in 0..60usize) {
            prop_assert!(!escape_controls(&text).contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
            prop_assert!(cut_in_the_middle(&text, most, "~").chars().count() <= most + 4);
            prop_assert!(slug(&text, "x").chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
        }
    }
}
