//! What a role's reply says to the dispatcher, and the few lines of it that are passed on. Pure.

use std::path::PathBuf;

use crew_evidence::record::sha256;
use crew_evidence::text::{clipped, without_bom};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MOST_LINES: usize = 25;
const LONGEST_LINE: usize = 400;
const MOST_FINDINGS: usize = 50;
const NAMES: [&str; 9] = [
    "experiential",
    "capture_targets",
    "terminal_targets",
    "layer",
    "card",
    "not_done",
    "finding",
    "VERDICT",
    "BLOCKED",
];

/// Why a reply cannot be used, in words that follow the role's name.
pub type ReplyError = String;

/// What a reviewer, a gate or Hazel found wrong with a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewFinding {
    pub id: String,
    pub blocking: bool,
    pub text: String,
}

impl ReviewFinding {
    pub fn blocking(id: String, text: String) -> Self {
        Self {
            id,
            blocking: true,
            text,
        }
    }
}

/// What a role passed on, and where its whole reply is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub block: String,
    pub whole: PathBuf,
}

pub struct Markers<'a> {
    found: Vec<(&'a str, &'a str)>,
    prose: Vec<&'a str>,
}

impl<'a> Markers<'a> {
    /// A marker starts in column 0, outside code fences.
    pub fn of(reply: &'a str) -> Self {
        let mut markers = Self {
            found: Vec::new(),
            prose: Vec::new(),
        };
        let mut fence = None::<&str>;
        for line in without_bom(reply).lines() {
            let marker = line
                .split_once(':')
                .filter(|(name, _)| fence.is_none() && NAMES.contains(name));
            match marker {
                Some((name, value)) => markers.found.push((name, value.trim())),
                None if line.trim_end().is_empty() => {}
                None => markers.prose.push(line.trim_end()),
            }
            fence = match (fence, fence_in(line)) {
                (Some(open), Some((run, ""))) if run.starts_with(open) => None,
                (None, Some((run, info))) if !info.contains('`') => Some(run),
                (fence, _) => fence,
            };
        }
        markers
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        self.found
            .iter()
            .filter(move |(found, _)| *found == name)
            .map(|(_, value)| *value)
    }

    /// The meaning of a marker that must be there, and be one of a few words.
    pub fn choice<T: Copy + PartialEq>(
        &self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> Result<T, ReplyError> {
        let meaning = |value: &str| {
            choices
                .iter()
                .find(|(word, _)| word.eq_ignore_ascii_case(value.trim_end_matches('.')))
                .map(|(_, meaning)| *meaning)
        };
        let words = choices
            .iter()
            .map(|(word, _)| *word)
            .collect::<Vec<_>>()
            .join("|");
        match self.all(name).map(meaning).collect::<Vec<_>>()[..] {
            [] => Err(format!("gave no line `{name}: {words}`")),
            [Some(first), ref rest @ ..] if rest.iter().all(|other| *other == Some(first)) => {
                Ok(first)
            }
            _ => Err(format!(
                "gave `{name}:` lines that do not agree on one of {words}"
            )),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &'static str) -> Result<Vec<T>, ReplyError> {
        let parse = |value| {
            serde_json::from_str(value)
                .map_err(|error| format!("gave a `{name}:` line that cannot be read: {error}"))
        };
        self.all(name).map(parse).collect()
    }

    /// A reviewer's findings. A NEEDS_WORK that lists none blocks in the reviewer's own words.
    pub fn findings(&self) -> Result<Vec<ReviewFinding>, ReplyError> {
        let passes = self.choice("VERDICT", &[("PASS", true), ("NEEDS_WORK", false)])?;
        let mut findings: Vec<ReviewFinding> = self.json("finding")?;
        if findings.is_empty() && !passes {
            findings.push(ReviewFinding::blocking(
                format!(
                    "needs-work-{}",
                    &sha256(self.return_block().as_bytes())[..6]
                ),
                self.return_block(),
            ));
        }
        findings.sort_by_key(|finding| !finding.blocking);
        let short = |ReviewFinding { id, blocking, text }| ReviewFinding {
            id: clipped(id.trim(), 80).into_owned(),
            blocking,
            text: clipped(&text, 2000).into_owned(),
        };
        Ok(findings
            .into_iter()
            .take(MOST_FINDINGS)
            .map(short)
            .collect())
    }

    /// What is passed on.
    pub fn return_block(&self) -> String {
        terse(self.prose.iter().copied())
    }
}

/// At most 25 lines of bounded length, the last of which says if more were left out.
pub fn terse<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<_> = lines
        .take(MOST_LINES + 1)
        .map(|line| clipped(line, LONGEST_LINE))
        .collect();
    if lines.len() > MOST_LINES {
        lines.splice(
            MOST_LINES - 1..,
            ["[… the rest is in the whole reply]".into()],
        );
    }
    lines.join("\n")
}

/// The run of backticks or tildes that opens a line, and what follows it.
fn fence_in(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    Some(line.split_at(line.len() - line.trim_start_matches(mark).len()))
        .filter(|(run, _)| run.len() >= 3)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_line_of_its_own_outside_any_fence_is_a_marker() {
        let reply = "````md\n```\nVERDICT: NEEDS_WORK\n```\n````\n~~~\nBLOCKED: no\n~~~\n VERDICT: NEEDS_WORK\n```inline``` text\nVERDICT: pass\r\n";
        let markers = Markers::of(reply);
        assert_eq!(
            (markers.findings(), markers.all("BLOCKED").count()),
            (Ok(Vec::new()), 0)
        );
    }

    #[test]
    fn a_verdict_is_never_guessed() {
        for reply in [
            "",
            "VERDICT: PASS or NEEDS_WORK",
            "VERDICT: NEEDS_WORK\nVERDICT: PASS",
            "VERDICT: PASS\nfinding: {broken",
        ] {
            assert!(Markers::of(reply).findings().is_err(), "{reply}");
        }
        assert!(
            Markers::of("Too curt.\nVERDICT: NEEDS_WORK")
                .findings()
                .unwrap()[0]
                .blocking
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_reply_is_passed_on_in_25_lines(reply in "((VERDICT:|finding:|```|~~~|é| |x){0,4}\r?\n){0,60}") {
            let markers = Markers::of(&reply);
            let _ = markers.findings();
            prop_assert!(markers.return_block().lines().count() <= MOST_LINES);
        }
    }
}
