//! The report as JSON, for programs.

use std::io::{self, Write};
use std::path::PathBuf;

use crew_evidence::record::{Capture, FileKind, Point, Run, Verdict};
use crew_evidence::{AttemptId, Change, Failure, Finding};
use serde::Serialize;
use serde_json::Value;

use crate::attempt::Attempt;

/// Every key is always there. Those from `verdict` to `fence` are null until there is a verdict.
#[derive(Serialize)]
struct JsonReport<'a> {
    format: u32,
    attempt: &'a AttemptId,
    subject: &'a str,
    began: &'a str,
    verdict: Option<Verdict>,
    reason: Option<&'a str>,
    summary: Option<&'a str>,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
    missing: Option<&'a [Value]>,
    points: Option<&'a [Point]>,
    fence: Option<&'a str>,
    verifies: bool,
    flaw: Option<&'a str>,
    findings: &'a [Finding],
    changes: &'a [Change],
    runs: &'a [Run],
    steps: Vec<JsonStep<'a>>,
}

#[derive(Serialize)]
struct JsonStep<'a> {
    step: u32,
    action: &'a str,
    line: &'a str,
    exit: u8,
    failure: Option<&'a Failure>,
    observation: &'a str,
    duration_ms: u64,
    files: Vec<JsonFile<'a>>,
    outcome: &'a Value,
}

#[derive(Serialize)]
struct JsonFile<'a> {
    path: PathBuf,
    kind: FileKind,
    sha256: &'a str,
}

pub fn write(attempt: &Attempt, to: &mut impl Write) -> io::Result<()> {
    let record = &attempt.record;
    let line = attempt.verdict();
    let report = JsonReport {
        format: 1,
        attempt: &record.attempt,
        subject: attempt.subject(),
        began: &record.began,
        verdict: line.map(|line| line.verdict),
        reason: line.and_then(|line| line.reason.as_deref()),
        summary: line.map(|line| line.summary.as_str()),
        expected: line.map(|line| line.expected.as_str()),
        actual: line.map(|line| line.actual.as_str()),
        missing: line.map(|line| line.missing.as_slice()),
        points: line.and_then(|line| line.points.as_deref()),
        fence: line.and_then(|line| line.fence.as_deref()),
        verifies: attempt.flaw.is_none(),
        flaw: attempt.flaw.as_deref(),
        findings: &attempt.findings,
        changes: attempt.changes(),
        runs: attempt.runs(),
        steps: record
            .captures
            .iter()
            .map(|capture| step(attempt, capture))
            .collect(),
    };
    writeln!(to, "{}", serde_json::to_string_pretty(&report)?)
}

fn step<'a>(attempt: &'a Attempt, capture: &'a Capture) -> JsonStep<'a> {
    let files = capture.files.iter().map(|file| JsonFile {
        path: attempt.record.folder.join(&file.path),
        kind: file.kind,
        sha256: &file.sha256,
    });
    JsonStep {
        step: capture.step,
        action: &capture.action,
        line: &capture.line,
        exit: capture.exit,
        failure: capture.failure.as_ref(),
        observation: attempt.observation(capture),
        duration_ms: capture.duration_ms,
        files: files.collect(),
        outcome: &capture.outcome,
    }
}
