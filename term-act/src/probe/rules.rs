//! The measurable points of the terminal rubric. Pure.

use std::path::Path;

use crew_evidence::Severity;

use crate::crash_signs::crash_in;
use crate::reply::TerminalReply;
use crate::run::OutputFacts;

pub const UNKNOWN_FLAG: &str = "--no-such-flag-qz";

pub struct Invocation {
    pub step: u32,
    /// How a finding names it.
    pub line: String,
    /// Both streams.
    pub text: String,
    pub reply: TerminalReply,
    pub facts: OutputFacts,
}

#[derive(Clone, Copy)]
pub enum Rule<'a> {
    Help,
    SilentError,
    /// A subcommand may fairly complain of something else first, such as a missing repository.
    SilentErrorInSubcommand,
    Crash,
    PipedEscapes,
    TerminalState,
    /// Against an earlier run of the same.
    UnstableOutput(&'a Invocation),
    MissingFile(&'a Path),
    Version,
    ShortHelp,
    NoColor,
    ClosedPipe,
}

impl Invocation {
    pub fn was_refused(&self) -> bool {
        self.reply.exit_code.is_some_and(|code| code != 0)
    }

    fn does_not_answer(&self) -> Option<String> {
        match self.reply.exit_code {
            Some(0) if self.text.trim().is_empty() => Some("prints nothing".to_owned()),
            Some(0) if self.reply.stdout.trim().is_empty() => {
                Some("prints on stderr, not on stdout".to_owned())
            }
            Some(0) => None,
            _ => Some(self.reply.past()),
        }
    }
}

impl Rule<'_> {
    pub fn name_and_severity(self) -> (&'static str, Severity) {
        match self {
            Self::Help => ("help", Severity::Defect),
            Self::SilentError | Self::SilentErrorInSubcommand => ("silent-error", Severity::Defect),
            Self::Crash => ("crash", Severity::Defect),
            Self::PipedEscapes => ("piped-escapes", Severity::Defect),
            Self::TerminalState => ("terminal-state", Severity::Defect),
            Self::UnstableOutput(_) => ("unstable-output", Severity::Defect),
            Self::MissingFile(_) => ("missing-file", Severity::Note),
            Self::Version => ("version", Severity::Note),
            Self::ShortHelp => ("short-help", Severity::Note),
            Self::NoColor => ("no-color", Severity::Note),
            Self::ClosedPipe => ("closed-pipe", Severity::Note),
        }
    }

    /// The rest of a sentence about the invocation, if it breaks this rule.
    pub fn problem_in(self, run: &Invocation) -> Option<String> {
        let say = |is_so: bool, problem: &str| is_so.then(|| problem.to_owned());
        match self {
            Self::Help | Self::Version | Self::ShortHelp => run.does_not_answer(),
            Self::SilentError | Self::SilentErrorInSubcommand
                if !run.was_refused() && run.reply.signal.is_none() =>
            {
                Some(format!("takes an unknown flag, and {}", run.reply.past()))
            }
            // argparse and its kin name what is missing before what is unknown.
            Self::SilentError if run.text.contains("required") || run.text.contains("Missing") => {
                None
            }
            Self::SilentError => say(
                !run.text.contains(UNKNOWN_FLAG.trim_start_matches('-')),
                "fails without naming the unknown flag",
            ),
            Self::SilentErrorInSubcommand => {
                say(run.text.trim().is_empty(), "fails without a word")
            }
            Self::Crash if run.reply.signal.is_some() => Some(run.reply.past()),
            // Help may well quote a stack trace.
            Self::Crash if !run.was_refused() => crash_in(&run.reply.stderr),
            Self::Crash => crash_in(&run.text),
            Self::PipedEscapes => say(
                run.facts.has_escapes_in_stdout,
                "writes escape codes into a pipe",
            ),
            Self::TerminalState => say(
                !run.facts.unrestored_modes.is_empty(),
                &format!("leaves {}", run.facts.unrestored_modes.join(" and ")),
            ),
            Self::UnstableOutput(first) => say(
                first.reply.stdout != run.reply.stdout,
                "prints something else when it is run again",
            ),
            Self::MissingFile(path) if run.was_refused() => say(
                !path
                    .file_name()
                    .is_some_and(|name| run.text.contains(&*name.to_string_lossy())),
                "fails without naming the missing file",
            ),
            Self::MissingFile(path) => say(
                !path.exists(),
                &format!(
                    "is given a file that does not exist, and {}",
                    run.reply.past()
                ),
            ),
            Self::NoColor => say(
                run.facts.has_colour,
                "is in colour although NO_COLOR is set",
            ),
            Self::ClosedPipe if !run.reply.is_finished() => {
                Some("does not end when its reader has gone, as after `| head`".to_owned())
            }
            Self::ClosedPipe => say(
                !run.reply.stderr.trim().is_empty(),
                "complains when its reader has gone, as after `| head`",
            ),
        }
    }
}
