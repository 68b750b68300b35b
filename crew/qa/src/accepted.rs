//! The list of known findings: one a line, as `rule message`, with `#` comments.
//!
//! The file is the user's.
//! An update adds and removes entries, and leaves every other line as it was.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crew_evidence::files::{self, Limit};
use crew_evidence::text::without_bom;
use crew_evidence::{Code, Context, IoContext, Result};
use serde::{Deserialize, Serialize};

use crate::request::Request;

const HEADING: &str = "# Known findings, which do not fail `crew qa --accept`. Format 1: `rule message` on each line.\n";
/// Begins a comment of ours, which names one run that showed the entry below it.
const SEEN_IN: &str = "# seen in ";
const LIMIT: Limit = Limit {
    kind: "a list of accepted findings",
    megabytes: 16,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Accepted {
    lines: Vec<Line>,
    /// Where to write this run's defects, if that was asked.
    to_update: Option<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Line {
    Entry(Entry),
    /// A comment or a blank line, with its line end.
    Other(String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    key: String,
    /// As it was written, with its line end.
    text: String,
    /// Empty for an entry that a person wrote.
    runs: BTreeSet<String>,
}

/// What one `crew qa` looked at, and what it saw.
#[derive(Default)]
pub struct Examination {
    /// The runs that went to their end, by the names that `seen in` gives them.
    pub finished_runs: BTreeSet<String>,
    /// No run stopped early.
    pub is_complete: bool,
    pub ignored_rules: Vec<String>,
    /// By the key in lower case.
    pub occurrences: BTreeMap<String, Occurrence>,
}

#[derive(Default)]
pub struct Occurrence {
    pub key: String,
    pub runs: BTreeSet<String>,
    /// It would fail the run, were it not accepted.
    pub is_defect: bool,
}

impl Examination {
    pub fn note(&mut self, key: &str, run: String, is_defect: bool) {
        let occurrence = self
            .occurrences
            .entry(key.to_ascii_lowercase())
            .or_default();
        key.clone_into(&mut occurrence.key);
        occurrence.runs.insert(run);
        occurrence.is_defect |= is_defect;
    }

    /// The entry as it stands after this examination, or None if it was looked for
    /// everywhere and is gone.
    fn revised(&self, entry: &Entry) -> Option<Entry> {
        let with_runs = |runs| {
            Some(Entry {
                key: entry.key.clone(),
                text: entry.text.clone(),
                runs,
            })
        };
        let rule = entry.key.split(' ').next().unwrap_or_default();
        if self
            .ignored_rules
            .iter()
            .any(|ignored| ignored.eq_ignore_ascii_case(rule))
        {
            return with_runs(entry.runs.clone());
        }
        let unrepeated = &entry.runs - &self.finished_runs;
        match self.occurrences.get(&entry.key.to_ascii_lowercase()) {
            Some(occurrence) => with_runs(&unrepeated | &occurrence.runs),
            None if unrepeated.is_empty() && (self.is_complete || !entry.runs.is_empty()) => None,
            None => with_runs(unrepeated),
        }
    }
}

impl Accepted {
    pub fn read(request: &Request, context: &Context) -> Result<Self> {
        let file = match (&request.accept, request.update_accepted) {
            (None, false) => return Ok(Self::default()),
            (None, true) => {
                return Err(
                    Code::BadInput.because("--update-accepted needs a file", "Add --accept FILE.")
                );
            }
            (Some(file), _) => file,
        };
        let path = file.outside_the_record(context)?;
        let text = match (path.exists(), request.update_accepted) {
            (false, true) => HEADING.to_owned(),
            (false, false) => {
                return Err(Code::BadInput.because(
                    format!("there is no file {file}"),
                    "Make it by adding --update-accepted.",
                ));
            }
            (true, _) => files::read_exact_text(&path, file.as_given(), LIMIT)?,
        };
        Ok(Self {
            lines: parse(&text),
            to_update: request.update_accepted.then_some(path),
        })
    }

    #[cfg(test)]
    pub fn from_text(text: &str) -> Self {
        Self {
            lines: parse(text),
            to_update: None,
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.lines.iter().filter_map(|line| match line {
            Line::Entry(entry) => Some(entry),
            Line::Other(_) => None,
        })
    }

    fn lists(&self, key: &str) -> bool {
        self.entries()
            .any(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    /// Whether a defect with this key is accepted.
    pub fn covers(&self, key: &str) -> bool {
        self.to_update.is_some() || self.lists(key)
    }

    /// What it accepts, wherever its file lies. None if it accepts everything.
    pub fn keys(&self) -> Option<Vec<&str>> {
        let keys = self.entries().map(|entry| entry.key.as_str()).collect();
        self.to_update.is_none().then_some(keys)
    }

    /// The keys that need not be listed any more.
    pub fn gone(&self, examination: &Examination) -> Vec<&str> {
        self.entries()
            .filter(|entry| examination.revised(entry).is_none())
            .map(|entry| entry.key.as_str())
            .collect()
    }

    pub fn update(&self, examination: &Examination) -> Result<()> {
        let Some(path) = &self.to_update else {
            return Ok(());
        };
        files::replace(path, self.updated_text(examination)).or_cannot("write", path)
    }

    fn updated_text(&self, examination: &Examination) -> String {
        let ends_in_crlf = |line: &Line| match line {
            Line::Entry(Entry { text, .. }) | Line::Other(text) => text.ends_with("\r\n"),
        };
        let line_end = if self.lines.iter().any(ends_in_crlf) {
            "\r\n"
        } else {
            "\n"
        };
        let mut text = String::new();
        let mut write = |runs: &BTreeSet<String>, line: &str| {
            for run in runs {
                text.extend([SEEN_IN, run, line_end]);
            }
            text.push_str(line);
            if !line.ends_with('\n') && !without_bom(line).is_empty() {
                text.push_str(line_end);
            }
        };
        for line in &self.lines {
            match line {
                Line::Other(other) => write(&BTreeSet::new(), other),
                Line::Entry(entry) => {
                    if let Some(entry) = examination.revised(entry) {
                        write(&entry.runs, &entry.text);
                    }
                }
            }
        }
        for occurrence in examination.occurrences.values() {
            if occurrence.is_defect && !self.lists(&occurrence.key) {
                write(&occurrence.runs, &occurrence.key);
            }
        }
        text
    }
}

fn parse(text: &str) -> Vec<Line> {
    let body = without_bom(text);
    let mut lines = Vec::new();
    let bom = &text[..text.len() - body.len()];
    if !bom.is_empty() {
        lines.push(Line::Other(bom.to_owned()));
    }
    // The `seen in` lines that wait for their entry.
    let mut waiting: Vec<&str> = Vec::new();
    for line in body.split_inclusive('\n') {
        let key = line.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.starts_with(SEEN_IN) && line.trim_end().ends_with(']') {
            waiting.push(line);
        } else if key.is_empty() || key.starts_with('#') {
            lines.push(Line::Other(line.to_owned()));
        } else {
            let runs = waiting
                .drain(..)
                .map(|line| line[SEEN_IN.len()..].trim().to_owned())
                .collect();
            lines.push(Line::Entry(Entry {
                key,
                text: line.to_owned(),
                runs,
            }));
        }
    }
    lines.extend(waiting.into_iter().map(|line| Line::Other(line.to_owned())));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn updated(text: &str, finished_runs: &[&str], seen: &[(&str, &str)], ignored: &str) -> String {
        let mut examination = Examination {
            finished_runs: finished_runs.iter().map(|run| (*run).to_owned()).collect(),
            is_complete: true,
            ignored_rules: vec![ignored.to_owned()],
            ..Examination::default()
        };
        for (key, run) in seen {
            examination.note(key, (*run).to_owned(), true);
        }
        Accepted::from_text(text).updated_text(&examination)
    }

    #[test]
    fn comments_order_and_line_ends_stay_and_only_what_was_looked_for_goes() {
        let theirs = "\u{feff}# Ours\r\n\r\nspill  Old\r\n# seen in production, too\r\noverlap Gone\r\nblank Ignored";
        let after = updated(
            theirs,
            &["[a]"],
            &[("spill old", "[a]"), ("exception New", "[a]")],
            "blank",
        );
        let wanted = "\u{feff}# Ours\r\n\r\n# seen in [a]\r\nspill  Old\r\n# seen in production, too\r\nblank Ignored\r\n\
            # seen in [a]\r\nexception New\r\n";
        assert_eq!(after, wanted);
        assert_eq!(
            updated(
                wanted,
                &["[a]"],
                &[("spill old", "[a]"), ("exception New", "[a]")],
                "blank"
            ),
            wanted
        );
    }

    #[test]
    fn an_entry_goes_only_once_every_run_that_showed_it_is_free_of_it() {
        let both = "# seen in [a]\n# seen in [b]\nspill Title\n";
        assert_eq!(updated(both, &["[c]"], &[], ""), both);
        let one = updated(both, &["[a]"], &[], "");
        assert_eq!(one, "# seen in [b]\nspill Title\n");
        assert_eq!(updated(&one, &["[b]"], &[], ""), "");
    }
}
