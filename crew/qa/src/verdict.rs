//! From the results of the runs to a verdict. Pure.

use std::collections::{BTreeSet, HashSet};

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{Change, Code, Failure, Finding, Severity};
use serde::{Deserialize, Serialize};

use crate::accepted::{Accepted, Examination};
use crate::checks::{BEHIND_THE_SIGN_IN, FAILED_STEP, UNREACHABLE};
use crate::command_names::CommandNames;
use crate::finding::{KeyedFinding, distinct};
use crate::request::Request;
use crate::run_result::{Ending, RunResult};

/// How many defects the reason for a FAIL names.
const NAMED_DEFECTS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct RunResults {
    /// A run on the baseline follows the same run on the subject.
    pub runs: Vec<RunResult>,
    /// What stopped the work outside any run, such as an app that did not start.
    pub obstacle: Option<Failure>,
    /// How many runs were never begun, as an earlier one showed that they could not be.
    pub skipped_runs: usize,
    pub changes: Vec<Change>,
}

/// What results are judged by.
pub struct Criteria<'a> {
    pub request: &'a Request,
    pub accepted: &'a Accepted,
    /// Present if there is a baseline.
    pub baseline_names: Option<&'a CommandNames>,
    pub subject_name: String,
    /// The subject is a command that no journey runs.
    pub is_never_run: bool,
    /// The subject is a folder with no `--proxy`.
    pub lacks_backend: bool,
}

pub struct Decision {
    pub verdict: Verdict,
    /// Why it did not pass.
    pub failure: Option<Failure>,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub runs: Vec<Run>,
    pub unexamined: BTreeSet<String>,
    /// For the list of accepted findings. None if the findings prove nothing.
    pub examination: Option<Examination>,
}

impl RunResults {
    pub fn step_count(&self) -> u32 {
        self.runs
            .iter()
            .map(|result| result.run.steps.len() as u32)
            .sum()
    }

    fn on_subject(&self) -> impl Iterator<Item = &RunResult> {
        self.runs.iter().filter(|result| !result.run.baseline)
    }

    fn saw_only_a_sign_in_form(&self) -> bool {
        !self.runs.is_empty()
            && self
                .on_subject()
                .all(|result| result.saw_only_a_sign_in_form)
    }

    fn app_exit(&self) -> Option<&Failure> {
        self.runs.iter().find_map(|result| match &result.ending {
            Ending::AppExited(failure) => Some(failure),
            _ => None,
        })
    }

    /// The main reason why something could not be run.
    fn main_obstacle(&self) -> Option<Failure> {
        if let Some(failure) = self.app_exit() {
            return Some(failure.clone());
        }
        for result in &self.runs {
            if let Ending::NotPossible(failure) = &result.ending {
                let mut failure = failure.clone();
                if result.run.baseline {
                    failure.error = format!("the baseline could not be run: {failure}");
                }
                return Some(failure);
            }
        }
        self.obstacle.clone()
    }

    /// Findings prove nothing if the app ended, or if no baseline says which of them are new.
    fn findings_are_reliable(&self) -> bool {
        let lacks_baseline =
            self.runs
                .iter()
                .zip(self.runs.iter().skip(1))
                .any(|(subject, next)| {
                    let could_not_run = matches!(next.ending, Ending::NotPossible(_));
                    next.run.baseline && could_not_run && !subject.has_failed_step()
                });
        self.app_exit().is_none() && !lacks_baseline
    }
}

pub fn decide(results: &RunResults, criteria: &Criteria) -> Decision {
    let obstacle = results.main_obstacle();
    let are_reliable = results.findings_are_reliable();
    let mut examination = what_was_examined(results, criteria, obstacle.is_none());
    let weighed = weigh_findings(results, criteria, &mut examination);
    let runs = runs_with_verdicts(results, &weighed);
    let unexamined = unexamined(results, criteria, &weighed);

    let mut findings = distinct(weighed);
    for key in criteria.accepted.gone(&examination) {
        let message = format!("gone, and need not be listed any more: {key}");
        findings.push(Finding::new("accepted-gone", Severity::Note, 0, message));
    }
    let defects: Vec<&Finding> = findings
        .iter()
        .filter(|finding| finding.is_defect())
        .collect();

    let verdict;
    let failure;
    if are_reliable && !defects.is_empty() {
        verdict = Verdict::Fail;
        failure = Some(Code::Fail.because(
            reason(&defects),
            "The report shows each step with its evidence.",
        ));
    } else {
        verdict = if obstacle.is_some() {
            Verdict::NotPossible
        } else {
            Verdict::Pass
        };
        failure = obstacle;
    }
    Decision {
        verdict,
        failure,
        summary: summary(verdict, defects.len(), results, criteria),
        findings,
        runs,
        unexamined,
        examination: are_reliable.then_some(examination),
    }
}

/// A run that stopped early may not have reached a known fault.
fn what_was_examined(
    results: &RunResults,
    criteria: &Criteria,
    has_no_obstacle: bool,
) -> Examination {
    let mut examination = Examination {
        is_complete: has_no_obstacle,
        ignored_rules: criteria.request.ignore.clone(),
        ..Examination::default()
    };
    for result in results.on_subject() {
        if result.ending == Ending::Finished {
            let names = [false, true]
                .map(|with_widths| run_name(&result.run, criteria.request, with_widths));
            examination.finished_runs.extend(names);
        } else {
            examination.is_complete = false;
        }
    }
    examination
}

/// Applies `--ignore`, `--fail-on`, `--baseline` and `--accept`.
fn weigh_findings(
    results: &RunResults,
    criteria: &Criteria,
    examination: &mut Examination,
) -> Vec<KeyedFinding> {
    let request = criteria.request;
    let comparable = |found: &KeyedFinding, result: &RunResult| {
        let key = without_port(found.key.as_str(), result.origin.as_deref());
        criteria.baseline_names.map(|names| names.normalise(&key))
    };
    let mut baseline_keys = HashSet::new();
    for result in results.runs.iter().filter(|result| result.run.baseline) {
        baseline_keys.extend(
            result
                .all_findings()
                .filter_map(|found| comparable(found, result)),
        );
    }

    let mut weighed = Vec::new();
    for result in results.on_subject() {
        for mut found in result.all_findings().cloned() {
            if found.finding.rule == FAILED_STEP {
                weighed.push(found);
                continue;
            }
            if request.ignore.contains(&found.finding.rule) {
                continue;
            }
            let is_from = |site: &String| found.finding.message.contains(&format!("{site}/"));
            if found.finding.rule == "broken-image" && result.unreachable_sites.iter().any(is_from)
            {
                found.excuse(UNREACHABLE);
            }
            if request.fail_on.contains(&found.finding.rule) {
                found.finding.severity = Severity::Defect;
            }
            let has_an_old_key =
                comparable(&found, result).is_some_and(|key| baseline_keys.contains(&key));
            if found.is_in_baseline.unwrap_or(has_an_old_key) {
                found.excuse("as in the baseline");
            }
            let run = run_name(&result.run, request, !found.finding.widths.is_empty());
            examination.note(found.key.as_str(), run, found.finding.is_defect());
            if found.finding.is_defect() && criteria.accepted.covers(found.key.as_str()) {
                found.excuse("accepted");
            }
            weighed.push(found);
        }
    }
    weighed
}

/// The app and its baseline each have a port of their own, which their words may give.
fn without_port(text: &str, origin: Option<&str>) -> String {
    match origin.and_then(|origin| origin.rsplit_once(':')) {
        Some((_, port)) if port.parse::<u16>().is_ok() => {
            text.replace(&format!(":{port}"), ":PORT")
        }
        _ => text.to_owned(),
    }
}

/// A run as the list of accepted findings names it:
/// with each setting that decides what it can find.
fn run_name(run: &Run, request: &Request, with_widths: bool) -> String {
    let mut name = run
        .to_string()
        .trim_start_matches("./")
        .escape_debug()
        .to_string();
    if let Some(pages) = request.pages {
        name += &format!(", --pages {pages}");
    }
    if with_widths && let Some(widths) = request.widths {
        name += &format!(", --widths {widths}");
    }
    format!("[{name}]")
}

fn runs_with_verdicts(results: &RunResults, findings: &[KeyedFinding]) -> Vec<Run> {
    let mut runs = Vec::new();
    for result in &results.runs {
        let mut run = result.run.clone();
        let has_defect = findings
            .iter()
            .any(|found| found.finding.is_defect() && run.steps.contains(&found.finding.step));
        if run.verdict == Verdict::Pass && has_defect {
            run.verdict = Verdict::Fail;
        }
        runs.push(run);
    }
    runs
}

fn unexamined(
    results: &RunResults,
    criteria: &Criteria,
    findings: &[KeyedFinding],
) -> BTreeSet<String> {
    let mut gaps: BTreeSet<String> = results
        .on_subject()
        .flat_map(|result| result.unexamined.clone())
        .collect();
    for result in results.on_subject() {
        for site in &result.unreachable_sites {
            gaps.insert(format!(
                "what the app loads from {site}, which this machine cannot reach"
            ));
        }
        if let Ending::NotPossible(failure) = &result.ending {
            gaps.insert(format!("the rest of {}, because {failure}", result.run));
        }
    }
    if results.skipped_runs > 0 {
        gaps.insert(format!(
            "{}, which could not begin",
            counted(results.skipped_runs, "run")
        ));
    }
    if results.saw_only_a_sign_in_form() {
        gaps.insert(BEHIND_THE_SIGN_IN.to_owned());
    }
    if criteria.is_never_run {
        let command = &criteria.subject_name;
        gaps.insert(format!(
            "{command}, which no journey runs; write {{cmd}} in its place"
        ));
    }
    if criteria.lacks_backend && findings.iter().any(|found| found.needs_backend) {
        let gap =
            "the backend, as a folder is served with none; add --proxy /api=URL, or use --serve";
        gaps.insert(gap.to_owned());
    }
    gaps
}

/// Names the first few defects, one on each line.
fn reason(defects: &[&Finding]) -> String {
    let mut lines = Vec::new();
    for defect in defects.iter().take(NAMED_DEFECTS) {
        if defect.rule == FAILED_STEP {
            lines.push(defect.message.clone());
        } else {
            lines.push(format!(
                "{}: {} (step {})",
                defect.rule, defect.message, defect.step
            ));
        }
    }
    if defects.len() > NAMED_DEFECTS {
        lines.push(format!("and {} more", defects.len() - NAMED_DEFECTS));
    }
    lines.join("\n")
}

fn summary(verdict: Verdict, defects: usize, results: &RunResults, criteria: &Criteria) -> String {
    if verdict == Verdict::NotPossible {
        return format!("{} could not be judged", criteria.subject_name);
    }
    let has_baseline = criteria.baseline_names.is_some();
    let noun = if has_baseline { "new defect" } else { "defect" };
    let defects = match defects {
        0 => format!("no {noun}"),
        count => counted(count, noun),
    };
    let steps = counted(results.step_count() as usize, "step");
    let runs = counted(results.runs.len(), "run");
    let mut summary = format!("{steps} in {runs} showed {defects}");
    if has_baseline {
        summary += &format!(
            ", and {} from the baseline",
            counted(results.changes.len(), "change")
        );
    }
    if results.saw_only_a_sign_in_form() {
        summary += ", but saw only a sign-in form";
    }
    summary
}

#[cfg(test)]
mod tests;
