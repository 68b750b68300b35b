//! The report as JUnit XML: one case for each journey on each viewport.

use std::io::{self, Write};
use std::time::Duration;

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::escape_controls;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite, XmlString};

use crate::attempt::Attempt;

const SUITE: &str = "crew qa";

pub fn write(attempt: &Attempt, to: &mut impl Write) -> io::Result<()> {
    let mut suite = TestSuite::new(SUITE);
    for run in attempt.counted_runs() {
        suite.add_test_case(case(attempt, Some(run)));
    }
    // What went wrong may belong to no run, as when the baseline would not start.
    let verdict = attempt.verdict().map(|line| line.verdict);
    if !attempt
        .counted_runs()
        .any(|run| Some(run.verdict) == verdict)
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
        time += Duration::from_millis(capture.duration_ms);
    }
    let mut case = TestCase::new(xml(&name), status(attempt, run));
    case.set_classname(xml(attempt.subject()))
        .set_time(time)
        .set_system_out(xml(&log));
    case
}

fn status(attempt: &Attempt, run: Option<&Run>) -> TestCaseStatus {
    let line = attempt.verdict();
    let verdict = run.map(|run| run.verdict).or(line.map(|line| line.verdict));
    let reason = line
        .and_then(|line| line.reason.as_deref())
        .unwrap_or_default();
    let details = defects(attempt, run);
    let error = TestCaseStatus::non_success(NonSuccessKind::Error);
    let (mut status, message) = match verdict {
        _ if attempt.flaw.is_some() => (error, attempt.integrity()),
        Some(Verdict::Pass) => return TestCaseStatus::success(),
        Some(Verdict::Fail) => {
            let message = match details.lines().next() {
                Some(first_defect) if run.is_some() => first_defect,
                _ => reason,
            };
            (
                TestCaseStatus::non_success(NonSuccessKind::Failure),
                message.to_owned(),
            )
        }
        Some(Verdict::NotPossible) => (error, format!("NOT POSSIBLE: {reason}")),
        None => (
            TestCaseStatus::skipped(),
            "There is no verdict yet".to_owned(),
        ),
    };
    status
        .set_message(xml(&message))
        .set_description(xml(&details));
    status
}

/// Each defect of the run and each of its particulars, on a line of its own.
fn defects(attempt: &Attempt, run: Option<&Run>) -> String {
    let mut text = String::new();
    for finding in &attempt.findings {
        if finding.is_defect() && run.is_none_or(|run| run.steps.contains(&finding.step)) {
            text += &format!("{finding}\n");
            for particular in finding.particulars() {
                text += &format!("{particular}\n");
            }
        }
    }
    text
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
