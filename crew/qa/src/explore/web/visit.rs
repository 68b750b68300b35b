//! One use of the app from a fresh start: it makes moves, and keeps what came of each.

mod browser_steps;
mod users_lines;

use std::sync::Arc;

use crew_evidence::{Code, Result, words};
use crew_session::{Command, RunValues};
use see_act::Request;
use see_act::request::Expectations;

use super::guard::Reason;
use super::lines::{self, LineWriter, NotMade};
use super::oracles::{self, Sighting};
use super::page::Page;
use super::step::{Move, Start, Step};
use crate::explore::app::App;
use crate::explore::case::JourneyText;

/// In seconds. A control that was just seen is there at once or not at all.
const TIME_FOR_A_CLICK: f64 = 1.0;
const TIME_FOR_A_FORM: f64 = 4.0;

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
            self.take_idle_wait(app, &mut step)?;
        }
        self.finish(app, step);
        Ok(())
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
            self.take_idle_wait(app, &mut step)?;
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

    fn finish(&mut self, app: &App, step: Step) {
        let sent = app.guard.take_sent();
        self.keep(step, &sent.writes);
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
