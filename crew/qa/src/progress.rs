//! What `crew qa` says on the way.

use std::fmt::{self, Display};
use std::time::Duration;

use crew_evidence::record::Run;
use crew_evidence::text::{clipped, counted};

pub enum Progress {
    /// With one worker, each run is named as it begins, and each step as it ends.
    Began(Run),
    Step {
        number: u32,
        line: String,
        has_failed: bool,
    },
    /// With several, each run is named as it ends.
    Ended {
        run: Run,
        has_passed: bool,
    },
    Exploring {
        states: usize,
        findings: usize,
        time_left: Duration,
    },
    /// What exploring has seen is being shrunk and replayed.
    Replaying {
        place: usize,
        count: usize,
        finding: String,
    },
    Hint(String),
}

impl Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = |is_sound: bool| if is_sound { '✓' } else { '✗' };
        match self {
            Self::Began(run) => run.fmt(f),
            Self::Step {
                number,
                line,
                has_failed,
            } => {
                write!(
                    f,
                    "  {} {number:>2}  {}",
                    mark(!has_failed),
                    clipped(line, 160)
                )
            }
            Self::Ended { run, has_passed } => write!(f, "{} {run}", mark(*has_passed)),
            Self::Exploring {
                states,
                findings,
                time_left,
            } => write!(
                f,
                "exploring: {}, {}, {:.0} s left",
                counted(*states, "state"),
                counted(*findings, "finding"),
                time_left.as_secs_f64()
            ),
            Self::Replaying {
                place,
                count,
                finding,
            } => write!(f, "replaying {place} of {count}: {}", clipped(finding, 160)),
            Self::Hint(hint) => write!(f, "hint: {hint}"),
        }
    }
}
