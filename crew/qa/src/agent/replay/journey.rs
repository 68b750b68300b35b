//! A bug's reproduction, once it has been replayed on the fix, as a journey.

use std::sync::LazyLock;

use crew_evidence::record::{AttemptRecord, Capture};
use crew_evidence::{Code, words};
use crew_session::COMMAND_UNDER_TEST;
use regex::Regex;

use crate::agent::actions::last_action;
use crate::agent::product::ProductUnderTest;
use crate::recorded_journey::without_expectations;

/// The replay's lines, which expect what is new in its last action.
pub fn journey_of(
    captures: &[&Capture],
    earlier: &AttemptRecord,
    product: &ProductUnderTest,
) -> Option<String> {
    let before: String = earlier
        .captures
        .iter()
        .map(|capture| capture.summary.as_str())
        .collect();
    let last = last_action(captures.iter().copied())?.step;
    let mut lines = Vec::new();
    let mut has_a_new_expectation = false;
    for capture in captures {
        for line in capture.replay.iter().filter(|line| !line.starts_with('#')) {
            let mut words = shell_words::split(line).ok()?;
            if capture.failure.is_some() {
                words = without_expectations(words);
            }
            if capture.step == last && capture.replay.len() == 1 {
                let new_words = shown_by(capture)
                    .into_iter()
                    .find(|shown| !before.contains(shown));
                has_a_new_expectation |= new_words.is_some();
                let end = words
                    .iter()
                    .position(|word| word == "--")
                    .unwrap_or(words.len());
                words.splice(
                    end..end,
                    new_words
                        .into_iter()
                        .flat_map(|shown| ["--expect".to_owned(), shown]),
                );
            }
            lines.push(portable_line(&words, product) + "\n");
        }
    }
    let missed_at_first = |capture: &Capture| {
        capture
            .failure
            .as_ref()
            .is_some_and(|failure| failure.code == Code::ExpectationMissed)
    };
    let is_met_now = earlier.captures.iter().any(missed_at_first)
        && captures.iter().all(|capture| capture.failure.is_none());
    let has_thrown = |capture: &Capture| {
        let mut console = capture.outcome["console"].as_array().into_iter().flatten();
        console.any(|entry| entry["level"] == "exception")
    };
    let throws_no_more =
        earlier.captures.iter().any(has_thrown) && !captures.iter().copied().any(has_thrown);
    (has_a_new_expectation || is_met_now || throws_no_more).then(|| lines.concat())
}

/// A line that suits any build: it opens a path, and runs `{cmd}`.
fn portable_line(words: &[String], product: &ProductUnderTest) -> String {
    let line = words::line(words.iter().map(String::as_str));
    if let Some(origin) = product.session.origin() {
        return line.replace(&format!("{origin}/"), "/");
    }
    let Some(fence) = &product.terminals.product else {
        return line;
    };
    let program = format!(
        " -- {} ",
        words::line(fence.command.iter().map(String::as_str))
    );
    let line = (line + " ").replacen(&program, &format!(" -- {COMMAND_UNDER_TEST} "), 1);
    line.trim_end().to_owned()
}

/// Texts that a step brought up, and that will read the same tomorrow.
fn shown_by(capture: &Capture) -> Vec<String> {
    let outcome = &capture.outcome;
    let changes = outcome["changes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|change| change.as_str());
    let added = changes
        .filter(|change| change.starts_with(['+', '~']) && !change.contains("url:"))
        .filter_map(|change| {
            let (_, text) = change.split_once(": ").or(change.split_once('"'))?;
            text.trim_matches('"').split('"').next()
        });
    let printed = ["stdout", "stderr"]
        .into_iter()
        .filter_map(|stream| outcome[stream].as_str())
        .flat_map(str::lines);
    // A long number, or one with a colon, is more likely an id or a time than a count.
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d{3}|\d[:.]\d|\d\s*m?s\b|[/{*]|^-").expect("the pattern is valid")
    });
    let is_lasting = |text: &&str| (2..=80).contains(&text.len()) && !PASSING.is_match(text);
    added
        .chain(printed)
        .map(str::trim)
        .filter(is_lasting)
        .map(str::to_owned)
        .collect()
}
