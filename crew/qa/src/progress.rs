//! What `crew qa` says on the way.

use std::fmt::{self, Display};

use crew_evidence::record::Run;
use crew_evidence::text::clipped;
use crew_evidence::{Failure, StepId};

pub enum Progress<'a> {
    Run(&'a Run),
    Step(&'a StepId, Option<&'a Failure>),
}

impl Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(run) => run.fmt(f),
            Self::Step(id, failure) => {
                let mark = if failure.is_some() { '✗' } else { '✓' };
                write!(f, "  {mark} {:>2}  {}", id.step, clipped(&id.line, 160))
            }
        }
    }
}
