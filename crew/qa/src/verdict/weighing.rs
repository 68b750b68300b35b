//! How much each finding counts, given the flags, the baseline and the list of accepted findings. Pure.

use std::collections::{HashMap, HashSet};

use crew_evidence::record::Run;
use crew_evidence::{Finding, Severity};

use super::Criteria;
use crate::accepted::Examination;
use crate::checks::UNREACHABLE;
use crate::finding::{KeyedFinding, without_port};
use crate::run_result::RunResult;

/// Applies `--ignore`, `--fail-on`, `--baseline` and `--accept` to the findings on the subject.
pub fn weigh_findings(
    results: &[&RunResult],
    criteria: &Criteria,
    examination: &mut Examination,
) -> Vec<KeyedFinding> {
    let comparable = |found: &KeyedFinding, result: &RunResult| {
        let key = without_port(found.key.as_str(), result.origin.as_deref());
        criteria
            .baseline_names
            .as_ref()
            .map(|names| names.normalise(&key))
    };
    let mut baseline_keys = HashSet::new();
    for result in results.iter().filter(|result| result.run.baseline) {
        baseline_keys.extend(
            result
                .all_findings()
                .filter_map(|found| comparable(found, result)),
        );
    }

    let mut weighed = Vec::new();
    let mut sweeps = Sweeps::default();
    for result in results.iter().filter(|result| !result.run.baseline) {
        sweeps.note(result);
        for mut found in result.all_findings().cloned() {
            let has_an_old_key =
                comparable(&found, result).is_some_and(|key| baseline_keys.contains(&key));
            if found.finding.rule == Finding::FAILED_STEP {
                // The rest of its journey was not seen, so it is a defect all the same.
                if has_an_old_key {
                    found.is_in_baseline = Some(true);
                    found.finding.message += " (it fails on the baseline too)";
                }
                weighed.push(found);
                continue;
            }
            if criteria.ignore.contains(&found.finding.rule) || sweeps.is_a_repeat(&found, result) {
                continue;
            }
            let is_from = |site: &String| found.finding.message.contains(&format!("{site}/"));
            if found.finding.rule == "broken-image" && result.unreachable_sites.iter().any(is_from)
            {
                found.excuse(UNREACHABLE);
            }
            if criteria.fail_on.contains(&found.finding.rule) {
                found.finding.severity = Severity::Defect;
            }
            if found.is_in_baseline.unwrap_or(has_an_old_key) {
                found.excuse("as in the baseline");
            }
            let run = run_name(&result.run, criteria, !found.finding.widths.is_empty());
            examination.note(found.key.as_str(), run, found.finding.is_defect());
            if found.finding.is_defect() && criteria.accepted.covers(found.key.as_str()) {
                found.excuse("accepted");
            }
            weighed.push(found);
        }
    }
    weighed
}

/// `--widths` sweeps each page once, but every worker and shard does so. Only the first run's sweep counts.
#[derive(Default)]
struct Sweeps<'a> {
    /// The place of the first run that reached each page.
    first_places: HashMap<&'a str, usize>,
}

impl<'a> Sweeps<'a> {
    fn note(&mut self, result: &'a RunResult) {
        if result.run.retried {
            return;
        }
        for page in result
            .steps
            .iter()
            .filter_map(|step| step.inspected_page.as_deref())
        {
            self.first_places.entry(page).or_insert(result.place);
        }
    }

    fn is_a_repeat(&self, found: &KeyedFinding, result: &RunResult) -> bool {
        if found.finding.widths.is_empty() {
            return false;
        }
        let step = result
            .steps
            .iter()
            .find(|step| step.number == found.finding.step);
        let page = step.and_then(|step| step.inspected_page.as_deref());
        page.and_then(|page| self.first_places.get(page))
            .is_some_and(|first| *first != result.place)
    }
}

/// A run as the list of accepted findings names it:
/// with each setting that decides what it can find.
pub fn run_name(run: &Run, criteria: &Criteria, with_widths: bool) -> String {
    let mut name = run
        .to_string()
        .trim_start_matches("./")
        .escape_debug()
        .to_string();
    if let Some(pages) = criteria.pages {
        name += &format!(", --pages {pages}");
    }
    if with_widths && let Some(widths) = criteria.widths {
        name += &format!(", --widths {widths}");
    }
    format!("[{name}]")
}
