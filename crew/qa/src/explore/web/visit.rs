//! One use of the app from a fresh start: it makes moves, and keeps what came of each.

use std::sync::Arc;

use crew_evidence::argument::Seconds;
use crew_evidence::{Code, Failure, FailureKind, Result, Severity, words};
use crew_session::{Command, RunValues};
use see_act::request::{DialogAnswer, Expectations};
use see_act::{Capture, Request, State, StepResult};

use super::guard::Reason;
use super::lines::{self, LineWriter, NotMade};
use super::oracles::{self, Sighting};
use super::page::Page;
use super::step::{Move, Start, Step};
use crate::checks::{self, DEAD_CONTROL, FAILED_STEP};
use crate::explore::app::{App, discard};
use crate::explore::case::JourneyText;
use crate::explore::suspect::MARKER_START;
use crate::finding::KeyedFinding;

/// In seconds. A control that was just seen is there at once or not at all.
const TIME_FOR_A_CLICK: f64 = 1.0;
const TIME_FOR_A_FORM: f64 = 4.0;
const TIME_FOR_A_REQUEST: f64 = 10.0;
/// For a spinner to go, if the page has something under way, and if it has not.
const TIME_TO_BE_READY: [f64; 2] = [4.0, 0.7];
const MOST_DIALOGS: usize = 3;

pub struct Visit {
    pub start: Start,
    /// The first is the opening of the first page.
    pub steps: Vec<Step>,
    /// It can differ from the last step's, after a move that was refused.
    pub page: Arc<Page>,
    /// A request was held back, or the page has left the app, so it is not as a user would have it.
    pub is_spoilt: bool,
    /// It waits for timers before a reload, as the app may save after a pause.
    pub is_patient: bool,
    values: RunValues,
}

impl Visit {
    pub fn not_begun(start: Start) -> Self {
        Self {
            start,
            steps: Vec::new(),
            page: Arc::default(),
            is_spoilt: false,
            is_patient: false,
            values: RunValues::default(),
        }
    }

    /// A new visit that has made these moves. None if it could not.
    pub fn along(app: &mut App, start: Start, moves: &[Move]) -> Result<Option<Self>> {
        let mut visit = Self::begin(app, start)?;
        while visit.start.lines() < start.lines() && visit.can_go_on() {
            visit.take_users_line(app)?;
        }
        for wanted in moves {
            if !visit.can_go_on() || visit.make(app, wanted)?.is_err() {
                return Ok(None);
            }
        }
        Ok(visit.can_go_on().then_some(visit))
    }

    /// Puts the app's data back, and opens its first page. No line of a journey has run yet.
    pub fn begin(app: &mut App, start: Start) -> Result<Self> {
        if app.guard.is_dirty() {
            app.reset()?;
        }
        let mut visit = Self::open(app, start)?;
        if app.side.plan.sign_in.is_some() && (app.signed_in.is_none() || visit.is_signed_out(app))
        {
            app.sign_in_again()?;
            app.guard.note_reset();
            visit = Self::open(app, start)?;
            app.shows_a_form_when_signed_in = visit.page.is_sign_in_form;
        }
        Ok(visit)
    }

    fn is_signed_out(&self, app: &App) -> bool {
        let is_refused = |request: &see_act::RequestEntry| request.status == Some(401);
        let was_refused = self
            .steps
            .iter()
            .flat_map(|step| &step.failed_requests)
            .any(is_refused);
        was_refused || (self.page.is_sign_in_form && !app.shows_a_form_when_signed_in)
    }

    fn open(app: &mut App, start: Start) -> Result<Self> {
        let plan = app.side.plan;
        let mut options = plan.request.browser.clone();
        let browser = &mut app.session.drivers.browser;
        browser.begin_afresh();
        browser.inspect_each_state(None, &plan.request.ignore, false, false);
        browser.type_quickly(true);
        if let Some(state) = &app.signed_in {
            browser.begin_with(state.clone());
            options.state = None;
        }
        let journey = start.journey.map(|(index, _)| &plan.journeys[index]);
        let no_journey = crew_session::Journey::first_page();
        let steps = journey.unwrap_or(&no_journey).steps(
            app.host.address.as_deref(),
            Some(start.viewport),
            &options,
        );
        let Some(Command::See(open)) = steps.into_iter().next().map(|step| step.command) else {
            return Err(Code::NotPossible.because("the app has no address", "Give a URL."));
        };
        let mut visit = Self::not_begun(Start {
            journey: start.journey.map(|(index, _)| (index, 0)),
            ..start
        });
        visit.values = RunValues::fresh()?;
        let mut step = Step::default();
        if let Some(failure) = visit.take(app, open, &mut step)? {
            return Err(Code::NotPossible.because(failure.error, failure.hint));
        }
        visit.await_readiness(app, &mut step)?;
        visit.finish(app, step);
        Ok(visit)
    }

    pub fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    pub fn moves(&self) -> Vec<Move> {
        self.steps
            .iter()
            .filter_map(|step| step.made.clone())
            .collect()
    }

    pub fn can_go_on(&self) -> bool {
        !self.is_spoilt && !self.last().is_stuck
    }

    /// What the oracles make of the last step.
    pub fn sightings(&self, app: &App) -> Vec<Sighting> {
        let lacks_backend = app.side.plan.criteria.lacks_backend;
        oracles::sightings(&self.steps, app.host.origin.as_deref(), lacks_backend)
    }

    /// The journey that does the same, and then expects this.
    pub fn journey(&self, app: &App, expectations: Option<&Expectations>) -> JourneyText {
        let viewport = Some(self.start.viewport);
        let mut journey = JourneyText::on(viewport);
        if let Some((index, count)) = self.start.journey {
            for line in app.side.plan.journeys[index].lines_on(viewport).take(count) {
                journey.push_users_line(&line.words, app.context.secrets());
            }
        }
        let own = self.steps.iter().filter(|step| step.made.is_some());
        let mut lines: Vec<Request> = own.flat_map(|step| step.lines.clone()).collect();
        if let Some(expectations) = expectations {
            match lines.last_mut().and_then(Request::expectations_mut) {
                Some(then) => {
                    *then = Expectations {
                        allow_request: std::mem::take(&mut then.allow_request),
                        ..expectations.clone()
                    }
                }
                None => lines.push(lines::wait_for(expectations.clone())),
            }
        }
        for line in &lines {
            journey.push("see-act", &words::of(line));
        }
        if journey.len() == 0 {
            return JourneyText::of_the_start(viewport);
        }
        journey
    }

    /// Sees the end of what the page has begun, as the judge does after a journey's last line.
    pub fn await_idle(&mut self, app: &mut App) -> Result<()> {
        let mut step = self.new_step();
        if self.can_go_on() && app.session.drivers.browser.has_unfinished_work() {
            self.take_line(
                app,
                Request::wait_until_idle(Vec::new()),
                TIME_FOR_A_REQUEST,
                &mut step,
            )?;
        }
        self.finish(app, step);
        Ok(())
    }

    /// Runs the next line of the user's journey, with nothing held back.
    pub fn take_users_line(&mut self, app: &mut App) -> Result<()> {
        let Some((index, taken)) = &mut self.start.journey else {
            return Ok(());
        };
        let journey = &app.side.plan.journeys[*index];
        let Some(line) = journey.lines_on(Some(self.start.viewport)).nth(*taken) else {
            return Ok(());
        };
        *taken += 1;
        let mut step = self.new_step();
        app.guard.trust(true);
        app.session.drivers.browser.type_quickly(false);
        let failure = self.perform_users(app, &line.command, &mut step);
        app.session.drivers.browser.type_quickly(true);
        app.guard.trust(false);
        if let Some(failure) = failure? {
            if failure.kind() == FailureKind::BadInput {
                return Err(crew_session::at_line(&journey.name, &line.place, &failure));
            }
            let message = crew_session::at_line(&journey.name, &line.place, &failure).error;
            let found = KeyedFinding::new(FAILED_STEP, Severity::Defect, 0, &message);
            // The crew's own starting pages are only hints.
            let is_the_users = !app.side.plan.request.journey.is_empty();
            step.findings = Vec::from_iter(is_the_users.then_some(found));
            step.is_stuck = true;
        }
        step.lines.clear();
        self.finish(app, step);
        Ok(())
    }

    fn perform_users(
        &mut self,
        app: &mut App,
        command: &Command,
        step: &mut Step,
    ) -> Result<Option<Failure>> {
        match self.values.fill(command)? {
            Command::See(request)
                if !matches!(request, Request::State(_) | Request::Compose(_)) =>
            {
                let mut result = self.perform(app, request);
                if let (Some(name), Some(read)) = (command.name_of_value(), &result.reply.result) {
                    self.values.set(name, read.as_str().unwrap_or_default());
                }
                self.absorb(app, &mut result, step);
                Ok(result.failure)
            }
            // These work only on a record.
            Command::Edit(_) => Ok(None),
            other => {
                let context = app.side.attempt.begin_run(&app.context)?;
                let reply = app.session.drivers.perform(other, &context);
                discard(&context);
                Ok(reply.failure().cloned())
            }
        }
    }

    /// Makes a move, and sees the end of what it begins.
    pub fn make(&mut self, app: &mut App, wanted: &Move) -> Result<Result<(), NotMade>> {
        let writer = LineWriter {
            page: &self.page,
            browser: &app.session.drivers.browser,
            guard: &app.guard,
        };
        let (line, control) = match writer.line_for(wanted) {
            Ok(written) => written,
            Err(why) => return Ok(Err(why)),
        };
        let mut step = Step {
            made: Some(wanted.clone()),
            control,
            ..self.new_step()
        };
        if *wanted == Move::Reload
            && self.is_patient
            && app.session.drivers.browser.has_unfinished_work()
        {
            self.take_line(
                app,
                Request::wait_until_idle(Vec::new()),
                TIME_FOR_A_REQUEST,
                &mut step,
            )?;
        }
        let seconds = if wanted.values().is_empty() {
            TIME_FOR_A_CLICK
        } else {
            TIME_FOR_A_FORM
        };
        let mut failure = self.take_line(app, line, seconds, &mut step)?;
        if failure.is_none() {
            self.await_readiness(app, &mut step)?;
        }
        failure.take_if(|_| step.is_stuck);
        let held_back = self.finish_unless_held_back(app, step, failure.is_none());
        Ok(match (held_back, failure) {
            (Some(reason), _) => Err(NotMade::LeftAlone(reason)),
            (None, Some(_)) => Err(NotMade::Refused),
            (None, None) => Ok(()),
        })
    }

    fn new_step(&self) -> Step {
        Step {
            before: self.page.clone(),
            ..Step::default()
        }
    }

    /// The line is kept without the time limit, which only suits a search.
    fn take_line(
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

    /// Also answers any dialog. Returns why the page refused, if it did.
    fn take(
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

    fn perform(&self, app: &mut App, request: Request) -> StepResult {
        app.session
            .drivers
            .browser
            .step(request, Capture::OVERVIEW, &app.context)
    }

    fn await_readiness(&mut self, app: &mut App, step: &mut Step) -> Result<()> {
        if step.is_busy {
            self.take_line(
                app,
                Request::wait_until_idle(Vec::new()),
                TIME_FOR_A_REQUEST,
                step,
            )?;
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
    fn absorb(&mut self, app: &App, result: &mut StepResult, step: &mut Step) {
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
            .rfind(|request| request.kind == see_act::RequestKind::Document);
        page.is_from_a_post =
            document.map_or(self.page.is_from_a_post, |request| request.method != "GET");
        step.has_loaded_a_document |= document.is_some();
        step.has_called |= requests
            .iter()
            .any(|request| request.kind == see_act::RequestKind::Fetch);
        page.is_sign_in_form = reply.signs.is_sign_in_form;
        page.is_blank = reply.state == Some(State::Blank);
        let has_succeeded =
            |request: &see_act::RequestEntry| request.method != "GET" && !request.has_failed();
        step.writes
            .extend(requests.into_iter().filter(has_succeeded));
        self.is_spoilt |= !reply
            .url
            .as_deref()
            .is_some_and(|url| app.guard.is_own(url));
        self.page = Arc::new(page);
    }

    fn finish(&mut self, app: &App, step: Step) {
        let held_back = app.guard.take_sent();
        self.keep(step, &held_back.writes);
    }

    fn finish_unless_held_back(&mut self, app: &App, step: Step, was_made: bool) -> Option<Reason> {
        let sent = app.guard.take_sent();
        self.is_spoilt |= sent.held_back.is_some();
        if was_made && sent.held_back.is_none() {
            self.keep(step, &sent.writes);
        }
        sent.held_back
    }

    fn keep(&mut self, mut step: Step, writes: &[String]) {
        step.writes.retain(|request| writes.contains(&request.url));
        step.after = self.page.clone();
        oracles::allow_refusals(&mut step, &self.steps);
        self.steps.push(step);
    }
}
