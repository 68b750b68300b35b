//! Waiting for text, files and the program's end.

use std::path::Path;
use std::time::Duration;

use crew_evidence::text::{clipped, cut_in_the_middle};
use crew_evidence::{Code, Failure, Result, Secrets};
use serde::{Deserialize, Serialize};

use super::{Live, Turn};
use crate::request::Wait;
use crate::shown::{Ended, TerminalReply};
use crate::watch::unmet_files;

/// What an expectation is matched against, with wrapped lines joined and our own typing taken out.
#[derive(Serialize, Deserialize)]
pub struct Recent {
    /// Since the last input.
    pub(super) printed: String,
    pub(super) screen: String,
    #[serde(skip)]
    pub(super) screen_before: String,
}

impl Recent {
    /// A full-screen program sends only the cells that differ, so its new text is whole only on the screen.
    fn has_gained(&self, text: &str) -> bool {
        self.printed.contains(text)
            || self.screen.matches(text.trim_end()).count()
                > self.screen_before.matches(text.trim_end()).count()
    }

    /// As the record keeps it.
    pub(super) fn in_brief(self) -> Self {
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
        recent: &Recent,
        shown: &TerminalReply,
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
        unmet.extend(
            self.text
                .iter()
                .filter(|text| !is_met(&|seen| seen.contains(*text)))
                .map(|text| format!("\"{text}\"{going}")),
        );
        unmet.extend(
            self.regex
                .iter()
                .filter(|regex| !is_met(&|seen| regex.0.is_match(seen)))
                .map(|regex| format!("a match of {regex}{going}")),
        );
        match self.expect_exit {
            Some(code) if shown.exit_code != Some(code.into()) => {
                unmet.push(format!("exit status {code}"))
            }
            None if self.exit && shown.ended == Some(Ended::Running) => {
                unmet.push("the program's end".to_owned())
            }
            _ => {}
        }
        unmet
    }
}

pub fn missed(unmet: &[String], shown: &TerminalReply) -> Option<Failure> {
    let last_line = shown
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
        shown.past()
    );
    let more_time = if shown.ended == Some(Ended::Running) {
        " If it was only slow, allow more time with --timeout."
    } else {
        ""
    };
    let hint = format!("The screen shows what came instead.{more_time}");
    (!unmet.is_empty()).then(|| Code::ExpectationMissed.because(error, hint))
}

impl Live {
    pub(super) fn settle_and_expect(&mut self, turn: &Turn) -> Result<()> {
        self.settle(turn);
        let expected = turn.request.then().map_or(&[][..], |then| &then.expect);
        if expected.is_empty() {
            return Ok(());
        }
        self.until(turn, false, |recent, _| {
            expected
                .iter()
                .filter(|text| !recent.has_gained(text))
                .map(|text| format!("\"{text}\""))
                .collect()
        })
    }

    pub(super) fn wait(&mut self, wait: &Wait, turn: &Turn) -> Result<()> {
        let (folder, secrets) = (self.folder.clone(), self.secrets.clone());
        self.drain();
        self.until(turn, true, |recent, shown| {
            wait.unmet(recent, shown, [&folder, turn.folder], &secrets)
        })
    }

    /// Waits until nothing is unmet, and then for the rest of what came with it.
    fn until(
        &mut self,
        turn: &Turn,
        mut is_unsettled: bool,
        unmet: impl Fn(&Recent, &TerminalReply) -> Vec<String>,
    ) -> Result<()> {
        loop {
            let is_last = self.has_ended() || turn.is_over();
            if is_last {
                self.catch_up();
            }
            let shown = self.shown(false);
            match missed(
                &unmet(&self.tape.actual.recent(&self.tape.echoes), &shown),
                &shown,
            ) {
                Some(failure) if is_last => return Err(failure),
                Some(_) => is_unsettled = true,
                None => break,
            }
            if !self.pump(Duration::from_millis(20)) {
                self.catch_up();
            }
            // A flood is searched in large pieces, each well within what is remembered.
            for _ in 0..8 {
                self.pump(Duration::ZERO);
            }
        }
        if is_unsettled {
            self.settle(turn);
        }
        Ok(())
    }
}
