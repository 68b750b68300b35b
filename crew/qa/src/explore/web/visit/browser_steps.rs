//! Gives one line to the browser, and adds its replies to a step.

use std::sync::Arc;

use crew_evidence::argument::Seconds;
use crew_evidence::{Code, Failure, Result};
use see_act::request::DialogAnswer;
use see_act::{Capture, Request, RequestEntry, RequestKind, State, StepResult};

use super::Visit;
use crate::checks::{self, DEAD_CONTROL};
use crate::explore::app::App;
use crate::explore::suspect::MARKER_START;
use crate::explore::web::lines;
use crate::explore::web::page::Page;
use crate::explore::web::step::Step;

/// In seconds.
const TIME_FOR_A_REQUEST: f64 = 10.0;
/// For a spinner to go, if the page has something under way, and if it has not.
const TIME_TO_BE_READY: [f64; 2] = [4.0, 0.7];
const MOST_DIALOGS: usize = 3;

impl Visit {
    /// The line is kept without the time limit, which only suits a search.
    pub(super) fn take_line(
        &mut self,
        app: &mut App,
        line: Request,
        seconds: f64,
        step: &mut Step,
    ) -> Result<Option<Failure>> {
        let mut limited = line.clone();
        if let Some(then) = limited.expectations_mut() {
            then.limit.timeout = Seconds::try_from(seconds).ok();
        }
        step.lines.push(line);
        self.take(app, limited, step)
    }

    pub(super) fn take_idle_wait(&mut self, app: &mut App, step: &mut Step) -> Result<()> {
        let wait = Request::wait_until_idle(Vec::new());
        self.take_line(app, wait, TIME_FOR_A_REQUEST, step)?;
        Ok(())
    }

    /// Also answers any dialog. Returns why the page refused, if it did.
    pub(super) fn take(
        &mut self,
        app: &mut App,
        request: Request,
        step: &mut Step,
    ) -> Result<Option<Failure>> {
        let mut result = self.perform(app, request);
        self.absorb(app, &mut result, step);
        for _ in 0..MOST_DIALOGS {
            let Some(dialog) = result.reply.dialog.take() else {
                break;
            };
            let is_declined = app.guard.reason_to_decline(&dialog.message).is_some();
            let answer = match dialog.r#type.as_str() {
                "confirm" | "prompt" if is_declined => lines::answer(DialogAnswer::Dismiss, None),
                "prompt" => {
                    lines::answer(DialogAnswer::Accept, Some(format!("{MARKER_START}alor")))
                }
                _ => lines::answer(DialogAnswer::Accept, None),
            };
            step.dialog_messages.push(dialog.message);
            step.lines.push(answer.clone());
            result = self.perform(app, answer);
            self.absorb(app, &mut result, step);
        }
        let has_no_page = result.overview.is_none() && result.reply.state != Some(State::Busy);
        match result.failure {
            Some(failure) if failure.code == Code::Timeout && (has_no_page || step.is_busy) => {
                step.findings.push(checks::hang(
                    &step.before.url,
                    &failure.error,
                    0,
                    app.host.origin.as_deref(),
                ));
                step.is_stuck = true;
                Ok(Some(failure))
            }
            failure => {
                self.is_spoilt |= has_no_page;
                step.is_busy = result.reply.state == Some(State::Busy);
                Ok(failure)
            }
        }
    }

    pub(super) fn perform(&self, app: &mut App, request: Request) -> StepResult {
        app.session
            .drivers
            .browser
            .step(request, Capture::OVERVIEW, &app.context)
    }

    pub(super) fn await_readiness(&mut self, app: &mut App, step: &mut Step) -> Result<()> {
        if step.is_busy {
            self.take_idle_wait(app, step)?;
        }
        let (before, now) = (&step.before.shown, &self.page.shown);
        let has_moved = step.before.url != self.page.url;
        let is_unready = (now.is_loading && !before.is_loading)
            || (now.is_empty && (has_moved || !before.is_empty));
        if is_unready && !step.is_stuck && !self.is_spoilt {
            let [with_work, without] = TIME_TO_BE_READY;
            let has_work = app.session.drivers.browser.has_unfinished_work();
            let seconds = if has_work { with_work } else { without };
            let place = step.lines.len();
            if self
                .take_line(app, lines::wait_for(lines::ready()), seconds, step)?
                .is_some()
            {
                step.lines.remove(place);
                step.is_never_ready = true;
            }
        }
        Ok(())
    }

    /// Adds one reply to the step, and takes its page as the current one.
    pub(super) fn absorb(&mut self, app: &App, result: &mut StepResult, step: &mut Step) {
        let reply = &mut result.reply;
        let origin = app.host.origin.as_deref();
        let allowed = &app.side.plan.request.allow_request;
        let mut requests = std::mem::take(&mut reply.requests);
        requests.retain(|request| {
            !checks::is_allowed(request, allowed)
                && !checks::is_beyond_this_machine(request, reply, origin)
        });
        step.failed_requests.extend(requests);
        let findings = checks::in_page(reply, 0, origin, allowed).into_iter();
        step.findings.extend(
            findings.filter(|found| found.finding.rule != DEAD_CONTROL || step.made.is_none()),
        );
        step.idle_click = reply.signs.idle_click;
        let Some(mut overview) = result.overview.clone() else {
            return;
        };
        if overview.has_used_a_socket {
            app.guard.note_socket();
        }
        let requests = std::mem::take(&mut overview.requests);
        let mut page = Page::new(reply.url.as_deref().unwrap_or_default(), overview);
        let document = requests
            .iter()
            .rfind(|request| request.kind == RequestKind::Document);
        page.is_from_a_post =
            document.map_or(self.page.is_from_a_post, |request| request.method != "GET");
        step.has_loaded_a_document |= document.is_some();
        step.has_called |= requests
            .iter()
            .any(|request| request.kind == RequestKind::Fetch);
        page.is_sign_in_form = reply.signs.is_sign_in_form;
        page.is_blank = reply.state == Some(State::Blank);
        let has_succeeded =
            |request: &RequestEntry| request.method != "GET" && !request.has_failed();
        step.writes
            .extend(requests.into_iter().filter(has_succeeded));
        self.is_spoilt |= !reply
            .url
            .as_deref()
            .is_some_and(|url| app.guard.is_own(url));
        self.page = Arc::new(page);
    }
}
