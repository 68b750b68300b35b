//! From what the runs showed to a sealed verdict and its report.

use std::collections::{BTreeSet, HashSet};

use crew_evidence::record::{self, Judgement, Run, Verdict, VerdictRequest};
use crew_evidence::text::counted;
use crew_evidence::{Change, Code, Context, Failure, Finding, Reply, Result, Severity};

use crate::accepted::Examination;
use crate::checks::{self, Fault};
use crate::judged::QaResult;
use crate::plan::{Plan, Subject};

#[derive(Default)]
pub struct Showing {
    pub runs: Vec<Run>,
    pub faults: Vec<Fault>,
    /// The first thing that made a run impossible.
    pub obstacle: Option<Failure>,
    /// The app died or the baseline could not be run, and so the findings prove nothing.
    pub is_void: bool,
    /// The keys of the baseline's faults.
    pub old_keys: HashSet<String>,
    pub changes: Vec<Change>,
    pub unexamined: BTreeSet<String>,
    pub app_log: Option<String>,
}

/// What the person most likely meant to have judged, and did not.
fn oversight(plan: &Plan, findings: &[Finding]) -> Option<String> {
    let is_for_a_backend = |finding: &Finding| {
        finding.rule == checks::FAILED_REQUEST
            && (finding.message.contains("→ 405") || finding.message.contains(" /api/"))
    };
    match plan.subject {
        Subject::Command if !plan.journeys.iter().any(|journey| journey.runs_the_command) => {
            Some(format!("{}, which no journey runs; write {{cmd}} in its place", plan.subject_name()))
        }
        Subject::Folder(_) if plan.request.proxy.is_empty() && findings.iter().any(is_for_a_backend) => {
            Some("the backend, as a folder is served with none; add --proxy /api=URL, or use --serve".to_owned())
        }
        _ => None,
    }
}

/// A run as the list of accepted findings names it: with each setting that decides what it can find.
fn run_name(run: &Run, plan: &Plan, is_of_a_sweep: bool) -> String {
    let mut name = run
        .to_string()
        .trim_start_matches("./")
        .escape_debug()
        .to_string();
    if let Some(pages) = plan.request.pages {
        name += &format!(", --pages {pages}");
    }
    if let Some(widths) = plan.request.widths.filter(|_| is_of_a_sweep) {
        name += &format!(", --widths {widths}");
    }
    format!("[{name}]")
}

impl Showing {
    /// What was looked at. A run that stopped early may not have reached a known fault.
    fn examination(&self, plan: &Plan) -> Examination {
        let own_runs = || self.runs.iter().filter(|run| !run.baseline);
        let finished = own_runs().filter(|run| run.verdict == Verdict::Pass);
        Examination {
            finished_runs: finished
                .flat_map(|run| [run_name(run, plan, false), run_name(run, plan, true)])
                .collect(),
            is_complete: own_runs().all(|run| run.verdict == Verdict::Pass)
                && self.obstacle.is_none(),
            ignored_rules: plan.request.ignore.clone(),
            ..Examination::default()
        }
    }

    /// Applies `--ignore`, `--fail-on`, `--baseline` and `--accept`, and gives each run its verdict.
    fn findings(&mut self, plan: &Plan) -> Result<Vec<Finding>> {
        let request = &plan.request;
        let mut examination = self.examination(plan);
        self.faults
            .retain(|fault| !request.ignore.contains(&fault.finding.rule));
        for Fault {
            finding,
            key,
            is_old,
        } in &mut self.faults
        {
            if request.fail_on.contains(&finding.rule) {
                finding.severity = Severity::Defect;
            }
            let is_known = || {
                plan.baseline
                    .as_ref()
                    .is_some_and(|baseline| self.old_keys.contains(&baseline.names.blur(key)))
            };
            if finding.rule != checks::FAILED_STEP && is_old.unwrap_or_else(is_known) {
                (finding.severity, finding.message) = (
                    Severity::Note,
                    format!("{} (as in the baseline)", finding.message),
                );
            }
            if finding.rule != checks::FAILED_STEP {
                let run = self
                    .runs
                    .iter()
                    .find(|run| run.steps.contains(&finding.step));
                let run = run.map(|run| run_name(run, plan, !finding.widths.is_empty()));
                examination.note(key, run, finding.is_defect());
            }
            if finding.is_defect()
                && finding.rule != checks::FAILED_STEP
                && plan.accepted.covers(key)
            {
                (finding.severity, finding.message) =
                    (Severity::Note, format!("{} (accepted)", finding.message));
            }
        }
        for run in self
            .runs
            .iter_mut()
            .filter(|run| run.verdict == Verdict::Pass)
        {
            if self
                .faults
                .iter()
                .any(|fault| fault.finding.is_defect() && run.steps.contains(&fault.finding.step))
            {
                run.verdict = Verdict::Fail;
            }
        }
        if !self.is_void {
            plan.accepted.update(&examination)?;
        }
        let gone = plan.accepted.gone(&examination).into_iter().map(|key| {
            Finding::new(
                "accepted-gone",
                Severity::Note,
                0,
                format!("gone, and need not be listed any more: {key}"),
            )
        });
        Ok(checks::distinct(std::mem::take(&mut self.faults))
            .into_iter()
            .map(|fault| fault.finding)
            .chain(gone)
            .collect())
    }

    pub fn conclude(mut self, plan: &Plan, context: &Context) -> Result<Reply<QaResult>> {
        let findings = self.findings(plan)?;
        self.unexamined.extend(oversight(plan, &findings));
        let (verdict, failure) = match (
            checks::reason(&findings).filter(|_| !self.is_void),
            self.obstacle,
        ) {
            (Some(reason), _) => (
                Verdict::Fail,
                Some(Code::Fail.because(reason, "The report shows each step with its evidence.")),
            ),
            (None, Some(obstacle)) => (Verdict::NotPossible, Some(obstacle)),
            (None, None) => (Verdict::Pass, None),
        };
        let steps = counted(self.runs.iter().map(|run| run.steps.len()).sum(), "step");
        let runs = counted(self.runs.len(), "run");
        let defect = if plan.baseline.is_some() {
            "new defect"
        } else {
            "defect"
        };
        let changes = plan.baseline.as_ref().map_or(String::new(), |_| {
            format!(
                ", and {} from the baseline",
                counted(self.changes.len(), "change")
            )
        });
        let summary = match findings
            .iter()
            .filter(|finding| finding.is_defect())
            .count()
        {
            _ if verdict == Verdict::NotPossible => {
                format!("{} could not be judged", plan.subject_name())
            }
            0 => format!("{steps} in {runs} showed no {defect}{changes}"),
            defects => format!(
                "{steps} in {runs} showed {}{changes}",
                counted(defects, defect)
            ),
        };
        let reason = failure.as_ref().map(|failure| failure.error.clone());
        let mut judgement = Judgement::default();
        (judgement.judge, judgement.subject) = (checks::JUDGE.to_owned(), plan.subject_name());
        (judgement.runs, judgement.findings) = (self.runs.clone(), findings.clone());
        (judgement.baseline, judgement.changes) =
            (plan.request.baseline.clone(), self.changes.clone());
        let logs: Vec<(&str, String)> = self
            .app_log
            .into_iter()
            .map(|log| ("app.log", log))
            .collect();
        let line = record::record_judgement(
            context.location(),
            VerdictRequest::new(verdict, summary.clone(), reason.clone())
                .with_missing(self.unexamined.clone()),
            judgement,
            &logs,
        )?;
        let report = crew_report::write_html(context, None)?;
        let judged = QaResult {
            verdict,
            reason: reason.unwrap_or(summary),
            judge: checks::JUDGE.to_owned(),
            attempt: line.attempt,
            report,
            findings,
            changes: self.changes,
            unexamined: self.unexamined.into_iter().collect(),
            runs: self.runs,
        };
        Ok(Reply::new(None, Some(judged), failure))
    }
}
