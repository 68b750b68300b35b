//! From the results of the runs to a verdict. Pure.

mod retries;
mod weighing;

use std::collections::{BTreeSet, HashSet};

use crew_evidence::record::{Explored, Invocation, Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{Change, Code, Failure, Finding, Severity};
use see_act::Widths;
use serde::{Deserialize, Serialize};

use self::weighing::{run_name, weigh_findings};
use crate::accepted::{Accepted, Examination};
use crate::checks::BEHIND_THE_SIGN_IN;
use crate::command_names::CommandNames;
use crate::finding::{KeyedFinding, distinct};
use crate::run_result::{Ending, RunResult};

/// How many of the runs that never began are named in one line. `runs` has them all.
const NAMED_RUNS: usize = 20;
/// How many defects the reason for a FAIL names.
const NAMED_DEFECTS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct RunResults {
    /// A run on the baseline follows the same run on the subject.
    pub runs: Vec<RunResult>,
    /// What stopped the work outside any run, such as an app that did not start.
    pub obstacle: Option<Failure>,
    /// The shards that were to be merged are not one whole suite.
    pub bad_shards: Option<Failure>,
    /// Some runs of the plan were not asked for.
    pub is_a_selection: bool,
}

/// What results are judged by.
#[derive(Default, Serialize, Deserialize)]
pub struct Criteria {
    pub subject_name: String,
    /// These two are present if there is a baseline.
    pub baseline_name: Option<String>,
    pub baseline_names: Option<CommandNames>,
    pub ignore: Vec<String>,
    pub fail_on: Vec<String>,
    pub pages: Option<u16>,
    pub widths: Option<Widths>,
    pub accepted: Accepted,
    /// The subject is a command that no journey runs.
    pub is_never_run: bool,
    /// The subject is a folder with no `--proxy`.
    pub lacks_backend: bool,
    /// For the report only.
    pub invocation: Option<Invocation>,
}

pub struct Decision {
    pub verdict: Verdict,
    /// Why it did not pass.
    pub failure: Option<Failure>,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub changes: Vec<Change>,
    pub runs: Vec<Run>,
    pub unexamined: BTreeSet<String>,
    /// For the list of accepted findings. None if the findings prove nothing.
    pub examination: Option<Examination>,
    pub explored: Option<Explored>,
}

impl Decision {
    /// Its runs are only the few that an exploration records, so its summary counts the rest.
    pub fn describe_exploration(&mut self, explored: Explored, criteria: &Criteria) {
        if self.verdict != Verdict::NotPossible {
            let defects = self.findings.iter().filter(|finding| finding.is_defect());
            let defects = in_words(defects.count(), criteria.baseline_names.is_some());
            self.summary = format!("{explored}, and found {defects}");
        }
        self.explored = Some(explored);
    }
}

impl RunResults {
    /// Without the tries that a later one took the place of.
    fn last_tries(&self) -> impl Iterator<Item = &RunResult> + Clone {
        self.runs.iter().filter(|result| !result.run.retried)
    }

    fn on_subject(&self) -> impl Iterator<Item = &RunResult> {
        self.last_tries().filter(|result| !result.run.baseline)
    }

    fn never_begun(&self) -> Vec<String> {
        let runs = self
            .runs
            .iter()
            .filter(|result| result.ending == Ending::NeverBegan);
        runs.map(|result| result.run.to_string()).collect()
    }

    fn saw_only_a_sign_in_form(&self) -> bool {
        let mut runs = self
            .on_subject()
            .filter(|result| !result.run.sign_in)
            .peekable();
        runs.peek().is_some() && runs.all(|result| result.saw_only_a_sign_in_form)
    }

    /// Each is listed once, at the first step that shows it.
    fn changes(&self) -> Vec<Change> {
        let mut messages = HashSet::new();
        let changes = self.runs.iter().flat_map(|result| &result.changes);
        changes
            .filter(|change| messages.insert(&change.message))
            .cloned()
            .collect()
    }

    fn app_exit(&self) -> Option<&Failure> {
        self.runs.iter().find_map(|result| match &result.ending {
            Ending::AppExited(failure) => Some(failure),
            _ => None,
        })
    }

    /// The main reason why something could not be run.
    fn main_obstacle(&self) -> Option<Failure> {
        if let Some(failure) = self.bad_shards.as_ref().or(self.app_exit()) {
            return Some(failure.clone());
        }
        for result in self.last_tries() {
            if let Ending::NotPossible(failure) = &result.ending {
                let mut failure = failure.clone();
                if result.run.baseline {
                    failure.error = format!("the baseline could not be run: {failure}");
                }
                return Some(failure);
            }
        }
        let never_begun = self.never_begun();
        let no_reason = || {
            let error = format!("{} never began", counted(never_begun.len(), "run"));
            (!never_begun.is_empty())
                .then(|| Code::NotPossible.because(error, "The report shows what stopped them."))
        };
        self.obstacle.clone().or_else(no_reason)
    }

    /// Findings prove nothing if the app ended, or if no baseline says which of them are new.
    /// Those of a part of the shards are no verdict on the suite.
    fn findings_are_reliable(&self) -> bool {
        let runs = self.last_tries().filter(|result| !result.run.sign_in);
        let lacks_baseline = runs.clone().zip(runs.skip(1)).any(|(subject, next)| {
            let could_not_run = matches!(next.ending, Ending::NotPossible(_));

            next.run.baseline && could_not_run && !subject.has_failed_step()
        });
        self.app_exit().is_none() && self.bad_shards.is_none() && !lacks_baseline
    }
}

/// Whether one try, which is a run and any baseline's after it, would pass by itself.
pub fn have_passed(results: &[&RunResult], criteria: &Criteria) -> bool {
    let has_ended_well = |result: &&RunResult| {
        result.ending == Ending::Finished || (result.run.baseline && result.has_failed_step())
    };
    let weighed = weigh_findings(results, criteria, &mut Examination::default());
    results.iter().all(has_ended_well) && !weighed.iter().any(|found| found.finding.is_defect())
}

/// The defects of one run, once the criteria have been applied.
pub fn defects_of(result: &RunResult, criteria: &Criteria) -> Vec<Finding> {
    let mut findings = distinct(weigh_findings(
        &[result],
        criteria,
        &mut Examination::default(),
    ));
    findings.retain(Finding::is_defect);
    findings
}

pub fn decide(results: &RunResults, criteria: &Criteria) -> Decision {
    let obstacle = results.main_obstacle();
    let are_reliable = results.findings_are_reliable();
    let mut examination = what_was_examined(results, criteria, obstacle.is_none());
    let all: Vec<&RunResult> = results.runs.iter().collect();
    let mut weighed = weigh_findings(&all, criteria, &mut examination);
    let runs = runs_with_verdicts(results, &weighed);
    retries::note_flaky_runs(&results.runs, &runs, &mut weighed, criteria);
    let changes = results.changes();
    let unexamined = unexamined(results, criteria, &weighed);

    let is_an_old_defect =
        |found: &KeyedFinding| found.finding.is_defect() && found.is_in_baseline == Some(true);
    let are_all_new = criteria.baseline_names.is_some() && !weighed.iter().any(is_an_old_defect);
    let mut findings = distinct(weighed);
    keep_one_step_of_each_run(&mut findings, &runs);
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
        summary: summary(
            verdict,
            &in_words(defects.len(), are_all_new),
            results,
            criteria,
        ),
        findings,
        changes,
        runs,
        unexamined,
        examination: are_reliable.then_some(examination),
        explored: None,
    }
}

/// A defect that stays on the page shows at every later step too.
fn keep_one_step_of_each_run(findings: &mut [Finding], runs: &[Run]) {
    let run_by_step = Run::places_by_step(runs);
    for finding in findings {
        let mut runs_seen = HashSet::from([run_by_step.get(&finding.step)]);
        finding
            .also_at
            .retain(|step| runs_seen.insert(run_by_step.get(step)));
    }
}

/// A run that stopped early may not have reached a known fault.
fn what_was_examined(
    results: &RunResults,
    criteria: &Criteria,
    has_no_obstacle: bool,
) -> Examination {
    let mut examination = Examination {
        is_complete: has_no_obstacle && !results.is_a_selection,
        ignored_rules: criteria.ignore.clone(),
        ..Examination::default()
    };
    for result in results.on_subject() {
        if result.ending == Ending::Finished {
            let names =
                [false, true].map(|with_widths| run_name(&result.run, criteria, with_widths));
            examination.finished_runs.extend(names);
        } else {
            examination.is_complete = false;
        }
    }
    examination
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
        run.obstacle = match &result.ending {
            Ending::NotPossible(failure) | Ending::AppExited(failure) => {
                Some(failure.error.clone())
            }
            Ending::NeverBegan => Some("it never began".to_owned()),
            Ending::Finished | Ending::FailedStep { .. } => None,
        };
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
    let never_begun = results.never_begun();
    if !never_begun.is_empty() {
        let count = counted(never_begun.len(), "run");
        let more = if never_begun.len() > NAMED_RUNS {
            ", and the rest"
        } else {
            ""
        };
        let named = never_begun[..never_begun.len().min(NAMED_RUNS)].join(", ");
        gaps.insert(format!("{count} that never began: {named}{more}"));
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
        if defect.rule == Finding::FAILED_STEP {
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

fn in_words(defects: usize, are_new: bool) -> String {
    let noun = if are_new { "new defect" } else { "defect" };
    match defects {
        0 => format!("no {noun}"),
        count => counted(count, noun),
    }
}

fn summary(verdict: Verdict, defects: &str, results: &RunResults, criteria: &Criteria) -> String {
    if verdict == Verdict::NotPossible {
        return format!("{} could not be judged", criteria.subject_name);
    }
    let has_baseline = criteria.baseline_names.is_some();
    let steps: usize = results
        .runs
        .iter()
        .map(|result| result.run.steps.len())
        .sum();
    let steps = counted(steps, "step");
    let runs = results
        .runs
        .iter()
        .filter(|result| !result.run.sign_in && result.ending != Ending::NeverBegan);
    let runs = counted(runs.count(), "run");
    let mut summary = format!("{steps} in {runs} showed {defects}");
    if has_baseline {
        summary += &format!(
            ", and {} from the baseline",
            counted(results.changes().len(), "change")
        );
    }
    if results.saw_only_a_sign_in_form() {
        summary += ", but saw only a sign-in form";
    }
    summary
}

#[cfg(test)]
mod tests;
