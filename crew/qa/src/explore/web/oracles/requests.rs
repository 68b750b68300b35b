//! Failed requests. An app that refuses bad input with a message has not failed.

use see_act::{RequestEntry, RequestKind, RequestPattern};

use super::Sighting;
use crate::checks;
use crate::explore::web::page::path_of;
use crate::explore::web::step::{Move, Step, typed_for};
use crate::explore::web::values::MADE_UP_SITE;

/// Marks what is rightly refused as allowed, and has the step's lines allow it too.
pub fn allow_refusals(step: &mut Step, earlier: &[Step]) {
    let mut patterns = refusals_of_input(step, earlier);
    for request in &mut step.failed_requests {
        if request.url.starts_with(MADE_UP_SITE) {
            request.allowed = true;
            patterns.extend(format!("{MADE_UP_SITE}/**").parse());
        }
    }
    for line in &mut step.lines {
        if let Some(then) = line.expectations_mut() {
            then.allow_request.clone_from(&patterns);
        }
    }
}

fn refusals_of_input(step: &mut Step, earlier: &[Step]) -> Vec<RequestPattern> {
    let has_typed = !step.values().is_empty()
        || step.submitted_form().is_some()
        || (earlier.last().is_some_and(Step::only_fills) && !typed_for(earlier).is_empty());
    let complains = |line: &see_act::TextLine| line.is_complaint || line.is_notice;
    // The same refusal again changes no words.
    let still_shows_its_message = |refused: &Step| {
        refused
            .failed_requests
            .iter()
            .any(|request| request.allowed)
            && refused
                .new_lines()
                .iter()
                .any(|line| step.after.has_line(&line.text))
    };
    let has_a_message = earlier.iter().any(still_shows_its_message)
        || !step.new_lines().is_empty()
        || !step.dialog_messages.is_empty()
        || step.after.shown.lines.iter().any(complains);
    // A page that has lost the form and offers next to nothing is an error page, and no refusal.
    let is_an_error_page =
        step.after.forms.is_empty() && step.after.controls.len() < step.before.controls.len() / 2;
    let is_a_link = step
        .control
        .as_ref()
        .is_some_and(|control| control.href.is_some());
    if step.made.is_none() || is_a_link || !has_a_message {
        return Vec::new();
    }
    let returns_to_what_was_deleted =
        step.made == Some(Move::Back) && earlier.last().is_some_and(Step::is_lasting);
    let mut patterns = Vec::new();
    for request in &mut step.failed_requests {
        let is_a_refusal = match (request.status, request.kind) {
            // What has just been deleted is rightly gone.
            (Some(404 | 410), _) if returns_to_what_was_deleted => true,
            (Some(404 | 405), RequestKind::Document) => has_typed && !is_an_error_page,
            (Some(404), RequestKind::Fetch) => has_typed,
            (Some(405), _) => false,
            (Some(400..500), RequestKind::Document | RequestKind::Fetch) => {
                has_typed || request.method != "GET"
            }
            _ => false,
        };
        if is_a_refusal {
            request.allowed = true;
            patterns.extend(pattern_for(request));
        }
    }
    patterns
}

/// An id may be another in the next run.
fn pattern_for(request: &RequestEntry) -> Option<RequestPattern> {
    let path = path_of(&request.url);
    let parts = path.split(['?', '#']).next()?.split('/').map(|part| {
        let is_plain = part.chars().all(|c| c.is_alphabetic() || "-_.".contains(c));
        if is_plain { part } else { "*" }
    });
    format!(
        "{}={}",
        parts.collect::<Vec<_>>().join("/"),
        request.status?
    )
    .parse()
    .ok()
}

pub fn failures(step: &Step, origin: Option<&str>, lacks_backend: bool) -> Vec<Sighting> {
    let sighting = |request: &RequestEntry| {
        let found = checks::failed_request(request, 0, origin);
        let is_in_doubt = (lacks_backend && found.needs_backend) || request.status == Some(429);
        Sighting::of_the_judge(found).a_note_if(is_in_doubt)
    };
    let failed = step
        .failed_requests
        .iter()
        .filter(|request| !request.allowed);
    failed.map(sighting).collect()
}
