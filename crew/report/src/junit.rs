//! The report as JUnit XML: one case for each journey on each viewport.

use std::io::{self, Write};
use std::time::Duration;

use crew_evidence::Finding;
use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::{escape_controls, headline};
use quick_junit::{
    NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite, XmlString,
};

use crate::attempt::Attempt;
use crate::{faults, runs};

const SUITE: &str = "crew qa";

pub fn write(attempt: &Attempt, to: &mut impl Write) -> io::Result<()> {
    let mut suite = TestSuite::new(SUITE);
    let summaries = runs::summaries(attempt);
    for summary in &summaries {
        let mut case = case(attempt, Some(summary.run));
        case.status.add_reruns(
            summary
                .earlier_tries
                .iter()
                .filter_map(|run| earlier_try(attempt, run)),
        );
        suite.add_test_case(case);
    }
    // What went wrong may belong to no run, as when the baseline would not start.
    let verdict = attempt.verdict().map(|line| line.verdict);
    if !summaries
        .iter()
        .any(|summary| Some(summary.run.verdict) == verdict)
    {
        suite.add_test_case(case(attempt, None));
    }
    // quick-junit counts these as `disabled`, and many readers look only for `skipped`.
    suite
        .extra
        .insert("skipped".into(), suite.disabled.to_string().into());
    let mut report = Report::new(SUITE);
    report.add_test_suite(suite);
    report.serialize(to).map_err(io::Error::other)
}

/// The case of one run, or else of the whole attempt.
fn case(attempt: &Attempt, run: Option<&Run>) -> TestCase {
    let name = match run {
        Some(run) => run.to_string(),
        None => format!("attempt {}", attempt.record.attempt),
    };
    let mut log = String::new();
    let mut time = Duration::ZERO;
    for capture in attempt.steps_of(run) {
        let observation = attempt.observation(capture);
        log += &format!("{}. {}\n   {observation}\n", capture.step, capture.line);
        for fault in faults::of(attempt, capture) {
            log += &format!("   {fault}\n");
        }
        time += Duration::from_millis(capture.duration_ms);
    }
    let mut case = TestCase::new(xml(&name), status(attempt, run));
    case.set_classname(xml(attempt.subject()))
        .set_time(time)
        .set_system_out(xml(&log));
    case
}

fn earlier_try(attempt: &Attempt, run: &Run) -> Option<TestRerun> {
    let reason = runs::reason_of(attempt, run)?.text;
    let mut rerun = TestRerun::new(NonSuccessKind::Failure);
    rerun
        .set_message(xml(&headline(&reason)))
        .set_description(xml(&reason));
    Some(rerun)
}

fn status(attempt: &Attempt, run: Option<&Run>) -> TestCaseStatus {
    let line = attempt.verdict();
    let verdict = run.map(|run| run.verdict).or(line.map(|line| line.verdict));
    let reason = match run {
        Some(run) => runs::reason_of(attempt, run).map(|reason| reason.text),
        None => line.and_then(|line| line.reason.clone()),
    };
    let reason = reason.unwrap_or_default();
    let error = TestCaseStatus::non_success(NonSuccessKind::Error);
    let (mut status, message) = match verdict {
        _ if attempt.flaw.is_some() => (error, attempt.integrity()),
        Some(Verdict::Pass) => return TestCaseStatus::success(),
        Some(Verdict::Fail) => (TestCaseStatus::non_success(NonSuccessKind::Failure), reason),
        Some(Verdict::NotPossible) => (error, format!("NOT POSSIBLE: {reason}")),
        None => (
            TestCaseStatus::skipped(),
            "There is no verdict yet".to_owned(),
        ),
    };
    let defects: Vec<(&Finding, u32)> = match run {
        Some(run) => runs::defects_of(attempt, run),
        None => attempt
            .findings
            .iter()
            .filter(|finding| finding.is_defect())
            .map(|defect| (defect, defect.step))
            .collect(),
    };
    let mut body: Vec<String> = defects
        .iter()
        .map(|(defect, step)| described(attempt, defect, *step))
        .collect();
    if body.is_empty() || verdict != Some(Verdict::Fail) {
        body.insert(0, message.clone());
    }
    status
        .set_message(xml(&message))
        .set_description(xml(&body.join("\n\n")));
    status
}

/// With each of its particulars on a line of its own.
fn described(attempt: &Attempt, defect: &Finding, step: u32) -> String {
    let mut lines = vec![attempt.finding_at(defect, step).to_string()];
    lines.extend(defect.particulars());
    lines.extend(
        attempt
            .command_showing(defect, step)
            .map(|command| format!("to see it again: {command}")),
    );
    lines.join("\n")
}

/// quick-junit would drop control codes and tabs, and keep two characters that XML cannot hold.
fn xml(text: &str) -> XmlString {
    let text = escape_controls(text)
        .replace('\t', " ")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    XmlString::new(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_xml_cannot_hold_stays_visible() {
        let text = super::xml("a\tb\x1b[1m\u{ffff}\n");
        assert_eq!(text.as_str(), "a b\\x1b[1m\u{fffd}\n");
    }
}
