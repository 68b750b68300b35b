//! The steps that a model took. Her own mistakes are no fault of the product's.

use std::sync::LazyLock;

use crew_evidence::{Code, Failure, FailureKind};
use crew_session::{Command, TakenStep};
use regex::Regex;
use see_act::{BrowserReply, Request, RequestKind};

use super::{RunJudge, browser_reply};
use crate::invocations::has_a_shell;

impl RunJudge {
    pub(super) fn note_command(&mut self, command: &Command) {
        match command {
            Command::See(Request::Open(_)) => self.has_filled_a_field = false,
            Command::See(Request::Type(_) | Request::Fill(_) | Request::Select(_)) => {
                self.has_filled_a_field = true
            }
            Command::Term(request) => {
                self.is_in_a_shell = request.command().map_or(self.is_in_a_shell, has_a_shell);
            }
            _ => {}
        }
    }

    /// What the page or the program did during a step counts, though the step itself failed.
    pub(super) fn forgive(&mut self, taken: &TakenStep, failure: &Failure) {
        let status = browser_reply(taken).and_then(|reply| reply.status);
        match failure.code {
            Code::NoBrowser | Code::BrowserLost | Code::Unreachable if !self.has_evidence => {
                self.result.ending = self.not_possible(taken, failure);
            }
            // A mistyped address.
            Code::HttpStatus if status < Some(500) => self.open_page = None,
            _ if failure.kind() == FailureKind::Negative => self.keep(taken),
            _ => {}
        }
    }
}

/// A model's `--allow-request` allows nothing. But she tries bad input on purpose, and an app
/// that turns it back with a message is sound.
pub(super) fn as_a_model_met_it(reply: &BrowserReply, has_filled_a_field: bool) -> BrowserReply {
    static COMPLAINS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i)\b(alert|invalid|required|must|needs?|cannot|can.t|please|already|too|wrong|unknown|missing|empty|enter)\b";
        Regex::new(words).expect("the pattern is valid")
    });
    let mut reply = reply.clone();
    let is_a_link = reply
        .target
        .as_ref()
        .is_some_and(|target| target.role == "link");
    let is_a_message = |change: &String| {
        change.starts_with(['+', '~']) && (has_filled_a_field || COMPLAINS.is_match(change))
    };
    let has_answered = reply.acted && !is_a_link && reply.changes.iter().any(is_a_message);
    for request in &mut reply.requests {
        let is_a_refusal = matches!(request.status, Some(400 | 409 | 413 | 415 | 422 | 429));
        request.allowed = has_answered
            && is_a_refusal
            && matches!(request.kind, RequestKind::Fetch | RequestKind::Document);
    }
    reply
}
