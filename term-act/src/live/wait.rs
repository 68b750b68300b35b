//! Waiting for text, files and the program's end.

use std::time::Duration;

use crew_evidence::{Code, Result};
use tracing::{debug, debug_span};

use super::{LiveProgram, Operation};
use crate::expectation::{RecentOutput, expectation_failure};
use crate::reply::TerminalReply;
use crate::request::{Then, Wait};

impl LiveProgram {
    pub(super) fn settle_and_expect(&mut self, then: &Then, operation: &Operation) -> Result<()> {
        self.settle(operation);
        let expected = &then.expect;
        if expected.is_empty() {
            return Ok(());
        }
        self.until(operation, false, |recent, _| {
            expected
                .iter()
                .filter(|text| !recent.has_gained(text))
                .map(|text| format!("\"{text}\""))
                .collect()
        })
    }

    pub(super) fn wait(&mut self, wait: &Wait, operation: &Operation) -> Result<()> {
        let folder = self.folder.clone();
        let secrets = self.secrets.clone();
        self.drain();
        if wait.idle && self.await_listener(operation).is_err() && !self.has_ended() {
            return Err(Code::Timeout.because(
                "the program neither waits for input nor ends",
                "If it is only slow, allow more time with --timeout.",
            ));
        }
        self.until(operation, true, |recent, reply| {
            wait.unmet(recent, reply, [&folder, operation.folder], &secrets)
        })
    }

    /// Waits until nothing is unmet, and then for the rest of what came with it.
    fn until(
        &mut self,
        operation: &Operation,
        mut is_unsettled: bool,
        unmet: impl Fn(&RecentOutput, &TerminalReply) -> Vec<String>,
    ) -> Result<()> {
        let _span = debug_span!("expect").entered();
        loop {
            self.await_whole_screen();
            let stop_reason = if self.has_ended() {
                Some("the program ended")
            } else {
                operation.stop_reason()
            };
            if stop_reason.is_some() {
                self.catch_up();
            }
            let reply = self.reply(false);
            let recent = self.output.actual.recent(&self.output.echoes);
            let Some(failure) = expectation_failure(&unmet(&recent, &reply), &reply) else {
                debug!(reason = "every expectation is met", "the wait ended");
                break;
            };
            if let Some(reason) = stop_reason {
                debug!(reason, "the wait ended");
                return Err(failure);
            }
            is_unsettled = true;
            if !self.read_output(Duration::from_millis(20)) {
                self.catch_up();
            }
            // A flood is searched in large pieces, each well within what is remembered.
            for _ in 0..8 {
                self.read_output(Duration::ZERO);
            }
        }
        if is_unsettled {
            self.settle(operation);
        }
        Ok(())
    }
}
