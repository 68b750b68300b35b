//! The report as JUnit XML: one case for each journey on each viewport.

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::escape_controls;

use crate::attempt::Attempt;

/// XML has no way at all to hold some characters.
fn xml(text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' | '\n' => format!("&#{};", u32::from(c)),
        '\u{fffe}' | '\u{ffff}' => '\u{fffd}'.to_string(),
        _ => c.to_string(),
    };
    escape_controls(text).chars().map(escape).collect()
}

/// The name of the element that says how it went wrong, if it did, and its XML.
fn case(attempt: &Attempt, run: Option<&Run>) -> (&'static str, String) {
    let (line, steps) = (attempt.verdict(), || attempt.steps_of(run));
    let defects = attempt.findings.iter().filter(|finding| {
        finding.is_defect() && run.is_none_or(|run| run.steps.contains(&finding.step))
    });
    let details: String = defects
        .flat_map(|defect| [defect.to_string()].into_iter().chain(defect.particulars()))
        .map(|line| line + "\n")
        .collect();
    let reason = line
        .and_then(|line| line.reason.as_deref())
        .unwrap_or_default();
    let (kind, message) = match (
        &attempt.flaw,
        run.map(|run| run.verdict).or(line.map(|line| line.verdict)),
    ) {
        (Some(_), _) => ("error", attempt.integrity()),
        (_, Some(Verdict::Pass)) => ("", String::new()),
        (_, Some(Verdict::Fail)) => (
            "failure",
            details
                .lines()
                .next()
                .filter(|_| run.is_some())
                .unwrap_or(reason)
                .to_owned(),
        ),
        (_, Some(Verdict::NotPossible)) => ("error", format!("NOT POSSIBLE: {reason}")),
        (_, None) => ("skipped", "There is no verdict yet".to_owned()),
    };
    let outcome = if kind.is_empty() {
        String::new()
    } else {
        format!(
            "\n      <{kind} message=\"{}\">{}</{kind}>",
            xml(&message),
            xml(&details)
        )
    };
    let log: String = steps()
        .map(|capture| {
            format!(
                "{}. {}\n   {}\n",
                capture.step,
                capture.line,
                attempt.observation(capture)
            )
        })
        .collect();
    let name = run.map_or_else(
        || format!("attempt {}", attempt.record.attempt),
        Run::to_string,
    );
    let seconds = steps().map(|capture| capture.duration_ms).sum::<u64>() as f64 / 1000.0;
    let head = format!(
        r#"<testcase classname="{}" name="{}" time="{seconds}">"#,
        xml(attempt.subject()),
        xml(&name)
    );
    (
        kind,
        format!(
            "    {head}{outcome}\n      <system-out>{}</system-out>\n    </testcase>\n",
            xml(&log)
        ),
    )
}

pub fn of(attempt: &Attempt) -> String {
    let runs = || attempt.runs().iter().filter(|run| !run.baseline);
    let mut cases: Vec<_> = runs().map(|run| case(attempt, Some(run))).collect();
    // What went wrong may belong to no run, as when the baseline would not start.
    if !runs().any(|run| Some(run.verdict) == attempt.verdict().map(|line| line.verdict)) {
        cases.push(case(attempt, None));
    }
    let [failures, errors, skipped] = ["failure", "error", "skipped"]
        .map(|wanted| cases.iter().filter(|(kind, _)| *kind == wanted).count());
    let counts = format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#,
        cases.len()
    );
    let cases: String = cases.into_iter().map(|(_, xml)| xml).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"crew qa\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
