//! The `checks` judge: what steps show becomes findings, and findings a verdict. Pure. It does not judge taste.

use crew_evidence::{Finding, Severity};
use see_act::{BrowserReply, Inspection, RequestPattern, State};
use term_act::TerminalReply;

pub const JUDGE: &str = "checks";
pub const FAILED_STEP: &str = "failed-step";
pub const FAILED_REQUEST: &str = "failed-request";
pub const BLANK: &str = "blank";
const DEAD_CONTROL: &str = "dead-control";

/// What `--fail-on` and `--ignore` may name. A failed step always fails.
pub fn rule_names() -> Vec<&'static str> {
    RULES.into_iter().chain(see_act::rule_names()).collect()
}

const RULES: [&str; 16] = [
    DEAD_CONTROL,
    "exception",
    "console-error",
    FAILED_REQUEST,
    BLANK,
    "help",
    "silent-error",
    "crash",
    "piped-escapes",
    "terminal-state",
    "unstable-output",
    "missing-file",
    "version",
    "short-help",
    "no-color",
    "closed-pipe",
];

/// A finding, and what it is known by however often and wherever it shows.
#[derive(Clone, Debug)]
pub struct Fault {
    pub finding: Finding,
    pub key: String,
    /// Whether the baseline has it too, where the same element could be found there.
    pub is_old: Option<bool>,
}

impl Fault {
    pub fn new(rule: &str, severity: Severity, step: u32, message: &str, detail: &str) -> Self {
        let key = format!(
            "{rule} {}",
            message.split_whitespace().collect::<Vec<_>>().join(" ")
        );
        Self {
            finding: Finding::new(rule, severity, step, format!("{message}{detail}")),
            key,
            is_old: None,
        }
    }
}

/// What one browser step shows. The app's `origin` is left out of messages, as its port differs from run to run.
pub fn in_page(
    observed: &BrowserReply,
    step: u32,
    origin: &str,
    allowed: &[RequestPattern],
) -> Vec<Fault> {
    let local = |text: &str| without_origin(text, origin);
    let mut faults = Vec::new();
    for entry in &observed.console {
        let (rule, severity) = if entry.is_exception() {
            ("exception", Severity::Defect)
        } else {
            ("console-error", Severity::Note)
        };
        let source = entry
            .source
            .as_ref()
            .map_or(String::new(), |source| format!(" at {}", local(source)));
        faults.push(Fault::new(
            rule,
            severity,
            step,
            &local(&entry.text),
            &source,
        ));
    }
    for request in observed
        .requests
        .iter()
        .filter(|request| !request.simulated && !request.allowed)
    {
        if allowed
            .iter()
            .any(|pattern| pattern.matches(&request.url, request.status))
        {
            continue;
        }
        let url = local(&request.url);
        faults.push(failed_request(
            &request.method,
            &url,
            request.status,
            &request.outcome(),
            step,
        ));
    }
    if observed.state == Some(State::Blank) && observed.screenshot.is_some() {
        let page = local(observed.url.as_deref().unwrap_or_default());
        faults.push(Fault::new(
            BLANK,
            Severity::Defect,
            step,
            &format!("the page {page} is blank"),
            "",
        ));
    }
    faults
}

/// Only a note, as a button may rightly do nothing that shows: one that copies, or the tab that is open already.
pub fn after_a_click(observed: &BrowserReply, step: u32) -> Option<Fault> {
    let message = format!("a click on {} changed nothing", observed.idle_control()?);
    Some(Fault::new(DEAD_CONTROL, Severity::Note, step, &message, ""))
}

pub fn failed_request(
    method: &str,
    url: &str,
    status: Option<u16>,
    outcome: &str,
    step: u32,
) -> Fault {
    // Asking to sign in is how a healthy app finds out that it must.
    let severity = if matches!(status, Some(401 | 403)) {
        Severity::Note
    } else {
        Severity::Defect
    };
    let path = url.split('?').next().unwrap_or_default();
    Fault::new(
        FAILED_REQUEST,
        severity,
        step,
        &format!("{method} {path} → {outcome}"),
        "",
    )
}

pub fn without_origin(text: &str, origin: &str) -> String {
    if origin.is_empty() {
        text.to_owned()
    } else {
        text.replace(&format!("{origin}/"), "/")
    }
}

/// What `inspect` found in one state of a page.
pub fn in_layout(
    inspection: &Inspection,
    baseline: Option<&Inspection>,
    step: u32,
    origin: &str,
) -> Vec<Fault> {
    let fault = |sighting: see_act::Sighting| {
        let mut finding = sighting.finding;
        finding.step = step;
        finding
            .cause
            .iter_mut()
            .flatten()
            .for_each(|cause| cause.source = without_origin(&cause.source, origin));
        Fault {
            finding,
            key: sighting
                .key
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            is_old: sighting.is_old,
        }
    };
    inspection
        .sightings(baseline)
        .into_iter()
        .map(fault)
        .collect()
}

pub fn in_terminal(shown: &TerminalReply, step: u32) -> Vec<Fault> {
    let probed = shown
        .findings
        .iter()
        .flatten()
        .map(|found| Fault::new(&found.rule, found.severity, found.step, &found.message, ""));
    let crash = shown.crash().map(|signal| {
        Fault::new(
            "crash",
            Severity::Defect,
            step,
            &format!("the program was ended by signal {signal}"),
            "",
        )
    });
    let has_failed = shown.exit_code.is_some_and(|code| code != 0);
    let trace = shown
        .sign_of_a_crash()
        .filter(|_| shown.findings.is_none())
        .map(|sign| {
            let severity = if has_failed {
                Severity::Defect
            } else {
                Severity::Note
            };
            Fault::new("crash", severity, step, &format!("the program {sign}"), "")
        });
    probed.chain(crash.or(trace)).collect()
}

/// One finding for each fault, at the step where it first showed. Defects come first.
pub fn distinct(mut faults: Vec<Fault>) -> Vec<Fault> {
    let mut seen = std::collections::HashSet::new();
    // Of two tellings, the one that gives the widths says more.
    faults.sort_by_key(|fault| {
        (
            fault.finding.severity,
            fault.finding.widths.is_empty(),
            fault.finding.step,
        )
    });
    faults.retain(|fault| seen.insert(fault.key.clone()));
    faults.sort_by_key(|fault| (fault.finding.severity, fault.finding.step));
    faults
}

/// Why defects fail a run, in a sentence that names the first few.
pub fn reason(findings: &[Finding]) -> Option<String> {
    const NAMED: usize = 3;
    let defects: Vec<String> = findings
        .iter()
        .filter(|finding| finding.is_defect())
        .map(|finding| match finding.rule.as_str() {
            FAILED_STEP => finding.message.clone(),
            rule => format!("{rule}: {} (step {})", finding.message, finding.step),
        })
        .collect();
    let more = defects
        .len()
        .checked_sub(NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!("and {more} more"));
    (!defects.is_empty()).then(|| {
        defects
            .into_iter()
            .take(NAMED)
            .chain(more)
            .collect::<Vec<_>>()
            .join("\n")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_fault_is_one_finding_and_a_401_or_a_faked_failure_is_no_defect() {
        let request = |path: &str, status: u16, simulated| json!({ "method": "GET", "url": format!("http://h:1{path}"), "status": status, "simulated": simulated });
        let requests = [
            request("/me", 401, false),
            request("/news?t=1", 500, false),
            request("/news?t=2", 500, false),
            request("/fake", 500, true),
        ];
        let observed: BrowserReply =
            serde_json::from_value(json!({ "requests": requests })).unwrap();
        let found: Vec<String> = distinct(in_page(&observed, 2, "http://h:1", &[]))
            .iter()
            .map(|fault| fault.finding.to_string())
            .collect();
        assert_eq!(
            found,
            [
                "defect failed-request: GET /news → 500 (step 2)",
                "note failed-request: GET /me → 401 (step 2)"
            ]
        );
    }
}
