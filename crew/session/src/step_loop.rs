//! The one loop that takes steps.
//! Journeys, preludes and the capture of a baseline all go through it.

use std::fmt::{self, Display};
use std::ops::{ControlFlow, Range};

use crew_evidence::text::clipped;
use crew_evidence::{Context, FailureKind, Reply, Result, record};
use see_act::Viewport;
use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::dispatch::Drivers;
use crate::journey::LinePlace;
use crate::reply::CommandReply;
use crate::run_values::RunValues;

/// In characters.
const LONGEST_OBSERVATION: usize = 300;

/// A place in a journey. It is the same on the subject and on its baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepPosition {
    /// The opening of the first page.
    Start,
    Line(LinePlace),
    /// A page or a command that no journey names, such as a page that a link led to.
    Target(String),
    /// A step that the judge adds, to see the end of what another began.
    After(Box<StepPosition>),
}

#[derive(Clone)]
pub struct Step {
    pub position: StepPosition,
    pub command: Command,
}

impl Step {
    /// Runs a command line in a terminal.
    pub fn run(position: StepPosition, line: &str) -> Result<Self> {
        let mut words = ["term-act", "run", "--"].map(str::to_owned).to_vec();
        words.extend(shell_words::split(line).unwrap_or_default());
        Ok(Self {
            position,
            command: Command::parse(words)?,
        })
    }

    pub fn open(position: StepPosition, address: &str, viewport: Viewport) -> Self {
        Self {
            position,
            command: Command::See(see_act::Request::open(address, viewport)),
        }
    }
}

pub struct TakenStep {
    pub step: Step,
    pub reply: Reply<CommandReply>,
    /// The numbers that it added to the record.
    /// A probe adds many, and a key for a live program none.
    pub numbers: Range<u32>,
}

impl TakenStep {
    /// The newest step in the record.
    pub fn last_number(&self) -> u32 {
        self.numbers.end - 1
    }
}

/// What the record is told that each step showed.
#[derive(Clone, Copy)]
pub enum Observation {
    FromReply,
    Fixed(&'static str),
}

pub struct StepLoop<'a> {
    pub drivers: &'a mut Drivers,
    pub values: RunValues,
    /// Where a command runs and is recorded.
    pub context_for: &'a dyn Fn(&Command) -> Context,
    pub observation: Observation,
    /// The newest step in the record, or 0.
    pub last_number: u32,
}

impl StepLoop<'_> {
    /// Takes each step and hands it to `consume`, until that breaks off.
    /// Returns what it broke off with.
    pub fn run<T>(
        &mut self,
        steps: impl IntoIterator<Item = Step>,
        mut consume: impl FnMut(TakenStep, &Drivers) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        for step in steps {
            let taken = self.take(step)?;
            if let ControlFlow::Break(value) = consume(taken, self.drivers) {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    pub fn take(&mut self, step: Step) -> Result<TakenStep> {
        let _span = tracing::debug_span!("journey_step", at = %step.position).entered();
        let context = (self.context_for)(&step.command);
        let reply = match self.values.fill(&step.command) {
            Ok(command) => self.drivers.perform(command, &context),
            Err(failure) => failure.into(),
        };
        let read = reply
            .body()
            .and_then(|body| body.browser()?.result.as_ref()?.as_str());
        if let (Some(name), Some(value)) = (step.command.name_of_value(), read) {
            self.values.set(name, value);
        }
        let first_number = self.last_number + 1;
        if let Some(id) = reply.step()
            && id.step >= first_number
        {
            self.last_number = id.step;
            record::observe(context.location(), &self.observation.of(&reply))?;
        }
        Ok(TakenStep {
            step,
            reply,
            numbers: first_number..self.last_number + 1,
        })
    }
}

impl StepPosition {
    pub fn line(&self) -> Option<&LinePlace> {
        match self {
            Self::Line(place) => Some(place),
            Self::After(earlier) => earlier.line(),
            Self::Start | Self::Target(_) => None,
        }
    }
}

impl Display for StepPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the start"),
            Self::Line(place) => write!(f, "line {place}"),
            Self::Target(name) => f.write_str(name),
            Self::After(earlier) => write!(f, "the end of {earlier}"),
        }
    }
}

impl Observation {
    fn of(self, reply: &Reply<CommandReply>) -> String {
        if let Self::Fixed(text) = self {
            return text.to_owned();
        }
        match reply.failure() {
            Some(failure) if failure.kind() == FailureKind::NotPossible => {
                format!("NOT POSSIBLE: {failure}")
            }
            Some(failure) => format!("It failed: {failure}"),
            None => {
                let sentence = reply
                    .body()
                    .map(CommandReply::in_a_sentence)
                    .unwrap_or_default();
                let words: Vec<&str> = sentence.split_whitespace().collect();
                clipped(&words.join(" "), LONGEST_OBSERVATION).into_owned()
            }
        }
    }
}
