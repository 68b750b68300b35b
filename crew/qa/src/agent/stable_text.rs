//! A finding's words without what differs between two builds, or two loads of one page. Pure.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(→ )?[\w$][\w$-]*").expect("the pattern is valid"));

/// Puts `#` for each word that `is_hidden` picks. The status of a request always stays.
fn hiding(text: &str, is_hidden: impl Fn(&str) -> bool) -> String {
    let hide = |found: &Captures| {
        let word = &found[0];
        let stays = found.get(1).is_some() || !is_hidden(word);
        if stays {
            word.to_owned()
        } else {
            "#".to_owned()
        }
    };
    WORD.replace_all(text, hide).into_owned()
}

/// Without ids, hashes and times.
pub fn without_random_words(text: &str) -> String {
    const SHORTEST: usize = 6;
    hiding(text, |word| {
        word.len() >= SHORTEST && word.contains(|c: char| c.is_ascii_digit())
    })
}

/// Also without small numbers, and the names that a minifier gives.
pub fn in_outline(text: &str) -> String {
    let is_from_a_script = text.contains("TypeError");
    hiding(&without_random_words(text), |word| {
        word.chars().all(|c| c.is_ascii_digit()) || (is_from_a_script && word.len() <= 2)
    })
}

#[cfg(test)]
mod tests {
    use super::in_outline;

    #[test]
    fn one_fault_reads_the_same_on_any_build_and_two_faults_do_not() {
        let id = "GET /s/0b9e6a52-cafe-4d2b-a1f0-9c3d5e7f1a2b → 404";
        for (one, other, is_the_same) in [
            (id, "GET /s/17 → 404", true),
            (id, "GET /s/17 → 500", false),
            ("GET /v1/a → 404", "GET /v2/a → 404", false),
            (
                "Error: expired at 1798620000123",
                "Error: expired at 1798620004567",
                true,
            ),
            (
                "TypeError: i is not a function",
                "TypeError: t is not a function",
                true,
            ),
            (
                "TypeError: i.save is not a function",
                "TypeError: i.load is not a function",
                false,
            ),
        ] {
            assert_eq!(
                in_outline(one) == in_outline(other),
                is_the_same,
                "{one}; {other}"
            );
        }
    }
}
