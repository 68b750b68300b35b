//! Which expectations of text, files and the program's end are unmet, and the failure that says so.

use std::fs;
use std::path::Path;

use crew_evidence::argument::Assignment;
use crew_evidence::text::{clipped, cut_in_the_middle};
use crew_evidence::{Code, Failure, Secrets};
use serde::{Deserialize, Serialize};

use crate::reply::{Ended, TerminalReply};
use crate::request::Wait;

/// What an expectation is matched against, with wrapped lines joined and our own typing taken out.
#[derive(Serialize, Deserialize)]
pub struct RecentOutput {
    /// Since the last input.
    pub printed: String,
    pub screen: String,
    #[serde(skip)]
    pub screen_before: String,
}

impl RecentOutput {
    /// A full-screen program sends only the cells that differ, so its new text is
    /// whole only on the screen.
    pub fn has_gained(&self, text: &str) -> bool {
        self.printed.contains(text)
            || self.screen.matches(text.trim_end()).count()
                > self.screen_before.matches(text.trim_end()).count()
    }

    /// As the record keeps it.
    pub fn in_brief(self) -> Self {
        Self {
            printed: cut_in_the_middle(&self.printed, 32_000, "").into_owned(),
            ..self
        }
    }
}

impl Wait {
    /// Each thing that is not so yet.
    pub(crate) fn unmet(
        &self,
        recent: &RecentOutput,
        reply: &TerminalReply,
        folders: [&Path; 2],
        secrets: &Secrets,
    ) -> Vec<String> {
        let is_met = |holds: &dyn Fn(&str) -> bool| {
            if self.gone {
                !holds(&recent.screen)
            } else {
                holds(&recent.screen) || holds(&recent.printed)
            }
        };
        let going = if self.gone { " to go" } else { "" };
        let mut unmet = unmet_files(&self.expect_file, folders, secrets);
        if let Some(text) = &self.text
            && !is_met(&|seen| seen.contains(text))
        {
            unmet.push(format!("\"{text}\"{going}"));
        }
        if let Some(regex) = &self.regex
            && !is_met(&|seen| regex.0.is_match(seen))
        {
            unmet.push(format!("a match of {regex}{going}"));
        }
        match self.expect_exit {
            Some(code) if reply.exit_code != Some(code.into()) => {
                unmet.push(format!("exit status {code}"))
            }
            None if (self.exit || self.expect_restored) && reply.ended == Some(Ended::Running) => {
                unmet.push("the program's end".to_owned())
            }
            _ => {}
        }
        if self.expect_restored && !reply.unrestored.is_empty() {
            let left = reply.unrestored.join(" and ");
            unmet.push(format!("the terminal put back, but it left {left}"));
        }
        unmet
    }
}

pub fn expectation_failure(unmet: &[String], reply: &TerminalReply) -> Option<Failure> {
    if unmet.is_empty() {
        return None;
    }
    let last_line = reply
        .screen
        .lines()
        .map(str::trim)
        .rfind(|line| !line.is_empty());
    let last_line = last_line.map_or(String::new(), |line| {
        format!(", and its screen ends \"{}\"", clipped(line, 120))
    });
    let error = format!(
        "expected {}; the program {}{last_line}",
        unmet.join(" and "),
        reply.past()
    );
    let more_time = if reply.ended == Some(Ended::Running) {
        " If it was only slow, allow more time with --timeout."
    } else {
        ""
    };
    let hint = format!("The screen shows what came instead.{more_time}");
    Some(Code::ExpectationMissed.because(error, hint))
}

/// Each `--expect-file` that does not hold.
/// A path is from the program's folder, else from the caller's.
pub fn unmet_files(expected: &[Assignment], folders: [&Path; 2], secrets: &Secrets) -> Vec<String> {
    let mut unmet = Vec::new();
    for Assignment { name, value, .. } in expected {
        let path = folders
            .iter()
            .map(|folder| folder.join(name))
            .find(|path| path.is_file());
        let Some(bytes) = path.and_then(|path| fs::read(path).ok()) else {
            unmet.push(format!("a file {name}"));
            continue;
        };
        let content = String::from_utf8_lossy(&bytes);
        if !content.contains(value) {
            let masked = secrets.mask(&content);
            let excerpt = clipped(&masked, 120);
            unmet.push(format!("\"{value}\" in {name} (it holds {excerpt:?})"));
        }
    }
    unmet
}
