//! The three low-level `crew ooda` commands.
//! They record claims, with no clock reading or random value.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::attempt::Attempt;
use super::capture::Action;
use super::files::{self, Lines};
use super::journal::{Journal, Note};
use super::ledger::{self, Verdict, VerdictLine};
use super::log::{self, LogLine};
use super::phase_dir::{LOG, PhaseDir};
use super::seal;
use crate::argument::{BadArgument, ReadPath, WritePath};
use crate::{AttemptId, Code, Context, Failure, FailureKind, IoContext, Result};

/// The record wraps an argument in a few levels of its own, and must stay within what JSON readers take.
const DEEPEST_JSON: usize = 100;

#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize)]
pub enum Request {
    /// Add one line to a log. Needs --attempt
    Append(Append),
    /// Add a verdict to the ledger, without sealing. Needs --attempt
    WriteVerdict(WriteVerdict),
    /// Read the latest verdict, which must be the expected one
    ReadVerdict {
        #[arg(long)]
        expect: Verdict,
    },
}

impl Request {
    pub fn execute(self, context: &Context) -> Result<Value> {
        Ok(match self {
            Self::Append(request) => serde_json::json!(append(request, context)?),
            Self::WriteVerdict(request) => serde_json::json!(write_verdict(request, context)?),
            Self::ReadVerdict { expect } => serde_json::json!(read_verdict(expect, context)?),
        })
    }
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
pub struct Append {
    /// The log; its folder is made if need be
    #[arg(long, value_name = "PATH")]
    log: WritePath,
    /// The step's number: 1, 2, 3 within an attempt, with no gap or repeat
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    step: u32,
    #[arg(long)]
    action: Action,
    /// The driver's exit status
    #[arg(long, value_name = "CODE", allow_negative_numbers = true)]
    exit: i32,
    /// The step's arguments, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json::<Map<String, Value>>)]
    args: Option<Map<String, Value>>,
    /// The step's frame
    #[arg(long, value_name = "PATH")]
    screenshot: Option<ReadPath>,
    /// The transcript of a terminal step
    #[arg(long, value_name = "PATH")]
    transcript: Option<ReadPath>,
    /// What was seen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    observation: Option<String>,
    /// A time to record with it
    #[arg(long, value_name = "ISO")]
    ts: Option<String>,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
pub struct WriteVerdict {
    #[arg(long)]
    verdict: Verdict,
    /// The result in a sentence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: String,
    /// What should have happened
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expected: String,
    /// What did happen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    actual: String,
    /// What was not examined, as a JSON array
    #[arg(long, value_name = "JSON-ARRAY", value_parser = json::<Box<[Value]>>)]
    missing: Box<[Value]>,
    /// Why; FAIL and NOT_POSSIBLE need it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

fn json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, BadArgument> {
    let value: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if depth(&value) > DEEPEST_JSON {
        return Err(format!("it is nested more than {DEEPEST_JSON} levels deep").into());
    }
    serde_json::from_value(value).map_err(|error| error.to_string().into())
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

#[derive(Serialize)]
pub struct Appended {
    attempt: AttemptId,
    step: u32,
}

#[derive(Serialize)]
pub struct Written {
    attempt: AttemptId,
    seq: usize,
    verdict: Verdict,
}

#[derive(Serialize)]
pub struct VerdictRead {
    verdict: Verdict,
    reason: Option<String>,
    summary: String,
    expected: String,
    actual: String,
    attempt: AttemptId,
    visual_loop_unavailable: bool,
    terminal_loop_unavailable: bool,
}

fn required_attempt(context: &Context) -> Result<AttemptId> {
    context
        .location()
        .attempt
        .clone()
        .ok_or_else(|| Code::BadInput.because("--attempt is required", "Add --attempt 1, say."))
}

pub fn append(request: Append, context: &Context) -> Result<Appended> {
    let log = Lines(request.log.resolve(context));
    if log.0 != context.dir().join(LOG) && context.policy().is_some() {
        return Err(Code::BadInput.because(
            "that is not your log",
            format!("Give --log \"$CREW_DIR/{LOG}\"."),
        ));
    }
    // A log's line would make any other file of a record unreadable.
    if !log.0.ends_with(LOG) {
        request.log.outside_the_record(context)?;
    }
    let mut line = request.into_line(context)?;
    context.secrets().mask_in_place(&mut line.observation);
    for argument in line.args.values_mut() {
        context.secrets().mask_json(argument);
    }
    let appended = Appended {
        attempt: line.attempt.clone(),
        step: line.step,
    };
    if line.step > 1 && !log.0.parent().is_some_and(Path::exists) {
        return Err(out_of_turn(&line, 1));
    }
    let phase = PhaseDir::write(log.0.parent().unwrap_or(Path::new("/")))?;
    let due = log::read(&log)?
        .iter()
        .filter(|(earlier, _)| earlier.attempt == line.attempt)
        .count() as u32
        + 1;
    // A log under another name has no instruments to keep in step with.
    if log.0 != phase.log().0 {
        return if line.step == due {
            log.append(&line).map(|_| appended)
        } else {
            Err(out_of_turn(&line, due))
        };
    }
    let attempt = Attempt::named(&phase, &line.attempt).unsealed()?;
    let mut journal = Journal::open(&phase, &attempt)?;
    if !journal.takes_claim(line.step)? {
        return Err(out_of_turn(&line, journal.next_number()?));
    }
    fs::create_dir_all(&attempt.folder).or_cannot("make", &attempt.folder)?;
    journal
        .add_note(line.step, Note::Claim(line))
        .map(|()| appended)
}

fn out_of_turn(line: &LogLine, next: u32) -> Failure {
    let error = format!(
        "step {} of attempt {} is out of turn: the next is {next}",
        line.step, line.attempt
    );
    Code::BadInput.because(
        error,
        "Steps run 1, 2, 3 within an attempt, with no gap or repeat.",
    )
}

impl Append {
    fn into_line(self, context: &Context) -> Result<LogLine> {
        let refuse = |error: &str, hint: &str| Err(Code::BadInput.because(error, hint));
        match self.action {
            Action::Terminal if self.transcript.is_none() => {
                refuse("a terminal step needs its transcript", "Add --transcript.")
            }
            Action::Terminal if self.screenshot.is_some() => refuse(
                "a terminal step has no screenshot",
                "Leave out --screenshot.",
            ),
            action if action.makes_a_frame() && self.exit == 0 && self.screenshot.is_none() => {
                refuse(
                    "this action needs its screenshot unless it failed",
                    "Add --screenshot.",
                )
            }
            action => Ok(LogLine {
                step: self.step,
                attempt: required_attempt(context)?,
                action,
                args: self.args.unwrap_or_default(),
                exit: self.exit,
                screenshot: self.screenshot.map(|path| path.resolve(context)),
                transcript: self.transcript.map(|path| path.resolve(context)),
                observation: self.observation.unwrap_or_default(),
                ts: self.ts,
            }),
        }
    }
}

pub fn write_verdict(request: WriteVerdict, context: &Context) -> Result<Written> {
    let mut line = VerdictLine {
        seq: 0,
        attempt: required_attempt(context)?,
        verdict: request.verdict,
        summary: request.summary,
        expected: request.expected,
        actual: request.actual,
        missing: request.missing.into(),
        reason: request.reason,
        points: None,
        fence: None,
        judgement: None,
    };
    line.mask(|text| context.secrets().mask(text));
    line.refuse_without_reason()?;
    let phase = PhaseDir::write(context.dir())?;
    let attempt = Attempt::named(&phase, &line.attempt).unsealed()?;
    line.seq = seal::catch_up(&phase)? + 1;
    Journal::open(&phase, &attempt)?.log_finished(u32::MAX)?;
    ledger::append(&phase, &line)?;
    Ok(Written {
        attempt: line.attempt,
        seq: line.seq,
        verdict: line.verdict,
    })
}

pub fn read_verdict(expected: Verdict, context: &Context) -> Result<VerdictRead> {
    let phase = PhaseDir::read(context.dir())?;
    let asked = context.location().attempt.as_ref();
    let line = files::read_json::<VerdictLine>(&phase.latest_verdict())?
        .filter(|line| asked.is_none_or(|asked| *asked == line.attempt))
        .ok_or_else(|| {
            Code::Missing.because(
                "the attempt has no verdict",
                "Record one with `crew verdict`.",
            )
        })?;
    if line.verdict != expected {
        let error = format!("the recorded verdict is {}, not {expected}", line.verdict);
        return Err(Code::Contradiction.because(error, "Report the verdict that was recorded."));
    }
    line.refuse_without_reason()?;
    let log = log::read(&phase.log())?;
    let impossible = || {
        log.iter()
            .map(|(step, _)| step)
            .filter(|step| step.attempt == line.attempt)
            .filter(|step| FailureKind::from_exit(step.exit) == Some(FailureKind::NotPossible))
    };
    Ok(VerdictRead {
        visual_loop_unavailable: impossible().any(|step| step.action != Action::Terminal),
        terminal_loop_unavailable: impossible().any(|step| step.action == Action::Terminal),
        verdict: line.verdict,
        reason: line.reason,
        summary: line.summary,
        expected: line.expected,
        actual: line.actual,
        attempt: line.attempt,
    })
}
