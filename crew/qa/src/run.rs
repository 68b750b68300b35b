//! One run: one journey on one viewport, on the subject or on its baseline.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crew_evidence::record::{Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{Code, Context, Failure, FailureKind, Result, Severity};
use crew_session::{
    Command, CommandReply, Drivers, Host, Journey, Observation, RunSetUp, Session, Step, StepLoop,
    StepPosition, TakenStep, at_line, origin_of,
};
use see_act::{BrowserReply, State, Viewport};

use crate::checks;
use crate::crawl::Crawl;
use crate::finding::{FindingKey, KeyedFinding};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::run_result::{Ending, EvidenceStep, RunResult};

/// A server that has just dropped a request may need this long to be seen to have ended.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

pub struct RunSpec<'a> {
    pub plan: &'a Plan,
    pub context: &'a Context,
    pub journey: &'a Journey,
    pub viewport: Option<Viewport>,
    pub host: &'a Host,
    pub side: Side,
    /// How many steps the attempt has already.
    pub earlier_steps: u32,
}

pub enum Side {
    Subject,
    /// It opens the `pages` that links led to on the subject, and follows none of its own.
    Baseline {
        pages: Vec<String>,
    },
}

/// What a run reports while it goes on.
pub enum RunEvent<'a> {
    Progress(Progress<'a>),
    /// The browser still shows this step's page.
    Step(&'a EvidenceStep, &'a Drivers),
}

pub fn run(spec: &RunSpec, session: &mut Session, listener: &mut dyn FnMut(RunEvent)) -> RunResult {
    let began = Instant::now();
    let viewport = spec.viewport.map(|viewport| viewport.to_string());
    let mut run = Run::new(spec.journey.name.clone(), viewport);
    run.baseline = matches!(spec.side, Side::Baseline { .. });
    let _span = tracing::debug_span!("run", name = %run).entered();
    listener(RunEvent::Progress(Progress::Run(&run)));

    let mut journey_run = JourneyRun {
        spec,
        listener,
        result: RunResult::new(run),
        crawl: Crawl::default(),
        has_evidence: false,
    };
    journey_run.result.origin = spec.host.origin.clone();
    let ending = journey_run.set_up_and_follow(&mut session.drivers);
    let mut result = journey_run.result;
    result.run.duration_ms = began.elapsed().as_millis() as u64;
    result.ending = ending.unwrap_or_else(Ending::NotPossible);

    let wait = if result.ending == Ending::Finished {
        Duration::ZERO
    } else {
        TIME_TO_EXIT
    };
    if let Some(failure) = session.app_exit(wait, &format!("during {}", result.run)) {
        result.ending = Ending::AppExited(failure);
    }
    result.run.verdict = match result.ending {
        Ending::Finished => Verdict::Pass,
        Ending::FailedStep { .. } => Verdict::Fail,
        Ending::NotPossible(_) | Ending::AppExited(_) => Verdict::NotPossible,
    };
    result
}

/// A run that is under way.
struct JourneyRun<'a> {
    spec: &'a RunSpec<'a>,
    listener: &'a mut dyn FnMut(RunEvent),
    result: RunResult,
    crawl: Crawl,
    has_evidence: bool,
}

impl JourneyRun<'_> {
    fn set_up_and_follow(&mut self, drivers: &mut Drivers) -> Result<Ending> {
        let RunSpec {
            plan,
            host,
            context,
            ..
        } = self.spec;
        let explains_causes = !self.result.run.baseline;
        drivers.browser.begin_afresh();
        drivers.browser.inspect_each_state(
            plan.request.widths,
            &plan.request.ignore,
            explains_causes,
        );
        let set_up = RunSetUp::new(&plan.app, host, context)?;
        let ending = self.follow(&mut StepLoop {
            drivers,
            context_for: &|_| set_up.context.clone(),
            observation: Observation::FromReply,
            last_number: self.spec.earlier_steps,
        });
        drivers.terminal.stop();
        if self.crawl.unvisited() > 0 {
            let pages = counted(self.crawl.unvisited(), "more page");
            self.result
                .unexamined
                .push(format!("{pages} that links lead to; --pages allows more"));
        }
        ending
    }

    fn follow(&mut self, step_loop: &mut StepLoop) -> Result<Ending> {
        let spec = self.spec;
        let steps = spec
            .journey
            .steps(spec.host.address.as_deref(), spec.viewport);
        if let Some(ending) =
            step_loop.run(steps, |taken, drivers| self.after_step(&taken, drivers))?
        {
            return Ok(ending);
        }
        match &spec.side {
            Side::Subject => {
                while let Some(page) = self.crawl.next(spec.plan.most_pages()) {
                    self.visit(&page, step_loop)?;
                }
            }
            Side::Baseline { pages } => {
                for page in pages {
                    self.visit(page, step_loop)?;
                }
            }
        }
        if !self.has_evidence {
            return Err(Code::NotPossible.because(
                format!(
                    "{} gave no ready frame or finished transcript",
                    self.result.run
                ),
                "End the journey with a step that waits for the page or the program to finish.",
            ));
        }
        Ok(Ending::Finished)
    }

    fn after_step(&mut self, taken: &TakenStep, drivers: &Drivers) -> ControlFlow<Ending> {
        self.announce(taken);
        if is_evidence(taken) && !self.has_evidence {
            self.has_evidence = true;
            // An app that takes a moment to draw its first page is slow, not blank.
            self.result
                .findings
                .retain(|found| found.finding.rule != checks::BLANK);
        }
        if self.spec.journey.lines.is_empty() {
            self.note_links(taken);
        }
        let Some(failure) = taken.reply.failure() else {
            self.keep(taken, drivers);
            return ControlFlow::Continue(());
        };
        // A step that was not possible proves no fault.
        // A page's own status is told once, as the failed step.
        if failure.kind() != FailureKind::NotPossible && failure.code != Code::HttpStatus {
            self.keep(taken, drivers);
        }
        ControlFlow::Break(self.end_at(taken, failure))
    }

    /// Opens a page that a link led to. If that fails, the run goes on.
    fn visit(&mut self, page: &str, step_loop: &mut StepLoop) -> Result<()> {
        let url = format!(
            "{}{page}",
            self.result.origin.as_deref().unwrap_or_default()
        );
        let position = StepPosition::Target(page.to_owned());
        let open = self
            .spec
            .viewport
            .map(|viewport| Step::open(position, &url, viewport));
        step_loop.run(open, |taken, drivers| {
            self.after_visit(page, &url, &taken, drivers);
            ControlFlow::<()>::Continue(())
        })?;
        Ok(())
    }

    fn after_visit(&mut self, page: &str, url: &str, taken: &TakenStep, drivers: &Drivers) {
        self.announce(taken);
        let reply = browser_reply(taken);
        let origin = reply.and_then(origin_of_page);
        if origin.is_some() && origin != self.result.origin {
            self.result
                .unexamined
                .push(format!("{page}, which leads to another site"));
            return;
        }
        match (taken.reply.failure(), reply.and_then(|reply| reply.status)) {
            (None, _) => {
                self.note_links(taken);
                self.keep(taken, drivers);
            }
            (Some(failure), Some(status)) if failure.code == Code::HttpStatus => {
                let allowed = &self.spec.plan.request.allow_request;
                if !allowed
                    .iter()
                    .any(|pattern| pattern.matches(url, Some(status)))
                {
                    let step = taken.last_number();
                    let found = checks::failed_request(
                        "GET",
                        page,
                        Some(status),
                        &status.to_string(),
                        step,
                    );
                    self.result.findings.push(found);
                }
            }
            (Some(failure), _) => self
                .result
                .unexamined
                .push(format!("{page}, because {failure}")),
        }
    }

    fn announce(&mut self, taken: &TakenStep) {
        if let Some(id) = taken.reply.step() {
            (self.listener)(RunEvent::Progress(Progress::Step(
                id,
                taken.reply.failure(),
            )));
        }
        self.result.run.steps.extend(taken.numbers.clone());
        // A lone file is served by the browser driver, so its origin is known only now.
        if self.result.origin.is_none() {
            self.result.origin = browser_reply(taken).and_then(origin_of_page);
        }
    }

    fn note_links(&mut self, taken: &TakenStep) {
        if let Some(reply) = browser_reply(taken)
            && let Some(url) = &reply.url
            && let Some(inspection) = &reply.inspection
        {
            self.crawl.note(url, inspection.links());
        }
    }

    /// Adds a step and its findings to the result.
    fn keep(&mut self, taken: &TakenStep, drivers: &Drivers) {
        let result = &mut self.result;
        let origin = result.origin.as_deref();
        let number = taken.reply.step().map_or(0, |id| id.step);
        let mut step = EvidenceStep {
            position: taken.step.position.clone(),
            number: taken.last_number(),
            inspection: None,
        };
        if let Some(reply) = browser_reply(taken) {
            let allowed = &self.spec.plan.request.allow_request;
            result
                .findings
                .extend(checks::in_page(reply, number, origin, allowed));
            if let Command::See(see_act::Request::Click(_)) = taken.step.command
                && let Some(found) = checks::after_a_click(reply, number)
            {
                result.findings.push(found);
            }
            if let Some(inspection) = &reply.inspection {
                result.layout_findings.extend(checks::in_layout(
                    inspection,
                    None,
                    step.number,
                    origin,
                ));
            }
            result.unexamined.extend_from_slice(&reply.unexamined);
            step.inspection = reply.inspection.clone();
        }
        if let Some(reply) = taken.reply.body().and_then(CommandReply::terminal) {
            result.findings.extend(checks::in_terminal(reply, number));
        }
        (self.listener)(RunEvent::Step(&step, drivers));
        result.steps.push(step);
    }

    fn end_at(&mut self, taken: &TakenStep, failure: &Failure) -> Ending {
        let located = |name: &str| match taken.step.position.line() {
            Some(line) => at_line(name, line, failure),
            None => failure.clone(),
        };
        let in_this_run = located(&self.result.run.to_string());
        // A program that ends before its journey does has failed, though the
        // driver could not go on.
        if failure.kind() == FailureKind::NotPossible && failure.code != Code::NoTerminal {
            return Ending::NotPossible(in_this_run);
        }
        let step = taken.last_number();
        let journey = &self.spec.journey.name;
        let mut found = KeyedFinding::new(
            checks::FAILED_STEP,
            Severity::Defect,
            step,
            &in_this_run.error,
        );
        found.key = match taken.step.position {
            StepPosition::Line(_) => {
                FindingKey::new(&format!("{} {journey}: {failure}", checks::FAILED_STEP))
            }
            // Every journey opens the same first page.
            StepPosition::Start | StepPosition::Target(_) => found.key,
        };
        self.result.findings.push(found);
        Ending::FailedStep {
            step,
            failure: located(journey),
        }
    }
}

fn browser_reply(taken: &TakenStep) -> Option<&BrowserReply> {
    taken.reply.body()?.browser()
}

fn origin_of_page(reply: &BrowserReply) -> Option<String> {
    origin_of(reply.url.as_deref()?)
}

/// Whether a PASS may rest on it.
fn is_evidence(taken: &TakenStep) -> bool {
    let is_a_script = matches!(
        taken.step.command,
        Command::See(see_act::Request::Eval(_) | see_act::Request::Compose(_))
    );
    match taken.reply.body() {
        Some(CommandReply::Browser(reply)) => {
            reply.state == Some(State::Ready) && reply.screenshot.is_some() && !is_a_script
        }
        // A live program's transcript is finished when the run stops it.
        Some(CommandReply::Terminal(reply)) => {
            reply.is_finished() || reply.live || reply.findings.is_some()
        }
        _ => false,
    }
}
