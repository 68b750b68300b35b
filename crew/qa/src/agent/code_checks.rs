//! The `checks` judge, beside a model: a defect that the base lacks blocks, whatever she says.
//!
//! The base is built and started only once the candidate has shown a defect.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crew_agents::ReviewFinding;
use crew_evidence::record::{AttemptRecord, SuiteAttempt, Transfer, sha256};
use crew_evidence::text::clipped;
use crew_evidence::{Context, Finding, Reply, Result};
use crew_session::StepPosition;

use super::attempt::{next_attempt, next_id};
use super::product::ProductUnderTest;
use super::script::Script;
use super::stable_text::{in_outline, without_random_words};
use crate::checks::{CRASH, EXCEPTION, FAILED_REQUEST, THROWN, UNREACHABLE};
use crate::collector::Collector;
use crate::finding::{KeyedFinding, without_port};
use crate::result::QaResult;
use crate::run_result::{Ending, RunResult};
use crate::verdict::{self, Criteria, RunResults};
use crate::{baseline, seal};

/// Begins the id of each review finding that code made.
pub const CHECKS_PREFIX: &str = "checks:";

/// Why a failed step of a saved journey does not block.
pub const BROKEN_ON_THE_BASE: &str = "the base gets no further";

/// Starts the base. None if there is none, or it cannot be started.
pub type OpenBase<'a> = &'a mut dyn FnMut() -> Result<Option<ProductUnderTest>>;

/// Plays the scripts on the candidate, and seals the result in a new attempt of the context's directory.
pub fn check_scripts(
    mut candidate: ProductUnderTest,
    scripts: &[Script],
    open_base: OpenBase,
    context: &Context,
) -> Result<Reply<QaResult>> {
    let id = next_id(context.dir(), "checks-");
    let attempt = SuiteAttempt::begin(&context.clone().with_attempt(id))?;
    let mut played = Vec::new();
    for script in scripts {
        let context = attempt.begin_run(attempt.context())?;
        let result = candidate.play(script, &context, 0, false);
        let is_blocked = result.blocks_later_runs();
        played.push((script, result, context));
        if is_blocked {
            break;
        }
    }
    let criteria = Criteria {
        is_never_run: false,
        ..std::mem::take(&mut candidate.session.criteria)
    };
    // The two may not be able to run at once, as with a fixed port or one database.
    drop(candidate);

    let mut base = None;
    if played
        .iter()
        .any(|(_, result, _)| has_defect(result, &criteria))
    {
        base = open_base()?;
    }
    let mut collector = Collector::new(&attempt);
    for (place, (script, mut result, context)) in played.into_iter().enumerate() {
        let mut runs = Vec::new();
        if let Some(base) = base.as_mut().filter(|_| has_defect(&result, &criteria)) {
            let context = attempt.begin_run(attempt.context())?;
            let mut old = base.play(script, &context, 0, true);
            excuse_old_defects(&mut result, &old, script, &criteria);
            // Its steps are evidence, and its findings have been weighed.
            old.findings.clear();
            old.layout_findings.clear();
            old.end_with(Ending::Finished);
            runs.push((old, context));
        }
        excuse_what_the_fence_caused(&mut result);
        runs.insert(0, (result, context));
        for (mut result, context) in runs {
            result.place = place;
            collector.add(
                result,
                &AttemptRecord::read(context.location())?,
                Transfer::Move,
            )?;
        }
    }
    let results = RunResults {
        runs: collector.into_runs(),
        is_a_selection: true,
        ..RunResults::default()
    };
    seal::record_and_report(
        verdict::decide(&results, &criteria),
        &criteria,
        Vec::new(),
        &attempt,
    )
}

pub fn has_defect(result: &RunResult, criteria: &Criteria) -> bool {
    !verdict::defects_of(result, criteria).is_empty()
}

/// The defects in a judge's own steps that the same steps do not show on the base.
/// `context` names a directory for the base's steps.
pub fn new_defects(
    mut hers: RunResult,
    script: Script,
    command: &[String],
    criteria: &Criteria,
    open_base: OpenBase,
    context: &Context,
) -> Result<Vec<Finding>> {
    excuse_what_the_fence_caused(&mut hers);
    if has_defect(&hers, criteria)
        && let Some(mut base) = open_base()?
    {
        let script = script.with_command(command, base.session.command());
        let context = next_attempt(context, context.dir(), "base-")?;
        let old = base.play(&script, &context, 0, true);
        excuse_old_defects(&mut hers, &old, &script, criteria);
    }
    Ok(verdict::defects_of(&hers, criteria))
}

fn excuse_old_defects(new: &mut RunResult, old: &RunResult, script: &Script, criteria: &Criteria) {
    baseline::compare_layout_findings(new, old);
    let keys_of = |result: &RunResult| -> Vec<String> {
        let findings = result.all_findings();
        findings
            .map(|found| comparable(found, result, script, criteria))
            .collect()
    };
    let old_keys = keys_of(old);
    let new_keys = keys_of(new);
    let old_counts = count_by_outline(&old_keys);
    let new_counts = count_by_outline(&new_keys);
    // Of two pictures that differ by a number, one may be old and the other new.
    let is_old = |key: &String| {
        let outline = in_outline(key);
        old_keys.contains(key) || new_counts.get(&outline) <= old_counts.get(&outline)
    };
    let are_old: Vec<bool> = new_keys.iter().map(is_old).collect();
    let failed_as_early = old.has_failed_step() && !script.is_new && progress(old) <= progress(new);
    for (found, is_old) in new.all_findings_mut().zip(are_old) {
        if found.finding.rule != Finding::FAILED_STEP {
            found.is_in_baseline = Some(is_old || found.is_in_baseline == Some(true));
        } else if failed_as_early {
            found.excuse(BROKEN_ON_THE_BASE);
        }
    }
}

/// How many different keys have each outline.
fn count_by_outline(keys: &[String]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for key in HashSet::<&String>::from_iter(keys) {
        *counts.entry(in_outline(key)).or_default() += 1;
    }
    counts
}

/// How many lines of a journey were passed.
fn progress(result: &RunResult) -> usize {
    result
        .steps
        .iter()
        .filter(|step| matches!(step.position, StepPosition::Line(_)))
        .count()
}

/// A key that is the same on both builds.
fn comparable(
    found: &KeyedFinding,
    result: &RunResult,
    script: &Script,
    criteria: &Criteria,
) -> String {
    let mut key = without_port(found.key.as_str(), result.origin.as_deref());
    if let Some(names) = &criteria.baseline_names {
        key = names.normalise(&key);
    }
    let step = result
        .steps
        .iter()
        .find(|step| step.number == found.finding.step);
    let is_a_program = script.run.viewport.is_none() && result.origin.is_none();
    match step {
        // A stack trace names its checkout and its lines, so a crash is known by what was run and what was thrown.
        Some(step) if is_a_program && found.finding.rule == CRASH => {
            let error = found
                .finding
                .message
                .split_once(THROWN)
                .unwrap_or_default()
                .1;
            let words: Vec<&str> = error
                .split(' ')
                .filter(|word| !word.contains('/'))
                .collect();
            let line = step.position.line().map_or(0, |place| place.number);
            format!("{CRASH} L{line} {}", without_random_words(&words.join(" ")))
        }
        _ => without_random_words(&key),
    }
}

/// A page that could not load another site's script may well throw for want of it.
fn excuse_what_the_fence_caused(result: &mut RunResult) {
    let lacks_a_script = result.findings.iter().any(|found| {
        let message = &found.finding.message;
        found.finding.rule == FAILED_REQUEST
            && message.contains(UNREACHABLE)
            && message.contains(".js →")
    });
    for found in &mut result.findings {
        let is_for_want_of_it =
            found.finding.rule == EXCEPTION && found.finding.message.contains("ReferenceError");
        if lacks_a_script && is_for_want_of_it {
            found.excuse("a script from another site was not loaded");
        }
    }
}

/// The defects, as what blocks a round. `evidence` is their report, or the folder of their steps.
pub fn as_review_findings(findings: &[Finding], evidence: &Path) -> Vec<ReviewFinding> {
    const MOST: usize = 10;
    let review = |finding: &Finding| {
        // The same fault has the same id in the next round, so that a stall is seen.
        let id = format!(
            "{CHECKS_PREFIX}{}-{:.6}",
            finding.rule,
            sha256(in_outline(without_source(&finding.message)).as_bytes())
        );
        let mut lines = vec![clipped(&finding.to_string(), 2000).into_owned()];
        lines.extend(finding.particulars());
        // The builder's fence may keep her from the file.
        let journey = finding
            .journey
            .as_ref()
            .and_then(|file| std::fs::read_to_string(file).ok());
        let steps = journey
            .iter()
            .flat_map(|text| text.lines())
            .filter(|line| !line.starts_with('#'));
        lines.extend(steps.map(|line| format!("  {}", clipped(line, 400))));
        lines.push(format!("evidence: {}", evidence.display()));
        ReviewFinding::blocking(id, lines.join("\n"))
    };
    findings
        .iter()
        .filter(|finding| finding.is_defect())
        .take(MOST)
        .map(review)
        .collect()
}

/// A bundle has another name in each build.
fn without_source(message: &str) -> &str {
    message
        .rsplit_once(" at /")
        .map_or(message, |(words, _)| words)
}
