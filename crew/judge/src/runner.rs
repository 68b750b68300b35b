//! Runs a plan in one new attempt: each journey on each viewport, from a fresh state.

use std::time::{Duration, Instant};

use crew_evidence::argument::Seconds;
use crew_evidence::record::{self, Run, Verdict};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, Failure, Reply, Result, Severity, StepId};
use see_act::{PrivateBrowser, State, Viewport};
use serve_artifact::{Server, Site};
use term_act::PrivateTerminal;
use url::Url;

use crate::app::{self, App};
use crate::checks::{self, Fault};
use crate::command::Command;
use crate::journey::{Journey, at_line};
use crate::judged::{Judged, Progress};
use crate::plan::{Plan, Subject};
use crate::request::Request;
use crate::verdict::Showing;
use crate::{config, fixture};

/// Serves, drives, judges and reports. `progress` hears of each run and step.
pub fn execute(request: Request, context: &Context, progress: &mut dyn FnMut(Progress)) -> Reply<Judged> {
    let judge = || {
        let (request, context) = config::apply(request, context)?;
        let plan = Plan::new(request, &context)?;
        let attempt = record::new_attempt(context.place(), None)?;
        let context = context.with_attempt(Some(attempt)).with_saw(None);
        Runner {
            plan: &plan,
            context: &context,
            progress,
            stage: Stage::default(),
            last_step: 0,
            showing: Showing::default(),
        }
        .run_all()
        .conclude(&plan, &context)
    };
    judge().unwrap_or_else(Reply::from)
}

struct Runner<'a> {
    plan: &'a Plan,
    context: &'a Context,
    progress: &'a mut dyn FnMut(Progress),
    stage: Stage,
    last_step: u32,
    showing: Showing,
}

/// All that is kept running for the journeys.
#[derive(Default)]
struct Stage {
    browser: PrivateBrowser,
    terminal: PrivateTerminal,
    app: Option<App>,
    server: Option<Server>,
    /// What a web journey opens first, and its origin.
    address: Option<String>,
    origin: String,
}

/// What the judge takes from a step.
#[derive(Default)]
struct Seen {
    faults: Vec<Fault>,
    is_evidence: bool,
    observation: String,
}

impl Runner<'_> {
    fn run_all(mut self) -> Showing {
        self.plan
            .secret_variables()
            .filter_map(|name| self.context.secret(name).ok())
            .for_each(|secret| self.stage.browser.keep_secret(&secret));
        self.showing.obstacle = self.start_the_app().err();
        let runs = self
            .plan
            .journeys
            .iter()
            .flat_map(|journey| self.plan.viewports.iter().map(move |viewport| (journey, *viewport)));
        for (journey, viewport) in runs.take(if self.showing.obstacle.is_some() { 0 } else { usize::MAX }) {
            if !self.run_one(journey, viewport) {
                break;
            }
        }
        let log = self.stage.app.take().map(App::stop);
        Showing { app_log: log.map(|log| self.stage.browser.mask(&log)), ..self.showing }
    }

    fn time_limit(&self) -> Duration {
        Seconds::or(self.plan.request.timeout, 60)
    }

    fn start_the_app(&mut self) -> Result<()> {
        let (limit, around, stage) = (self.time_limit(), self.context.surroundings(), &mut self.stage);
        stage.address = match &self.plan.subject {
            Subject::Command => None,
            Subject::Page(address) => Some(address.clone()),
            Subject::Folder(folder) => Some(
                stage
                    .server
                    .insert(Site::app(folder, around)?.with_proxies(self.plan.request.proxy.clone()).serve()?)
                    .origin()
                    + "/",
            ),
            Subject::Served { command, page } => {
                let ready = self.plan.request.ready.as_deref().unwrap_or("/");
                Some(
                    stage
                        .app
                        .insert(App::start(command, around)?)
                        .await_ready(page, ready, limit, |log| stage.browser.mask(log))?
                        .into(),
                )
            }
        };
        stage.origin = stage.address.as_deref().and_then(origin_of).unwrap_or_default();
        Ok(())
    }

    /// Returns whether the rest are worth running.
    fn run_one(&mut self, journey: &Journey, viewport: Option<Viewport>) -> bool {
        let (began, mut run) =
            (Instant::now(), Run::new(journey.name.clone(), viewport.map(|viewport| viewport.to_string())));
        (self.progress)(Progress::Run(&run));
        let outcome = self.prepare_and_follow(journey, viewport, &mut run);
        run.duration_ms = began.elapsed().as_millis() as u64;
        // A server that has just dropped a request may need a moment more to be seen to have died.
        let has_trouble = outcome.is_err() || run.verdict != Verdict::Pass;
        let Stage { app, browser, .. } = &mut self.stage;
        let death = app.as_mut().and_then(|app| {
            app.death(Duration::from_millis(if has_trouble { 300 } else { 0 }), &format!("during {run}"), |log| {
                browser.mask(log)
            })
        });
        let is_hopeless = death.is_some()
            || outcome
                .as_ref()
                .is_err_and(|why| matches!(why.code, Code::NoBrowser | Code::Unreachable) && run.steps.len() == 1);
        if death.is_some() {
            (self.showing.is_void, self.showing.obstacle) = (true, death.clone());
        }
        if let Some(obstacle) = death.or(outcome.err()) {
            run.verdict = Verdict::NotPossible;
            self.showing.obstacle.get_or_insert(obstacle);
        }
        self.showing.runs.push(run);
        !is_hopeless
    }

    /// An error means that it was not possible.
    fn prepare_and_follow(&mut self, journey: &Journey, viewport: Option<Viewport>, run: &mut Run) -> Result<()> {
        self.stage.browser.begin_afresh();
        let copy = self.plan.fixture.as_ref().map(|folder| fixture::copy(folder, self.context)).transpose()?;
        let around =
            copy.iter().fold(self.context.surroundings().clone(), |around, (_, folder)| around.in_folder(folder));
        let around =
            if self.stage.origin.is_empty() { around } else { around.with_variable("CREW_URL", &self.stage.origin) };
        if let Some(before) = &self.plan.request.before {
            app::run_before(before, &around, self.time_limit(), |log| self.stage.browser.mask(log))?;
        }
        let followed = self.follow(journey, viewport, run, &self.context.clone().with_surroundings(around));
        self.stage.terminal.stop();
        followed
    }

    fn follow(
        &mut self,
        journey: &Journey,
        viewport: Option<Viewport>,
        run: &mut Run,
        context: &Context,
    ) -> Result<()> {
        let opening = self
            .stage
            .address
            .as_ref()
            .zip(viewport)
            .map(|(address, viewport)| Command::See(see_act::Request::open(address, viewport)));
        let lines = journey.lines.iter().filter(|line| line.only_on.is_none() || line.only_on == viewport);
        let (mut has_evidence, earlier) = (false, self.showing.faults.len());
        for (number, command) in
            opening.iter().map(|open| (None, open)).chain(lines.map(|line| (Some(line.number), &line.command)))
        {
            let (step, seen, failure) = self.take_step(command.clone(), context).into_parts();
            // A step that was not possible is no evidence, of a fault either. And a page's own status is told once.
            let seen = seen
                .filter(|_| {
                    failure.as_ref().is_none_or(|failure| failure.exit() != 3 && failure.code != Code::HttpStatus)
                })
                .unwrap_or_default();
            if seen.is_evidence && !std::mem::replace(&mut has_evidence, true) {
                // An app that takes a moment to draw its first page is slow, not blank.
                self.showing.faults.extract_if(earlier.., |fault| fault.finding.rule == checks::BLANK).for_each(drop);
            }
            self.showing.faults.extend(seen.faults);
            step.iter().try_for_each(|step| self.note_step(step, failure.as_ref(), seen.observation.clone(), run))?;
            let Some(failure) = failure else { continue };
            let placed = |name: &str| number.map_or(failure.clone(), |number| at_line(name, number, &failure));
            // A program that ends before its journey does has failed, though the driver could not go on.
            if failure.exit() == 3 && failure.code != Code::NoTerminal {
                return Err(placed(&run.to_string()));
            }
            let fault = Fault::new(
                checks::FAILED_STEP,
                Severity::Defect,
                step.map_or(self.last_step, |step| step.step),
                &placed(&run.to_string()).error,
                "",
            );
            self.showing.faults.push(Fault { key: placed(&journey.name).error, ..fault });
            run.verdict = Verdict::Fail;
            return Ok(());
        }
        let hint = "End the journey with a step that waits for the page or the program to finish.";
        has_evidence
            .then_some(())
            .ok_or_else(|| Code::NotPossible.because(format!("{run} gave no ready frame or finished transcript"), hint))
    }

    fn note_step(
        &mut self,
        step: &StepId,
        failure: Option<&Failure>,
        observation: String,
        run: &mut Run,
    ) -> Result<()> {
        (self.progress)(Progress::Step { number: step.step, line: &step.line, failure });
        // A probe is many steps, and every verb of a live program is one and the same.
        if step.step <= self.last_step {
            return Ok(());
        }
        run.steps.extend(std::mem::replace(&mut self.last_step, step.step) + 1..=step.step);
        let observation = match failure {
            Some(failure) if failure.exit() == 3 => format!("NOT POSSIBLE: {failure}"),
            Some(failure) => format!("It failed: {failure}"),
            None => clipped(&observation.split_whitespace().collect::<Vec<_>>().join(" "), 300).into_owned(),
        };
        record::observe(self.context.place(), &observation).map(drop)
    }

    fn take_step(&mut self, command: Command, context: &Context) -> Reply<Seen> {
        let number = |step: Option<&StepId>| step.map_or(0, |step| step.step);
        match command {
            Command::See(request) => {
                let is_a_script = matches!(request, see_act::Request::Eval(_) | see_act::Request::Compose(_));
                let reply = self.stage.browser.execute(request, context);
                let step = number(reply.step());
                reply.map(|observed| {
                    // A file is served by the browser driver, so its origin is known only now.
                    let origin = Some(self.stage.origin.clone())
                        .filter(|origin| !origin.is_empty())
                        .or_else(|| origin_of(observed.url.as_deref()?));
                    Seen {
                        faults: checks::in_page(
                            &observed,
                            step,
                            &origin.unwrap_or_default(),
                            &self.plan.request.allow_request,
                        ),
                        is_evidence: observed.state == Some(State::Ready)
                            && observed.screenshot.is_some()
                            && !is_a_script,
                        observation: observed.in_a_sentence(),
                    }
                })
            }
            Command::Term(request) => {
                let reply = self.stage.terminal.execute(request, context);
                let step = number(reply.step());
                // A live program's transcript is finished when the run stops it.
                let is_evidence =
                    |shown: &term_act::Shown| shown.is_finished() || shown.live || shown.findings.is_some();
                reply.map(|shown| Seen {
                    faults: checks::in_terminal(&shown, step),
                    is_evidence: is_evidence(&shown),
                    observation: shown.in_a_sentence(),
                })
            }
            Command::Edit(request) => edit_image::execute(request, context)
                .map(|_| Seen { observation: "Made an exhibit.".to_owned(), ..Seen::default() }),
            Command::Observe => Reply::new(None, None, None),
        }
    }
}

/// None for a file. `localhost:3000` is a URL, as `open` takes it.
fn origin_of(address: &str) -> Option<String> {
    let given = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"));
    let url = given.or_else(|| Url::parse(&format!("http://{address}")).ok().filter(|url| url.port().is_some()))?;
    Some(url.origin().ascii_serialization())
}
