//! Waiting for text, files and the program's end.

use std::time::Duration;

use crew_evidence::Result;
use tracing::{debug, debug_span};

use super::{Live, Turn};
use crate::expectation::{Recent, missed};
use crate::request::{Then, Wait};
use crate::shown::TerminalReply;

impl Live {
    pub(super) fn settle_and_expect(&mut self, then: &Then, turn: &Turn) -> Result<()> {
        self.settle(turn);
        let expected = &then.expect;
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
        let folder = self.folder.clone();
        let secrets = self.secrets.clone();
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
        let _span = debug_span!("expect").entered();
        loop {
            let stop_reason = if self.has_ended() {
                Some("the program ended")
            } else {
                turn.stop_reason()
            };
            if stop_reason.is_some() {
                self.catch_up();
            }
            let shown = self.shown(false);
            let recent = self.tape.actual.recent(&self.tape.echoes);
            let Some(failure) = missed(&unmet(&recent, &shown), &shown) else {
                debug!(reason = "every expectation is met", "the wait ended");
                break;
            };
            if let Some(reason) = stop_reason {
                debug!(reason, "the wait ended");
                return Err(failure);
            }
            is_unsettled = true;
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
