//! Writes a decision down: the list of accepted findings, the sealed verdict and the report.

use crew_evidence::record::{self, Judgement, VerdictRequest};
use crew_evidence::{Change, Context, Reply, Result};

use crate::checks::JUDGE;
use crate::plan::Plan;
use crate::result::QaResult;
use crate::verdict::Decision;

pub fn record_and_report(
    decision: Decision,
    changes: Vec<Change>,
    app_log: Option<String>,
    plan: &Plan,
    context: &Context,
) -> Result<Reply<QaResult>> {
    let _span = tracing::debug_span!("seal_and_report").entered();
    if let Some(examination) = &decision.examination {
        plan.accepted.update(examination)?;
    }
    let reason = decision
        .failure
        .as_ref()
        .map(|failure| failure.error.clone());
    let request = VerdictRequest::new(decision.verdict, decision.summary.clone(), reason.clone())
        .with_missing(decision.unexamined.clone());
    let judgement = Judgement {
        judge: JUDGE.to_owned(),
        subject: plan.subject_name(),
        runs: decision.runs.clone(),
        findings: decision.findings.clone(),
        baseline: plan.request.baseline.clone(),
        changes: changes.clone(),
        files: Vec::new(),
    };
    let logs = Vec::from_iter(app_log.map(|log| ("app.log", log)));
    let line = record::record_judgement(context.location(), request, judgement, &logs)?;
    let result = QaResult {
        verdict: decision.verdict,
        reason: reason.unwrap_or(decision.summary),
        judge: JUDGE.to_owned(),
        attempt: line.attempt,
        report: crew_report::write_html(context, None)?,
        findings: decision.findings,
        changes,
        unexamined: decision.unexamined.into_iter().collect(),
        runs: decision.runs,
        agent: None,
    };
    Ok(Reply::new(None, Some(result), decision.failure))
}
