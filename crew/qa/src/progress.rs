//! What `crew qa` says on the way.

use std::fmt::{self, Display};

use crew_evidence::record::Run;
use crew_evidence::text::clipped;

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
            Self::Hint(hint) => write!(f, "hint: {hint}"),
        }
    }
}
