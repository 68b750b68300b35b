//! Writes a decision down: the sealed verdict and the report.

use crew_evidence::record::{Attachment, Judgement, SuiteAttempt, VerdictRequest};
use crew_evidence::{Reply, Result};

use crate::checks::JUDGE;
use crate::result::QaResult;
use crate::verdict::{Criteria, Decision};

pub fn record_and_report(
    mut decision: Decision,
    criteria: &Criteria,
    attachments: Vec<Attachment>,
    attempt: &SuiteAttempt,
) -> Result<Reply<QaResult>> {
    let _span = tracing::debug_span!("seal_and_report").entered();
    let reason = decision
        .failure
        .as_ref()
        .map(|failure| failure.error.clone());
    let request = VerdictRequest::new(decision.verdict, decision.summary.clone(), reason.clone())
        .with_missing(decision.unexamined.clone());
    let judgement = Judgement {
        judge: JUDGE.to_owned(),
        subject: criteria.subject_name.clone(),
        runs: decision.runs.clone(),
        findings: decision.findings.clone(),
        baseline: criteria.baseline_name.clone(),
        changes: decision.changes.clone(),
        explored: decision.explored.clone(),
        invocation: criteria.invocation.clone(),
        files: Vec::new(),
    };
    let line = attempt.seal(request, judgement, attachments)?;
    decision.runs.retain(|run| !run.is_set_up());
    let result = QaResult {
        verdict: decision.verdict,
        reason: reason.unwrap_or(decision.summary),
        judge: JUDGE.to_owned(),
        attempt: line.attempt,
        report: crew_report::write_html(attempt.context(), None)?,
        findings: decision.findings,
        changes: decision.changes,
        unexamined: decision.unexamined.into_iter().collect(),
        runs: decision.runs,
        explored: decision.explored,
        saved: None,
        agent: None,
    };
    Ok(Reply::new(None, Some(result), decision.failure))
}
