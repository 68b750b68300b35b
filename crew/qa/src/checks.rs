//! The rules of the `checks` judge: what one step shows becomes findings. Pure.
//! It does not judge taste.

use crew_evidence::Severity;
use crew_evidence::text::clipped;
use crew_session::origin_of;

use see_act::{
    BrowserReply, ConsoleEntry, IdleClick, Inspection, RequestEntry, RequestKind, RequestPattern,
    State,
};
use term_act::TerminalReply;

use crate::finding::{FindingKey, KeyedFinding};

pub const JUDGE: &str = "checks";
pub const BLANK: &str = "blank";
pub const FAILED_REQUEST: &str = "failed-request";
pub const DEAD_CONTROL: &str = "dead-control";
pub const EXCEPTION: &str = "exception";
const CONSOLE_ERROR: &str = "console-error";
pub const CRASH: &str = "crash";
pub const HANG: &str = "hang";
const CHANGED_INPUT: &str = "changed-input";
pub const TERMINAL_STATE: &str = "terminal-state";
pub const FLAKY: &str = "flaky";

/// In the message of a crash, this comes before what was thrown.
pub const THROWN: &str = " … ";
pub const UNREACHABLE: &str = "this machine cannot reach that site";
pub const BEHIND_THE_SIGN_IN: &str = "whatever lies behind the sign-in form; a journey can sign in";

const RULES: [&str; 19] = [
    DEAD_CONTROL,
    EXCEPTION,
    CONSOLE_ERROR,
    FAILED_REQUEST,
    BLANK,
    "help",
    "silent-error",
    CRASH,
    "piped-escapes",
    TERMINAL_STATE,
    "unstable-output",
    "missing-file",
    "version",
    "short-help",
    "no-color",
    "closed-pipe",
    HANG,
    CHANGED_INPUT,
    FLAKY,
];

/// What `--fail-on` and `--ignore` may name. A failed step always fails.
pub fn rule_names() -> Vec<&'static str> {
    let own = RULES.into_iter().chain(crate::explore::RULES);
    own.chain(see_act::rule_names()).collect()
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
        if is_allowed(request, allowed) {
            continue;
        }
        let mut found = failed_request(request, step, origin);
        if is_beyond_this_machine(request, reply, origin) {
            found.excuse(UNREACHABLE);
        }
        findings.push(found);
    }
    for download in reply
        .downloads
        .iter()
        .filter(|download| download.path.is_none())
    {
        let message = format!("the download of {} broke off", download.name);
        findings.push(KeyedFinding::new(
            FAILED_REQUEST,
            Severity::Defect,
            step,
            &message,
        ));
    }
    let page = without_origin(reply.url.as_deref().unwrap_or_default(), origin);
    if reply.state == Some(State::Blank) && reply.screenshot.is_some() {
        let message = format!("the page {page} is blank");
        findings.push(KeyedFinding::new(BLANK, Severity::Defect, step, &message));
    }
    if let Some(trace) = &reply.signs.stack_trace {
        let message = format!(
            "the page shows a stack trace: {}",
            without_origin(&trace.words, origin)
        );
        let severity = if trace.is_an_error {
            Severity::Defect
        } else {
            Severity::Note
        };
        findings.push(KeyedFinding::new(CRASH, severity, step, &message));
    }
    findings.extend(after_input(reply, step));
    findings
}

pub fn is_allowed(request: &RequestEntry, allowed: &[RequestPattern]) -> bool {
    request.simulated
        || request.allowed
        || allowed
            .iter()
            .any(|pattern| pattern.matches(&request.url, request.status))
}

/// Another site's name was not found, which says more of this machine than of the app.
/// A call that a person's action depends on has failed all the same.
pub fn is_beyond_this_machine(
    request: &RequestEntry,
    reply: &BrowserReply,
    origin: Option<&str>,
) -> bool {
    let serves_an_action =
        request.kind == RequestKind::Fetch && reply.acted && !reply.is_a_new_page();
    let is_elsewhere = origin_of(&request.url).as_deref() != origin;
    is_elsewhere && (request.was_fenced_off() || (request.found_no_host() && !serves_an_action))
}

/// Whether it is reason enough for a blank page, so that waiting would bring nothing.
pub fn explains_a_blank_page(found: &KeyedFinding) -> bool {
    found.finding.is_defect() && found.finding.rule == EXCEPTION
}

/// Something on a page that a person waits for, and that never ends.
pub fn hang(page: &str, what: &str, step: u32, origin: Option<&str>) -> KeyedFinding {
    let page = page.split('?').next().unwrap_or_default();
    let message = format!("on {page}, {}", without_origin(what, origin));
    KeyedFinding::new(HANG, Severity::Defect, step, &message)
}

fn in_console(entry: &ConsoleEntry, step: u32, origin: Option<&str>) -> KeyedFinding {
    let text = without_origin(&entry.text, origin);
    let mut found = if entry.is_exception() {
        KeyedFinding::new(EXCEPTION, Severity::Defect, step, &text)
    } else if entry.tells_of_a_wrong_file_type() {
        KeyedFinding::new(FAILED_REQUEST, Severity::Defect, step, &text)
    } else {
        KeyedFinding::new(CONSOLE_ERROR, Severity::Note, step, &text)
    };
    // The line number is no part of the key.
    if let Some(source) = &entry.source {
        found.finding.message += &format!(" at {}", without_origin(source, origin));
    }
    found
}

fn after_input(reply: &BrowserReply, step: u32) -> Option<KeyedFinding> {
    let target = reply.target.as_ref()?;
    let control = format!("{} {:?}", target.role, target.name);
    if let Some(value) = &reply.value {
        // Only a note, as a field may format a number, and an editor indent a line.
        let message = format!(
            "{control} holds {:?}, which is not what was typed",
            clipped(value, 200)
        );
        return Some(KeyedFinding::new(
            CHANGED_INPUT,
            Severity::Note,
            step,
            &message,
        ));
    }
    let severity = match reply.signs.idle_click? {
        IdleClick::Dead => Severity::Defect,
        IdleClick::Doubtful | IdleClick::Redrew | IdleClick::ClosedItsMenu => Severity::Note,
    };
    Some(dead_control(&target.role, &target.name, severity, step))
}

pub fn dead_control(role: &str, name: &str, severity: Severity, step: u32) -> KeyedFinding {
    let message = format!("a click on {role} {name:?} changed nothing");
    KeyedFinding::new(DEAD_CONTROL, severity, step, &message)
}

pub fn failed_request(request: &RequestEntry, step: u32, origin: Option<&str>) -> KeyedFinding {
    use RequestKind::*;
    let severity = match (request.status, request.kind) {
        // The page asks whether something is there, and is told that it is not.
        (Some(404 | 405 | 501), _) if matches!(&*request.method, "HEAD" | "OPTIONS") => {
            Severity::Note
        }
        (_, Script | Stylesheet | Font) | (Some(403), WebSocket) => Severity::Defect,
        // This is how a healthy app finds out that nobody is signed in.
        (Some(401 | 403), _) => Severity::Note,
        _ => Severity::Defect,
    };
    let url = without_origin(&request.url, origin);
    let path = url.split('?').next().unwrap_or_default();
    let method = if request.kind == WebSocket {
        "WebSocket"
    } else {
        &request.method
    };
    let message = format!("{method} {path} → {}", request.outcome());
    KeyedFinding {
        needs_backend: request.status == Some(405) || path.starts_with("/api/"),
        ..KeyedFinding::new(FAILED_REQUEST, severity, step, &message)
    }
}

pub fn without_origin(text: &str, origin: Option<&str>) -> String {
    let Some(origin) = origin else {
        return text.to_owned();
    };
    let for_sockets = origin.replacen("http", "ws", 1);
    text.replace(&format!("{origin}/"), "/")
        .replace(&format!("{for_sockets}/"), "/")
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

/// `is_in_a_shell` means that the exit status and the streams may not be the program's own.
pub fn in_terminal(reply: &TerminalReply, step: u32, is_in_a_shell: bool) -> Vec<KeyedFinding> {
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
    let sign = if is_in_a_shell {
        reply.sign_of_a_crash_in_a_shell()
    } else {
        reply.sign_of_a_crash()
    };
    if let Some(signal) = reply.crash() {
        let message = format!("the program was ended by signal {signal}");
        findings.push(KeyedFinding::new(CRASH, Severity::Defect, step, &message));
    } else if !is_a_probe && let Some(sign) = sign {
        let severity = match reply.exit_code {
            None | Some(0) if !is_in_a_shell => Severity::Note,
            _ => Severity::Defect,
        };
        let mut found = KeyedFinding::new(CRASH, severity, step, &format!("the program {sign}"));
        // Lists of accepted findings hold keys without it.
        if let Some(error) = reply.thrown_error().filter(|error| !sign.contains(error)) {
            found.finding.message += &format!("{THROWN}{error}");
        }
        findings.push(found);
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
