//! Checks what Hazel said against what the record shows. A PASS without evidence does not stand.

use std::fs;

use crew_agents::{ReplyError, ReviewFinding, TurnError};
use crew_evidence::record::{self, AttemptRecord, Mark, Verdict, VerdictLine};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, FailureKind, Surface};

use super::command_proxy::TurnState;
use super::requirements::{Claim, Requirements};

pub enum AgentOutcome {
    /// With the SHA-256 of the seal.
    Passed(String),
    Failed(Vec<ReviewFinding>),
    /// The product could not be opened or run on this surface.
    Impossible(Surface, String),
    /// She could not look, or passed it without looking.
    Unavailable(String),
    Tampered(String),
}

/// An error means that the turn is to be tried again.
pub fn check_against_record(
    context: &Context,
    said: Result<Verdict, ReplyError>,
    state: &TurnState,
) -> Result<AgentOutcome, ReplyError> {
    let location = context.location();
    let record = match record::verify(location).and_then(|_| AttemptRecord::read(location)) {
        Ok(record) => record,
        Err(failure) if failure.code == Code::Corrupt => {
            return Ok(AgentOutcome::Tampered(failure.error));
        }
        Err(failure) => return Err(format!("left no record: {failure}")),
    };
    let said = said?;
    let Some(line) = &record.verdict else {
        return match &state.refused_pass {
            Some(lack) if said == Verdict::Pass => {
                Ok(AgentOutcome::Unavailable(format!("the PASS {lack}")))
            }
            _ => Err(format!(
                "said {said}, and recorded no verdict with `crew verdict`"
            )),
        };
    };
    if said != line.verdict {
        return Err(format!(
            "said {said}, and the record holds {}",
            line.verdict
        ));
    }
    Ok(match line.verdict {
        Verdict::Pass => outcome_of_pass(line, &record, state),
        Verdict::Fail => outcome_of_fail(line, &record, &state.requirements),
        Verdict::NotPossible => {
            let reason = line.reason.as_deref().unwrap_or_default();
            AgentOutcome::Unavailable(format!("the verdict is NOT_POSSIBLE: {reason}"))
        }
    })
}

/// Whatever became of her turn, the defects that code found in it block.
/// `has_held_a_pass` means that any FAIL in the record is code's own.
pub fn with_defects(
    outcome: Result<AgentOutcome, TurnError>,
    defects: Vec<ReviewFinding>,
    has_held_a_pass: bool,
) -> Result<AgentOutcome, TurnError> {
    match outcome {
        _ if defects.is_empty() => outcome,
        Ok(AgentOutcome::Tampered(_)) => outcome,
        Ok(AgentOutcome::Failed(hers)) if !has_held_a_pass => {
            Ok(AgentOutcome::Failed([hers, defects].concat()))
        }
        _ => Ok(AgentOutcome::Failed(defects)),
    }
}

fn outcome_of_pass(line: &VerdictLine, record: &AttemptRecord, state: &TurnState) -> AgentOutcome {
    let Some(hash) = seal_hash(record) else {
        return AgentOutcome::Unavailable(
            "the PASS is only a claim, and sealed no evidence".to_owned(),
        );
    };
    let claim = Claim {
        points: line.points.as_deref().unwrap_or_default(),
        words: vec![&line.summary],
        missing: line.missing.len(),
        ..state.claim(&record.captures)
    };
    match state.requirements.shortfall(&claim) {
        Some(lack) => AgentOutcome::Unavailable(format!("the PASS {lack}")),
        None => AgentOutcome::Passed(hash),
    }
}

fn outcome_of_fail(
    line: &VerdictLine,
    record: &AttemptRecord,
    requirements: &Requirements,
) -> AgentOutcome {
    let reason = line.reason.clone().unwrap_or_default();
    // Her instructions give her these two beginnings.
    for (beginning, surface) in [
        ("rendering impossible:", Surface::Artifact),
        ("execution impossible:", Surface::Terminal),
    ] {
        if reason.trim().to_lowercase().starts_with(beginning) {
            return AgentOutcome::Impossible(surface, reason);
        }
    }
    let has_evidence = record.captures.iter().any(|capture| {
        let took_place = matches!(
            FailureKind::from_exit(capture.exit),
            None | Some(FailureKind::Negative)
        );
        took_place && !capture.files.is_empty()
    });
    if !requirements.is_full && !has_evidence {
        return AgentOutcome::Unavailable("the reproduction has no frame or transcript".to_owned());
    }
    AgentOutcome::Failed(findings(line, record))
}

pub fn seal_hash(record: &AttemptRecord) -> Option<String> {
    let seal = fs::read(record.folder.join("seal.json")).ok()?;
    Some(record::sha256(&seal))
}

/// One for each failed point. The first also carries the verdict's own words.
fn findings(line: &VerdictLine, record: &AttemptRecord) -> Vec<ReviewFinding> {
    let mut failed = Vec::new();
    for point in line
        .points
        .iter()
        .flatten()
        .filter(|point| point.mark == Mark::Fail)
    {
        let mut text = point.text.clone();
        for step in &point.steps {
            if let Ok(capture) = record.step(*step) {
                text += &format!("\nstep {step}: {}", capture.line);
            }
        }
        failed.push((point.id.as_str(), text));
    }
    if failed.is_empty() {
        failed.push(("verdict", line.summary.clone()));
    }
    let first = &mut failed[0].1;
    *first = format!("{}\n{first}", line.reason.as_deref().unwrap_or_default());
    for (name, text) in [("expected", &line.expected), ("actual", &line.actual)] {
        if !text.is_empty() {
            *first += &format!("\n{name}: {text}");
        }
    }
    *first += &format!("\nevidence: {}", record.folder.display());
    failed
        .into_iter()
        .map(|(id, text)| {
            ReviewFinding::blocking(format!("qa:{id}"), clipped(&text, 3000).into_owned())
        })
        .collect()
}
