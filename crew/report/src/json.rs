//! The report as JSON, for programs.

use serde_json::{Value, json};

use crate::attempt::Attempt;

pub fn of(attempt: &Attempt) -> Value {
    let (record, line) = (&attempt.record, json!(attempt.verdict()));
    let step = |capture: &crew_evidence::record::Capture| {
        let files: Vec<_> = capture
            .files
            .iter()
            .map(|file| json!({ "path": record.folder.join(&file.path), "kind": file.kind, "sha256": file.sha256 }))
            .collect();
        json!({
            "step": capture.step, "action": capture.action, "line": capture.line, "exit": capture.exit, "failure": capture.failure,
            "observation": attempt.observation(capture), "duration_ms": capture.duration_ms, "files": files, "outcome": capture.outcome,
        })
    };
    let mut report = json!({ "format": 1, "attempt": record.attempt, "subject": attempt.subject(), "began": record.began });
    for key in [
        "verdict", "reason", "summary", "expected", "actual", "missing", "points", "fence",
    ] {
        report[key] = line[key].clone();
    }
    let rest = [
        ("verifies", json!(attempt.flaw.is_none())),
        ("flaw", json!(attempt.flaw)),
        ("findings", json!(attempt.findings)),
        ("changes", json!(attempt.changes())),
        ("runs", json!(attempt.runs())),
        ("steps", record.captures.iter().map(step).collect()),
    ];
    rest.into_iter()
        .for_each(|(key, value)| report[key] = value);
    report
}
