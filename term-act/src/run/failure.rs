//! Whether a run failed, and the words for it. Pure.

use std::time::Duration;

use crew_evidence::argument::Seconds;
use crew_evidence::text::clipped;
use crew_evidence::{Code, Failure};

use crate::reply::{Ended, TerminalReply};
use crate::request::Run;

pub fn time_limit(request: &Run) -> Duration {
    Seconds::or(request.timeout, 60)
}

/// `unmet` names the expected texts and files that did not come.
pub fn failure_of(request: &Run, reply: &TerminalReply, mut unmet: Vec<String>) -> Option<Failure> {
    let last_line = |text: &str| {
        text.lines()
            .rfind(|line| !line.trim().is_empty())
            .map(|line| clipped(line.trim(), 200).into_owned())
    };
    if let Some(code) = request.expect_exit
        && reply.exit_code != Some(code.into())
    {
        unmet.push(format!("exit status {code}"));
    }
    match reply.ended {
        Some(Ended::Timeout) => {
            let error = format!(
                "it was still running after {} s",
                time_limit(request).as_secs_f64()
            );
            Some(Code::Timeout.because(
                error,
                "Allow more time with --timeout. For a program that is meant to keep running, use `term-act start`.",
            ))
        }
        Some(Ended::WaitingForInput) => {
            let prompt = last_line(&reply.screen)
                .map_or(", and has shown no prompt".to_owned(), |prompt| {
                    format!(" at \"{prompt}\"")
                });
            let hint = "Use `term-act start` and then `type` or `press`, or give the input with --stdin FILE.";
            Some(Code::WaitingForInput.because(format!("it is waiting for input{prompt}"), hint))
        }
        _ if unmet.is_empty() => None,
        _ => {
            let said = last_line(&reply.stderr)
                .or_else(|| last_line(&reply.stdout))
                .map_or("no output".to_owned(), |line| format!("\"{line}\""));
            let error = format!(
                "expected {}; it {} with {said}",
                unmet.join(" and "),
                reply.past()
            );
            Some(Code::ExpectationMissed.because(
                error,
                "The transcript shows what it left on the screen, and `term-act cast` all that it sent.",
            ))
        }
    }
}
