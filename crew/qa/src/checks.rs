//! The rules of the `checks` judge: what one step shows becomes findings. Pure.
//! It does not judge taste.

use crew_evidence::Severity;
use see_act::{BrowserReply, ConsoleEntry, Inspection, RequestPattern, State};
use term_act::TerminalReply;

use crate::finding::{FindingKey, KeyedFinding};

pub const JUDGE: &str = "checks";
pub const FAILED_STEP: &str = "failed-step";
pub const BLANK: &str = "blank";
const FAILED_REQUEST: &str = "failed-request";
const DEAD_CONTROL: &str = "dead-control";
const EXCEPTION: &str = "exception";
const CONSOLE_ERROR: &str = "console-error";
const CRASH: &str = "crash";

const RULES: [&str; 16] = [
    DEAD_CONTROL,
    EXCEPTION,
    CONSOLE_ERROR,
    FAILED_REQUEST,
    BLANK,
    "help",
    "silent-error",
    CRASH,
    "piped-escapes",
    "terminal-state",
    "unstable-output",
    "missing-file",
    "version",
    "short-help",
    "no-color",
    "closed-pipe",
];

/// What `--fail-on` and `--ignore` may name. A failed step always fails.
pub fn rule_names() -> Vec<&'static str> {
    RULES.into_iter().chain(see_act::rule_names()).collect()
}

/// What one browser step shows.
/// The app's `origin` is left out of messages, as its port differs from run to run.
pub fn in_page(
    reply: &BrowserReply,
    step: u32,
    origin: Option<&str>,
    allowed: &[RequestPattern],
) -> Vec<KeyedFinding> {
    let mut findings = Vec::new();
    for entry in &reply.console {
        findings.push(in_console(entry, step, origin));
    }
    for request in &reply.requests {
        let is_allowed = allowed
            .iter()
            .any(|pattern| pattern.matches(&request.url, request.status));
        if request.simulated || request.allowed || is_allowed {
            continue;
        }
        let url = without_origin(&request.url, origin);
        findings.push(failed_request(
            &request.method,
            &url,
            request.status,
            &request.outcome(),
            step,
        ));
    }
    if reply.state == Some(State::Blank) && reply.screenshot.is_some() {
        let page = without_origin(reply.url.as_deref().unwrap_or_default(), origin);
        let message = format!("the page {page} is blank");
        findings.push(KeyedFinding::new(BLANK, Severity::Defect, step, &message));
    }
    findings
}

fn in_console(entry: &ConsoleEntry, step: u32, origin: Option<&str>) -> KeyedFinding {
    let text = without_origin(&entry.text, origin);
    let mut found = if entry.is_exception() {
        KeyedFinding::new(EXCEPTION, Severity::Defect, step, &text)
    } else {
        KeyedFinding::new(CONSOLE_ERROR, Severity::Note, step, &text)
    };
    // The line number is no part of the key.
    if let Some(source) = &entry.source {
        found.finding.message += &format!(" at {}", without_origin(source, origin));
    }
    found
}

/// Only a note, as a button may rightly do nothing that shows:
/// one that copies, or the tab that is open already.
pub fn after_a_click(reply: &BrowserReply, step: u32) -> Option<KeyedFinding> {
    let message = format!("a click on {} changed nothing", reply.idle_control()?);
    Some(KeyedFinding::new(
        DEAD_CONTROL,
        Severity::Note,
        step,
        &message,
    ))
}

pub fn failed_request(
    method: &str,
    url: &str,
    status: Option<u16>,
    outcome: &str,
    step: u32,
) -> KeyedFinding {
    let severity = match status {
        // This is how a healthy app finds out that nobody is signed in.
        Some(401 | 403) => Severity::Note,
        _ => Severity::Defect,
    };
    let path = url.split('?').next().unwrap_or_default();
    let message = format!("{method} {path} → {outcome}");
    KeyedFinding {
        needs_backend: status == Some(405) || path.starts_with("/api/"),
        ..KeyedFinding::new(FAILED_REQUEST, severity, step, &message)
    }
}

fn without_origin(text: &str, origin: Option<&str>) -> String {
    match origin {
        Some(origin) => text.replace(&format!("{origin}/"), "/"),
        None => text.to_owned(),
    }
}

/// What `inspect` found in one state of a page.
pub fn in_layout(
    inspection: &Inspection,
    baseline: Option<&Inspection>,
    step: u32,
    origin: Option<&str>,
) -> Vec<KeyedFinding> {
    let mut findings = Vec::new();
    for sighting in inspection.sightings(baseline) {
        let mut finding = sighting.finding;
        finding.step = step;
        if let Some(Some(cause)) = &mut finding.cause {
            cause.source = without_origin(&cause.source, origin);
        }
        findings.push(KeyedFinding {
            finding,
            key: FindingKey::new(&sighting.key),
            is_in_baseline: sighting.is_old,
            needs_backend: false,
        });
    }
    findings
}

pub fn in_terminal(reply: &TerminalReply, step: u32) -> Vec<KeyedFinding> {
    let mut findings = Vec::new();
    for probed in reply.findings.iter().flatten() {
        findings.push(KeyedFinding::new(
            &probed.rule,
            probed.severity,
            probed.step,
            &probed.message,
        ));
    }
    let is_a_probe = reply.findings.is_some();
    if let Some(signal) = reply.crash() {
        let message = format!("the program was ended by signal {signal}");
        findings.push(KeyedFinding::new(CRASH, Severity::Defect, step, &message));
    } else if !is_a_probe && let Some(sign) = reply.sign_of_a_crash() {
        let severity = match reply.exit_code {
            None | Some(0) => Severity::Note,
            Some(_) => Severity::Defect,
        };
        findings.push(KeyedFinding::new(
            CRASH,
            severity,
            step,
            &format!("the program {sign}"),
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::finding::distinct;

    #[test]
    fn one_fault_is_one_finding_and_a_401_or_a_faked_failure_is_no_defect() {
        let request = |path: &str, status: u16, simulated| {
            let url = format!("http://h:1{path}");
            json!({ "method": "GET", "url": url, "status": status, "simulated": simulated })
        };
        let requests = [
            request("/me", 401, false),
            request("/news?t=1", 500, false),
            request("/news?t=2", 500, false),
            request("/fake", 500, true),
        ];
        let reply: BrowserReply = serde_json::from_value(json!({ "requests": requests })).unwrap();
        let found = distinct(in_page(&reply, 2, Some("http://h:1"), &[]));
        let found: Vec<String> = found.iter().map(ToString::to_string).collect();
        assert_eq!(
            found,
            [
                "defect failed-request: GET /news → 500 (step 2)",
                "note failed-request: GET /me → 401 (step 2)"
            ]
        );
    }

    #[test]
    fn a_key_holds_no_step_line_or_port() {
        let key = |step, origin: &str, line: u32| {
            let text = format!("Error: cannot load {origin}/a");
            let source = format!("{origin}/app.js:{line}");
            let entry = json!({ "level": "exception", "text": text, "source": source, "count": 1 });
            in_console(&serde_json::from_value(entry).unwrap(), step, Some(origin)).key
        };
        assert_eq!(key(1, "http://h:1", 7), key(9, "http://h:2", 8));
        assert_eq!(
            key(1, "http://h:1", 7).as_str(),
            "exception Error: cannot load /a"
        );
    }
}
